/* Doing a job that the last run cannot answer for: by the cache, or else by a worker. */
#include "pipeline/job_run.h"

#include "base/hash.h"
#include "pipeline/contents.h"

#include <stdlib.h>

enum {
    SMALLEST_MAPPED = 512 << 10,
    LOOKUP_DEPTH_LIMIT = 256,
    TRY_LIMIT = 4, /* for a source that changes under its cooker */
};

static bool is_shard(const kei_job *job)
{
    return job->lane->build->pipeline->options.shard.count > 0;
}

/* The cache ----------------------------------------------------------------------------------- */

static ke_hash first_key(const kei_job *job)
{
    uint8_t parts[sizeof(ke_hash) + sizeof(uint64_t) + 2];
    memcpy(parts, &job->key.source, sizeof(ke_hash));
    kei_store_u64(parts + sizeof(ke_hash), job->key.settings);
    parts[sizeof parts - 2] = (uint8_t)job->phase;
    parts[sizeof parts - 1] = KEI_ENTRY_VERSION;
    return kei_hash_chain(job->cooker->fingerprint, parts, sizeof parts);
}

static void note_damage(const kei_job *job, ke_hash key)
{
    kei_pipeline *pipeline = job->lane->build->pipeline;
    kei_path path;
    const ke_message warning = {
        .severity = KE_SEVERITY_WARNING,
        .path = kei_cache_path(&pipeline->cache, key, &path),
        .text = "this cache entry is damaged, and is being replaced",
    };
    kei_pipeline_tell(pipeline, &warning);
}

/* A cheap job is quicker done than fetched, unless shards have just done it for this very cook. */
static bool is_worth_sharing(const kei_job *job)
{
    const bool cheap = job->cooker->desc.flags & KE_COOKER_CHEAP;
    if (job->phase == KEI_PHASE_ANALYSE)
        return false;
    return !cheap || is_shard(job) || job->lane->build->follows_shards;
}

static ke_status get_entry(const kei_job *job, ke_hash key, bool remote_first, kei_entry *entry)
{
    const kei_cache *cache = &job->lane->build->pipeline->cache;
    if (remote_first && kei_cache_fetch(cache, key, &job->lane->arena, entry))
        return KE_OK;
    const ke_status status = kei_cache_get(cache, key, &job->lane->arena, entry);
    if (!is_worth_sharing(job))
        return status;
    if (status == KE_OK)
        kei_cache_share(cache, key, false);
    else if (!remote_first && kei_cache_fetch(cache, key, &job->lane->arena, entry))
        return KE_OK;
    return status;
}

/* Which questions a job asks is known only once it has run, so entries form a decision tree. An
 * entry whose answers all still hold is the result. Otherwise its first different answer, which
 * the cooker would meet too, leads to the next key. On a miss, `key` is where the result goes. */
static bool follow_keys(const kei_job *job, ke_hash *key, bool remote_first, kei_entry *entry)
{
    for (unsigned depth = 0; depth < LOOKUP_DEPTH_LIMIT; depth++) {
        const ke_status status = get_entry(job, *key, remote_first, entry);
        ke_hash answer;
        const kei_question *different =
            status == KE_OK ? kei_job_first_difference(job, entry->record, false, &answer) : NULL;
        if (status == KE_OK && !different && kei_entry_is_intact(entry))
            return true;
        if (status != KE_ERR_NOT_FOUND && !different)
            note_damage(job, *key);
        kei_entry_close(entry);
        if (!different)
            return false;
        *key = kei_hash_chain(*key, different->text.data, different->text.size);
        *key = kei_hash_chain(*key, &answer, sizeof answer);
    }
    return false;
}

/* This machine and the remote may hold different entries at one key, which lead different ways. */
static bool look_up(const kei_job *job, ke_hash *key, kei_entry *entry)
{
    const ke_hash first = *key;
    if (follow_keys(job, key, false, entry))
        return true;
    if (kei_hash_equal(*key, first) || !job->lane->build->pipeline->cache.remote ||
        !is_worth_sharing(job))
        return false;
    *key = first;
    return follow_keys(job, key, true, entry);
}

static ke_hash *find_in_flight(const kei_build *build, ke_hash key)
{
    ke_hash *keys = KEI_ITEMS(&build->in_flight, ke_hash);
    for (size_t i = 0; i < KEI_LENGTH(&build->in_flight, ke_hash); i++) {
        if (kei_hash_equal(keys[i], key))
            return &keys[i];
    }
    return NULL;
}

static void take_off(kei_build *build, ke_hash key)
{
    kei_mutex_lock(&build->flight_lock);
    while (find_in_flight(build, key))
        kei_condition_wait(&build->landed, &build->flight_lock);
    KEI_PUSH(&build->in_flight, key);
    kei_mutex_unlock(&build->flight_lock);
}

static void land(kei_build *build, ke_hash key)
{
    kei_mutex_lock(&build->flight_lock);
    ke_hash *found = find_in_flight(build, key);
    if (found) {
        build->in_flight.size -= sizeof key;
        memmove(found, build->in_flight.data + build->in_flight.size, sizeof key);
    }
    kei_condition_broadcast(&build->landed);
    kei_mutex_unlock(&build->flight_lock);
}

