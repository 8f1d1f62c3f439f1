#include "graph/causes.h"

#include "base/hash.h"
#include "base/text.h"

enum {
    PLACES_SHOWN = 5
};

typedef struct diagnostic {
    uint64_t key; /* the same for the same cause and severity */
    const kei_task *task;
    ke_message message;
    size_t sequence; /* rises within a task */
    bool is_own;     /* it lies in the task's own file, which has no other name there */
    bool reported;
} diagnostic;

/* Causes -------------------------------------------------------------------------------------- */

static bool is_in_a_word(char c)
{
    return (c >= '0' && c <= '9') || (kei_ascii_lower(c) >= 'a' && kei_ascii_lower(c) <= 'z');
}

static bool mentions(const char *text, const char *word)
{
    for (const char *at = text; *word && (at = strcasestr(at, word)); at++) {
        if ((at == text || !is_in_a_word(at[-1])) && !is_in_a_word(at[strlen(word)]))
            return true;
    }
    return false;
}

/* NULL where the text speaks of no file that the job asked for. Where it gives such a file's whole
 * name, "": the text alone then tells the cause. Where it gives only the last part, the name. */
static const char *file_mentioned(const kei_record *record, const char *text)
{
    const char *likely = NULL;
    for (size_t i = 0; record && i < record->query_count; i++) {
        const kei_cooker_query *query = &record->queries[i];
        if (query->kind < KEI_QUERY_FILE || query->kind > KEI_QUERY_FIND_FILES)
            continue;
        const char *name = kei_next_string(&(ke_bytes){ query->text.data, query->text.size });
        if (!mentions(text, kei_path_file_name(name)))
            continue;
        if (mentions(text, name))
            return "";
        likely = likely ? likely : name;
    }
    return likely;
}

/* A message may also name a setting that nobody has changed, as the remedy for one file's fault. */
static bool mentions_changed_setting(ke_bytes changed, const char *text)
{
    while (changed.size > 0) {
        const char *key = kei_next_string(&changed);
        kei_next_string(&changed);
        if (!*key)
            break;
        if (strstr(text, key))
            return true;
    }
    return false;
}

uint64_t kei_cause_of(const kei_record *record, ke_bytes settings, const ke_message *message)
{
    const char *text = message->text;
    const char *file = file_mentioned(record, text);
    const bool is_general =
        !file && message->line == 0 &&
        (mentions_changed_setting(settings, text) || strstr(text, "--allow-commands"));
    if (!file && !is_general)
        return 0;
    return XXH3_64bits_withSeed(text, strlen(text), ke_id_of(file ? file : "")) | 1;
}

/* Holding ------------------------------------------------------------------------------------- */

static diagnostic diagnostic_of(const kei_graph *graph, const kei_task *task,
                                const ke_message *message, uint64_t cause)
{
    kei_path own;
    kei_tree_shown_path(&graph->sources->tree, task->file, &own);
    diagnostic made = {
        .key = cause + message->severity,
        .task = task,
        .message = *message,
        .is_own = task->name == task->file->name && strcmp(message->path, own.text) == 0,
    };
    if (cause != 0)
        return made;
    /* A fault in one file comes up in each asset that is made from it. */
    const char *aside = made.is_own ? NULL : strstr(message->text, KEI_ASIDE);
    const size_t length = aside ? (size_t)(aside - message->text) : strlen(message->text);
    const uint64_t place = (uint64_t)message->line << 32 | message->column;
    made.key = XXH3_64bits_withSeed(message->path, strlen(message->path), place);
    made.key = XXH3_64bits_withSeed(message->text, length, made.key) + message->severity;
    return made;
}

static void hold(kei_graph *graph, diagnostic added)
{
    kei_mutex_lock(&graph->diagnostics->lock);
    added.sequence = KEI_LENGTH(&graph->diagnostics->held, diagnostic);
    KEI_PUSH(&graph->diagnostics->held, added);
    kei_mutex_unlock(&graph->diagnostics->lock);
}

void kei_causes_hold(kei_graph *graph, const kei_task *task, const ke_message *message,
                     uint64_t cause)
{
    hold(graph, diagnostic_of(graph, task, message, cause));
}

void kei_causes_add_errors(kei_graph *graph, const kei_task *task)
{
    const kei_task_extras *extras = kei_task_extras_of(task);
    bool own_affair = true;
    for (size_t i = 0; own_affair && i < extras->error_count; i++)
        own_affair =
            extras->causes[i] == 0 && diagnostic_of(graph, task, &extras->errors[i], 0).is_own;
    for (size_t i = 0; i < extras->error_count; i++) {
        diagnostic error = diagnostic_of(graph, task, &extras->errors[i], extras->causes[i]);
        error.reported = own_affair;
        if (own_affair)
            kei_report(graph->diagnostics->reporter, &error.message);
        hold(graph, error);
    }
}

