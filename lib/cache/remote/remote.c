/* The policy over all backends: when to try again, when to give up, and the one warning. */
#include "cache/remote/remote.h"

#include "base/hash.h"
#include "base/table.h"
#include "build_config.h"
#include "cache/remote/address.h"
#include "cache/remote/backend.h"
#include "cache/remote/pace.h"
#include "cache/remote/uploads.h"
#include "os/system.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    TRY_LIMIT = 5,
    DAMAGE_LIMIT = 32,
    REST_IN_PATIENCES = 30, /* after which a long cook or a watch gives the remote a new chance */
};

struct kei_remote {
    kei_remote_desc desc;
    kei_arena arena;
    kei_address address;
    kei_backend *backend;
    kei_uploads uploads;
    kei_pace pace;
    atomic_int_least64_t no_reads_before;
    atomic_int_least64_t no_writes_before;
    atomic_int_least64_t last_answer;
    atomic_bool used;

    kei_mutex lock; /* of what follows */
    kei_remote_counts counts;
    uint64_t damaged;
    kei_table held; /* 1 for each key that the remote has, or is about to */
};

/* Failures ------------------------------------------------------------------------------------ */

static void warn(kei_remote *remote, const char *cause, const char *consequence)
{
    kei_mutex_lock(&remote->lock);
    const bool first = !remote->counts.troubled;
    remote->counts.troubled = true;
    kei_mutex_unlock(&remote->lock);
    if (!first || !remote->desc.warn)
        return;
    char text[2048];
    snprintf(text, sizeof text, "remote cache %.500s: %s; %s", remote->desc.url, cause,
             consequence);
    remote->desc.warn(remote->desc.user, text);
}

static bool is_allowed(const kei_remote *remote, kei_verb verb)
{
    return kei_now() >= (verb == KEI_VERB_GET ? remote->no_reads_before : remote->no_writes_before);
}

static int64_t end_of_rest(const kei_remote *remote)
{
    return kei_now() + REST_IN_PATIENCES * remote->pace.patience;
}

/* A remote that is full or read-only is still good to read. */
static void give_up(kei_remote *remote, kei_verb verb, const char *cause)
{
    if (!is_allowed(remote, verb))
        return;
    warn(remote, cause, verb == KEI_VERB_GET ? "going on without it" : "uploads have stopped");
    remote->no_writes_before = end_of_rest(remote);
    if (verb == KEI_VERB_GET)
        remote->no_reads_before = end_of_rest(remote);
}

/* Gives whether it was held before. */
static bool set_held(kei_remote *remote, ke_hash key, bool held)
{
    kei_mutex_lock(&remote->lock);
    const bool before = kei_table_get(&remote->held, kei_hash_key(key)) == 1;
    kei_table_set(&remote->held, kei_hash_key(key), held);
    kei_mutex_unlock(&remote->lock);
    return before;
}

/* Requests ------------------------------------------------------------------------------------ */

typedef struct request {
    kei_remote *remote;
    kei_remote_transfer transfer;
    kei_lap lap;
} request;

kei_reply kei_skip_large_object(kei_remote_transfer *transfer)
{
    kei_error_set(&transfer->cause, KE_ERR_LIMIT, "%s: " KEI_OBJECT_TOO_LARGE, transfer->name);
    return KEI_REPLY_SKIPPED;
}

static bool on_progress(void *user, uint64_t moved)
{
    request *self = user;
    return kei_pace_advance(&self->remote->pace, &self->lap, moved, kei_now()) &&
           is_allowed(self->remote, self->transfer.verb);
}

static kei_reply try_once(request *self)
{
    kei_remote *remote = self->remote;
    self->lap = kei_pace_start_lap(&remote->pace, kei_now());
    self->transfer.retry_after = 0;
    const kei_reply reply = remote->backend->transfer(remote->backend, &self->transfer);
    if (reply != KEI_REPLY_STOPPED)
        return reply;
    kei_error_set(&self->transfer.cause, KE_ERR_IO, "%s for %g s (KE_ASSETS_REMOTE_TIMEOUT)",
                  self->lap.advanced ? "too slow" : "no answer",
                  (double)remote->pace.patience / KEI_SECOND);
    /* Where others are still being answered, only this connection is at fault. */
    const bool alive = remote->last_answer > kei_now() - remote->pace.patience / 2;
    return alive && !self->lap.advanced ? KEI_REPLY_BUSY : KEI_REPLY_REFUSED;
}

