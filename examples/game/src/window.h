/* The window, its OpenGL context, and sound. Nothing here knows how assets are loaded. */
#ifndef GAME_WINDOW_H
#define GAME_WINDOW_H

#include <ke/audio.h>

typedef struct window {
    struct SDL_Window *handle;
    void *context;
    uint32_t speaker;     /* 0 until a sound is played */
    uint32_t no_vertices; /* an empty vertex array, for shaders that need none */
    uint32_t first_tick;
    float seconds; /* since the first frame */
    float aspect;  /* width over height */
    bool poked;    /* a key or a button was pressed since the last frame */
} window;

/* On failure it prints the cause. Close it either way. */
bool window_open(window *self, const char *title);
void window_close(window *self);

/* Shows what has been drawn, and starts a frame. False once the player wants to leave. */
bool window_next_frame(window *self);

/* Plays a short sound in place of the last. It stays silent where there is no sound device. */
void window_play(window *self, const ke_audio *sound);

#endif
