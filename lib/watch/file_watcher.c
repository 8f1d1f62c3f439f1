#include "watch/file_watcher.h"

#include "os/system.h"
#include "os/wait.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#define SILENCE (250 * KEI_MILLISECOND)
#define RESCAN_INTERVAL (30 * KEI_SECOND)
#define POLL_INTERVAL (100 * KEI_MILLISECOND)

enum {
    POLL_REST = 9 /* times as long as a look took, so that polling takes a tenth of a core */
};

static bool is_polling(const kei_file_watcher *watcher)
{
    return !watcher->notifier.handle;
}

static void start_polling(kei_file_watcher *watcher)
{
    kei_fs_events_free(watcher);
    kei_tripwires_free(&watcher->wires[KEI_WIRES_LINKS]); /* each look follows them anew */
    watcher->changes.sees_closes = false;
    watcher->changes.silence = POLL_INTERVAL;
    kei_polling_look(watcher, false);
}

static void poll_after_fault(kei_file_watcher *watcher)
{
    if (is_polling(watcher) || watcher->fault.status == KE_OK)
        return;
    start_polling(watcher);
    kei_changes_reshape(&watcher->changes, true, kei_now());
}

static void check_drives(kei_file_watcher *watcher)
{
    const kei_config *config = watcher->scope.config;
    for (size_t i = 0; i < config->root_count; i++) {
        const char *path = config->roots[i].path;
        if (kei_path_is_remote(path))
            kei_error_set(&watcher->fault, KE_ERR_UNSUPPORTED, "%s is on a network drive", path);
    }
}

static void rescan(kei_file_watcher *watcher)
{
    if (is_polling(watcher))
        return;
    check_drives(watcher);
    kei_fs_events_rescan(watcher);
    watcher->next_rescan_at = kei_now() + RESCAN_INTERVAL;
    watcher->unarmed = true; /* a watch that it dropped may have served a tripwire too */
    poll_after_fault(watcher);
}

/* Tripwires ----------------------------------------------------------------------------------- */

/* A root may have moved while the config was read, and a file that was not yet watched been saved.
 */
static bool follow_root(kei_tripwires *wires, const kei_root *root, int64_t since)
{
    kei_path path;
    kei_stamp stamp;
    bool changed = kei_tripwires_add_route(wires, kei_path_absolute(&path, root->path), since);
    if (!root->is_archive) {
        kei_path_join(&path, root->real_path, KEI_CONFIG_FILE);
        if (kei_file_stat_link(path.text, NULL) == KEI_FILE_LINK)
            changed |= kei_tripwires_add_route(wires, path.text, since);
    }
    kei_file_stat(path.text, &stamp);
    return changed || kei_stamp_is_since(&stamp, since);
}

void kei_file_watcher_follow_config(kei_file_watcher *watcher, int64_t since)
{
    const kei_config *config = watcher->scope.config;
    kei_tripwires *wires = &watcher->wires[KEI_WIRES_CONFIG];
    rescan(watcher);
    kei_tripwires_free(wires);
    for (size_t i = 0; i < config->root_count; i++) {
        if (follow_root(wires, &config->roots[i], since))
            kei_changes_reshape(&watcher->changes, true, kei_now());
    }
}

static bool needs_tripwire(const kei_file_watcher *watcher, const kei_probe *probe,
                           const kei_tree *tree)
{
    return probe->used && probe->kind != KEI_PROBE_ENVIRONMENT &&
           !kei_probe_is_of_source(probe, tree) &&
           kei_table_get(&watcher->scope.passed_over, kei_path_key(probe->path)) == KEI_ABSENT;
}

void kei_file_watcher_follow_probes(kei_file_watcher *watcher, const kei_probes *probes,
                                    const kei_tree *tree)
{
    kei_tripwires *wires = &watcher->wires[KEI_WIRES_PROBES];
    kei_tripwires_free(wires);
    for (size_t i = 0; i < KEI_LENGTH(&probes->items, kei_probe); i++) {
        const kei_probe *probe = &KEI_ITEMS(&probes->items, kei_probe)[i];
        if (!needs_tripwire(watcher, probe, tree))
            continue;
        kei_tripwires_add_probe(wires, probe);
        watcher->unarmed = true;
    }
}

static void arm_tripwires(kei_file_watcher *watcher)
{
    ke_error err;
    for (size_t i = 0; watcher->unarmed && i < KEI_WIRES_COUNT; i++) {
        if (kei_tripwires_arm(&watcher->wires[i], &watcher->notifier, &err) != KE_OK)
            watcher->fault = err;
    }
    watcher->unarmed = false;
}

