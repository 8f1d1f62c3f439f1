/* What one source says about another becomes that one's settings, a further product of it, or the
 * reason not to ship it. The result does not depend on the order of the sources. */
#include "graph/task.h"

#include "base/name.h"
#include "graph/outputs.h"

typedef struct claim {
    kei_task *target;
    kei_task *claimant;
    const kei_use *use;
} claim;

static kei_task *target_of(const kei_graph *graph, const kei_use *use)
{
    return kei_task_of_file(graph, kei_tree_find(&graph->sources->tree, use->name));
}

/* Uses ---------------------------------------------------------------------------------------- */

static int compare_claims(const void *first, const void *second)
{
    const claim *a = first;
    const claim *b = second;
    if (a->target != b->target)
        return a->target < b->target ? -1 : 1;
    if (a->use->rank != b->use->rank)
        return a->use->rank < b->use->rank ? -1 : 1;
    const int order = strcmp(a->use->label, b->use->label);
    return order != 0 ? order : strcmp(a->use->settings, b->use->settings);
}

static kei_task *add_variant(kei_graph *graph, kei_task *plain, const char *label)
{
    const kei_task model = {
        .name = kei_name_labelled(&graph->arena, plain->name, label),
        .file = plain->file,
        .cooker = plain->cooker,
        .outcome = plain->outcome,
        .deferred = plain->deferred,
        .is_variant = true,
        .shipped = true,
        .critical = plain->critical,
    };
    kei_task *variant = kei_task_add(graph, &model);
    if (!variant || !kei_task_edit(graph->threads, variant))
        return NULL;
    variant->extras->sidecar = plain->extras->sidecar;
    variant->extras->use = label;
    variant->extras->next_variant = plain->extras->next_variant;
    plain->extras->next_variant = variant;
    return variant;
}

/* The first label keeps the plain name. A source that is passed through has only that. */
static kei_task *task_for_use(kei_graph *graph, kei_task *plain, const char *label)
{
    if (!*label || !plain->cooker->desc.cook || !kei_task_edit(graph->threads, plain))
        return plain;
    if (!plain->extras->use)
        plain->extras->use = label;
    for (kei_task *task = plain; task; task = task->extras->next_variant) {
        if (strcmp(task->extras->use, label) == 0)
            return task;
    }
    return add_variant(graph, plain, label);
}

static void grant(kei_graph *graph, const claim *granted)
{
    kei_task *task = task_for_use(graph, granted->target, granted->use->label);
    ke_error err;
    if (task && kei_task_edit(graph->threads, task) &&
        kei_assign_lines(graph->config->registry, &graph->arena, granted->use->settings,
                         &task->extras->given, &err) != KE_OK)
        kei_task_fail(graph->threads, granted->claimant,
                      &(ke_message){ .severity = KE_SEVERITY_ERROR, .text = err.message });
}

static void add_claim(kei_buffer *list, claim made)
{
    if (made.target && (made.target->shipped || made.target->dormant) &&
        !kei_task_extras_of(made.target)->declared)
        KEI_PUSH(list, made);
}

/* A locale variant takes its plain file's place, and so is put to the same use. */
static void add_claims(const kei_graph *graph, kei_task *claimant, const kei_use *use,
                       kei_buffer *list)
{
    const kei_locales *locales = &graph->config->locales;
    add_claim(list, (claim){ target_of(graph, use), claimant, use });
    for (size_t i = 0; i < locales->count; i++)
        add_claim(list, (claim){ kei_task_in_locale(graph, use->name, &locales->items[i]), claimant,
                                 use });
}

static kei_buffer list_claims(kei_graph *graph)
{
    kei_buffer list = { 0 };
    for (size_t t = 0; t < KEI_ANALYSED_COUNT(graph); t++) {
        const kei_record *analysis = kei_task_analysis(KEI_ANALYSED(graph)[t]);
        for (size_t i = 0; i < analysis->use_count; i++) {
            if (analysis->uses[i].label)
                add_claims(graph, KEI_ANALYSED(graph)[t], &analysis->uses[i], &list);
        }
    }
    if (list.failed)
        kei_abort_for_memory(graph->diagnostics);
    return list;
}

static void grant_uses(kei_graph *graph, claim *claims, size_t count)
{
    kei_sort(claims, count, sizeof *claims, compare_claims);
    for (size_t i = 0; i < count; i++) {
        claims[i].target->shipped = true;
        if (i == 0 || compare_claims(&claims[i - 1], &claims[i]) != 0)
            grant(graph, &claims[i]);
    }
}