/* Flushing ------------------------------------------------------------------------------------ */

/* The messages of one cause. The first speaks for them. */
typedef struct group {
    const diagnostic *items;
    size_t count;
} group;

static int compare_origins(const diagnostic *a, const diagnostic *b)
{
    const int order = strcmp(a->task->name, b->task->name);
    return order != 0 ? order : (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

static int compare_diagnostics(const void *first, const void *second)
{
    const diagnostic *a = first;
    const diagnostic *b = second;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (a->reported != b->reported)
        return a->reported ? -1 : 1;
    if (a->is_own != b->is_own)
        return a->is_own ? -1 : 1;
    return compare_origins(a, b);
}

static int compare_groups(const void *first, const void *second)
{
    return compare_origins(((const group *)first)->items, ((const group *)second)->items);
}

/* In an order that does not depend on that of the work. */
static kei_buffer take_groups(kei_graph *graph)
{
    diagnostic *all = KEI_ITEMS(&graph->diagnostics->held, diagnostic);
    const size_t count = KEI_LENGTH(&graph->diagnostics->held, diagnostic);
    kei_sort(all, count, sizeof *all, compare_diagnostics);
    kei_buffer groups = { 0 };
    for (size_t start = 0; start < count;) {
        group next = { &all[start], 1 };
        while (start + next.count < count && next.items[next.count].key == next.items[0].key)
            next.count++;
        KEI_PUSH(&groups, next);
        start += next.count;
    }
    kei_sort(groups.data, KEI_LENGTH(&groups, group), sizeof(group), compare_groups);
    if (groups.failed || graph->diagnostics->held.failed)
        kei_abort_for_memory(graph->diagnostics);
    graph->diagnostics->held.size = 0;
    return groups;
}

static bool is_same_place(const diagnostic *a, const diagnostic *b)
{
    return a->task->file == b->task->file && a->message.line == b->message.line &&
           strcmp(a->message.path, b->message.path) == 0;
}

/* "b.json:3, c.json:1 and 7 more", or NULL where the first message says it all. */
static const char *list_others(kei_graph *graph, const group *cause)
{
    kei_buffer list = { 0 };
    size_t count = 0;
    for (const diagnostic *other = cause->items + 1; other < cause->items + cause->count; other++) {
        if (is_same_place(other, other - 1) || is_same_place(other, cause->items) ||
            count++ >= PLACES_SHOWN)
            continue;
        kei_path path;
        kei_tree_shown_path(&graph->sources->tree, other->task->file, &path);
        kei_buffer_format(&list, "%s%s", count > 1 ? ", " : "", path.text);
        if (other->is_own && other->message.line > 0)
            kei_buffer_format(&list, ":%u", other->message.line);
    }
    if (count > PLACES_SHOWN)
        kei_buffer_format(&list, " and %zu more", count - PLACES_SHOWN);
    const char *text = count > 0 ? kei_arena_string(&graph->arena, kei_buffer_string(&list)) : NULL;
    kei_buffer_free(&list);
    return text;
}

static void report_group(kei_graph *graph, const group *cause)
{
    ke_message message = cause->items->message;
    if (!cause->items->reported)
        kei_report(graph->diagnostics->reporter, &message);
    const char *others = message.severity == KE_SEVERITY_ERROR ? list_others(graph, cause) : NULL;
    if (!others)
        return;
    message.severity = KE_SEVERITY_NOTE;
    message.text = kei_arena_format(&graph->arena, "the same cause stops %s", others);
    if (message.text)
        kei_report(graph->diagnostics->reporter, &message);
}

static void add_warning(kei_graph *graph, const group *cause)
{
    ke_message message = cause->items->message;
    const char *others = list_others(graph, cause);
    if (others)
        message.text = kei_arena_format(&graph->arena, "%s (likewise %s)", message.text, others);
    if (message.text)
        KEI_PUSH(&graph->diagnostics->warnings, message);
}

static void flush(kei_graph *graph, void (*pass_on)(kei_graph *graph, const group *cause))
{
    kei_buffer groups = take_groups(graph);
    for (size_t i = 0; i < KEI_LENGTH(&groups, group); i++)
        pass_on(graph, &KEI_ITEMS(&groups, group)[i]);
    kei_buffer_free(&groups);
}

void kei_causes_flush_errors(kei_graph *graph)
{
    flush(graph, report_group);
}

void kei_causes_flush_warnings(kei_graph *graph)
{
    flush(graph, add_warning);
}
