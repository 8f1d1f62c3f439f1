#include "project/tree.h"

#include "project/name.h"

#include <string.h>

void kei_tree_free(kei_tree *tree)
{
    kei_table_free(&tree->by_id);
    kei_arena_free(&tree->arena);
}

kei_tree_file *kei_tree_find(const kei_tree *tree, const char *name)
{
    const uint32_t index = kei_table_get(&tree->by_id, kei_name_id(name));
    if (index == KEI_ABSENT || strcmp(tree->files[index].name, name) != 0)
        return NULL;
    return &tree->files[index];
}

const kei_tree_file *kei_tree_find_variant(const kei_tree *tree, const char *plain,
                                           const kei_locale *locale)
{
    const kei_tree_file *file = NULL;
    for (const char *joint = "-_"; !file && *joint; joint++) {
        kei_path name;
        if (kei_locale_variant_name(locale, plain, *joint, &name))
            file = kei_tree_find(tree, name.text);
    }
    return file;
}

const kei_tree_file *kei_tree_find_any_variant(const kei_tree *tree, const char *plain)
{
    const kei_locales *locales = &tree->config->locales;
    const kei_tree_file *file = NULL;
    for (size_t i = 0; !file && i < locales->count; i++)
        file = kei_tree_find_variant(tree, plain, &locales->items[i]);
    return file;
}

const char *kei_tree_real_path(const kei_tree *tree, const kei_tree_file *file, kei_path *out)
{
    const kei_root *root = &tree->config->roots[file->root];
    return kei_path_join(out, root->real_path, file->path + strlen(root->prefix));
}

const char *kei_tree_shown_path(const kei_tree *tree, const kei_tree_file *file, kei_path *out)
{
    const kei_root *root = &tree->config->roots[file->root];
    return kei_root_shown_path(root, file->path + strlen(root->prefix), out);
}

const char *kei_tree_name_at(const kei_tree *tree, kei_arena *arena, const char *real_path)
{
    const kei_root *found = kei_config_root_of(tree->config, real_path);
    if (!found)
        return NULL;
    const char *below = real_path + strlen(found->real_path);
    const char *name = kei_name_join(arena, "", below + (*below == '/'));
    return name ? kei_arena_format(arena, "%s%s", found->prefix, name) : NULL;
}

bool kei_tree_add_problem(kei_tree *tree, kei_tree_problem problem)
{
    tree->settled = false;
    kei_tree_problem *problems =
        kei_arena_grow(&tree->arena, tree->problems, tree->problem_count, sizeof problem);
    if (!problems || !problem.path || !problem.text)
        return false;
    problems[tree->problem_count++] = problem;
    tree->problems = problems;
    return true;
}

static void report_clash(kei_tree *tree, kei_tree_file *a, kei_tree_file *b)
{
    if (strcmp(a->path, b->path) > 0) {
        report_clash(tree, b, a);
        return;
    }
    a->clashes = true;
    b->clashes = true;
    const bool same_name = kei_name_caseless_key(a->name) == kei_name_caseless_key(b->name) &&
                           (a->id != b->id || strcmp(a->name, b->name) == 0);
    kei_path path;
    kei_tree_problem problem = { .is_error = true };
    problem.path = kei_arena_string(&tree->arena, kei_tree_shown_path(tree, a, &path));
    problem.text = kei_arena_format(&tree->arena, "this file and %s %s; rename one of them",
                                    kei_tree_shown_path(tree, b, &path),
                                    same_name ? "differ only by case or Unicode normalisation"
                                              : "have the same id");
    kei_tree_add_problem(tree, problem);
}

/* Names that differ only by the case of letters beyond ASCII have different ids, so those that
 * have such letters are also looked up in a table of their own. */
static void index_file(kei_tree *tree, kei_table *caseless, uint32_t index)
{
    kei_tree_file *file = &tree->files[index];
    uint32_t other = kei_table_add(&tree->by_id, file->id, index);
    if (other == KEI_ABSENT && !kei_name_is_ascii(file->name))
        other = kei_table_add(caseless, kei_name_caseless_key(file->name), index);
    if (other != KEI_ABSENT)
        report_clash(tree, &tree->files[other], file);
    if (kei_role_is_source(file->role))
        tree->names_key += file->id;
}

static int compare_problems(const void *a, const void *b)
{
    return strcmp(((const kei_tree_problem *)a)->path, ((const kei_tree_problem *)b)->path);
}

bool kei_tree_index(kei_tree *tree)
{
    kei_table caseless = { 0 };
    kei_table_reserve(&tree->by_id, tree->file_count);
    for (uint32_t i = 0; i < tree->file_count; i++)
        index_file(tree, &caseless, i);
    kei_sort(tree->problems, tree->problem_count, sizeof *tree->problems, compare_problems);
    const bool failed = caseless.failed || tree->by_id.failed || tree->arena.failed;
    kei_table_free(&caseless);
    return !failed;
}