/* Files that only serve others ---------------------------------------------------------------- */

static void for_each_absorbed(const kei_graph *graph, const kei_task *owner,
                              void (*visit)(const kei_graph *, const kei_task *, kei_task *))
{
    const kei_record *analysis = kei_task_analysis(owner);
    for (size_t i = 0; i < analysis->use_count; i++) {
        const kei_use *use = &analysis->uses[i];
        kei_task *part = !use->label && use->rank == KEI_USE_ABSORBS ? target_of(graph, use) : NULL;
        if (part && part != owner && (!part->typed || part->feeds) && !part->used &&
            !part->misdescribed && !part->file->clashes)
            visit(graph, owner, part);
    }
}

static void mark_absorbed(const kei_graph *graph, const kei_task *owner, kei_task *part)
{
    (void)graph;
    if (!part->absorbed_by)
        part->absorbed_by = owner;
}

static void stop_shipping(const kei_graph *graph, const kei_task *owner, kei_task *part)
{
    (void)owner;
    if (!part->shipped)
        return;
    part->shipped = false;
    for_each_absorbed(graph, part, stop_shipping);
}

static void mark_all_absorbed(const kei_graph *graph, const claim *claims, size_t count)
{
    for (size_t i = 0; i < count; i++)
        claims[i].target->used = true;
    for (size_t i = 0; i < KEI_ANALYSED_COUNT(graph); i++)
        for_each_absorbed(graph, KEI_ANALYSED(graph)[i], mark_absorbed);
}

/* What is used is not absorbed; but a use by a file that is absorbed itself, such as a sprite sheet
 * in an atlas, does not count. Gives how many claims are left. */
static size_t drop_idle_claims(const kei_graph *graph, claim *claims, size_t count)
{
    mark_all_absorbed(graph, claims, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!claims[i].claimant->absorbed_by || claims[i].claimant->feeds)
            claims[kept++] = claims[i];
        else
            claims[i].target->used = false;
    }
    return kept;
}

/* Without an idle claim more may be absorbed, such as the templates of a world's maps. */
static size_t settle_claims(const kei_graph *graph, claim *claims, size_t count)
{
    size_t before;
    do {
        before = count;
        count = drop_idle_claims(graph, claims, count);
    } while (count < before);
    return count;
}

/* Only what a shipped source reaches is left out, so files that merely include each other stay,
 * and their cooker gets to report the cycle. */
static void absorb(const kei_graph *graph)
{
    kei_task **tasks = KEI_ANALYSED(graph);
    for (size_t i = 0; i < KEI_ANALYSED_COUNT(graph); i++) {
        if (!tasks[i]->absorbed_by)
            for_each_absorbed(graph, tasks[i], stop_shipping);
    }
}

void kei_graph_apply_uses(kei_graph *graph)
{
    kei_outputs_plan(graph);
    kei_buffer list = list_claims(graph);
    claim *claims = KEI_ITEMS(&list, claim);
    grant_uses(graph, claims, settle_claims(graph, claims, KEI_LENGTH(&list, claim)));
    kei_buffer_free(&list);
    absorb(graph);
    /* A declared asset is its file under another name, and is for the same thing. */
    for (size_t i = 0; graph->declarations.count > 0 && i < KEI_TASK_COUNT(graph); i++) {
        kei_task *task = KEI_TASKS(graph)[i];
        if (kei_task_extras_of(task)->declared)
            task->extras->given = kei_task_extras_of(kei_task_of_file(graph, task->file))->given;
    }
}

/* Dormant sources ----------------------------------------------------------------------------- */

static bool wake_dependencies(const kei_graph *graph, const kei_product *product)
{
    bool woken = false;
    for (size_t i = 0; i < product->dependency_count; i++) {
        kei_task *task = kei_task_making(graph, product->dependencies[i].name);
        if (task && kei_task_is_asleep(task))
            woken = task->shipped = true;
    }
    return woken;
}

bool kei_graph_wake_dormant(kei_graph *graph)
{
    bool any = false;
    for (size_t i = 0; !any && i < KEI_TASK_COUNT(graph); i++)
        any = kei_task_is_asleep(KEI_TASKS(graph)[i]);
    bool woken = false;
    for (size_t i = 0; any && i < KEI_TASK_COUNT(graph); i++) {
        const kei_step *step = KEI_TASKS(graph)[i]->steps[KEI_PHASE_COOK];
        for (; step; step = step->next) {
            for (size_t p = 0; step->record && p < step->record->product_count; p++)
                woken |= wake_dependencies(graph, &step->record->products[p]);
        }
    }
    return woken;
}
