/* From the tree to tasks: who cooks each file, and under which identity. */
#include "graph/task.h"

#include "base/text.h"
#include "graph/contents.h"
#include "graph/screen.h"
#include "project/uuid.h"

#include <stdio.h>

enum {
    FILES_IN_A_SHARE = 256
};

/* Sidecars ------------------------------------------------------------------------------------ */

/* The text and its tree are dropped again, since a large project has very many. */
static ke_status parse_sidecar(kei_thread_context *thread, kei_tree_file *file, const char *path,
                               kei_sidecar *out, ke_error *err)
{
    kei_arena scratch = { 0 };
    kei_document document = { .path = path, .arena = &scratch, .err = err };
    kei_sidecar parsed = { 0 };
    ke_bytes text;
    ke_status status = kei_contents_load(thread->graph->sources, file, &scratch, &text, err);
    if (status == KE_OK)
        status = kei_sidecar_parse(&document, thread->graph->config->registry, text, &parsed);
    kei_sidecar_enter_pool(&parsed, thread->graph->config->roots[file->root].prefix);
    parsed.name = NULL;
    if (status == KE_OK)
        status = kei_sidecar_copy(out, &thread->arena, &parsed, err);
    out->has_uuid &= !file->in_linked_folder;
    kei_arena_free(&scratch);
    return status;
}

/* Most sidecars hold only a UUID, which the state keeps, so that an unchanged one is not read. */
static bool recall_sidecar(const kei_graph *graph, const kei_state *state, const kei_task *task,
                           const kei_tree_file *file, kei_sidecar *out)
{
    const kei_state_task *saved = kei_state_find_task(state, task->file->id);
    if (!saved || !saved->has_plain_sidecar || file->in_linked_folder ||
        !kei_content_of(graph->sources, file)->known)
        return false;
    *out = (kei_sidecar){ .has_uuid = true, .uuid = saved->uuid };
    return true;
}

static void read_sidecar(kei_thread_context *thread, const kei_state *state, kei_task *task)
{
    kei_path path;
    kei_tree_file *file =
        kei_tree_find(&thread->graph->sources->tree, kei_sidecar_path(task->file->name, &path));
    if (!file)
        return;
    kei_task_extras *extras = kei_task_edit(thread, task);
    kei_sidecar *sidecar = KEI_NEW(&thread->arena, kei_sidecar, 1);
    if (!extras || !sidecar) {
        kei_abort_for_memory(thread->graph->diagnostics);
        return;
    }
    if (recall_sidecar(thread->graph, state, task, file, sidecar)) {
        extras->sidecar = sidecar;
        return;
    }
    ke_error err;
    kei_tree_shown_path(&thread->graph->sources->tree, file, &path);
    const ke_status status = parse_sidecar(thread, file, path.text, sidecar, &err);
    task->misdescribed = status != KE_OK && status != KE_ERR_BUSY;
    if (status == KE_OK)
        extras->sidecar = sidecar;
    else if (status == KE_ERR_BUSY)
        kei_task_defer(task);
    else
        kei_task_fail(thread, task,
                      &(ke_message){ KE_SEVERITY_ERROR, path.text, err.line, err.column,
                                     kei_error_cause(&err, path.text) });
}

static void check_for_source(kei_graph *graph, const kei_tree_file *sidecar)
{
    kei_path name;
    if (kei_tree_find(&graph->sources->tree, kei_sidecar_source(sidecar->name, &name)))
        return;
    const ke_message warning = {
        .severity = KE_SEVERITY_WARNING,
        .path = kei_tree_shown_path(&graph->sources->tree, sidecar, &name),
        .text = "this sidecar's file has gone; if it was moved, move the sidecar after it, or run "
                "`ke-assets import` on the machine where that was done",
    };
    kei_diagnostics_add(graph->diagnostics, &warning);
}

static void check_is_read(kei_graph *graph, const kei_tree_file *file)
{
    const char *spelt = file->path + strlen(graph->config->roots[file->root].prefix);
    kei_path path;
    ke_message warning = { KE_SEVERITY_WARNING,
                           .path = kei_tree_shown_path(&graph->sources->tree, file, &path) };
    if (kei_ends_with(file->name, KEI_CONFIG_FILE) && strcmp(spelt, KEI_CONFIG_FILE) != 0)
        warning.text = "this is not read where case matters; name it " KEI_CONFIG_FILE;
    else if (kei_ends_with(file->name, KEI_DECLARATIONS_FILE) && file->root > 0)
        warning.text =
            "this is not read; only the source folder's own " KEI_DECLARATIONS_FILE " is";
    if (warning.text)
        kei_diagnostics_add(graph->diagnostics, &warning);
}

