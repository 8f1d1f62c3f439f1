#include "codegen/depfile.h"

#include "base/hash.h"
#include "base/text.h"
#include "cache/fields.h"
#include "codegen/depfile_names.h"
#include "os/folder.h"
#include "os/route.h"
#include "project/roles/own_output.h"

#include <string.h>

/* No such file exists, so whatever depends on it is always out of date. */
#define ALWAYS "ke-assets-must-run-again"

typedef struct lister {
    kei_buffer paths; /* absolute; each ends with a zero */
    kei_path build;   /* the working folder */
    kei_path beside;  /* the depfile's */
} lister;

static void add(lister *self, const char *path)
{
    kei_buffer_terminated(&self->paths, path);
}

static void add_resolved(lister *self, const char *path)
{
    kei_path real;
    if (kei_path_resolve(&real, path, NULL) != KE_OK)
        kei_path_absolute(&real, path);
    add(self, real.text);
}

/* A folder's time changes when an entry comes or goes. The build's own changes with every build,
 * as Ninja deletes the depfile, and Ninja takes "/" for an empty name. */
static void add_folder_of(lister *self, const char *path)
{
    kei_path folder;
    kei_route_follow(&folder, kei_path_parent(&folder, path), NULL, NULL);
    if (kei_file_stat(folder.text, NULL) != KEI_FILE_FOLDER)
        kei_path_parent(&folder, folder.text);
    if (strcmp(folder.text, self->build.text) != 0 && strcmp(folder.text, self->beside.text) != 0 &&
        folder.text[kei_path_root_length(folder.text)])
        add(self, folder.text);
}

/* A link's time is taken to be its target's, which may be an old one. */
static void add_if_link(void *context, const char *path, kei_file_kind kind)
{
    if (kind != KEI_FILE_LINK)
        return;
    add_folder_of(context, path);
    if (kei_file_stat(path, NULL) != KEI_FILE_MISSING)
        add(context, path);
}

/* A file, and the links on the way to a file or a folder. */
static void add_route(lister *self, const char *path)
{
    kei_path real;
    if (kei_route_follow(&real, kei_path_absolute(&real, path), add_if_link, self) ==
        KEI_FILE_REGULAR)
        add(self, real.text);
}

static void add_tree(lister *self, const kei_tree *tree)
{
    kei_path path;
    for (size_t i = 0; i < tree->folder_count; i++) {
        if (!tree->folders[i].marked)
            add(self, tree->folders[i].real_path);
    }
    for (size_t i = 0; i < tree->file_count; i++) {
        if (tree->files[i].role != KEI_ROLE_OUTPUT)
            add(self, kei_tree_real_path(tree, &tree->files[i], &path));
    }
    for (size_t i = 0; i < tree->config->root_count; i++) {
        const kei_root *root = &tree->config->roots[i];
        add_route(self, root->path);
        kei_path_join(&path, root->real_path, KEI_CONFIG_FILE);
        if (kei_file_stat_link(path.text, NULL) == KEI_FILE_LINK)
            add_route(self, path.text);
    }
}

static void add_probe(lister *self, const kei_probe *probe)
{
    if (probe->found == KEI_FILE_REGULAR ||
        (probe->found == KEI_FILE_FOLDER && probe->kind == KEI_PROBE_LISTING))
        add(self, probe->path);
    else if (probe->found == KEI_FILE_MISSING || probe->found == KEI_FILE_FOLDER ||
             probe->found == KEI_FILE_LINK)
        add_folder_of(self, probe->path);
}

static void list_inputs(lister *self, const kei_depfile *depfile)
{
    kei_path_absolute(&self->build, "");
    kei_path folder;
    kei_path_resolve(&self->beside, kei_path_parent(&folder, depfile->path), NULL);
    add_tree(self, depfile->tree);
    for (size_t i = 0; i < KEI_LENGTH(&depfile->probes->items, kei_probe); i++) {
        const kei_probe *probe = &KEI_ITEMS(&depfile->probes->items, kei_probe)[i];
        if (probe->used && probe->kind != KEI_PROBE_ENVIRONMENT)
            add_probe(self, probe);
    }
    for (size_t i = 0; i < KEI_LENGTH(&depfile->code->paths, const char *); i++)
        add_resolved(self, KEI_ITEMS(&depfile->code->paths, const char *)[i]);
}

