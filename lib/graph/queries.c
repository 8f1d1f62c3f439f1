/* The answers to a job's queries. They depend on the tree and the plan alone, so asking again
 * tells whether a recorded result still holds. */
#include "graph/job.h"

#include "base/hash.h"
#include "base/name.h"
#include "base/text.h"
#include "graph/contents.h"
#include "graph/label_rules.h"
#include "graph/outputs.h"

static void put(kei_buffer *result, const char *text)
{
    if (text)
        kei_buffer_terminated(result, text);
}

static kei_tree_file *source_file(const kei_graph *graph, const char *name)
{
    kei_tree_file *file = kei_tree_find(&graph->sources->tree, name);
    return file && kei_role_is_source(file->role) ? file : NULL;
}

static ke_status query_file(const kei_job *job, const char *name, kei_buffer *result,
                            kei_file *opened, ke_error *err)
{
    kei_graph *graph = job->thread->graph;
    kei_tree_file *file = source_file(graph, name);
    if (!file)
        return KE_OK;
    kei_blob blob;
    kei_reading reading;
    ke_status status = kei_job_check_size(job, kei_path_extension(name), file->stamp.size, err);
    if (status == KE_OK)
        status = kei_contents_hash(graph->sources, file, &blob, err);
    if (status == KE_OK && file->clashes)
        status = kei_fail(err, KE_ERR_ASSET, "it has an error of its own");
    if (status == KE_OK && opened &&
        (status = kei_reading_start(&reading, graph->sources, file, err)) == KE_OK) {
        *opened = reading.file;
        opened->path = file->path;
    }
    if (status == KE_OK)
        kei_put_blob(result, &blob);
    else if (opened && job->unreadable)
        *job->unreadable = file;
    return status;
}

static ke_status query_output(const kei_job *job, const char *name, kei_buffer *result,
                              kei_file *opened, ke_error *err)
{
    const kei_graph *graph = job->thread->graph;
    const kei_needed_output *output = kei_outputs_find(graph, name);
    if (job->phase != KEI_PHASE_COOK || !output)
        return KE_OK;
    if (!output->source->cooker->desc.cook)
        return output->label[0] ? KE_OK
                                : query_file(job, output->source->file->name, result, opened, err);
    if (!output->bytes.data)
        return KE_OK;
    kei_put_blob(result, &(kei_blob){ .size = output->bytes.size, .hash = output->hash });
    if (!opened)
        return KE_OK;
    const ke_status status = kei_file_create_in_memory(opened, err);
    return status == KE_OK ? kei_file_write(opened, output->bytes.data, output->bytes.size, err)
                           : status;
}

/* Lists --------------------------------------------------------------------------------------- */

/* Takes the names. */
static void put_sorted(kei_buffer *result, kei_buffer *names)
{
    const size_t count = KEI_LENGTH(names, const char *);
    kei_sort(names->data, count, sizeof(const char *), kei_compare_strings);
    for (size_t i = 0; i < count; i++)
        put(result, KEI_ITEMS(names, const char *)[i]);
    result->failed |= names->failed;
    kei_buffer_free(names);
}

static void query_glob(const kei_graph *graph, const char *pattern, kei_buffer *result)
{
    kei_arena arena = { 0 };
    kei_glob glob;
    kei_buffer names = { 0 };
    const bool valid = kei_glob_compile(&arena, pattern, &glob, NULL) == KE_OK;
    for (size_t i = 0; valid && i < graph->sources->tree.file_count; i++) {
        const kei_tree_file *file = &graph->sources->tree.files[i];
        if (kei_role_is_source(file->role) && kei_glob_matches(&glob, file->name))
            KEI_PUSH(&names, file->name);
    }
    put_sorted(result, &names);
    result->failed |= arena.failed;
    kei_arena_free(&arena);
}

/* The place of a setting in a cooker's table, or -1. */
static int place_of_setting(const kei_cooker *cooker, const char *key)
{
    for (size_t i = 0; i < cooker->desc.setting_count; i++) {
        if (strcmp(cooker->desc.settings[i].key, key) == 0)
            return (int)i;
    }
    return -1;
}

/* Uses are left out, since analyses ask too. */
static bool has_value(const kei_graph *graph, const kei_task *task, int place, const char *wanted)
{
    kei_subject subject = kei_task_subject(graph, task);
    subject.given = NULL;
    const char *values[KEI_SETTING_LIMIT];
    kei_rules_apply(graph->config, &subject, task->cooker, values);
    return kei_word_index(wanted, values[place]) >= 0;
}