static void check_uuid(kei_graph *graph, kei_table *seen, uint32_t index)
{
    kei_task *task = &graph->file_tasks[index];
    const uint32_t earlier = kei_table_add(seen, kei_uuid_key(kei_task_uuid(task)), index);
    if (earlier == KEI_ABSENT || task->file->clashes)
        return;
    kei_task *other = &graph->file_tasks[earlier];
    kei_path path;
    const ke_message error = {
        .severity = KE_SEVERITY_ERROR,
        .text = kei_arena_format(&graph->arena,
                                 "%s has the same UUID, as after a sidecar is copied; "
                                 "run `ke-assets import` to give the copy its own",
                                 kei_tree_shown_path(&graph->sources->tree, other->file, &path)),
    };
    kei_task_fail(graph->threads, task, &error);
    other->outcome = KEI_OUTCOME_FAILED;
    other->misdescribed = other->shipped = true;
    task->misdescribed = task->shipped = true;
}

static bool has_own_uuid(const kei_task *task)
{
    const kei_sidecar *sidecar = kei_task_extras_of(task)->sidecar;
    return sidecar && sidecar->has_uuid;
}

/* A file that has moved away may hold the UUID that follows from this one's name. */
static void avoid_taken_uuid(kei_graph *graph, const kei_table *taken, kei_task *task)
{
    if (kei_table_get(taken, kei_uuid_key(kei_task_uuid(task))) == KEI_ABSENT)
        return;
    kei_task_extras *extras = kei_task_edit(graph->threads, task);
    kei_sidecar *adjusted = KEI_NEW(&graph->arena, kei_sidecar, 1);
    if (!extras || !adjusted) {
        kei_abort_for_memory(graph->diagnostics);
        return;
    }
    if (extras->sidecar)
        *adjusted = *extras->sidecar;
    adjusted->has_uuid = true;
    adjusted->is_adjusted = true;
    adjusted->uuid = kei_uuid_free_for(task->name, taken);
    extras->sidecar = adjusted;
}

static void settle_uuids(kei_graph *graph)
{
    kei_table taken = { 0 };
    for (uint32_t i = 0; i < graph->sources->tree.file_count; i++) {
        if (has_own_uuid(&graph->file_tasks[i]))
            check_uuid(graph, &taken, i);
    }
    for (size_t i = 0; i < KEI_TASK_COUNT(graph); i++) {
        if (!has_own_uuid(KEI_TASKS(graph)[i]))
            avoid_taken_uuid(graph, &taken, KEI_TASKS(graph)[i]);
    }
    if (taken.failed)
        kei_abort_for_memory(graph->diagnostics);
    kei_table_free(&taken);
}

/* Tasks --------------------------------------------------------------------------------------- */

/* "-Sheet" is what Aseprite proposes for a sprite sheet. */
static bool lies_beside_export(const kei_tree *tree, const char *name)
{
    static const char *const endings[] = { ".png", "-sheet.png", ".gif", ".webp",
                                           ".jpg", ".jpeg",      ".bmp", ".tga" };
    const int stem = (int)(strlen(name) - strlen(kei_path_extension(name))) - 1;
    for (size_t i = 0; i < KEI_COUNT(endings); i++) {
        kei_path export;
        snprintf(export.text, sizeof export.text, "%.*s%s", stem, name, endings[i]);
        if (strcmp(export.text, name) != 0 && kei_tree_find(tree, export.text))
            return true;
    }
    return false;
}

static const kei_cooker *cooker_for_file(const kei_registry *registry, const kei_tree_file *file)
{
    const kei_cooker *cooker = kei_registry_for_extension(registry, kei_path_extension(file->name));
    if (!cooker && file->role == KEI_ROLE_ASEPRITE)
        return kei_registry_for_extension(registry, "aseprite");
    return cooker;
}