/* The workers --------------------------------------------------------------------------------- */

typedef struct visit {
    const kei_job *job;
    const kei_content *content;
    uint8_t edition;
} visit;

static ke_status on_question(void *user, kei_question_kind kind, ke_bytes text, kei_buffer *answer,
                             kei_file *file, ke_error *err)
{
    return kei_job_answer(((const visit *)user)->job, kind, text, answer, file, err);
}

static void on_changed(void *user, const char *name)
{
    const kei_job *job = ((const visit *)user)->job;
    kei_build *build = job->lane->build;
    const kei_tree_file *file = *name ? kei_tree_find(&build->tree, name) : job->task->file;
    if (file)
        kei_contents_forget(build, file);
}

static ke_status on_interrupt(void *user)
{
    const visit *self = user;
    if (self->content->edition == self->edition)
        return kei_build_status(self->job->lane->build, NULL) == KE_OK ? KE_OK : KE_ERR_CANCELLED;
    on_changed(user, "");
    return KE_ERR_STALE;
}

/* A large file is mapped instead of copied and hashed again, so long as its stamp can vouch for it.
 * If it then changes, the result or the crash counts for nothing. */
static ke_status order_for_file(const kei_job *job, kei_order *order, const kei_file *entry,
                                const kei_client *client, ke_error *err)
{
    kei_build *build = job->lane->build;
    kei_reading reading;
    ke_status status = kei_reading_start(&reading, build, job->task->file, err);
    if (status != KE_OK)
        return status;
    order->map_source =
        job->source.size >= SMALLEST_MAPPED && kei_reading_holds(&reading, job->source.hash);
    status = kei_workers_run(&build->pipeline->workers, order, &reading.file, entry, client, err);
    if (order->map_source && !kei_reading_holds(&reading, job->source.hash)) {
        kei_contents_forget(build, job->task->file);
        status = kei_fail(err, KE_ERR_STALE, KEI_KEPT_CHANGING);
    }
    kei_file_close(&reading.file, NULL);
    return status;
}

static ke_status order_job(const kei_job *job, ke_hash key, const kei_file *entry, ke_error *err)
{
    kei_build *build = job->lane->build;
    const char *general[KEI_GENERAL_SETTING_COUNT];
    kei_rules_apply(build->config, &job->subject, NULL, general);
    kei_order order = {
        .cooker = job->cooker->index,
        .phase = job->phase,
        .key = key,
        .source = job->source,
        .cpu_seconds = strtoull(general[KEI_SETTING_CPU_SECONDS], NULL, 10),
        .memory = strtoull(general[KEI_SETTING_MEMORY_MIB], NULL, 10) << 20,
        .entry_path = entry->path,
    };
    memcpy(order.values, job->values, sizeof order.values);
    const kei_content *content = kei_content_of(build, job->task->file);
    visit self = { job, content, content->edition };
    const kei_client client = {
        .answer = on_question,
        .interrupted = on_interrupt,
        .changed = on_changed,
        .user = &self,
        .wall_seconds = strtoull(general[KEI_SETTING_WALL_SECONDS], NULL, 10),
    };
    if (job->parent)
        return kei_workers_run(&build->pipeline->workers, &order, &job->parent_entry->file, entry,
                               &client, err);
    return order_for_file(job, &order, entry, &client, err);
}

static void warn_of_cache(const kei_job *job, const char *text)
{
    kei_pipeline *pipeline = job->lane->build->pipeline;
    if (!atomic_exchange(&pipeline->cache_is_troubled, true))
        kei_pipeline_tell(pipeline, &(ke_message){ .severity = KE_SEVERITY_WARNING, .text = text });
}

/* A full cache should not stop the cook, so the job is done again into memory. */
static ke_status order_without_cache(const kei_job *job, ke_hash key, kei_draft *draft,
                                     ke_error *err)
{
    warn_of_cache(job, err->message);
    kei_draft_discard(draft);
    const ke_status status = kei_file_create_in_memory(&draft->file, err);
    return status == KE_OK ? order_job(job, key, &draft->file, err) : status;
}

static ke_status cook(const kei_job *job, ke_hash key, kei_entry *entry, ke_error *err)
{
    const kei_cache *cache = &job->lane->build->pipeline->cache;
    kei_draft draft = { 0 };
    ke_status status = kei_cache_draft(cache, key, &draft, err);
    if (cache->usable && !draft.path.text[0])
        warn_of_cache(job, "the cache cannot be written, so results are not kept; see --cache");
    if (status == KE_OK)
        status = order_job(job, key, &draft.file, err);
    if (status == KE_ERR_IO && draft.path.text[0])
        status = order_without_cache(job, key, &draft, err);

    *entry = (kei_entry){ .file = draft.file };
    draft.file.path = NULL;
    if (status == KE_OK && !kei_entry_load(entry, key, &job->lane->arena))
        status = kei_fail(err, KE_ERR_ASSET, "the %s cooker's result is damaged",
                          job->cooker->desc.name);
    if (status == KE_OK && !entry->record->failed) {
        kei_cache_keep(cache, key, &draft);
        if (is_worth_sharing(job))
            kei_cache_share(cache, key, true);
    }
    kei_draft_discard(&draft);
    return status;
}

