#include "graph/ignored.h"

#include "base/hash.h"
#include "base/text.h"
#include "graph/screen.h"
#include "project/roles/link_target.h"

enum {
    NOTE_LIMIT = 10
};

/* As the scan would decide on its way down to a canonical name. */
static bool covers(const kei_config *config, const char *name, bool is_folder)
{
    const kei_root *root = &config->roots[kei_config_root_of_name(config, name)];
    return kei_root_covers(root, name + strlen(root->prefix), is_folder);
}

/* A name that stands for all that a glob matches: its wildcards are taken as characters. */
static const char *sample_of(const kei_glob *glob, const char *prefix, kei_path *out)
{
    char *end = out->text + strlen(kei_path_join(out, prefix, ""));
    for (const char *at = glob->pattern; *at && end < out->text + sizeof out->text - 1; at++) {
        if (*at != '\\')
            *end++ = *at;
    }
    *end = '\0';
    return out->text;
}

static bool meets(const kei_config *config, const kei_glob *glob)
{
    kei_path sample;
    if (covers(config, sample_of(glob, "", &sample), glob->folder_only))
        return true;
    const kei_root *root = &config->roots[kei_config_root_of_name(config, glob->pattern)];
    for (size_t i = 0; i < root->ignored_count; i++) {
        const kei_glob *entry = &root->ignored[i];
        const char *name = sample_of(entry, root->prefix, &sample);
        if (kei_glob_matches(glob, name) && covers(config, name, entry->folder_only))
            return true;
    }
    return false;
}

/* Whether `ignore` covers a glob, or has an entry that the glob covers. Two globs that only cross,
 * as `a.*` and `*.txt` do, are not found. */
static bool meets_glob(const kei_config *config, const char *pattern)
{
    kei_arena arena = { 0 };
    kei_glob glob;
    const bool met =
        kei_glob_compile(&arena, pattern, &glob, NULL) == KE_OK && meets(config, &glob);
    kei_arena_free(&arena);
    return met;
}

/* Failures ------------------------------------------------------------------------------------ */

/* Cookers also look for files that they can do without, and no error names those. */
static bool is_in_an_error(const kei_record *record, const char *name)
{
    for (size_t i = 0; i < record->message_count; i++) {
        const ke_message *message = &record->messages[i];
        if (message->severity == KE_SEVERITY_ERROR &&
            strcasestr(message->text, kei_path_file_name(name)))
            return true;
    }
    return false;
}

static const kei_tree_file *held_back(const kei_graph *graph, const char *name)
{
    const kei_tree_file *file = kei_tree_find(&graph->sources->tree, name);
    return file && kei_role_is_held_back(file->role) ? file : NULL;
}

/* The name or glob that a query asked for in vain because the file is ignored or held back, or
 * NULL. */
static const char *hidden_from(const kei_graph *graph, const kei_record *record,
                               const kei_cooker_query *query)
{
    ke_bytes rest = query->text;
    const char *text = kei_next_string(&rest);
    switch (query->kind) {
    case KEI_QUERY_GLOB:
        if (!kei_hash_equal(query->result, kei_hash_of("", 0)))
            return NULL;
        return meets_glob(graph->config, text) ? text + (*text == '/') : NULL;
    case KEI_QUERY_FILE:
    case KEI_QUERY_EXISTS:
    case KEI_QUERY_RESOLVE:
        if (!held_back(graph, text) &&
            (!*text || kei_task_making(graph, text) || !covers(graph->config, text, false)))
            return NULL;
        return is_in_an_error(record, text) ? text : NULL;
    default:
        return NULL;
    }
}

static const char *explain(kei_thread_context *thread, const char *hidden)
{
    const kei_tree_file *file = held_back(thread->graph, hidden);
    if (file)
        return kei_arena_format(&thread->arena, "%s is %s, and so counts as absent", hidden,
                                kei_role_reason(file->role));
    return kei_arena_format(&thread->arena,
                            "\"ignore\" in " KEI_CONFIG_FILE " applies to %s, and an ignored file "
                            "counts as absent; take it out of that list",
                            hidden);
}

void kei_ignore_explain_failure(kei_thread_context *thread, kei_task *task,
                                const kei_record *record)
{
    kei_table noted = { 0 };
    for (size_t i = 0; i < record->query_count && noted.count < NOTE_LIMIT; i++) {
        const char *hidden = hidden_from(thread->graph, record, &record->queries[i]);
        if (!hidden || kei_table_add(&noted, ke_id_of(hidden), 0) != KEI_ABSENT)
            continue;
        const ke_message note = { .severity = KE_SEVERITY_NOTE, .text = explain(thread, hidden) };
        kei_task_fail_for(thread, task, &note, ke_id_of(hidden));
    }
    kei_table_free(&noted);
}