static void choose_cooker(const kei_graph *graph, kei_task *task)
{
    const kei_registry *registry = graph->config->registry;
    const kei_subject subject = kei_task_subject(graph, task);
    const char *general[KEI_GENERAL_SETTING_COUNT];
    kei_rules_apply(graph->config, &subject, NULL, general);
    task->critical = strcmp(general[KEI_SETTING_CRITICAL], "true") == 0;
    task->typed = strcmp(general[KEI_SETTING_TYPE], "auto") != 0;
    task->cooker = task->typed ? kei_registry_find(registry, general[KEI_SETTING_TYPE])
                               : cooker_for_file(registry, task->file);
    task->dormant = task->cooker && task->cooker->desc.flags & KE_COOKER_YIELDS_TO_EXPORTS &&
                    !task->typed && !task->misdescribed &&
                    lies_beside_export(&graph->sources->tree, task->file->name);
    task->shipped = task->misdescribed || task->file->role == KEI_ROLE_SOURCE ||
                    (task->cooker && kei_role_is_working(task->file->role));
    task->shipped &= !task->dormant;
    if (!task->cooker)
        task->cooker = kei_registry_find(registry, "raw");
}

static void note_if_analysed(kei_graph *graph, kei_task *task)
{
    const ke_cooker *desc = &task->cooker->desc;
    const char *only = desc->analysed_extensions;
    if (task->shipped && desc->analyse &&
        (!only || kei_word_index(only, kei_path_extension(task->file->name)) >= 0))
        KEI_PUSH(&graph->analysed, task);
}

typedef struct planning {
    kei_graph *graph;
    const kei_state *state;
    bool has_sidecars;
} planning;

static void start_tasks(void *context, size_t share, unsigned thread_index)
{
    const planning *self = context;
    kei_graph *graph = self->graph;
    const size_t end = KEI_MIN((share + 1) * FILES_IN_A_SHARE, graph->sources->tree.file_count);
    if (kei_run_status(graph->diagnostics, NULL) != KE_OK)
        return;
    for (size_t i = share * FILES_IN_A_SHARE; i < end; i++) {
        kei_tree_file *file = &graph->sources->tree.files[i];
        if (!kei_role_is_source(file->role))
            continue;
        kei_task *task = &graph->file_tasks[i];
        *task = (kei_task){ .name = file->name, .file = file };
        if (file->clashes)
            task->outcome = KEI_OUTCOME_FAILED;
        else if (self->has_sidecars)
            read_sidecar(&graph->threads[thread_index], self->state, task);
        kei_task_screen(&graph->threads[thread_index], task);
        choose_cooker(graph, task);
    }
}

static void plan_files(kei_graph *graph, const kei_state *state, unsigned threads)
{
    planning self = { .graph = graph, .state = state };
    for (size_t i = 0; i < graph->sources->tree.file_count; i++) {
        if (graph->sources->tree.files[i].role == KEI_ROLE_SIDECAR) {
            self.has_sidecars = true;
            check_for_source(graph, &graph->sources->tree.files[i]);
        } else if (graph->sources->tree.files[i].role == KEI_ROLE_PROJECT) {
            check_is_read(graph, &graph->sources->tree.files[i]);
        }
    }
    const size_t shares =
        (graph->sources->tree.file_count + FILES_IN_A_SHARE - 1) / FILES_IN_A_SHARE;
    kei_parallel(threads, shares, start_tasks, &self);
    kei_graph_finish_screening(graph);
    const kei_state_header *saved = state->header;
    graph->sources->same_names = saved && saved->names_key == graph->sources->tree.names_key;

    for (uint32_t i = 0; i < graph->sources->tree.file_count; i++) {
        kei_task *task = &graph->file_tasks[i];
        task->place = (uint32_t)KEI_TASK_COUNT(graph);
        if (task->cooker)
            KEI_PUSH(&graph->tasks, task);
    }
    if (graph->tasks.failed)
        kei_abort_for_memory(graph->diagnostics);
    else if (self.has_sidecars)
        settle_uuids(graph);
}

/* Declared assets ----------------------------------------------------------------------------- */

typedef struct declaring {
    kei_graph *graph;
    kei_path path;
} declaring;

static const kei_cooker *cooker_of_file(void *user, const kei_tree_file *file)
{
    return kei_task_of_file(((declaring *)user)->graph, file)->cooker;
}

