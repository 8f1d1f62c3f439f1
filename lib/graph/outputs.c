#include "graph/outputs.h"

#include "base/name.h"
#include "base/text.h"

static bool needs_output(const kei_use *use)
{
    return !use->label && use->rank == KEI_USE_NEEDS_OUTPUT;
}

static void add_output(kei_graph *graph, const char *name)
{
    kei_task *source = kei_task_making(graph, name);
    const uint32_t place = (uint32_t)KEI_LENGTH(&graph->outputs, kei_needed_output);
    if (!source || !kei_role_is_source(source->file->role) ||
        kei_table_add(&graph->outputs_by_id, kei_name_id(name), place) != KEI_ABSENT)
        return;
    const char *rest = name + strlen(source->name);
    const kei_needed_output output = { .source = source, .label = rest + (*rest == '#') };
    source->feeds |= !*rest;
    KEI_PUSH(&graph->outputs, output);
}

void kei_outputs_plan(kei_graph *graph)
{
    for (size_t t = 0; t < KEI_ANALYSED_COUNT(graph); t++) {
        const kei_record *analysis = kei_task_analysis(KEI_ANALYSED(graph)[t]);
        for (size_t i = 0; i < analysis->use_count; i++) {
            if (needs_output(&analysis->uses[i]))
                add_output(graph, analysis->uses[i].name);
        }
    }
    if (graph->outputs.failed || graph->outputs_by_id.failed)
        kei_abort_for_memory(graph->diagnostics);
}

kei_needed_output *kei_outputs_find(const kei_graph *graph, const char *name)
{
    const uint32_t place = kei_table_get(&graph->outputs_by_id, kei_name_id(name));
    if (place >= KEI_LENGTH(&graph->outputs, kei_needed_output))
        return NULL;
    return &KEI_ITEMS(&graph->outputs, kei_needed_output)[place];
}

kei_needed_output *kei_output_of_use(const kei_graph *graph, const kei_use *use)
{
    return needs_output(use) ? kei_outputs_find(graph, use->name) : NULL;
}

void kei_outputs_forget(kei_graph *graph, const kei_table *sources)
{
    for (size_t i = 0; i < KEI_LENGTH(&graph->outputs, kei_needed_output); i++) {
        kei_needed_output *output = &KEI_ITEMS(&graph->outputs, kei_needed_output)[i];
        if (kei_table_get(sources, kei_task_id(output->source)) != KEI_ABSENT)
            *output = (kei_needed_output){ .source = output->source, .label = output->label };
    }
}

static bool is_labelled(const kei_needed_output *output, const kei_job *job, const char *label)
{
    const char *whole = kei_label_join(&job->thread->arena, job->label, label);
    return whole && strcmp(whole, output->label) == 0;
}

bool kei_output_take(kei_needed_output *output, const kei_job *job, const kei_entry *entry)
{
    const kei_record *record = entry->record;
    const kei_blob *blob = NULL;
    for (size_t i = 0; !blob && i < record->child_count; i++) {
        if (is_labelled(output, job, record->children[i].label))
            blob = &record->children[i].blob;
    }
    for (size_t i = 0; !blob && i < record->product_count; i++) {
        if (is_labelled(output, job, record->products[i].label))
            blob = &record->products[i].blob;
    }
    if (!blob)
        return false;
    const ke_bytes bytes = kei_entry_blob(entry, blob);
    output->bytes.data = kei_arena_copy(&job->thread->arena, bytes.data, bytes.size);
    output->bytes.size = bytes.size;
    output->hash = blob->hash;
    return true;
}

bool kei_output_may_come_of(const kei_needed_output *output, const kei_job *child)
{
    return child->cooker->desc.cook && kei_starts_with(output->label, child->label) &&
           (!*child->label || output->label[strlen(child->label)] == '/');
}