static void check_tripwires(kei_file_watcher *watcher)
{
    for (size_t i = 0; i < KEI_WIRES_COUNT; i++) {
        kei_tripwires *wires = &watcher->wires[i];
        if (!(wires->suspect || is_polling(watcher)) || !kei_tripwires_check(wires))
            continue;
        kei_changes_reshape(&watcher->changes, i == KEI_WIRES_CONFIG, kei_now());
        watcher->lost |= i == KEI_WIRES_LINKS;
        watcher->unarmed = true;
    }
}

/* Keeping up ---------------------------------------------------------------------------------- */

void kei_file_watcher_start(kei_file_watcher *watcher, bool poll)
{
    watcher->changes.sees_closes = true;
    watcher->changes.silence = SILENCE;
    if (!poll && kei_notifier_open(&watcher->notifier, &watcher->fault) == KE_ERR_UNSUPPORTED)
        watcher->fault.status = KE_OK; /* polling is this system's way, and worth no note */
    if (!is_polling(watcher))
        rescan(watcher);
    else
        start_polling(watcher);
}

void kei_file_watcher_free(kei_file_watcher *watcher)
{
    kei_fs_events_free(watcher);
    kei_polling_free(watcher);
    kei_changes_free(&watcher->changes);
    kei_scope_free(&watcher->scope);
    for (size_t i = 0; i < KEI_WIRES_COUNT; i++)
        kei_tripwires_free(&watcher->wires[i]);
}

void kei_file_watcher_note(kei_file_watcher *watcher, const char *path, kei_fs_event_kind kind)
{
    kei_changes_note(&watcher->changes, path, kind, kei_now());
    watcher->changes.reconfigured |= kei_scope_is_config(&watcher->scope, path);
    if (kind == KEI_FS_EVENT_WRITTEN || kind == KEI_FS_EVENT_MOVED_IN ||
        kind == KEI_FS_EVENT_CREATED)
        watcher->on_write(watcher->user, path);
}

static int64_t update_by_polling(kei_file_watcher *watcher)
{
    const int64_t started = kei_now();
    if (started >= watcher->next_look_at) {
        kei_polling_look(watcher, true);
        check_tripwires(watcher);
        kei_changes_probe(&watcher->changes, started);
        const int64_t ended = kei_now();
        watcher->next_look_at = ended + KEI_MAX(POLL_REST * (ended - started), POLL_INTERVAL);
    }
    return watcher->next_look_at;
}

static void update_by_fs_events(kei_file_watcher *watcher)
{
    kei_fs_events_drain(watcher);
    check_tripwires(watcher);
    watcher->lost |= watcher->homeless && kei_roots_exist(watcher->scope.config);
    if (watcher->lost) {
        const bool was_homeless = watcher->homeless;
        rescan(watcher);
        kei_changes_reshape(&watcher->changes, was_homeless || watcher->homeless, kei_now());
    } else if (watcher->skips_files && kei_now() >= watcher->next_rescan_at) {
        rescan(watcher);
    }
    if (!is_polling(watcher))
        arm_tripwires(watcher);
    poll_after_fault(watcher);
}

static bool has_suspect_tripwires(const kei_file_watcher *watcher)
{
    bool suspect = false;
    for (size_t i = 0; i < KEI_WIRES_COUNT; i++)
        suspect |= watcher->wires[i].suspect;
    return suspect;
}

int64_t kei_file_watcher_update(kei_file_watcher *watcher)
{
    if (!is_polling(watcher))
        update_by_fs_events(watcher);
    if (is_polling(watcher))
        return update_by_polling(watcher);
    const int64_t now = kei_now();
    kei_changes_probe(&watcher->changes, now);
    if (has_suspect_tripwires(watcher))
        return now;
    if (watcher->changes.next_probe_at)
        return watcher->changes.next_probe_at;
    if (watcher->homeless)
        return now + POLL_INTERVAL;
    return watcher->skips_files ? watcher->next_rescan_at : KEI_NEVER;
}

/* A writer that came before the file watcher did may not have shown itself yet. And the kernel
 * empties a file a moment before it says so. */
static bool has_unseen_writer(kei_file_watcher *watcher, const char *path)
{
    if (!watcher->wary_until)
        watcher->wary_until = kei_now() + KEI_SECOND;
    kei_stamp stamp;
    const bool suspect = kei_now() < watcher->wary_until ||
                         (kei_file_stat(path, &stamp) == KEI_FILE_REGULAR && stamp.size == 0);
    return suspect && kei_file_writers(path) == KEI_WRITERS_SOME;
}

bool kei_file_watcher_in_flux(kei_file_watcher *watcher, const char *path, bool *learnt)
{
    *learnt = has_unseen_writer(watcher, path);
    if (*learnt)
        kei_file_watcher_note(watcher, path, KEI_FS_EVENT_WRITTEN);
    *learnt |=
        is_polling(watcher) ? kei_polling_check_file(watcher, path) : kei_fs_events_drain(watcher);
    return kei_changes_in_flux(&watcher->changes, path);
}