/* Pauses double, with jitter so that many machines do not come back at once. False where the
 * server asks for more time than we have. */
static bool pause_after(const request *self, unsigned tries, int64_t *allowance)
{
    uint32_t chance;
    kei_random(&chance, sizeof chance);
    const int64_t half = (self->remote->pace.patience / 400) << tries;
    const int64_t pause = KEI_MAX(half + half / 256 * (chance % 256), self->transfer.retry_after);
    *allowance -= pause;
    if (*allowance < 0)
        return false;
    kei_sleep(pause);
    return true;
}

/* All three verbs are idempotent, so any may be repeated. */
static kei_reply try_patiently(request *self)
{
    int64_t allowance = self->remote->pace.patience;
    for (unsigned tries = 1; is_allowed(self->remote, self->transfer.verb); tries++) {
        const kei_reply reply = try_once(self);
        if (reply != KEI_REPLY_BUSY)
            return reply;
        if (tries == TRY_LIMIT || !pause_after(self, tries, &allowance))
            return KEI_REPLY_REFUSED;
    }
    return KEI_REPLY_STOPPED;
}

kei_object_name kei_object_name_of(ke_hash key)
{
    const kei_hash_text hex = kei_hash_to_text(key);
    kei_object_name name;
    snprintf(name.text, sizeof name.text, "jobs/%.2s/%.32s", hex.text, hex.text);
    return name;
}

/* Whether it was done. GET sets `size`. */
static bool ask(kei_remote *remote, kei_verb verb, ke_hash key, const kei_file *file,
                uint64_t *size)
{
    const kei_object_name name = kei_object_name_of(key);
    remote->used = true;
    request self = {
        .remote = remote,
        .transfer = { verb, name.text, file, *size, .proceed = on_progress, .user = &self },
    };
    const kei_lap whole = kei_pace_start_lap(&remote->pace, kei_now());
    const kei_reply reply = try_patiently(&self);
    *size = self.transfer.size;

    const char *cause = self.transfer.cause.message;
    if (reply == KEI_REPLY_REFUSED)
        give_up(remote, verb, cause);
    if (reply == KEI_REPLY_REFUSED || reply == KEI_REPLY_STOPPED)
        return false;
    if (reply == KEI_REPLY_SKIPPED)
        warn(remote, cause,
             verb == KEI_VERB_PUT ? "such entries are not uploaded"
                                  : "such entries are cooked here");
    remote->last_answer = kei_now();
    if (!kei_pace_finish(&remote->pace, &whole, kei_now()))
        give_up(remote, verb, "every answer is slow (KE_ASSETS_REMOTE_TIMEOUT)");
    return reply == KEI_REPLY_DONE;
}

/* Reading ------------------------------------------------------------------------------------- */

bool kei_remote_get(kei_remote *remote, ke_hash key, const kei_file *into)
{
    uint64_t size = 0;
    const bool found = ask(remote, KEI_VERB_GET, key, into, &size);
    if (found && remote->desc.writable)
        set_held(remote, key, true);
    kei_mutex_lock(&remote->lock);
    remote->counts.fetched += found;
    remote->counts.missed += !found;
    remote->counts.bytes_fetched += found ? size : 0;
    kei_mutex_unlock(&remote->lock);
    return found;
}

/* Not HEAD, whose answer does not say what is wrong with S3's credentials. */
void kei_remote_check(kei_remote *remote)
{
    kei_file nowhere;
    uint64_t size = 0;
    if (remote->used || kei_file_create_in_memory(&nowhere, NULL) != KE_OK)
        return;
    ask(remote, KEI_VERB_GET, (ke_hash){ { 0 } }, &nowhere, &size);
    kei_file_close(&nowhere, NULL);
}

void kei_remote_note_damage(kei_remote *remote, ke_hash key)
{
    kei_mutex_lock(&remote->lock);
    remote->counts.fetched--;
    remote->counts.missed++;
    remote->damaged++;
    const bool mostly = remote->damaged >= KEI_MAX(DAMAGE_LIMIT, remote->counts.fetched);
    kei_mutex_unlock(&remote->lock);
    /* Uploads go on, since they are what mends it. */
    if (mostly)
        remote->no_reads_before = end_of_rest(remote);

    char cause[64];
    snprintf(cause, sizeof cause, "entry %s is damaged", kei_hash_to_text(key).text);
    warn(remote, cause,
         remote->desc.writable ? "such entries are cooked here and replaced"
                               : "such entries are cooked here, and --remote-write replaces them");
}

