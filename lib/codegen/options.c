#include "codegen/options.h"

#include "base/text.h"
#include "codegen/language.h"

#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyz"

static ke_status append(ke_texts *list, kei_arena *arena, const char *text, ke_error *err)
{
    const char **items = kei_arena_grow(arena, (void *)list->items, list->count, sizeof *items);
    if (!items)
        return kei_fail_memory(err);
    items[list->count++] = text;
    list->items = items;
    return KE_OK;
}

ke_status kei_emit_add_file(kei_emit_options *options, kei_arena *arena, const char *path,
                            ke_error *err)
{
    if (!kei_language_of(path))
        return kei_fail(err, KE_ERR_CONFIG,
                        "the extension of \"%s\" names no language; use .h or .hpp for C and C++, "
                        ".cs for C#, .ts for TypeScript, or .lua",
                        path);
    for (const char *c = kei_path_file_name(path); *c; c++) {
        if ((unsigned char)*c < ' ' || strchr("\"'\\?*", *c))
            return kei_fail(err, KE_ERR_CONFIG, "#include could not name \"%s\"", path);
    }
    return append(&options->files, arena, path, err);
}

ke_status kei_emit_add_code_folder(kei_emit_options *options, kei_arena *arena, const char *path,
                                   ke_error *err)
{
    if (kei_file_stat(path, NULL) == KEI_FILE_MISSING)
        return kei_fail(err, KE_ERR_CONFIG, "there is no code to scan at \"%s\"", path);
    return append(&options->code_folders, arena, path, err);
}

/* The config ---------------------------------------------------------------------------------- */

typedef ke_status path_adder(kei_emit_options *options, kei_arena *arena, const char *path,
                             ke_error *err);

typedef struct section {
    kei_emit_options *options;
    const kei_root *root;
    kei_document document;
} section;

/* A path that the config of `root` gives, as the user knows it. NULL without memory. */
static const char *config_path(const kei_root *root, kei_arena *arena, const char *text)
{
    kei_path shown;
    char *path = kei_arena_string(
        arena, kei_path_is_absolute(text) ? text : kei_root_shown_path(root, text, &shown));
    for (char *slash = path; slash && (slash = strchr(slash, '\\'));)
        *slash = '/';
    return path;
}

static ke_status read_path(const section *self, const kei_json *value, path_adder *add)
{
    const kei_document *document = &self->document;
    if (kei_document_expect(document, value, KEI_JSON_STRING) != KE_OK)
        return kei_document_recover(document, KE_ERR_CONFIG);
    const char *path = config_path(self->root, document->arena, value->text);
    if (!path)
        return kei_fail_memory(document->err);
    const ke_status status = add(self->options, document->arena, path, document->err);
    if (status != KE_OK)
        kei_document_locate(document, value);
    return kei_document_recover(document, status);
}

/* One path, or an array of them. */
static ke_status read_paths(const section *self, const kei_json *value, path_adder *add)
{
    if (value && value->kind != KEI_JSON_ARRAY)
        return read_path(self, value, add);
    KEI_JSON_EACH(item, value) {
        const ke_status status = read_path(self, item, add);
        if (status != KE_OK)
            return status;
    }
    return KE_OK;
}

static bool is_prefix(const char *text)
{
    return text && strspn(text, LETTERS) > 0 && !text[strspn(text, LETTERS "0123456789_")] &&
           !strstr(text, "__") && !kei_ends_with(text, "_") && strcmp(text, "ke") != 0;
}

static ke_status read_split(const section *self, const kei_json *split)
{
    if (split && split->kind != KEI_JSON_TRUE && split->kind != KEI_JSON_FALSE)
        return kei_document_fail(&self->document, split, "\"split\" must be true or false");
    self->options->split |= split && split->kind == KEI_JSON_TRUE;
    return KE_OK;
}

static ke_status read_prefix(const section *self, const kei_json *prefix)
{
    self->options->prefix = kei_json_string(prefix);
    if (prefix && !is_prefix(self->options->prefix))
        return kei_document_fail(&self->document, prefix,
                                 "a prefix is lower-case words such as \"my_art\", and not \"ke\"");
    return KE_OK;
}

static ke_status read_object(const section *self, const kei_json *object)
{
    const kei_document *document = &self->document;
    kei_emit_options *options = self->options;
    ke_status status =
        kei_document_expect_object(document, object, "files split prefix ignore scan_code");
    if (status == KE_OK)
        status = kei_document_recover(document, read_split(self, kei_json_member(object, "split")));
    if (status == KE_OK)
        status =
            kei_document_recover(document, read_prefix(self, kei_json_member(object, "prefix")));
    if (status == KE_OK)
        status = kei_document_globs(document, kei_json_member(object, "ignore"), &options->ignored,
                                    &options->ignored_count);
    if (status == KE_OK)
        status = read_paths(self, kei_json_member(object, "files"), kei_emit_add_file);
    if (status == KE_OK)
        status = read_paths(self, kei_json_member(object, "scan_code"), kei_emit_add_code_folder);
    return status;
}

ke_status kei_emit_read_config(kei_emit_options *options, kei_arena *arena,
                               const kei_config *config, ke_error *err)
{
    section self = { options, config->roots, config->document };
    self.document.arena = arena;
    self.document.err = err;
    const kei_json *value = kei_json_member(config->document.root, "emit");
    if (value && value->kind == KEI_JSON_OBJECT)
        return read_object(&self, value);
    return read_paths(&self, value, kei_emit_add_file);
}
