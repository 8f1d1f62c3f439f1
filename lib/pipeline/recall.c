/* Getting from the saved state to the plan of the run that saved it. */
#include "pipeline/revision.h"

#include "base/text.h"
#include "graph/contents.h"
#include "graph/steps.h"

static bool is_same_folder(const kei_state *state, const kei_state_folder *saved,
                           const kei_tree_folder *folder)
{
    return saved->first_file == folder->first_file && saved->file_count == folder->file_count &&
           saved->marked == folder->marked &&
           strcmp(kei_state_string(state, saved->real_path), folder->real_path) == 0;
}

/* False where it is another file, or one that shapes the plan, such as a sidecar. */
static bool compare_file(const kei_state *state, const kei_tree *tree, size_t index,
                         kei_buffer *edited)
{
    const kei_state_file *saved = &state->files[index];
    kei_tree_file *file = &tree->files[index];
    if (strcmp(kei_state_string(state, saved->entry_name), kei_tree_entry_name(tree, file)) != 0)
        return false;
    if (kei_stamp_equal(&saved->stamp, &file->stamp))
        return true;
    KEI_PUSH(edited, file);
    return file->role == KEI_ROLE_SOURCE && saved->role_rules == KEI_ROLE_RULES_VERSION &&
           saved->role <= KEI_ROLE_OUTPUT;
}

static bool find_edits(const kei_dirty_check *dirty_check, const kei_tree *tree, kei_buffer *edited)
{
    const kei_state *state = dirty_check->state;
    bool same = tree->stable && tree->folder_count == state->folder_count &&
                tree->file_count == state->file_count;
    for (size_t i = 0; same && i < tree->folder_count; i++) {
        const kei_tree_folder *folder = &tree->folders[i];
        same = is_same_folder(state, &state->folders[i], folder);
        for (size_t f = 0; same && dirty_check->changed_folders[i] && f < folder->file_count; f++)
            same = compare_file(state, tree, folder->first_file + f, edited);
    }
    return same && !edited->failed;
}

/* So that the plan does not yet look into them. */
static void recall_roles(kei_sources *sources, const kei_state *state, const kei_buffer *edited)
{
    for (size_t i = 0; i < KEI_LENGTH(edited, kei_tree_file *); i++) {
        const kei_tree_file *file = KEI_ITEMS(edited, kei_tree_file *)[i];
        kei_content *content = kei_content_of(sources, file);
        content->role = (uint8_t)state->files[file - sources->tree.files].role;
        content->screened = true;
    }
}

static void recall_analyses(kei_graph *graph, const kei_state *state)
{
    for (size_t i = 0; i < KEI_ANALYSED_COUNT(graph); i++)
        kei_steps_recall(&graph->arena, state, KEI_ANALYSED(graph)[i], KEI_PHASE_ANALYSE);
}

bool kei_revision_recall(kei_scheduler *scheduler, const kei_dirty_check *dirty_check,
                         kei_buffer *edited)
{
    kei_graph *graph = scheduler->graph;
    const kei_state *state = dirty_check->state;
    if (!dirty_check->only_sources_changed || !state->header->amendable ||
        !find_edits(dirty_check, &graph->sources->tree, edited))
        return false;
    recall_roles(graph->sources, state, edited);
    kei_graph_plan(graph, state, scheduler->jobs);
    if (kei_run_status(graph->diagnostics, NULL) == KE_OK) {
        recall_analyses(graph, state);
        kei_graph_apply_uses(graph);
    }
    return true;
}