/* Appends each once, with a zero. Gives the first that cannot be spelt, or NULL. */
static const char *spell_inputs(const char *depfile, const kei_buffer *paths, kei_buffer *words)
{
    kei_depfile_names names;
    kei_depfile_names_start(&names, depfile);
    for (ke_bytes rest = kei_buffer_bytes(paths); rest.size > 0;)
        kei_depfile_names_expect(&names, kei_next_string(&rest));
    kei_table spelt = { 0 };
    const char *unspelt = NULL;
    for (ke_bytes rest = kei_buffer_bytes(paths); rest.size > 0;) {
        const char *path = kei_next_string(&rest);
        if (kei_table_add(&spelt, XXH3_64bits(path, strlen(path)), 0) != KEI_ABSENT)
            continue;
        if (kei_depfile_names_spell(&names, path, words))
            kei_buffer_u8(words, 0);
        else if (!unspelt)
            unspelt = path;
    }
    words->failed |= paths->failed;
    kei_table_free(&spelt);
    kei_depfile_names_finish(&names);
    return unspelt;
}

static void put_words(kei_buffer *out, const kei_buffer *words, const char *before,
                      const char *after)
{
    for (size_t at = 0; at < words->size; at += strlen((const char *)words->data + at) + 1) {
        kei_buffer_text(out, before);
        kei_buffer_text(out, (const char *)words->data + at);
        kei_buffer_text(out, after);
    }
}

/* Each input also gets an empty rule, so that Make goes on where one has been removed. */
static ke_status save(const kei_depfile *depfile, const kei_buffer *words, ke_error *err)
{
    if (words->failed)
        return kei_fail_memory(err);
    kei_buffer text = { 0 };
    kei_depfile_escape(&text, depfile->target);
    kei_buffer_u8(&text, ':');
    put_words(&text, words, " \\\n  ", "");
    kei_buffer_text(&text, "\n\n");
    put_words(&text, words, "", ":\n");

    kei_path folder;
    ke_status status = text.failed ? kei_fail_memory(err)
                                   : kei_folder_make(kei_path_parent(&folder, depfile->path), err);
    if (status == KE_OK)
        status = kei_file_save(depfile->path, kei_buffer_bytes(&text), err);
    kei_buffer_free(&text);
    return status;
}

void kei_depfile_write(const kei_depfile *depfile, kei_messages *messages)
{
    lister self = { 0 };
    kei_buffer words = { 0 };
    list_inputs(&self, depfile);
    const char *unspelt = spell_inputs(depfile->path, &self.paths, &words);
    if (unspelt)
        kei_say(messages, (ke_message){ .severity = KE_SEVERITY_NOTE, .path = unspelt },
                "a depfile cannot spell this name, and no link to it can be made beside the "
                "depfile, so the build will run the cook every time");
    if (unspelt || depfile->failed || depfile->probes->must_run_again)
        kei_buffer_append(&words, ALWAYS, sizeof ALWAYS);
    ke_error err;
    if (save(depfile, &words, &err) != KE_OK)
        kei_say_failure(messages, depfile->path, &err);
    kei_buffer_free(&words);
    kei_buffer_free(&self.paths);
}

ke_status kei_depfile_void(const char *path, const char *target, ke_error *err)
{
    if (kei_output_check(path, KEI_OUTPUT_DEPFILE, err) != KE_OK)
        return KE_ERR_CONFIG;
    kei_buffer words = { 0 };
    kei_buffer_append(&words, ALWAYS, sizeof ALWAYS);
    const ke_status status = save(&(kei_depfile){ .path = path, .target = target }, &words, err);
    kei_buffer_free(&words);
    return status;
}
