#include "graph/edges.h"

#include "base/name.h"
#include "base/text.h"
#include "graph/outputs.h"

#include <stdlib.h>

static int compare_edges(const void *first, const void *second)
{
    const kei_state_edge *a = first;
    const kei_state_edge *b = second;
    if (a->input != b->input)
        return a->input < b->input ? -1 : 1;
    return (a->reader > b->reader) - (a->reader < b->reader);
}

/* 0 where the answer does not depend on any file's bytes. A title may be inside any file with the
 * extension, so that stands for them all. */
static ke_id input_of(const kei_graph *graph, const kei_cooker_query *query)
{
    ke_bytes text = query->text;
    const char *name = kei_next_string(&text);
    if (query->kind == KEI_QUERY_FILE)
        return kei_name_id(name);
    if (query->kind == KEI_QUERY_TITLE)
        return kei_name_id(kei_next_string(&text));
    const kei_task *maker = query->kind == KEI_QUERY_OUTPUT ? kei_task_making(graph, name) : NULL;
    return maker ? kei_task_id(maker) : 0;
}

static void add_edge(kei_buffer *out, ke_id input, ke_id reader)
{
    const kei_state_edge edge = { input, reader };
    if (input != 0 && input != reader)
        KEI_PUSH(out, edge);
}

static void add_inputs(kei_buffer *out, const kei_graph *graph, const kei_task *task)
{
    const ke_id id = kei_task_id(task);
    add_edge(out, task->file->id, id);
    for (kei_phase phase = 0; phase < KEI_PHASE_COUNT; phase++) {
        for (const kei_step *step = task->steps[phase]; step; step = step->next) {
            for (size_t i = 0; step->record && i < step->record->query_count; i++)
                add_edge(out, input_of(graph, &step->record->queries[i]), id);
        }
    }
}

ke_bytes kei_edges_list(kei_graph *graph)
{
    kei_buffer all = { 0 };
    for (size_t i = 0; i < KEI_TASK_COUNT(graph); i++)
        add_inputs(&all, graph, KEI_TASKS(graph)[i]);
    for (size_t i = 0; i < KEI_LENGTH(&graph->outputs, kei_needed_output); i++) {
        const kei_task *attempt = KEI_ITEMS(&graph->outputs, kei_needed_output)[i].attempt;
        if (attempt)
            add_inputs(&all, graph, attempt);
    }
    kei_state_edge *edges = KEI_ITEMS(&all, kei_state_edge);
    kei_sort(edges, KEI_LENGTH(&all, kei_state_edge), sizeof *edges, compare_edges);
    size_t count = 0;
    for (size_t i = 0; i < KEI_LENGTH(&all, kei_state_edge); i++) {
        if (count == 0 || compare_edges(&edges[count - 1], &edges[i]) != 0)
            edges[count++] = edges[i];
    }
    const size_t size = count * sizeof *edges;
    const ke_bytes list = { kei_arena_copy(&graph->arena, edges, size), size };
    if (all.failed)
        kei_abort_for_memory(graph->diagnostics);
    kei_buffer_free(&all);
    return list;
}

bool kei_edges_cover(ke_bytes edges, const kei_graph *graph, const kei_task *task)
{
    kei_buffer inputs = { 0 };
    add_inputs(&inputs, graph, task);
    bool covered = !inputs.failed;
    for (size_t i = 0; covered && i < KEI_LENGTH(&inputs, kei_state_edge); i++)
        covered = bsearch(&KEI_ITEMS(&inputs, kei_state_edge)[i], edges.data,
                          edges.size / sizeof(kei_state_edge), sizeof(kei_state_edge),
                          compare_edges) != NULL;
    kei_buffer_free(&inputs);
    return covered;
}

void kei_task_set_add(kei_task_set *set, kei_task *task)
{
    if (task && kei_table_add(&set->ids, kei_task_id(task), 0) == KEI_ABSENT)
        KEI_PUSH(&set->tasks, task);
}

void kei_task_set_free(kei_task_set *set)
{
    kei_buffer_free(&set->tasks);
    kei_table_free(&set->ids);
}

static void add_readers(ke_bytes list, const kei_graph *graph, ke_id input, kei_task_set *reached)
{
    const kei_state_edge *edges = (const void *)list.data;
    const size_t count = list.size / sizeof *edges;
    const kei_state_edge first = { .input = input };
    for (size_t i = kei_lower_bound(edges, count, sizeof *edges, &first, compare_edges);
         i < count && edges[i].input == input; i++)
        kei_task_set_add(reached, kei_task_with_id(graph, edges[i].reader));
}

void kei_edges_follow(ke_bytes edges, const kei_graph *graph, const kei_tree_file *file,
                      kei_task_set *reached)
{
    size_t next = KEI_LENGTH(&reached->tasks, kei_task *);
    kei_task_set_add(reached, kei_task_of_file(graph, file));
    add_readers(edges, graph, kei_name_id(kei_path_extension(file->name)), reached);
    for (; next < KEI_LENGTH(&reached->tasks, kei_task *); next++)
        add_readers(edges, graph, kei_task_id(KEI_ITEMS(&reached->tasks, kei_task *)[next]),
                    reached);
}
