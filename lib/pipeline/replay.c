/* Reusing the last run's steps. The test that finds a step out of date also gives the reason. */
#include "pipeline/job_run.h"

#include "base/hash.h"
#include "graph/contents.h"
#include "graph/steps.h"

static bool products_are_there(kei_store *store, const kei_step *step)
{
    if (!step->record)
        return kei_store_has(store, step->key.source, step->extension);
    for (size_t i = 0; i < step->record->product_count; i++) {
        const kei_product *product = &step->record->products[i];
        if (!kei_store_has(store, product->blob.hash, product->extension))
            return false;
    }
    return true;
}

static const char *describe_difference(kei_arena *arena, const kei_cooker_query *query)
{
    static const char *const forms[][2] = {
        [KEI_QUERY_FILE] = { "", " changed, came or went" },
        [KEI_QUERY_EXISTS] = { "", " came or went" },
        [KEI_QUERY_RESOLVE] = { "the reference to ", " leads elsewhere" },
        [KEI_QUERY_TITLE] = { "the name ", " means another file" },
        [KEI_QUERY_GLOB] = { "other files match ", "" },
        [KEI_QUERY_FIND_FILES] = { "other files are called ", "" },
        [KEI_QUERY_NEAREST] = { "another name is nearest to ", "" },
        [KEI_QUERY_PROBE] = { "its command used ", ", which has changed" },
        [KEI_QUERY_SETTINGS] = { "the settings of #", " changed" },
        [KEI_QUERY_LABEL_RULES] = { "rules for #", " came or went" },
        [KEI_QUERY_LOCALES] = { "the locales changed", NULL },
        [KEI_QUERY_IS_USED] = { "a use of it came or went", NULL },
        [KEI_QUERY_GLOB_BY_SETTING] = { "the files that match ", " have other settings" },
        [KEI_QUERY_OUTPUT] = { "the output of ", " changed" },
        [KEI_QUERY_LIBRARIES] = { "its cooker changed", NULL },
    };
    const char *const *form = forms[query->kind];
    if (form[0] && !form[1])
        return form[0];
    ke_bytes text = query->text;
    const char *reason =
        form[0] ? kei_arena_format(arena, "%s%s%s", form[0], kei_next_string(&text), form[1])
                : NULL;
    return reason ? reason : "its name or the pools changed";
}

static const char *describe_cooker(const kei_job *job, const kei_step *step)
{
    const kei_registry *registry = job->thread->graph->config->registry;
    const char *reason = NULL;
    for (size_t i = 0; !reason && i < registry->count; i++) {
        if (kei_hash_key(registry->cookers[i].fingerprint) == step->key.cooker)
            reason = kei_arena_format(&job->thread->arena, "type changed from %s to %s",
                                      registry->cookers[i].desc.name, job->cooker->desc.name);
    }
    return reason ? reason : "its cooker changed";
}

static const char *key_fault(const kei_job *job, const kei_step *step)
{
    if (!step || strcmp(step->label, job->label) != 0)
        return "its cooker changed";
    if (step->key.cooker != job->key.cooker)
        return describe_cooker(job, step);
    if (!kei_hash_equal(step->key.source, job->key.source))
        return "its source changed";
    return step->key.settings != job->key.settings ? kei_job_describe_settings(job, step) : NULL;
}

/* Moves the next saved step to the task, and then its children's. Gives why not, or NULL. */
static const char *replay_job(const kei_scheduler *scheduler, const kei_job *job, kei_step **saved)
{
    kei_graph *graph = job->thread->graph;
    kei_step *step = *saved;
    const char *fault = key_fault(job, step);
    if (fault)
        return fault;
    if (job->cooker->desc.flags & KE_COOKER_RUNS_PROGRAMS && !scheduler->allow_commands)
        return "commands are not allowed";
    ke_hash result;
    const kei_cooker_query *query =
        step->record
            ? kei_job_first_difference(job, step->record, graph->sources->same_names, &result)
            : NULL;
    if (query)
        return describe_difference(&job->thread->arena, query);

    /* The same texts, but not in the state, most of whose pages are then never needed again. */
    step->label = job->label;
    step->type = job->cooker->desc.name;
    step->extension = kei_job_passthrough_extension(job);
    if (!products_are_there(scheduler->store, step))
        return "its cooked file is missing or was altered";
    if (step->record && !kei_job_offer(scheduler, job))
        return "neither the remote nor the local cache has it";

    *saved = step->next;
    step->next = job->task->steps[job->phase];
    job->task->steps[job->phase] = step;
    for (size_t i = 0; !fault && step->record && i < step->record->child_count; i++) {
        kei_job child;
        ke_error err;
        if (kei_job_start_child(&child, job, &step->record->children[i], &err) != KE_OK)
            return "its cooker changed";
        fault = replay_job(scheduler, &child, saved);
    }
    return fault;
}

static const char *replay(const kei_scheduler *scheduler, kei_thread_context *thread,
                          kei_task *task, kei_phase phase, kei_step *steps)
{
    if (!steps)
        return "it was not cooked before";

    /* A passthrough source is hashed as it is copied, so do not read it twice to no end. */
    kei_blob source;
    ke_error err;
    const bool known = kei_contents_peek(thread->graph->sources, task->file, &source);
    kei_job job;
    kei_job_start(&job, thread, task, phase);
    if ((!known && !steps->record && steps->size != source.size) ||
        kei_job_check_size(&job, job.extension, task->file->stamp.size, &err) != KE_OK ||
        kei_contents_hash(thread->graph->sources, task->file, &source, &err) != KE_OK)
        return "its source changed";
    kei_job_set_source(&job, &source);
    return replay_job(scheduler, &job, &steps);
}

bool kei_task_replay_steps(const kei_scheduler *scheduler, kei_thread_context *thread,
                           kei_task *task, kei_phase phase, kei_step *steps)
{
    task->steps[phase] = NULL;
    task->reason = replay(scheduler, thread, task, phase, steps);
    if (task->reason)
        task->steps[phase] = NULL;
    return !task->reason;
}

bool kei_task_replay(const kei_scheduler *scheduler, kei_thread_context *thread, kei_task *task,
                     kei_phase phase)
{
    const kei_state_task *saved = kei_state_find_task(scheduler->state, kei_task_id(task));
    if (saved && !saved->stale)
        return kei_task_replay_steps(
            scheduler, thread, task, phase,
            kei_steps_load(&thread->arena, scheduler->state, saved, phase));
    task->reason = saved ? "it failed before" : "it is new";
    return false;
}

void kei_task_keep_stale(kei_thread_context *thread, kei_task *task, kei_phase phase,
                         const kei_state *state, kei_store *store)
{
    const kei_state_task *saved = kei_state_find_task(state, kei_task_id(task));
    kei_step *steps = saved ? kei_steps_load(&thread->arena, state, saved, phase) : NULL;
    for (const kei_step *step = steps; step; step = step->next) {
        if (!products_are_there(store, step))
            return;
    }
    task->steps[phase] = steps;
    task->stale = steps && phase == KEI_PHASE_COOK;
}