static void query_glob_by_setting(const kei_graph *graph, ke_bytes text, kei_buffer *result)
{
    const char *pattern = kei_next_string(&text);
    const char *key = kei_next_string(&text);
    const char *wanted = kei_next_string(&text);
    const bool by_type = strcmp(key, kei_general_settings[KEI_SETTING_TYPE].key) == 0;
    const kei_registry *registry = graph->config->registry;
    int places[KEI_COOKER_LIMIT]; /* negative for a cooker whose sources cannot match */
    for (size_t i = 0; i < registry->count; i++) {
        const kei_cooker *cooker = &registry->cookers[i];
        places[i] =
            by_type ? kei_word_index(wanted, cooker->desc.name) : place_of_setting(cooker, key);
    }
    kei_arena arena = { 0 };
    kei_glob glob;
    kei_buffer names = { 0 };
    const bool valid = kei_glob_compile(&arena, pattern, &glob, NULL) == KE_OK;
    for (size_t i = 0; valid && i < graph->sources->tree.file_count; i++) {
        const kei_task *task = &graph->file_tasks[i];
        const int place = task->cooker && !task->dormant ? places[task->cooker->index] : -1;
        if (place >= 0 && kei_role_is_source(task->file->role) &&
            kei_glob_matches(&glob, task->name) &&
            (by_type || has_value(graph, task, place, wanted)))
            KEI_PUSH(&names, task->name);
    }
    put_sorted(result, &names);
    result->failed |= arena.failed;
    kei_arena_free(&arena);
}

static void query_namesakes(kei_graph *graph, const char *file_name, kei_buffer *result)
{
    const kei_keyed_files files = kei_name_index_namesakes(&graph->sources->names, file_name);
    kei_buffer names = { 0 };
    for (size_t i = 0; i < files.count; i++)
        KEI_PUSH(&names, files.items[i].file->name);
    put_sorted(result, &names);
}

static ke_status query_title(kei_graph *graph, ke_bytes text, kei_buffer *result, ke_error *err)
{
    const char *title = kei_next_string(&text);
    const char *extension = kei_next_string(&text);
    const kei_tree_file *from = kei_tree_find(&graph->sources->tree, kei_next_string(&text));
    kei_title_list list = { 0 };
    const ke_status status =
        from ? kei_titles_find(graph->sources, title, extension, &list, err) : KE_OK;
    if (!from || status != KE_OK)
        return status;
    const kei_tree_file *rival;
    const kei_tree_file *best = kei_keyed_files_nearest(list.files, from, &rival);
    put(result, best ? best->name : "");
    put(result, rival ? rival->name : "");
    put(result, best ? NULL : kei_dictionary_nearest(&list.spellings, title));
    return result->failed ? kei_fail_memory(err) : KE_OK;
}

static void query_locales(const kei_locales *locales, const char *wanted, kei_buffer *result)
{
    if (*wanted) {
        const ke_locale_chain chain = kei_locales_chain(locales, wanted);
        for (size_t i = 0; i < chain.count; i++)
            put(result, chain.tags[i]);
        return;
    }
    put(result, locales->default_tag);
    for (size_t i = 0; i < locales->count; i++) {
        if (locales->items[i].tag != locales->default_tag)
            put(result, locales->items[i].tag);
    }
}

/* References ---------------------------------------------------------------------------------- */

static void query_miss(kei_graph *graph, const char *name, const kei_task *unshipped,
                       kei_buffer *result)
{
    const kei_task *absorbed_by = unshipped ? unshipped->absorbed_by : NULL;
    put(result, "");
    put(result, absorbed_by ? absorbed_by->name : "");
    put(result, absorbed_by ? absorbed_by->cooker->desc.name : "");
    put(result,
        kei_name_index_nearest_declared(&graph->sources->names, &graph->declarations, name));
}

static void query_reference(kei_graph *graph, ke_bytes text, kei_buffer *result)
{
    const char *name = kei_next_string(&text);
    const char *uuid = kei_next_string(&text);
    const char *use = kei_next_string(&text);
    const kei_resolution found = kei_graph_resolve(graph, name, *uuid ? uuid : NULL);
    const kei_task *task = kei_task_named(graph, found.target);
    if (!task || !(task->shipped || kei_task_is_asleep(task))) {
        query_miss(graph, name, found.is_localised ? NULL : task, result);
        return;
    }
    if (found.is_localised) {
        put(result, name);
        put(result, task->cooker->desc.name);
        return;
    }

    const char *label = found.label;
    if (*use && !*label) {
        for (const kei_task *other = task; other; other = kei_task_extras_of(other)->next_variant) {
            if (other->is_variant && strcmp(kei_task_label(other), use) == 0)
                task = other;
        }
    }
    kei_buffer_text(result, task->name);
    put(result, label);
    put(result, task->cooker->desc.name);
}

