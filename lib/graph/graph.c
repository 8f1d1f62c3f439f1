#include "graph/task.h"

#include <stdlib.h>

/* A variant is one of its file's products, which a reference names by a label. */
static const char *find_name(const void *graph, const char *name)
{
    const kei_task *task = kei_task_named(graph, name);
    return task && !task->is_variant ? task->name : NULL;
}

bool kei_graph_init(kei_graph *graph, const kei_config *config, kei_sources *sources,
                    kei_diagnostics *diagnostics, unsigned thread_count)
{
    *graph = (kei_graph){ .config = config, .sources = sources, .diagnostics = diagnostics };
    graph->resolver = (kei_resolver){ .tree = &sources->tree, .find = find_name, .user = graph };
    kei_mutex_init(&graph->uuids_lock);
    graph->threads = calloc(thread_count, sizeof *graph->threads);
    graph->thread_count = graph->threads ? thread_count : 0;
    for (unsigned i = 0; i < graph->thread_count; i++)
        graph->threads[i] = (kei_thread_context){ .graph = graph, .index = i };
    return graph->threads != NULL;
}

void kei_graph_free(kei_graph *graph)
{
    for (unsigned i = 0; i < graph->thread_count; i++) {
        kei_arena_free(&graph->threads[i].arena);
        kei_buffer_free(&graph->threads[i].scratch);
    }
    free(graph->threads);
    kei_buffer_free(&graph->tasks);
    kei_buffer_free(&graph->analysed);
    kei_buffer_free(&graph->outputs);
    kei_table_free(&graph->outputs_by_id);
    kei_table_free(&graph->further_tasks);
    kei_resolver_free(&graph->resolver);
    kei_arena_free(&graph->arena);
}
