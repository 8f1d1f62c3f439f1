/* A loading bar, then a scene and its caption, all from one bundle.
 *
 *     game BUNDLE [--watch COOKED_FOLDER]
 *
 * With --watch, it reloads whatever `ke-assets watch` cooks into that folder. */
#include "asset_ids.h" /* written by `ke-assets bundle --emit` */
#include "draw.h"
#include "gpu.h"

#include <ke/link.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

static void on_event(void *user, const ke_event *event)
{
    (void)user;
    if (event->error)
        fprintf(stderr, "game: %s\n", event->error->message);
    else if (event->kind == KE_EVENT_RELOADED)
        fprintf(stderr, "game: reloaded %s\n", event->name);
}

static ke_assets *open_assets(const char *bundle, const char *watched, ke_error *err)
{
    const ke_assets_desc desc = {
        .struct_size = sizeof desc,
        .on_event = on_event,
        .link = ke_link_to(watched, NULL),
    };
    ke_assets *assets = ke_assets_create(&desc, err);
    if (assets && ke_assets_mount(assets, bundle, NULL, err) &&
        gpu_add_texture_loader(assets, err) == KE_OK &&
        gpu_add_shader_loader(assets, err) == KE_OK && gpu_add_mesh_loader(assets, err) == KE_OK)
        return assets;
    ke_assets_destroy(assets);
    return NULL;
}

/* False if the player leaves first. */
static bool show_loading(ke_assets *assets, window *screen, const ke_batch *level)
{
    const ke_shader_handle bar = asset_shader_load(assets, ASSET_SHADER_BAR);
    ke_assets_wait(assets, bar.any, NULL);

    float shown = 0;
    while (shown < 1 && window_next_frame(screen)) {
        ke_assets_update(assets, 0);
        const ke_progress progress = ke_batch_progress(level);
        /* So few assets would load unseen, so the bar takes at least a second. */
        shown = fminf((float)progress.count_done / (float)progress.count, screen->seconds);
        draw_loading_bar(assets, screen, shown);
    }
    ke_shader_release(assets, bar);
    return shown >= 1;
}

static void play(ke_assets *assets, window *screen)
{
    while (window_next_frame(screen)) {
        ke_assets_update(assets, 0);
        if (screen->poked)
            window_play(screen, asset_audio_get(assets, ASSET_AUDIO_CHIRP));

        const ke_data *scene = asset_scene_get(assets, ASSET_SCENE_WINTER);
        draw_sky(assets, screen);
        draw_scene(assets, screen, scene);
        draw_caption(assets, screen, ke_value_string(ke_value_get(scene->root, "caption"), ""));
    }
}

static bool run(ke_assets *assets, window *screen, ke_error *err)
{
    const ke_id ids[] = {
        asset_scene_id(ASSET_SCENE_WINTER),  asset_font_id(ASSET_FONT_CAPTION),
        asset_audio_id(ASSET_AUDIO_CHIRP),   asset_shader_id(ASSET_SHADER_SKY),
        asset_shader_id(ASSET_SHADER_MODEL), asset_shader_id(ASSET_SHADER_TEXT),
    };
    ke_batch *level = ke_batch_load(assets, ids, SDL_arraysize(ids), KE_PRIORITY_NORMAL, err);
    if (!level)
        return false;
    /* An asset that fails is reported by on_event, and its fallback stands in for it. */
    if (show_loading(assets, screen, level))
        play(assets, screen);
    ke_batch_release(level);
    return true;
}

int main(int argc, char **argv)
{
    const bool watching = argc == 4 && strcmp(argv[2], "--watch") == 0;
    if (argc != 2 && !watching) {
        fputs("usage: game BUNDLE [--watch COOKED_FOLDER]\n", stderr);
        return 2;
    }
    window screen;
    bool ok = window_open(&screen, "ke-assets");
    if (ok) {
        ke_error err;
        ke_assets *assets = open_assets(argv[1], watching ? argv[3] : NULL, &err);
        ok = assets && run(assets, &screen, &err);
        if (!ok)
            fprintf(stderr, "game: %s\n", err.message);
        ke_assets_destroy(assets); /* before the window, since it deletes OpenGL objects */
    }
    window_close(&screen);
    return ok ? 0 : 1;
}
