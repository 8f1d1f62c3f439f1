/* Drawing keeps no state: each frame looks up what it needs, so a reloaded asset shows at once. */
#ifndef GAME_DRAW_H
#define GAME_DRAW_H

#include "window.h"

#include <ke/assets.h>

void draw_loading_bar(ke_assets *assets, const window *screen, float progress);
void draw_sky(ke_assets *assets, const window *screen);
void draw_scene(ke_assets *assets, const window *screen, const ke_data *scene);
void draw_caption(ke_assets *assets, const window *screen, const char *text);

#endif
