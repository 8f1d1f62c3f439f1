/* The order of work. Unchanged tasks are sorted out first. Of the rest, urgent ones go first, with
 * what they turn out to need; then the costly ones, so that no core idles at the end. */
#include "pipeline/job_run.h"

#include "graph/causes.h"
#include "pipeline/shard.h"

enum {
    TASKS_IN_A_SHARE = 64,
    PROMOTIONS_LIMIT = 1 << 20, /* bytes: a game may go on asking while nothing runs */
};

void kei_scheduler_init(kei_scheduler *scheduler)
{
    kei_mutex_init(&scheduler->queue.lock);
    kei_mutex_init(&scheduler->flight_lock);
    kei_condition_init(&scheduler->job_done);
}

void kei_scheduler_free(kei_scheduler *scheduler)
{
    kei_buffer_free(&scheduler->queue.urgent);
    kei_buffer_free(&scheduler->in_flight);
}

static void report(const kei_scheduler *scheduler, kei_thread_context *thread, const kei_task *task,
                   int64_t started, size_t done)
{
    kei_graph *graph = thread->graph;
    kei_causes_add_errors(graph, task);
    kei_reporter *reporter = scheduler->graph->diagnostics->reporter;
    if (!reporter->listener.source)
        return;
    kei_buffer *assets = &thread->scratch;
    assets->size = 0;
    kei_arena names = { 0 };
    if (task->outcome != KEI_OUTCOME_FAILED)
        kei_task_assets(graph, task, &names, assets);
    const kei_source_report made = {
        .name = task->name,
        .cooker = task->cooker->desc.name,
        .reason = task->reason ? task->reason : "it has an error",
        .outcome = task->outcome,
        .assets = KEI_ITEMS(assets, kei_asset),
        .asset_count = KEI_LENGTH(assets, kei_asset),
        .errors = kei_task_extras_of(task)->errors,
        .error_count = kei_task_extras_of(task)->error_count,
        .started = started,
        .ended = kei_now(),
        .thread = thread->index,
        .done = done,
        .total = scheduler->queue.count,
    };
    kei_mutex_lock(&reporter->lock);
    reporter->listener.source(reporter->listener.user, &made);
    kei_mutex_unlock(&reporter->lock);
    kei_arena_free(&names);
}

/* Urgency: once threads run, all under the queue's lock -------------------------------------- */

static void urge(kei_scheduler *scheduler, kei_task *task)
{
    if (!task || !task->shipped || task->urgent)
        return;
    task->urgent = true;
    KEI_PUSH(&scheduler->queue.urgent, task);
    scheduler->queue.urgent_left += !task->finished;
}

static void urge_dependencies(kei_scheduler *scheduler, const kei_task *task)
{
    for (const kei_step *step = task->steps[KEI_PHASE_COOK]; step; step = step->next) {
        for (size_t p = 0; step->record && p < step->record->product_count; p++) {
            const kei_product *product = &step->record->products[p];
            for (size_t d = 0; d < product->dependency_count; d++)
                urge(scheduler, kei_task_making(scheduler->graph, product->dependencies[d].name));
        }
    }
}

static kei_task *pop_urgent(kei_scheduler *scheduler)
{
    kei_buffer *stack = &scheduler->queue.urgent;
    while (stack->size > 0) {
        stack->size -= sizeof(kei_task *);
        kei_task *task = KEI_ITEMS(stack, kei_task *)[KEI_LENGTH(stack, kei_task *)];
        if (task->finished)
            urge_dependencies(scheduler, task);
        else if (!task->claimed)
            return task;
    }
    return NULL;
}

static void announce_critical(kei_scheduler *scheduler)
{
    kei_reporter *reporter = scheduler->graph->diagnostics->reporter;
    scheduler->queue.announce_critical = false;
    if (!reporter->listener.critical_ready)
        return;
    kei_mutex_lock(&reporter->lock);
    reporter->listener.critical_ready(reporter->listener.user);
    kei_mutex_unlock(&reporter->lock);
}

void kei_promotions_add(kei_promotions *promotions, ke_id id, const char *name)
{
    kei_mutex_lock(&promotions->lock);
    if (promotions->items.size < PROMOTIONS_LIMIT) {
        kei_buffer_u64(&promotions->items, id);
        kei_put_string(&promotions->items, name);
    }
    promotions->any = true;
    kei_mutex_unlock(&promotions->lock);
}

