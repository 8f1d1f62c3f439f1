#include "worker/pool.h"

#include "runtime/error.h"
#include "worker/worker.h"

#include <inttypes.h>

#define INTERRUPT_INTERVAL (4 * KEI_MILLISECOND)

ke_status kei_workers_start(kei_workers *workers, const kei_registry *registry,
                            kei_capacity capacity, bool share_with_make, ke_error *err)
{
    *workers = (kei_workers){ .registry = registry };
    kei_mutex_init(&workers->lock);
    kei_condition_init(&workers->released);
    const kei_spawner_desc desc = { kei_worker_main, registry, sizeof(kei_pool_shared) };
    const ke_status status = kei_spawner_start(&desc, &workers->spawner, err);
    if (status != KE_OK)
        return status;
    kei_pool_shared *shared = workers->shared = kei_spawner_shared(workers->spawner);
    shared->cookers = kei_registry_fingerprint(registry);
    shared->slot_count = capacity.cores;
    shared->cores = share_with_make && kei_jobserver_join(&workers->jobserver) ? 1 : capacity.cores;
    /* The rest is for the oldest job, for libraries' own memory, and for the pipeline. */
    shared->memory = capacity.memory / 2;
    return KE_OK;
}

void kei_workers_stop(kei_workers *workers)
{
    if (!workers->shared)
        return;
    for (size_t i = 0; i < KEI_COUNT(workers->processes); i++)
        kei_process_reap(workers->spawner, &workers->processes[i]);
    kei_spawner_stop(workers->spawner);
    kei_jobserver_leave(&workers->jobserver);
    workers->shared = NULL;
}

unsigned kei_workers_cores(kei_workers *workers)
{
    kei_pool_shared *shared = workers->shared;
    if (shared->cores == shared->slot_count)
        return shared->cores;
    kei_mutex_lock(&workers->lock);
    while (shared->cores < shared->slot_count && kei_jobserver_take(&workers->jobserver)) {
        shared->cores++;
        kei_condition_signal(&workers->released);
    }
    kei_mutex_unlock(&workers->lock);
    return shared->cores;
}

/* The lowest, so that a quiet run keeps using the one warm worker. */
static kei_worker_slot *free_slot(kei_pool_shared *shared)
{
    for (kei_worker_slot *slot = shared->slots; slot < shared->slots + shared->cores; slot++) {
        if (slot->ticket == 0)
            return slot;
    }
    return NULL;
}

static uint32_t take_slot(kei_workers *workers)
{
    kei_pool_shared *shared = workers->shared;
    kei_mutex_lock(&workers->lock);
    kei_worker_slot *slot;
    while (!(slot = free_slot(shared)))
        kei_condition_wait(&workers->released, &workers->lock);
    slot->ticket = ++workers->last_ticket;
    slot->threads = 1;
    kei_mutex_unlock(&workers->lock);
    return (uint32_t)(slot - shared->slots);
}

static void leave_slot(kei_workers *workers, uint32_t index)
{
    kei_worker_slot *slot = &workers->shared->slots[index];
    kei_mutex_lock(&workers->lock);
    slot->threads = 0;
    slot->memory = 0;
    slot->ticket = 0;
    kei_condition_signal(&workers->released);
    kei_mutex_unlock(&workers->lock);
}

typedef struct conversation {
    kei_workers *workers;
    kei_process *process;
    const kei_job_request *request;
    const kei_requester *requester;
    kei_ipc_message received;
    kei_ipc_message to_send;
    int64_t deadline;
    ke_error *err;
} conversation;

static const char *cooker_name(const conversation *talk)
{
    return talk->workers->registry->cookers[talk->request->cooker].desc.name;
}

static ke_status report_death(const conversation *talk)
{
    const kei_ending ending = kei_process_reap(talk->workers->spawner, talk->process);
    if (ending.out_of_cpu_time)
        return kei_fail(talk->err, KE_ERR_ASSET,
                        "the %s cooker hung, or needs more than limit.cpu_seconds (%" PRIu64 ")",
                        cooker_name(talk), talk->request->cpu_seconds);
    if (ending.killed)
        return kei_fail(talk->err, KE_ERR_ASSET,
                        "the %s cooker was killed; if memory ran short, lower -j or --memory",
                        cooker_name(talk));
    if (ending.crash)
        return kei_fail(talk->err, KE_ERR_ASSET, "the %s cooker crashed: %s", cooker_name(talk),
                        ending.crash);
    return kei_fail(talk->err, KE_ERR_ASSET, "the %s cooker crashed: it exited with status %d",
                    cooker_name(talk), ending.exit_status);
}

