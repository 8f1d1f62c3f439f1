#include "codegen/depfile.h"

#include "base/folder.h"
#include "base/text.h"

#include <string.h>

/* No such file exists, so whatever depends on it is always out of date. */
#define ALWAYS "ke-assets-must-run-again"

typedef struct lister {
    kei_buffer words; /* each ends with a zero */
    kei_messages *messages;
    bool always;
} lister;

/* Make has no escape for some characters, and takes "a(b)" for a member of an archive. */
static bool can_be_spelt(const char *path)
{
    for (const char *c = path; *c; c++) {
        if ((unsigned char)*c < ' ' || strchr(";=|%\\*?", *c))
            return false;
    }
    return !kei_ends_with(path, ")");
}

static void put_escaped(kei_buffer *out, const char *path)
{
    for (const char *c = path; *c; c++) {
        if (strchr(" #:$", *c))
            kei_buffer_u8(out, *c == '$' ? '$' : '\\');
        kei_buffer_u8(out, (uint8_t)*c);
    }
}

static void add(lister *self, const char *path)
{
    kei_path dotted;
    if (kei_ends_with(path, ")") && kei_file_stat(path, NULL) == KEI_FILE_FOLDER)
        path = kei_path_join(&dotted, path, ".");
    if (can_be_spelt(path)) {
        put_escaped(&self->words, path);
        kei_buffer_u8(&self->words, 0);
    } else if (!self->always) {
        self->always = true;
        kei_say(self->messages, (ke_message){ .severity = KE_SEVERITY_NOTE, .path = path },
                "a depfile cannot spell this name, so the build will run the cook every time");
    }
}

static void add_resolved(lister *self, const char *path)
{
    kei_path real;
    add(self, kei_path_resolve(&real, path, NULL) == KE_OK ? real.text : path);
}

/* A folder's time changes when a file comes or goes. */
static void add_tree(lister *self, const kei_tree *tree)
{
    kei_path path;
    for (size_t i = 0; i < tree->folder_count; i++) {
        if (!tree->folders[i].marked)
            add(self, tree->folders[i].real_path);
    }
    for (size_t i = 0; i < tree->file_count; i++)
        add(self, kei_tree_real_path(tree, &tree->files[i], &path));

    kei_arena arena = { 0 };
    KEI_JSON_EACH(pool, kei_json_member(tree->config->document.root, "pools")) {
        const char *archive = kei_emit_config_path(tree->config->roots, &arena, pool->text);
        if (archive && kei_file_stat(archive, NULL) == KEI_FILE_REGULAR)
            add_resolved(self, archive);
    }
    self->words.failed |= arena.failed;
    kei_arena_free(&arena);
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
    put_escaped(&text, depfile->target);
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
    lister self = { .messages = messages };
    add_tree(&self, depfile->tree);
    for (size_t i = 0; i < KEI_LENGTH(&depfile->code->paths, const char *); i++)
        add_resolved(&self, KEI_ITEMS(&depfile->code->paths, const char *)[i]);
    if (self.always || depfile->failed)
        add(&self, ALWAYS);
    ke_error err;
    if (save(depfile, &self.words, &err) != KE_OK)
        kei_say_failure(messages, depfile->path, &err);
    kei_buffer_free(&self.words);
}

/* The first line of ours is a target, a colon and a backslash. */
static bool is_foreign(const char *path)
{
    char start[2 * KEI_PATH_LIMIT];
    if (!kei_file_peek(path, start, sizeof start))
        return false;
    start[strcspn(start, "\r\n")] = '\0';
    return !kei_ends_with(start, ": \\");
}

ke_status kei_depfile_void(const char *path, const char *target, ke_error *err)
{
    if (is_foreign(path))
        return kei_fail(err, KE_ERR_CONFIG,
                        "%s: ke-assets did not write this file; remove it, or name another depfile",
                        path);
    kei_buffer words = { 0 };
    kei_buffer_append(&words, ALWAYS, sizeof ALWAYS);
    const ke_status status = save(&(kei_depfile){ .path = path, .target = target }, &words, err);
    kei_buffer_free(&words);
    return status;
}
