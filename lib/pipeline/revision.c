#include "pipeline/revision.h"

#include "base/hash.h"
#include "graph/contents.h"
#include "graph/outline.h"
#include "graph/outputs.h"
#include "graph/screen.h"
#include "graph/steps.h"
#include "pipeline/job_run.h"

#define TASKS(set) KEI_ITEMS(&(set)->tasks, kei_task *)
#define TASK_COUNT(set) KEI_LENGTH(&(set)->tasks, kei_task *)

/* One batch of edits. */
typedef struct revising {
    kei_scheduler *scheduler;
    kei_graph *graph;
    ke_bytes edges;
    kei_tree_file *const *edited;
    kei_task_set reached;
    kei_buffer outlines; /* of each reached task's last cook */
    atomic_bool breaks_plan;
} revising;

void kei_revision_free(kei_revision *revision)
{
    kei_buffer_free(&revision->files);
    kei_task_set_free(&revision->tasks);
    *revision = (kei_revision){ 0 };
}

/* The plan ------------------------------------------------------------------------------------ */

static void screen_again(void *context, size_t index, unsigned thread)
{
    revising *self = context;
    kei_tree_file *file = self->edited[index];
    kei_task *task = kei_task_of_file(self->graph, file);
    kei_content *content = kei_content_of(self->graph->sources, file);
    kei_path path;
    kei_tree_real_path(&self->graph->sources->tree, file, &path);
    if (!task || kei_file_stat_link(path.text, &file->stamp) != KEI_FILE_REGULAR) {
        self->breaks_plan = true;
        return;
    }
    const uint8_t role = file->role;
    content->known = false;
    content->screened = false;
    kei_task_screen(&self->graph->threads[thread], task);
    if (file->role != role)
        self->breaks_plan = true;
}

static bool replays(const revising *self, kei_thread_context *thread, kei_task *task,
                    kei_phase phase)
{
    return kei_task_replay_steps(self->scheduler, thread, task, phase,
                                 kei_steps_reverse(task->steps[phase]));
}

static bool analyses_alike(const revising *self, kei_thread_context *thread, kei_task *task)
{
    const ke_hash before = kei_task_outline(task, KEI_PHASE_ANALYSE);
    if (!task->steps[KEI_PHASE_ANALYSE] || replays(self, thread, task, KEI_PHASE_ANALYSE))
        return true;
    kei_task_run(self->scheduler, thread, task, KEI_PHASE_ANALYSE);
    return kei_hash_equal(before, kei_task_outline(task, KEI_PHASE_ANALYSE));
}

/* A recalled plan has woken no dormant task, since that takes every product's dependencies. */
static void reopen(void *context, size_t index, unsigned thread_index)
{
    revising *self = context;
    kei_thread_context *thread = &self->graph->threads[thread_index];
    kei_task *task = TASKS(&self->reached)[index];
    if (!task->finished)
        kei_steps_recall(&thread->arena, self->scheduler->state, task, KEI_PHASE_COOK);
    const bool was_woken = !task->shipped && task->steps[KEI_PHASE_COOK];
    if (was_woken || task->outcome == KEI_OUTCOME_FAILED || !analyses_alike(self, thread, task))
        self->breaks_plan = true;
    KEI_ITEMS(&self->outlines, ke_hash)[index] = kei_task_outline(task, KEI_PHASE_COOK);
    task->outcome = KEI_OUTCOME_PENDING;
    task->urgent = false;
}

static bool keeps_plan(revising *self, size_t edited_count)
{
    kei_graph *graph = self->graph;
    kei_parallel(self->scheduler->jobs, edited_count, screen_again, self);
    for (size_t i = 0; i < edited_count; i++)
        kei_edges_follow(self->edges, graph, self->edited[i], &self->reached);
    const size_t count = TASK_COUNT(&self->reached);
    kei_buffer_extend(&self->outlines, count * sizeof(ke_hash));
    if (self->breaks_plan || self->reached.tasks.failed || self->reached.ids.failed ||
        self->outlines.failed)
        return false;
    kei_titles_free(&graph->sources->titles);
    kei_parallel(self->scheduler->jobs, count, reopen, self);
    return !self->breaks_plan && kei_run_status(graph->diagnostics, NULL) == KE_OK;
}

/* The build ----------------------------------------------------------------------------------- */

static void replay_cook(void *context, size_t index, unsigned thread)
{
    const revising *self = context;
    kei_task *task = TASKS(&self->reached)[index];
    if (task->shipped && task->outcome != KEI_OUTCOME_FAILED &&
        replays(self, &self->graph->threads[thread], task, KEI_PHASE_COOK))
        task->outcome = KEI_OUTCOME_UNCHANGED;
    task->finished = task->claimed = !task->shipped || task->outcome == KEI_OUTCOME_UNCHANGED;
}