void kei_promotions_rewind(kei_promotions *promotions)
{
    kei_mutex_lock(&promotions->lock);
    promotions->granted = 0;
    promotions->any = true;
    kei_mutex_unlock(&promotions->lock);
}

void kei_promotions_clear(kei_promotions *promotions)
{
    kei_mutex_lock(&promotions->lock);
    promotions->granted = 0;
    kei_buffer_free(&promotions->items);
    kei_mutex_unlock(&promotions->lock);
}

static void grant_promotions(kei_scheduler *scheduler)
{
    const kei_graph *graph = scheduler->graph;
    kei_promotions *promotions = scheduler->promotions;
    if (!atomic_exchange(&promotions->any, false))
        return;
    kei_mutex_lock(&promotions->lock);
    kei_reader in = kei_reader_from(kei_buffer_bytes(&promotions->items));
    kei_read_bytes(&in, promotions->granted);
    while (in.left > 0) {
        const ke_id id = kei_read_u64(&in);
        const char *name = kei_take_optional_string(&in);
        urge(scheduler, name ? kei_task_making(graph, name) : kei_task_with_id(graph, id));
    }
    promotions->granted = promotions->items.size;
    kei_mutex_unlock(&promotions->lock);
}

/* The queue ----------------------------------------------------------------------------------- */

/* Says that `finished` is done, if there is one, and gives the next task, or NULL. */
static kei_task *exchange(kei_scheduler *scheduler, kei_task *finished)
{
    kei_queue *queue = &scheduler->queue;
    kei_mutex_lock(&queue->lock);
    if (finished) {
        finished->finished = true;
        queue->urgent_left -= finished->urgent;
        if (finished->urgent)
            urge_dependencies(scheduler, finished);
    }
    grant_promotions(scheduler);
    kei_task *task = pop_urgent(scheduler);
    if (queue->announce_critical && queue->urgent_left == 0)
        announce_critical(scheduler);
    while ((!task || task->claimed) && queue->next < queue->count)
        task = queue->order[queue->next++];
    if (task && task->claimed)
        task = NULL;
    if (task)
        task->claimed = true;
    kei_mutex_unlock(&queue->lock);
    return task;
}

static void work(void *context, size_t index, unsigned thread_index)
{
    (void)index;
    kei_scheduler *scheduler = context;
    kei_graph *graph = scheduler->graph;
    kei_thread_context *thread = &graph->threads[thread_index];
    for (kei_task *task = NULL; (task = exchange(scheduler, task));) {
        const int64_t started = kei_now();
        if (task->outcome != KEI_OUTCOME_FAILED &&
            kei_run_status(graph->diagnostics, NULL) == KE_OK)
            kei_task_run(scheduler, thread, task, KEI_PHASE_COOK);
        if (kei_run_status(graph->diagnostics, NULL) != KE_OK)
            return;
        const size_t done = ++scheduler->queue.done;
        if (!task->deferred)
            report(scheduler, thread, task, started, done);
    }
}

static bool is_slight(const kei_task *task)
{
    return kei_task_cost(task) < KEI_MILLISECOND;
}

static int compare_costs(const void *first, const void *second)
{
    const uint64_t a = kei_task_cost(*(kei_task *const *)first);
    const uint64_t b = kei_task_cost(*(kei_task *const *)second);
    return (a < b) - (a > b);
}

/* Slight tasks keep the order of the tree, in which the file system is quickest. */
static void sort_by_cost(kei_task **tasks, size_t count)
{
    size_t costly = count;
    for (size_t i = count; i-- > 0;) {
        if (is_slight(tasks[i])) {
            kei_task *slight = tasks[i];
            tasks[i] = tasks[--costly];
            tasks[costly] = slight;
        }
    }
    kei_sort(tasks, costly, sizeof *tasks, compare_costs);
}

void kei_scheduler_cook_tasks(kei_scheduler *scheduler, kei_task **tasks, size_t count)
{
    kei_graph *graph = scheduler->graph;
    kei_queue *queue = &scheduler->queue;
    if (count > 0 && !scheduler->keep_stale && scheduler->shard.count == 0)
        kei_shard_read_notes(scheduler);
    sort_by_cost(tasks, count);
    queue->order = tasks;
    queue->count = count;
    queue->total += count;
    queue->next = 0;
    queue->done = 0;
    kei_parallel(graph->thread_count, KEI_MAX(KEI_MIN(count, graph->thread_count), 1), work,
                 scheduler);
    kei_causes_flush_errors(graph);
}