static ke_status await_reply(conversation *talk)
{
    do {
        kei_workers_cores(talk->workers);
        const ke_status status = talk->requester->interrupted(talk->requester->user);
        if (status != KE_OK)
            return kei_fail(talk->err, status, "%s",
                            status == KE_ERR_STALE ? KEI_KEPT_CHANGING : "cancelled");
        if (kei_now() > talk->deadline)
            return kei_fail(talk->err, KE_ERR_ASSET,
                            "the %s cooker hung, or needs more than limit.wall_seconds (%" PRIu64
                            ")",
                            cooker_name(talk), talk->requester->wall_seconds);
    } while (!kei_ipc_wait(talk->process->channel, INTERRUPT_INTERVAL));
    return kei_ipc_receive(talk->process->channel, &talk->received) ? KE_OK : report_death(talk);
}

static ke_status serve_query(conversation *talk, kei_reader *in)
{
    const uint8_t kind = kei_read_u8(in);
    const ke_bytes text = kei_take_bytes(in);
    if (in->failed || kind >= KEI_QUERY_KIND_COUNT)
        return report_death(talk);
    kei_file file = { 0 };
    ke_status status = talk->requester->result(talk->requester->user, kind, text,
                                               &talk->to_send.bytes, &file, talk->err);
    talk->to_send.files[0] = file;
    talk->to_send.file_count = file.path != NULL;
    if (status == KE_OK && !kei_ipc_send(talk->process->channel, &talk->to_send))
        status = report_death(talk);
    kei_file_close(&file, NULL);
    return status;
}

static ke_status converse(conversation *talk)
{
    for (;;) {
        ke_status status = await_reply(talk);
        if (status != KE_OK)
            return status;
        kei_reader in = kei_reader_from(kei_buffer_bytes(&talk->received.bytes));
        switch (kei_read_u8(&in)) {
        case KEI_WORKER_DONE:
            return KE_OK;
        case KEI_WORKER_CHANGED:
            talk->requester->changed(talk->requester->user, kei_take_string(&in));
            return kei_fail(talk->err, KE_ERR_STALE, KEI_KEPT_CHANGING);
        case KEI_WORKER_FATAL_ERROR:
            status = kei_read_u32(&in) == KE_ERR_MEMORY ? KE_ERR_ASSET : KE_ERR_IO;
            return kei_fail(talk->err, status, "%s", kei_take_string(&in));
        default:
            status = serve_query(talk, &in);
            if (status != KE_OK)
                return status;
        }
    }
}

static void put_request(kei_buffer *out, const kei_registry *registry,
                        const kei_job_request *request)
{
    kei_buffer_u32(out, request->cooker);
    kei_buffer_u32(out, request->slot);
    kei_buffer_u8(out, (uint8_t)request->phase);
    KEI_PUSH(out, request->key);
    kei_put_blob(out, &request->source);
    kei_buffer_u8(out, request->map_source);
    kei_buffer_u64(out, request->cpu_seconds);
    kei_buffer_u64(out, request->memory);
    kei_put_string(out, request->entry_path);
    for (size_t i = 0; i < registry->cookers[request->cooker].desc.setting_count; i++)
        kei_put_string(out, request->values[i]);
}

static ke_status send_request(conversation *talk, const kei_file *source, const kei_file *entry)
{
    /* An idle worker says nothing, so one that can be heard has been killed. */
    kei_process *process = talk->process;
    if (process->handle && kei_ipc_wait(process->channel, 0))
        kei_process_reap(talk->workers->spawner, process);
    if (!process->handle && kei_process_spawn(talk->workers->spawner, process, talk->err) != KE_OK)
        return KE_ERR_IO;

    put_request(&talk->to_send.bytes, talk->workers->registry, talk->request);
    talk->to_send.files[0] = *source;
    talk->to_send.files[1] = *entry;
    talk->to_send.file_count = 2;
    return kei_ipc_send(process->channel, &talk->to_send) ? KE_OK : report_death(talk);
}

ke_status kei_workers_run(kei_workers *workers, kei_job_request *request, const kei_file *source,
                          const kei_file *entry, const kei_requester *requester, ke_error *err)
{
    request->slot = take_slot(workers);
    conversation talk = {
        .workers = workers,
        .process = &workers->processes[request->slot],
        .request = request,
        .requester = requester,
        .deadline = kei_now() + (int64_t)requester->wall_seconds * KEI_SECOND,
        .err = err,
    };
    ke_status status = send_request(&talk, source, entry);
    if (status == KE_OK)
        status = converse(&talk);
    if (status != KE_OK)
        kei_process_reap(workers->spawner, talk.process);
    leave_slot(workers, request->slot);
    kei_buffer_free(&talk.received.bytes);
    kei_buffer_free(&talk.to_send.bytes);
    return status;
}