/* Writing ------------------------------------------------------------------------------------- */

/* Whether the remote has it afterwards. */
static bool upload_file(kei_remote *remote, const kei_upload *upload, const kei_file *file,
                        uint64_t size)
{
    if (size > KEI_OBJECT_LIMIT) {
        warn(remote, KEI_OBJECT_TOO_LARGE, "such entries are not uploaded");
        return false;
    }
    if (!upload->replace && ask(remote, KEI_VERB_HEAD, upload->key, NULL, &size))
        return true;
    if (!ask(remote, KEI_VERB_PUT, upload->key, file, &size))
        return false;
    kei_mutex_lock(&remote->lock);
    remote->counts.uploaded++;
    remote->counts.bytes_uploaded += size;
    kei_mutex_unlock(&remote->lock);
    return true;
}

static void send_upload(void *user, const kei_upload *upload)
{
    kei_remote *remote = user;
    kei_file file;
    kei_stamp stamp;
    const bool is_there = kei_file_open(&file, upload->path, &stamp, NULL) == KE_OK;
    if (!is_there)
        warn(remote, "the local cache did not keep a result", "such entries are not uploaded");
    if (!is_there || !upload_file(remote, upload, &file, stamp.size))
        set_held(remote, upload->key, false);
    kei_file_close(&file, NULL);
}

bool kei_remote_takes_uploads(const kei_remote *remote)
{
    return remote->desc.writable && is_allowed(remote, KEI_VERB_PUT);
}

void kei_remote_put(kei_remote *remote, ke_hash key, const char *path, bool replace)
{
    if (!kei_remote_takes_uploads(remote))
        return;
    remote->used = true;
    if (set_held(remote, key, true) && !replace)
        return;
    if (!kei_uploads_add(&remote->uploads, key, path, replace))
        give_up(remote, KEI_VERB_PUT, "out of memory or threads");
}

void kei_remote_flush(kei_remote *remote)
{
    kei_uploads_wait(&remote->uploads);
}

/* The whole ----------------------------------------------------------------------------------- */

static ke_status open_backend(kei_remote *remote, ke_error *err)
{
    if (remote->address.protocol == KEI_PROTOCOL_FOLDER) {
        remote->backend = kei_folder_backend(&remote->address, remote->desc.writable);
    } else {
#ifdef KE_HAVE_CURL
        remote->backend = kei_http_backend(&remote->address);
#else
        return kei_fail(err, KE_ERR_CONFIG,
                        "this build has no HTTP or S3; install libcurl4-openssl-dev and rebuild");
#endif
    }
    return remote->backend ? KE_OK : kei_fail_memory(err);
}

ke_status kei_remote_open(const kei_remote_desc *desc, kei_remote **out, ke_error *err)
{
    kei_remote *remote = *out = calloc(1, sizeof *remote);
    if (!remote)
        return kei_fail_memory(err);
    remote->desc = *desc;
    remote->desc.url = kei_arena_string(&remote->arena, desc->url);
    kei_mutex_init(&remote->lock);
    kei_uploads_start(&remote->uploads, send_upload, remote);

    ke_status status = kei_address_read(&remote->arena, desc->url, &remote->address, err);
    remote->pace.patience = remote->address.patience;
    if (status == KE_OK)
        status = open_backend(remote, err);
    if (status != KE_OK) {
        kei_remote_close(remote);
        *out = NULL;
    }
    return status;
}

void kei_remote_close(kei_remote *remote)
{
    if (!remote)
        return;
    kei_uploads_stop(&remote->uploads);
    if (remote->backend)
        remote->backend->close(remote->backend);
    kei_table_free(&remote->held);
    kei_mutex_destroy(&remote->lock);
    kei_arena_free(&remote->arena);
    free(remote);
}

kei_remote_counts kei_remote_count(kei_remote *remote)
{
    kei_mutex_lock(&remote->lock);
    const kei_remote_counts counts = remote->counts;
    kei_mutex_unlock(&remote->lock);
    return counts;
}