static void report_unchanged(const kei_scheduler *scheduler, kei_thread_context *thread,
                             const kei_task *task)
{
    kei_reporter *reporter = scheduler->graph->diagnostics->reporter;
    if (!reporter->listener.unchanged || !scheduler->is_first_run)
        return;
    kei_arena names = { 0 };
    thread->scratch.size = 0;
    kei_task_assets(thread->graph, task, &names, &thread->scratch);
    kei_mutex_lock(&reporter->lock);
    reporter->listener.unchanged(reporter->listener.user, KEI_ITEMS(&thread->scratch, kei_asset),
                                 KEI_LENGTH(&thread->scratch, kei_asset));
    kei_mutex_unlock(&reporter->lock);
    kei_arena_free(&names);
}

static void replay_share(void *context, size_t share, unsigned thread_index)
{
    kei_scheduler *scheduler = context;
    kei_graph *graph = scheduler->graph;
    const size_t end = KEI_MIN((share + 1) * TASKS_IN_A_SHARE, KEI_TASK_COUNT(graph));
    for (size_t i = share * TASKS_IN_A_SHARE;
         i < end && kei_run_status(graph->diagnostics, NULL) == KE_OK; i++) {
        kei_task *task = KEI_TASKS(graph)[i];
        if (task->finished && task->outcome != KEI_OUTCOME_PENDING)
            continue;
        if (task->shipped && task->outcome != KEI_OUTCOME_FAILED &&
            kei_task_replay(scheduler, &graph->threads[thread_index], task, KEI_PHASE_COOK)) {
            task->outcome = KEI_OUTCOME_UNCHANGED;
            report_unchanged(scheduler, &graph->threads[thread_index], task);
        }
        task->finished = task->claimed = !task->shipped || task->outcome == KEI_OUTCOME_UNCHANGED;
    }
}

static void cook_shipped(kei_scheduler *scheduler)
{
    kei_graph *graph = scheduler->graph;
    const size_t shares = (KEI_TASK_COUNT(graph) + TASKS_IN_A_SHARE - 1) / TASKS_IN_A_SHARE;
    kei_parallel(scheduler->jobs, shares, replay_share, scheduler);

    kei_buffer pending = { 0 };
    for (size_t i = 0; i < KEI_TASK_COUNT(graph); i++) {
        kei_task *task = KEI_TASKS(graph)[i];
        if (!task->finished)
            KEI_PUSH(&pending, task);
        if (task->critical)
            urge(scheduler, task);
    }

    if (pending.failed || scheduler->queue.urgent.failed)
        kei_abort_for_memory(graph->diagnostics);
    if (kei_run_status(graph->diagnostics, NULL) == KE_OK)
        kei_scheduler_cook_tasks(scheduler, KEI_ITEMS(&pending, kei_task *),
                                 KEI_LENGTH(&pending, kei_task *));
    kei_buffer_free(&pending);
}

void kei_scheduler_cook(kei_scheduler *scheduler)
{
    kei_graph *graph = scheduler->graph;
    kei_scheduler_make_outputs(scheduler, KEI_TASKS(graph), KEI_TASK_COUNT(graph));
    scheduler->queue.announce_critical = true;
    do {
        cook_shipped(scheduler);
    } while (kei_run_status(graph->diagnostics, NULL) == KE_OK && kei_graph_wake_dormant(graph));
}

/* Analysis ------------------------------------------------------------------------------------ */

static void analyse(void *context, size_t index, unsigned thread_index)
{
    kei_scheduler *scheduler = context;
    kei_thread_context *thread = &scheduler->graph->threads[thread_index];
    kei_task *task = KEI_ANALYSED(scheduler->graph)[index];
    if (kei_run_status(scheduler->graph->diagnostics, NULL) != KE_OK)
        return;
    if (task->outcome != KEI_OUTCOME_FAILED &&
        !kei_task_replay(scheduler, thread, task, KEI_PHASE_ANALYSE))
        kei_task_run(scheduler, thread, task, KEI_PHASE_ANALYSE);
    /* Its last good products stay, so what it said of other sources must stay too. */
    if (task->outcome == KEI_OUTCOME_FAILED && scheduler->keep_stale)
        kei_task_keep_stale(thread, task, KEI_PHASE_ANALYSE, scheduler->state, scheduler->store);
}

void kei_scheduler_analyse(kei_scheduler *scheduler)
{
    kei_parallel(scheduler->jobs, KEI_ANALYSED_COUNT(scheduler->graph), analyse, scheduler);
}