/* Gives whether any task had to be cooked. */
static bool cook(revising *self)
{
    kei_task **tasks = TASKS(&self->reached);
    const size_t count = TASK_COUNT(&self->reached);
    kei_outputs_forget(self->graph, &self->reached.ids);
    kei_scheduler_make_outputs(self->scheduler, tasks, count);
    kei_parallel(self->scheduler->jobs, count, replay_cook, self);
    kei_buffer pending = { 0 };
    for (size_t i = 0; i < count; i++) {
        if (!tasks[i]->finished)
            KEI_PUSH(&pending, tasks[i]);
    }
    if (pending.failed)
        kei_abort_for_memory(self->graph->diagnostics);
    const size_t pending_count = KEI_LENGTH(&pending, kei_task *);
    kei_scheduler_cook_tasks(self->scheduler, KEI_ITEMS(&pending, kei_task *), pending_count);
    kei_buffer_free(&pending);
    return pending_count > 0;
}

static bool stays_local(const revising *self, const kei_task *task)
{
    return task->outcome != KEI_OUTCOME_FAILED && !kei_task_has_side_effects(task) &&
           kei_edges_cover(self->edges, self->graph, task);
}

static bool keeps_build(const revising *self)
{
    const kei_graph *graph = self->graph;
    bool same = !graph->sources->unstable && !kei_outputs_have_messages(graph);
    for (size_t i = 0; same && i < TASK_COUNT(&self->reached); i++) {
        const kei_task *task = TASKS(&self->reached)[i];
        same = stays_local(self, task) && kei_hash_equal(KEI_ITEMS(&self->outlines, ke_hash)[i],
                                                         kei_task_outline(task, KEI_PHASE_COOK));
    }
    for (size_t i = 0; same && i < KEI_LENGTH(&graph->outputs, kei_needed_output); i++) {
        const kei_task *attempt = KEI_ITEMS(&graph->outputs, kei_needed_output)[i].attempt;
        if (attempt && kei_table_get(&self->reached.ids, kei_task_id(attempt)) != KEI_ABSENT)
            same = stays_local(self, attempt);
    }
    return same;
}

static bool remember(kei_revision *revision, const revising *self, size_t edited_count)
{
    kei_buffer_append(&revision->files, self->edited, edited_count * sizeof(kei_tree_file *));
    for (size_t i = 0; i < TASK_COUNT(&self->reached); i++)
        kei_task_set_add(&revision->tasks, TASKS(&self->reached)[i]);
    return !revision->files.failed && !revision->tasks.tasks.failed;
}

void kei_revise(kei_revision *revision, kei_scheduler *scheduler, ke_bytes edges,
                kei_tree_file *const *edited, size_t count)
{
    revising self = { scheduler, scheduler->graph, edges, .edited = edited };
    if (keeps_plan(&self, count))
        revision->has_new_products |= cook(&self);
    else
        revision->kept = KEI_KEPT_NOTHING;
    if (kei_run_status(self.graph->diagnostics, NULL) != KE_OK)
        revision->kept = KEI_KEPT_NOTHING;
    if (revision->kept == KEI_KEPT_BUILD &&
        !(keeps_build(&self) && remember(revision, &self, count)))
        revision->kept = KEI_KEPT_PLAN;
    kei_task_set_free(&self.reached);
    kei_buffer_free(&self.outlines);
}

/* What came of it ----------------------------------------------------------------------------- */

kei_buffer kei_revision_assets(const kei_revision *revision, kei_graph *graph, kei_build *build)
{
    kei_buffer list = { 0 };
    for (size_t i = 0; revision->has_new_products && i < TASK_COUNT(&revision->tasks); i++)
        kei_task_assets(graph, TASKS(&revision->tasks)[i], &graph->arena, &list);
    kei_asset *assets = KEI_ITEMS(&list, kei_asset);
    kei_assets_sort(assets, KEI_LENGTH(&list, kei_asset));
    for (size_t i = 0; i < KEI_LENGTH(&list, kei_asset); i++) {
        const kei_asset *old = kei_cooked_find(&build->cooked, assets[i].name);
        if (old)
            KEI_ITEMS(&build->assets, kei_asset)[old - build->cooked.assets] = assets[i];
    }
    return list;
}

/* A file with several tasks counts once, by the worst of their outcomes. */
void kei_revision_count(const kei_revision *revision, ke_cook_summary *summary)
{
    const uint64_t sources = summary->cooked + summary->cached + summary->unchanged;
    summary->cooked = summary->cached = summary->copied = 0;
    kei_table counted = { 0 };
    for (kei_outcome outcome = KEI_OUTCOME_COOKED; outcome >= KEI_OUTCOME_CACHED; outcome--) {
        for (size_t i = 0; i < TASK_COUNT(&revision->tasks); i++) {
            const kei_task *task = TASKS(&revision->tasks)[i];
            if (task->outcome != outcome ||
                kei_table_add(&counted, task->file->id, 0) != KEI_ABSENT)
                continue;
            summary->cooked += outcome == KEI_OUTCOME_COOKED;
            summary->cached += outcome == KEI_OUTCOME_CACHED;
            summary->copied += outcome == KEI_OUTCOME_COOKED && !task->cooker->desc.cook;
        }
    }
    summary->unchanged = sources - summary->cooked - summary->cached;
    kei_table_free(&counted);
}
