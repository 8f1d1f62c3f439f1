/* Having a worker do a job, and keeping its result in the cache. */
#include "pipeline/job_run.h"

#include "graph/contents.h"

#include <stdlib.h>

enum {
    SMALLEST_MAPPED = 512 << 10
};

typedef struct visit {
    const kei_job *job;
    const kei_content *content;
    uint8_t generation;
} visit;

static ke_status on_query(void *user, kei_cooker_query_kind kind, ke_bytes text, kei_buffer *result,
                          kei_file *file, ke_error *err)
{
    return kei_job_query(((const visit *)user)->job, kind, text, result, file, err);
}

static void on_changed(void *user, const char *name)
{
    const kei_job *job = ((const visit *)user)->job;
    kei_graph *graph = job->thread->graph;
    const kei_tree_file *file =
        *name ? kei_tree_find(&graph->sources->tree, name) : job->task->file;
    if (file)
        kei_contents_forget(graph->sources, file);
}

static ke_status on_interrupt(void *user)
{
    const visit *self = user;
    if (self->content->generation == self->generation)
        return kei_run_status(self->job->thread->graph->diagnostics, NULL) == KE_OK
                   ? KE_OK
                   : KE_ERR_CANCELLED;
    on_changed(user, "");
    return KE_ERR_STALE;
}

/* A large file is mapped instead of copied and hashed again, so long as its stamp can vouch for it.
 * If it then changes, the result or the crash counts for nothing. */
static ke_status request_for_file(const kei_scheduler *scheduler, const kei_job *job,
                                  kei_job_request *request, const kei_file *entry,
                                  const kei_requester *requester, ke_error *err)
{
    kei_graph *graph = job->thread->graph;
    kei_reading reading;
    ke_status status = kei_reading_start(&reading, graph->sources, job->task->file, err);
    if (status != KE_OK)
        return status;
    request->map_source =
        job->source.size >= SMALLEST_MAPPED && kei_reading_holds(&reading, job->source.hash);
    status = kei_workers_run(scheduler->workers, request, &reading.file, entry, requester, err);
    if (request->map_source && !kei_reading_holds(&reading, job->source.hash)) {
        kei_contents_forget(graph->sources, job->task->file);
        status = kei_fail(err, KE_ERR_STALE, KEI_KEPT_CHANGING);
    }
    kei_file_close(&reading.file, NULL);
    return status;
}

static ke_status request_job(const kei_scheduler *scheduler, const kei_job *job, ke_hash key,
                             const kei_file *entry, ke_error *err)
{
    kei_graph *graph = job->thread->graph;
    const char *general[KEI_GENERAL_SETTING_COUNT];
    kei_rules_apply(graph->config, &job->subject, NULL, general);
    kei_job_request request = {
        .cooker = job->cooker->index,
        .phase = job->phase,
        .key = key,
        .source = job->source,
        .cpu_seconds = strtoull(general[KEI_SETTING_CPU_SECONDS], NULL, 10),
        .memory = strtoull(general[KEI_SETTING_MEMORY_MIB], NULL, 10) << 20,
        .entry_path = entry->path,
    };
    memcpy(request.values, job->values, sizeof request.values);
    const kei_content *content = kei_content_of(graph->sources, job->task->file);
    visit self = { job, content, content->generation };
    const kei_requester requester = {
        .result = on_query,
        .interrupted = on_interrupt,
        .changed = on_changed,
        .user = &self,
        .wall_seconds = strtoull(general[KEI_SETTING_WALL_SECONDS], NULL, 10),
    };
    if (job->parent)
        return kei_workers_run(scheduler->workers, &request, &job->parent_entry->file, entry,
                               &requester, err);
    return request_for_file(scheduler, job, &request, entry, &requester, err);
}

/* A cache that is full or cannot be written should not stop the cook, so the job is then done
 * into memory. */
static ke_status request_into_temp_file(const kei_scheduler *scheduler, const kei_job *job,
                                        ke_hash key, kei_temp_file *temp_file, ke_error *err)
{
    const kei_cache *cache = scheduler->cache;
    if (kei_cache_temp_file(cache, key, temp_file) == KE_OK) {
        const ke_status status = request_job(scheduler, job, key, &temp_file->file, err);
        if (status != KE_ERR_IO)
            return status;
        cache->on_failure(cache->user, err);
    }
    kei_temp_file_discard(temp_file);
    const ke_status status = kei_file_create_in_memory(&temp_file->file, err);
    return status == KE_OK ? request_job(scheduler, job, key, &temp_file->file, err) : status;
}

static void keep(const kei_scheduler *scheduler, const kei_job *job, ke_hash key,
                 kei_temp_file *temp_file)
{
    const kei_cache *cache = scheduler->cache;
    kei_cache_keep(cache, key, temp_file);
    if (kei_job_is_worth_sharing(scheduler, job))
        kei_cache_share(cache, key, true);
}

ke_status kei_job_cook(const kei_scheduler *scheduler, const kei_job *job, ke_hash key,
                       kei_entry *entry, ke_error *err)
{
    kei_temp_file temp_file = { 0 };
    ke_status status = request_into_temp_file(scheduler, job, key, &temp_file, err);
    *entry = (kei_entry){ .file = temp_file.file };
    temp_file.file.path = NULL;
    if (status == KE_OK && !kei_entry_load(entry, key, &job->thread->arena))
        status = kei_fail(err, KE_ERR_ASSET, "the %s cooker's result is damaged",
                          job->cooker->desc.name);
    if (status == KE_OK && !entry->record->failed)
        keep(scheduler, job, key, &temp_file);
    else
        kei_entry_close_file(entry);
    kei_temp_file_discard(&temp_file);
    return status;
}