/* A job and its children ---------------------------------------------------------------------- */

static void raise_outcome(const kei_job *job, kei_outcome outcome)
{
    if (job->phase == KEI_PHASE_COOK && job->task->outcome < outcome)
        job->task->outcome = (uint8_t)outcome;
}

static ke_status obtain(const kei_job *job, kei_entry *entry, ke_error *err)
{
    kei_build *build = job->lane->build;
    if (job->cooker->desc.flags & KE_COOKER_RUNS_PROGRAMS &&
        !build->pipeline->options.desc.allow_commands)
        return kei_fail(err, KE_ERR_ASSET,
                        "its rule runs a command; pass --allow-commands if you trust this tree");
    const ke_hash first = first_key(job);
    ke_hash key = first;
    take_off(build, first);
    const bool cached = look_up(job, &key, entry);
    const ke_status status = cached ? KE_OK : cook(job, key, entry, err);
    land(build, first);
    if (status == KE_OK)
        raise_outcome(job, cached ? KEI_OUTCOME_CACHED : KEI_OUTCOME_COOKED);
    return status;
}

static void fail_as_recorded(const kei_job *job, const kei_record *record)
{
    const kei_step step = { .label = job->label };
    for (size_t i = 0; i < record->message_count; i++) {
        const ke_message message = kei_task_message(job->lane->build, job->task, &step,
                                                    &record->messages[i], &job->lane->arena);
        kei_task_fail(job->lane, job->task, &message);
    }
}

static ke_status run_job(kei_job *job, ke_error *err);

static ke_status take_results(const kei_job *job, const kei_entry *entry, ke_error *err)
{
    const kei_record *record = entry->record;
    if (record->failed) {
        fail_as_recorded(job, record);
        return KE_OK;
    }
    ke_status status = kei_job_add_step(job, record) ? KE_OK : kei_fail_memory(err);
    const size_t wanted = is_shard(job) ? 0 : record->product_count;
    for (size_t i = 0; status == KE_OK && i < wanted; i++) {
        const kei_product *product = &record->products[i];
        status = kei_store_put(&job->lane->build->store, product->blob.hash, product->extension,
                               kei_entry_blob(entry, &product->blob), err);
    }
    for (size_t i = 0; status == KE_OK && i < record->child_count; i++) {
        kei_job child;
        status = kei_job_start_child(&child, job, &record->children[i], err);
        child.parent_entry = entry;
        if (status == KE_OK)
            status = run_job(&child, err);
        if (status == KE_ERR_ASSET && *record->children[i].label)
            kei_error_prefix(err, "#%s", record->children[i].label);
    }
    return status;
}

/* A cooker's own errors fail the task and give KE_OK; any other trouble is left in `err`. */
static ke_status run_job(kei_job *job, ke_error *err)
{
    if (job->phase == KEI_PHASE_COOK && !job->cooker->desc.cook) {
        const ke_status status = is_shard(job) ? KE_OK : kei_job_ship_untouched(job, err);
        if (status == KE_OK && !job->parent)
            raise_outcome(job, KEI_OUTCOME_COOKED);
        return status != KE_OK || kei_job_add_step(job, NULL) ? status : kei_fail_memory(err);
    }
    kei_blob source = job->source;
    ke_status status =
        job->parent ? KE_OK : kei_contents_hash(job->lane->build, job->task->file, &source, err);
    if (status != KE_OK)
        return status;
    kei_job_set_source(job, &source);
    kei_entry entry = { 0 };
    status = obtain(job, &entry, err);
    if (status == KE_OK)
        status = take_results(job, &entry, err);
    kei_entry_close(&entry);
    return status;
}

void kei_task_run(kei_lane *lane, kei_task *task, kei_phase phase)
{
    ke_error err;
    ke_status status = KE_ERR_STALE;
    for (unsigned tries = 0; status == KE_ERR_STALE && tries < TRY_LIMIT; tries++) {
        if (tries > 0)
            kei_sleep(KEI_MILLISECOND << (2 * tries));
        kei_job job;
        kei_job_start(&job, lane, task, phase);
        task->steps[phase] = NULL;
        status = run_job(&job, &err);
    }
    if (status == KE_ERR_ASSET || status == KE_ERR_STALE)
        kei_task_fail(lane, task,
                      &(ke_message){ .severity = KE_SEVERITY_ERROR, .text = err.message });
    else if (status == KE_ERR_BUSY)
        kei_task_put_off(task);
    else if (status != KE_OK)
        kei_build_abort(lane->build, &err);
    if (status != KE_OK || task->outcome == KEI_OUTCOME_FAILED)
        task->steps[phase] = NULL;
}