/* Paths --------------------------------------------------------------------------------------- */

static void query_disk_path(const kei_job *job, const char *name, kei_buffer *result)
{
    const kei_graph *graph = job->thread->graph;
    const kei_tree_file *own = job->parent ? NULL : job->task->file;
    const kei_tree_file *file = *name ? source_file(graph, name) : own;
    kei_path path;
    if (file)
        put(result, kei_tree_real_path(&graph->sources->tree, file, &path));
}

ke_status kei_job_query(const kei_job *job, kei_cooker_query_kind kind, ke_bytes text,
                        kei_buffer *result, kei_file *file, ke_error *err)
{
    kei_graph *graph = job->thread->graph;
    const char *first = kei_next_string(&(ke_bytes){ text.data, text.size });
    switch (kind) {
    case KEI_QUERY_FILE:
        return query_file(job, first, result, file, err);
    case KEI_QUERY_SOURCE_NAME:
        put(result, job->task->file->name);
        break;
    case KEI_QUERY_ASSET_NAME:
        put(result, kei_task_base_name(job->task));
        put(result, job->label);
        break;
    case KEI_QUERY_EXTENSION:
        put(result, job->extension);
        break;
    case KEI_QUERY_POOLS:
        put(result, graph->config->pool_names);
        break;
    case KEI_QUERY_EXISTS:
        put(result, source_file(graph, first) ? "" : NULL);
        break;
    case KEI_QUERY_RESOLVE:
        if (job->phase == KEI_PHASE_COOK)
            query_reference(graph, text, result);
        break;
    case KEI_QUERY_TITLE:
        return query_title(graph, text, result, err);
    case KEI_QUERY_GLOB:
        query_glob(graph, first, result);
        break;
    case KEI_QUERY_FIND_FILES:
        query_namesakes(graph, first, result);
        break;
    case KEI_QUERY_NEAREST:
        put(result, kei_name_index_nearest(&graph->sources->names, first));
        break;
    case KEI_QUERY_PROBE:
        return kei_probes_query(&graph->sources->probes, job->task->file->root, text, file != NULL,
                                result, err);
    case KEI_QUERY_SETTINGS:
        kei_query_settings(job, first, result);
        break;
    case KEI_QUERY_LABEL_RULES:
        kei_query_label_rules(job, first, result);
        break;
    case KEI_QUERY_LOCALES:
        query_locales(&graph->config->locales, first, result);
        break;
    case KEI_QUERY_IS_USED:
        if (job->phase == KEI_PHASE_COOK && (job->task->used || job->task->is_variant))
            put(result, "");
        break;
    case KEI_QUERY_GLOB_BY_SETTING:
        query_glob_by_setting(graph, text, result);
        break;
    case KEI_QUERY_OUTPUT:
        return query_output(job, first, result, file, err);
    case KEI_QUERY_LIBRARIES:
        put(result, job->cooker->libraries);
        break;
    case KEI_QUERY_DISK_PATH:
        query_disk_path(job, first, result);
        break;
    default:
        for (size_t i = 0; i < graph->config->root_count; i++)
            put(result, graph->config->roots[i].real_path);
        break;
    }
    return result->failed || graph->sources->names.failed ? kei_fail_memory(err) : KE_OK;
}

const kei_cooker_query *kei_job_first_difference(const kei_job *job, const kei_record *record,
                                                 bool same_names, ke_hash *result)
{
    kei_buffer *text = &job->thread->scratch;
    for (size_t i = 0; i < record->query_count; i++) {
        const kei_cooker_query *query = &record->queries[i];
        if (same_names && query->kind >= KEI_QUERY_GLOB && query->kind <= KEI_QUERY_NEAREST)
            continue;
        ke_error err;
        text->size = 0;
        const ke_status status = kei_job_query(job, query->kind, query->text, text, NULL, &err);
        *result = status == KE_OK ? kei_hash_of(text->data, text->size) : (ke_hash){ { 0 } };
        if (!kei_hash_equal(*result, query->result))
            return query;
    }
    return NULL;
}