static kei_subject subject_of_file(void *user, const kei_tree_file *file)
{
    const kei_graph *graph = ((declaring *)user)->graph;
    return kei_task_subject(graph, kei_task_of_file(graph, file));
}

static void on_faulty_line(void *user, const ke_error *err)
{
    declaring *self = user;
    kei_diagnostics_add(
        self->graph->diagnostics,
        &(ke_message){ KE_SEVERITY_ERROR, self->path.text, err->line, err->column, err->message });
}

static void note_named_files(const kei_graph *graph, const kei_declaration *declaration)
{
    kei_task_of_file(graph, declaration->file)->in_declaration = true;
    for (size_t i = 0; i < declaration->settings.count; i++) {
        kei_task *named = kei_task_of_file(
            graph, kei_tree_find(&graph->sources->tree, declaration->settings.items[i].value));
        if (named)
            named->in_declaration = true;
    }
}

static void add_declared(kei_graph *graph, const kei_declaration *declaration)
{
    const kei_task *source = kei_task_of_file(graph, declaration->file);
    const kei_task model = { .name = declaration->name, .file = source->file };
    kei_task *task = kei_task_add(graph, &model);
    if (!task || !kei_task_edit(graph->threads, task))
        return;
    task->extras->declared = declaration;
    task->extras->sidecar = kei_task_extras_of(source)->sidecar;
    choose_cooker(graph, task);
    note_named_files(graph, declaration);
    task->cooker = declaration->cooker;
    task->shipped = true;
    if (source->outcome == KEI_OUTCOME_FAILED)
        task->outcome = KEI_OUTCOME_FAILED;
    task->deferred = source->deferred;
}

static void plan_declared(kei_graph *graph)
{
    kei_tree_file *file = kei_tree_find(&graph->sources->tree, KEI_DECLARATIONS_FILE);
    if (!file)
        return;
    declaring self = { .graph = graph };
    kei_tree_shown_path(&graph->sources->tree, file, &self.path);
    ke_bytes text;
    ke_error err;
    const ke_status status = kei_contents_load(graph->sources, file, &graph->arena, &text, &err);
    if (status == KE_ERR_BUSY)
        kei_abort(graph->diagnostics,
                  &(ke_error){ KE_ERR_CANCELLED, .message = "assets.ad is being written" });
    else if (status != KE_OK)
        on_faulty_line(&self, &err);
    if (status != KE_OK)
        return;
    const kei_declarations_reader reader = {
        &graph->sources->tree, &graph->arena,  cooker_of_file,
        subject_of_file,       on_faulty_line, &self,
    };
    kei_declarations_parse(&reader, text, &graph->declarations);
    for (size_t i = 0; i < graph->declarations.count; i++)
        add_declared(graph, &graph->declarations.items[i]);
}

/* The whole ----------------------------------------------------------------------------------- */

static void report_problems(kei_graph *graph)
{
    const kei_tree *tree = &graph->sources->tree;
    for (size_t i = 0; i < tree->problem_count; i++)
        kei_diagnostics_add(graph->diagnostics, &tree->problems[i]);
    if (tree->file_count == 0 && tree->problem_count == 0)
        kei_diagnostics_add(graph->diagnostics,
                            &(ke_message){ KE_SEVERITY_WARNING, graph->config->roots[0].path,
                                           .text = "there are no sources here" });
}

void kei_graph_plan(kei_graph *graph, const kei_state *state, unsigned threads)
{
    const kei_tree *tree = &graph->sources->tree;
    report_problems(graph);
    graph->file_tasks = KEI_NEW(&graph->arena, kei_task, tree->file_count);
    if (!graph->file_tasks) {
        kei_abort_for_memory(graph->diagnostics);
        return;
    }

    if (kei_run_status(graph->diagnostics, NULL) == KE_OK)
        plan_files(graph, state, threads);
    if (kei_run_status(graph->diagnostics, NULL) == KE_OK)
        plan_declared(graph);
    for (size_t i = 0; i < KEI_TASK_COUNT(graph) && !graph->diagnostics->aborted; i++)
        note_if_analysed(graph, KEI_TASKS(graph)[i]);
    if (graph->analysed.failed)
        kei_abort_for_memory(graph->diagnostics);
}
