#include "worker/worker.h"

#include "base/hash.h"
#include "cache/entry.h"
#include "cache/remote/remote.h"
#include "project/roles/file_role.h"
#include "runtime/error.h"
#include "worker/job_state.h"

#include <inttypes.h>

static kei_job_request take_request(kei_reader *in, const kei_registry *registry)
{
    kei_job_request request = { .cooker = kei_read_u32(in) };
    request.slot = kei_read_u32(in);
    request.phase = kei_read_u8(in);
    request.key = kei_take_hash(in);
    request.source = kei_take_blob(in);
    request.map_source = kei_read_u8(in);
    request.cpu_seconds = kei_read_u64(in);
    request.memory = kei_read_u64(in);
    request.entry_path = kei_take_string(in);
    for (size_t i = 0; i < registry->cookers[request.cooker].desc.setting_count; i++)
        request.values[i] = kei_take_string(in);
    return request;
}

/* A fresh message, since running out of memory may be why the job is ending. */
static kei_ipc_message reply_of(kei_worker_reply kind)
{
    kei_ipc_message ipc = { 0 };
    kei_buffer_u8(&ipc.bytes, (uint8_t)kind);
    return ipc;
}

void kei_job_abandon(ke_job *job, const ke_error *cause)
{
    kei_ipc_message ipc = reply_of(KEI_WORKER_FATAL_ERROR);
    kei_buffer_u32(&ipc.bytes, (uint32_t)cause->status);
    kei_put_string(&ipc.bytes, cause->message);
    kei_ipc_send(job->parent, &ipc);
    kei_process_end();
}

static void run_out_of_memory(void *user)
{
    ke_job *job = user;
    ke_error err;
    kei_error_set(&err, KE_ERR_MEMORY,
                  "cooking it needs more memory than there is (limit.memory_mib is %" PRIu64 ")",
                  job->request.memory >> 20);
    kei_job_abandon(job, &err);
}

static bool must_wait_for_memory(const kei_pool_shared *shared, const kei_worker_slot *own,
                                 size_t size)
{
    uint64_t total = size;
    bool is_oldest = true;
    for (const kei_worker_slot *slot = shared->slots; slot < shared->slots + shared->slot_count;
         slot++) {
        const size_t ticket = slot->ticket;
        total += slot->memory;
        is_oldest &= ticket == 0 || ticket >= own->ticket;
    }
    return total > shared->memory && !is_oldest;
}

/* A source's size says little of what cooking it takes, so jobs are held back as they allocate,
 * not as they start. The oldest never waits, and so all of them finish. */
static void wait_for_memory(void *user, size_t size)
{
    ke_job *job = user;
    kei_worker_slot *slot = &job->shared->slots[job->request.slot];
    while (must_wait_for_memory(job->shared, slot, size))
        kei_sleep(5 * KEI_MILLISECOND);
    slot->memory += size;
}

ke_bytes kei_job_load(ke_job *job, kei_file file, const kei_blob *blob, const char *name)
{
    uint8_t *data = kei_arena_alloc(&job->arena, blob->size + KEI_FILE_PADDING, 1);
    const ke_status status = kei_file_read_at(&file, blob->offset, data, blob->size, NULL);
    kei_file_close(&file, NULL);
    if (status != KE_OK || !kei_hash_equal(kei_hash_of(data, blob->size), blob->hash)) {
        kei_ipc_message ipc = reply_of(KEI_WORKER_CHANGED);
        kei_put_string(&ipc.bytes, name);
        kei_ipc_send(job->parent, &ipc);
        kei_process_end();
    }
    const ke_bytes bytes = { data, blob->size };
    if (kei_is_lfs_pointer(bytes))
        ke_job_error(job, &(ke_place){ .file = *name ? name : NULL }, KEI_LFS_ADVICE);
    return bytes;
}

static void call_cooker(ke_job *job)
{
    const int64_t started = kei_now();
    const bool analysing = job->request.phase == KEI_PHASE_ANALYSE;
    const ke_status status = analysing ? job->cooker->analyse(job) : job->cooker->cook(job);
    if (job->error_count == 0 && status != KE_OK)
        ke_job_error(job, NULL, "the %s cooker failed: %s", job->cooker->name,
                     ke_status_text(status));
    if (job->error_count == 0 && !analysing && job->labels.count == 0)
        ke_job_error(job, NULL, "the %s cooker made nothing of it", job->cooker->name);
    kei_record_cook_time(&job->record, (uint64_t)(kei_now() - started));
}

static void run_request(const kei_registry *registry, kei_pool_shared *shared,
                        kei_ipc_channel parent, const kei_ipc_message *received)
{
    kei_reader in = kei_reader_from(kei_buffer_bytes(&received->bytes));
    ke_job job = { .shared = shared, .parent = parent, .request = take_request(&in, registry) };
    job.cooker = &registry->cookers[job.request.cooker].desc;
    job.arena = (kei_arena){ .on_exhausted = run_out_of_memory,
                             .on_growth = wait_for_memory,
                             .user = &job };
    job.entry = received->files[1];
    job.entry.path = job.request.entry_path;

    kei_process_limit(job.request.cpu_seconds, job.request.memory);
    kei_file file = received->files[0];
    ke_bytes mapping = { 0 };
    if (job.request.map_source && kei_file_map_padded(&file, job.request.source.size, &mapping)) {
        job.source = (ke_bytes){ mapping.data, job.request.source.size };
        kei_file_close(&file, NULL);
    } else {
        job.source = kei_job_load(&job, file, &job.request.source, "");
    }
    if (job.error_count == 0)
        call_cooker(&job);
    if (job.asked.failed || job.results.failed || job.labels.failed)
        run_out_of_memory(&job);

    ke_error err;
    if (kei_entry_finish(&job.entry, job.request.key, &job.record, &err) != KE_OK ||
        kei_file_close(&job.entry, &err) != KE_OK)
        kei_job_abandon(&job, &err);
    /* The pipeline may remove a child's source as soon as it hears from us. */
    kei_file_unmap(&mapping);
    kei_ipc_message done = reply_of(KEI_WORKER_DONE);
    kei_ipc_send(parent, &done);

    kei_buffer_free(&done.bytes);
    kei_buffer_free(&job.ipc.bytes);
    kei_buffer_free(&job.record);
    kei_buffer_free(&job.results);
    kei_table_free(&job.asked);
    kei_table_free(&job.labels);
    kei_table_free(&job.messages);
    kei_job_free_memory(&job);
}

void kei_worker_main(const void *registry, void *shared, kei_ipc_channel parent)
{
    kei_remote_forget_credentials();
    kei_ipc_message ipc = { 0 };
    const bool has_same_cookers =
        kei_hash_equal(kei_registry_fingerprint(registry), ((kei_pool_shared *)shared)->cookers);
    while (kei_ipc_receive(parent, &ipc) && ipc.file_count == 2) {
        if (!has_same_cookers)
            kei_job_abandon(
                &(ke_job){ .parent = parent },
                &(ke_error){ KE_ERR_ARGUMENT,
                             .message = "ke_cook_main and ke_cook were given different cookers" });
        run_request(registry, shared, parent, &ipc);
    }
    kei_buffer_free(&ipc.bytes);
}
