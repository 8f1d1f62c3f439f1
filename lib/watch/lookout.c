#include "watch/lookout.h"

#include "base/system.h"
#include "base/wait.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#define SILENCE (250 * KEI_MILLISECOND)
#define POLL_INTERVAL (100 * KEI_MILLISECOND)

enum {
    POLL_REST = 9 /* times as long as a look took, so that polling takes a tenth of a core */
};

static bool is_polling(const kei_lookout *lookout)
{
    return !lookout->notifier.path;
}

static void start_polling(kei_lookout *lookout)
{
    kei_notices_free(lookout);
    lookout->changes.sees_closes = false;
    lookout->changes.silence = POLL_INTERVAL;
    kei_polling_look(lookout, false);
}

static void poll_after_fault(kei_lookout *lookout)
{
    if (is_polling(lookout) || lookout->fault.status == KE_OK)
        return;
    start_polling(lookout);
    kei_changes_reshape(&lookout->changes, true, kei_now());
}

static void check_drives(kei_lookout *lookout)
{
    const kei_config *config = lookout->scope.config;
    for (size_t i = 0; i < config->root_count; i++) {
        const char *path = config->roots[i].path;
        if (kei_path_is_remote(path))
            kei_error_set(&lookout->fault, KE_ERR_UNSUPPORTED, "%s is on a network drive", path);
    }
}

void kei_lookout_resurvey(kei_lookout *lookout)
{
    if (is_polling(lookout))
        return;
    check_drives(lookout);
    kei_notices_survey(lookout);
    poll_after_fault(lookout);
}

void kei_lookout_start(kei_lookout *lookout, bool poll)
{
    lookout->changes.sees_closes = true;
    lookout->changes.silence = SILENCE;
    if (!poll && kei_notifier_open(&lookout->notifier, &lookout->fault) == KE_OK)
        kei_lookout_resurvey(lookout);
    else
        start_polling(lookout);
}

void kei_lookout_free(kei_lookout *lookout)
{
    kei_notices_free(lookout);
    kei_polling_free(lookout);
    kei_changes_free(&lookout->changes);
    kei_scope_free(&lookout->scope);
}

void kei_lookout_note(kei_lookout *lookout, const char *path, kei_notice_kind kind)
{
    kei_changes_note(&lookout->changes, path, kind, kei_now());
    lookout->changes.reconfigured |= kei_scope_is_config(&lookout->scope, path);
    if (kind == KEI_NOTICE_WRITTEN || kind == KEI_NOTICE_MOVED_IN || kind == KEI_NOTICE_CREATED)
        lookout->on_write(lookout->user, path);
}

static int64_t update_by_polling(kei_lookout *lookout)
{
    const int64_t started = kei_now();
    if (started >= lookout->next_look_at) {
        kei_polling_look(lookout, true);
        kei_changes_probe(&lookout->changes, started);
        const int64_t ended = kei_now();
        lookout->next_look_at = ended + KEI_MAX(POLL_REST * (ended - started), POLL_INTERVAL);
    }
    return lookout->next_look_at;
}

int64_t kei_lookout_update(kei_lookout *lookout)
{
    if (!is_polling(lookout)) {
        kei_notices_drain(lookout);
        lookout->lost |= lookout->homeless && kei_roots_exist(lookout->scope.config);
        if (lookout->lost) {
            const bool was_homeless = lookout->homeless;
            kei_lookout_resurvey(lookout);
            kei_changes_reshape(&lookout->changes, was_homeless || lookout->homeless, kei_now());
        }
        poll_after_fault(lookout);
    }
    if (is_polling(lookout))
        return update_by_polling(lookout);
    kei_changes_probe(&lookout->changes, kei_now());
    if (lookout->changes.next_probe_at)
        return lookout->changes.next_probe_at;
    return lookout->homeless ? kei_now() + POLL_INTERVAL : KEI_NEVER;
}

/* A writer that came before the lookout did may not have shown itself yet. And the kernel empties a
 * file a moment before it says so. */
static bool has_unseen_writer(kei_lookout *lookout, const char *path)
{
    if (!lookout->wary_until)
        lookout->wary_until = kei_now() + KEI_SECOND;
    kei_stamp stamp;
    const bool suspect = kei_now() < lookout->wary_until ||
                         (kei_file_stat(path, &stamp) == KEI_FILE_REGULAR && stamp.size == 0);
    return suspect && kei_file_writers(path) == KEI_WRITERS_SOME;
}

bool kei_lookout_in_flux(kei_lookout *lookout, const char *path, bool *learnt)
{
    *learnt = has_unseen_writer(lookout, path);
    if (*learnt)
        kei_lookout_note(lookout, path, KEI_NOTICE_WRITTEN);
    *learnt |=
        is_polling(lookout) ? kei_polling_check_file(lookout, path) : kei_notices_drain(lookout);
    return kei_changes_in_flux(&lookout->changes, path);
}
