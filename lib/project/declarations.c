#include "project/declarations.h"

#include "base/name.h"
#include "base/text.h"
#include "project/declaration_line.h"

#include <string.h>

enum {
    FAULTS_TOLD = 100
};

typedef struct parser {
    const kei_declarations_reader *reader;
    kei_declarations *out;
    kei_table by_file_name; /* the first file with each last part */
    kei_table repeated;     /* the second, where there is one */
    kei_table lines;        /* of each declared name */
    size_t faults;
    ke_error err;
} parser;

#define fail(p, ...) kei_fail(&(p)->err, KE_ERR_CONFIG, __VA_ARGS__)

/* Files --------------------------------------------------------------------------------------- */

static const char *last_part(const kei_tree *tree, const kei_tree_file *file)
{
    return kei_path_file_name(file->name + strlen(tree->config->roots[file->root].prefix));
}

/* The file of that name, or else the first of its locale variants, which stands in for it. */
static const kei_tree_file *file_or_variant(const parser *p, const char *name)
{
    const kei_tree_file *file = kei_tree_find(p->reader->tree, name);
    return file ? file : kei_tree_find_any_variant(p->reader->tree, name);
}

/* NULL for a file that is no locale variant. */
static const char *plain_name_of(const parser *p, const char *name)
{
    const kei_locale *locale = kei_locale_of_name(&p->reader->tree->config->locales, name);
    return locale ? kei_locale_base_name(p->reader->arena, locale, name) : NULL;
}

static void index_file_name(parser *p, const char *file_name, uint32_t index)
{
    if (file_name && kei_table_add(&p->by_file_name, kei_name_id(file_name), index) != KEI_ABSENT)
        kei_table_add(&p->repeated, kei_name_id(file_name), index);
}

static void index_file_names(parser *p)
{
    const kei_tree *tree = p->reader->tree;
    for (uint32_t i = 0; i < tree->file_count; i++) {
        const kei_tree_file *file = &tree->files[i];
        if (!kei_role_is_source(file->role))
            continue;
        index_file_name(p, last_part(tree, file), i);
        const char *plain = plain_name_of(p, file->name);
        if (plain && file_or_variant(p, plain) == file)
            index_file_name(p, plain_name_of(p, last_part(tree, file)), i);
    }
}

static ke_status no_such_file(parser *p, const char *text, const char *name, bool bare)
{
    const kei_tree *tree = p->reader->tree;
    kei_nearest nearest = { .wanted = name };
    for (size_t i = 0; p->faults < FAULTS_TOLD && i < tree->file_count; i++) {
        const kei_tree_file *file = &tree->files[i];
        const char *in_root = file->path + strlen(tree->config->roots[file->root].prefix);
        if (kei_role_is_source(file->role))
            kei_nearest_offer(&nearest, bare ? kei_path_file_name(in_root) : file->path);
    }
    if (nearest.best)
        return fail(p, "there is no file \"%s\"; did you mean \"%s\"?", text, nearest.best);
    return fail(p, "there is no file \"%s\"", text);
}

/* A bare file name is looked for everywhere. Files come by root, so the game's own win over a
 * pool's. */
static ke_status find_file(parser *p, const char *text, const kei_tree_file **out)
{
    const kei_tree *tree = p->reader->tree;
    const char *name = kei_name_join(p->reader->arena, "", text);
    if (!name)
        return fail(p, "\"%s\" is outside the source tree", text);
    const bool bare = !strpbrk(text, "/\\:");
    const uint32_t first = bare ? kei_table_get(&p->by_file_name, kei_name_id(name)) : KEI_ABSENT;
    *out = first == KEI_ABSENT ? file_or_variant(p, name) : &tree->files[first];
    if (!*out || !kei_role_is_source((*out)->role))
        return no_such_file(p, text, name, bare);

    const uint32_t second = bare ? kei_table_get(&p->repeated, kei_name_id(name)) : KEI_ABSENT;
    if (second != KEI_ABSENT && ((*out)->root > 0 || tree->files[second].root == 0))
        return fail(p, "\"%s\" could be ./%s or ./%s; write the path", text, (*out)->path,
                    tree->files[second].path);
    return KE_OK;
}

/* Lines --------------------------------------------------------------------------------------- */

static bool names_a_file(const kei_line_value *item)
{
    double number;
    return !item->is_setting && *kei_path_extension(item->text) &&
           !kei_parse_number(item->text, &number);
}

/* Gives the values that are not KEY=VALUE to the settings that the cooker lists for them. */
static ke_status assign_arguments(parser *p, const kei_declaration_line *parsed,
                                  const kei_line_value *source, const ke_cooker *cooker,
                                  kei_declaration *out)
{
    const kei_registry *registry = p->reader->tree->config->registry;
    const char *keys = cooker->arguments ? cooker->arguments : "-";
    ke_status status = KE_OK;
    for (size_t i = 0; status == KE_OK && i < parsed->value_count; i++) {
        const kei_line_value *item = &parsed->values[i];
        if (item->is_setting)
            continue;
        const size_t length = kei_word_length(&keys);
        const char *key = kei_arena_copy(p->reader->arena, keys, length);
        keys += length;
        if (!key)
            return kei_fail_memory(&p->err);
        const bool unused = length == 0 || strcmp(key, "-") == 0;
        if (unused && item != source)
            return fail(p, "a %s has no use for \"%s\"; give settings as KEY=VALUE", cooker->name,
                        item->text);
        const kei_tree_file *file = NULL;
        if (!unused && names_a_file(item))
            status = find_file(p, item->text, &file);
        if (!unused && status == KE_OK)
            status = kei_assign(registry, p->reader->arena, key, file ? file->name : item->text,
                                &out->settings, &p->err);
    }
    return status;
}

static ke_status append(parser *p, const kei_declaration *declaration)
{
    kei_declarations *out = p->out;
    kei_declaration *items =
        kei_arena_grow(p->reader->arena, out->items, out->count, sizeof *items);
    if (!items || !declaration->name || p->by_file_name.failed || p->repeated.failed ||
        p->lines.failed)
        return kei_fail_memory(&p->err);
    out->items = items;
    const uint32_t earlier =
        kei_table_add(&p->lines, kei_name_id(declaration->name), declaration->line);
    if (earlier != KEI_ABSENT)
        return fail(p, "%s is already declared on line %u", declaration->name, earlier);
    items[out->count++] = *declaration;
    return KE_OK;
}

/* An argument that names the line's file names the variant instead. */
static ke_status append_variant(parser *p, const kei_declaration *plain, const kei_locale *locale,
                                const kei_tree_file *file)
{
    kei_arena *arena = p->reader->arena;
    const char *tag = kei_name_fold(arena, locale->tag);
    kei_declaration variant = *plain;
    variant.name = tag ? kei_arena_format(arena, "%s.%s", plain->name, tag) : NULL;
    variant.file = file;
    variant.locale = locale;
    variant.settings = (kei_assignments){ 0 };
    for (size_t i = 0; i < plain->settings.count; i++) {
        kei_assignment setting = plain->settings.items[i];
        if (strcmp(setting.value, plain->file->name) == 0)
            setting.value = file->name;
        if (kei_assignments_add(arena, setting, &variant.settings, &p->err) != KE_OK)
            return KE_ERR_MEMORY;
    }
    return append(p, &variant);
}

/* `written` is how the line spells its file. */
static ke_status append_with_variants(parser *p, const kei_declaration *declaration,
                                      const char *written)
{
    const kei_tree *tree = p->reader->tree;
    const char *wanted = kei_name_join(p->reader->arena, "", written);
    const bool stands_in = wanted && strcmp(declaration->file->name, wanted) != 0 &&
                           strcmp(last_part(tree, declaration->file), wanted) != 0;
    const char *plain =
        stands_in ? plain_name_of(p, declaration->file->name) : declaration->file->name;
    if (!wanted || !plain)
        return kei_fail_memory(&p->err);
    ke_status status = stands_in ? KE_OK : append(p, declaration);
    for (size_t i = 0; status == KE_OK && i < tree->config->locales.count; i++) {
        const kei_locale *locale = &tree->config->locales.items[i];
        const kei_tree_file *file = kei_tree_find_variant(tree, plain, locale);
        if (file)
            status = append_variant(p, declaration, locale, file);
    }
    return status;
}

static const char *value_of(const parser *p, const kei_declaration *declaration,
                            const kei_cooker *cooker, const char *key)
{
    kei_subject subject = p->reader->subject_of(p->reader->user, declaration->file);
    subject.declared = &declaration->settings;
    const char *values[KEI_SETTING_LIMIT];
    kei_rules_apply(p->reader->tree->config, &subject, cooker, values);
    for (size_t i = 0; i < cooker->desc.setting_count; i++) {
        if (strcmp(cooker->desc.settings[i].key, key) == 0)
            return values[i];
    }
    return "";
}

static const kei_cooker *cooker_after_command(const parser *p, const kei_declaration *declaration)
{
    const kei_registry *registry = p->reader->tree->config->registry;
    const char *named = value_of(p, declaration, declaration->cooker, "command.cooker");
    if (*named)
        return kei_registry_find(registry, named);
    const char *output = value_of(p, declaration, declaration->cooker, "command.output");
    const char *extension = kei_name_fold(p->reader->arena, output);
    return extension && *extension ? kei_registry_for_extension(registry, extension) : NULL;
}

/* Some cookers have no type of their own: they hand their source on, or ship it as it is. */
static const char *type_of(const parser *p, const kei_declaration *declaration,
                           const kei_cooker *cooker)
{
    const char *name = cooker->desc.name;
    if (strcmp(name, "bmfont") == 0 || strcmp(name, "tiled") == 0 || strcmp(name, "m4a") == 0)
        return "raw";
    if (strcmp(name, "blender") == 0)
        return "model";
    if (strcmp(name, "aseprite") != 0)
        return name;
    const char *as = value_of(p, declaration, cooker, "aseprite.as");
    return strcmp(as, "texture") == 0 ? "texture" : "atlas";
}

/* The cooker of the asset's type. */
static const ke_cooker *final_cooker(const parser *p, const kei_declaration *declaration)
{
    const kei_cooker *cooker = declaration->cooker;
    if (strcmp(cooker->desc.name, "command") == 0)
        cooker = cooker_after_command(p, declaration);
    const char *type = cooker ? type_of(p, declaration, cooker) : "raw";
    const kei_cooker *final = kei_registry_find(p->reader->tree->config->registry, type);
    return &(final ? final : declaration->cooker)->desc;
}

/* The value that names the line's file, or NULL. */
static const kei_line_value *source_of(const kei_declaration_line *parsed)
{
    for (size_t i = 0; i < parsed->value_count; i++) {
        if (!parsed->values[i].is_setting && strcmp(parsed->values[i].text, "-") != 0)
            return &parsed->values[i];
    }
    return NULL;
}

/* What follows an unquoted list is more likely its next item than an argument. */
static ke_status check_list_end(parser *p, const kei_declaration_line *parsed, size_t index,
                                const char *key)
{
    const kei_line_value *item = &parsed->values[index];
    const kei_line_value *next = item + 1;
    if (item->is_quoted || index + 1 == parsed->value_count || next->is_setting ||
        (next == source_of(parsed) && names_a_file(next)) ||
        kei_setting_find(p->reader->tree->config->registry, key, &p->err)->kind != KE_SETTING_LIST)
        return KE_OK;
    return fail(p, "a comma ends a value, so quote a list: %s=\"%s,%s\"", key,
                item->text + strlen(key) + 1, next->text);
}

static ke_status assign_pairs(parser *p, const kei_declaration_line *parsed, kei_assignments *out)
{
    const kei_registry *registry = p->reader->tree->config->registry;
    ke_status status = KE_OK;
    for (size_t i = 0; status == KE_OK && i < parsed->value_count; i++) {
        if (!parsed->values[i].is_setting)
            continue;
        status = kei_assign_pair(registry, p->reader->arena, parsed->values[i].text, out, &p->err);
        if (status == KE_OK)
            status = kei_setting_check_for_asset(out->items[out->count - 1].key, &p->err);
        if (status == KE_OK)
            status = check_list_end(p, parsed, i, out->items[out->count - 1].key);
    }
    return status;
}

static const kei_cooker *choose_cooker(const parser *p, const kei_declaration *declaration)
{
    const kei_declarations_reader *reader = p->reader;
    for (size_t i = declaration->settings.count; i-- > 0;) {
        const kei_assignment *setting = &declaration->settings.items[i];
        if (strcmp(setting->key, "type") == 0 && strcmp(setting->value, "auto") != 0)
            return kei_registry_find(reader->tree->config->registry, setting->value);
    }
    return reader->cooker_of(reader->user, declaration->file);
}

static ke_status declare(parser *p, const kei_declaration_line *parsed, kei_declaration *out)
{
    const kei_line_value *source = source_of(parsed);
    ke_status status = assign_pairs(p, parsed, &out->settings);
    if (status != KE_OK)
        return status;
    if (!source)
        return fail(p, "\"%s\" names no file", parsed->name);
    status = find_file(p, source->text, &out->file);
    if (status != KE_OK)
        return status;

    out->cooker = choose_cooker(p, out);
    const ke_cooker *type = final_cooker(p, out);
    out->name = kei_arena_format(p->reader->arena, "%s:%s", type->name, parsed->name);
    if (!out->name)
        return kei_fail_memory(&p->err);
    out->plain_name = out->name;
    status = assign_arguments(p, parsed, source, type, out);
    return status == KE_OK ? append_with_variants(p, out, source->text) : status;
}

static ke_status read_line(parser *p, char *text, uint32_t number)
{
    kei_declaration_line parsed;
    kei_declaration declaration = { .line = number };
    const ke_status status = kei_declaration_line_parse(p->reader->arena, text, &parsed, &p->err);
    return status == KE_OK && parsed.name ? declare(p, &parsed, &declaration) : status;
}

static void read_lines(parser *p, char *text)
{
    const kei_declarations_reader *reader = p->reader;
    for (uint32_t number = 1; *text; number++) {
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        if (read_line(p, text, number) != KE_OK && ++p->faults <= FAULTS_TOLD) {
            p->err.line = number;
            reader->on_error(reader->user, &p->err);
        }
        text = next;
    }
    if (p->faults > FAULTS_TOLD) {
        kei_error_set(&p->err, KE_ERR_CONFIG, "these are the first %d of %zu faulty lines",
                      FAULTS_TOLD, p->faults);
        reader->on_error(reader->user, &p->err);
    }
}

/* The whole ----------------------------------------------------------------------------------- */

/* The file as one string. */
static ke_status decode(parser *p, ke_bytes file, char **out)
{
    ke_bytes text;
    if (kei_text_decode(p->reader->arena, file, &text, &p->err) != KE_OK)
        return KE_ERR_CONFIG;
    *out = kei_arena_copy(p->reader->arena, text.data, text.size);
    if (!*out)
        return kei_fail_memory(&p->err);
    return strlen(*out) == text.size ? KE_OK : fail(p, "this is not a text file");
}

void kei_declarations_parse(const kei_declarations_reader *reader, ke_bytes file,
                            kei_declarations *out)
{
    *out = (kei_declarations){ 0 };
    parser p = { .reader = reader, .out = out };
    char *text;
    if (decode(&p, file, &text) != KE_OK) {
        reader->on_error(reader->user, &p.err);
        return;
    }
    index_file_names(&p);
    read_lines(&p, text);
    kei_table_free(&p.by_file_name);
    kei_table_free(&p.repeated);
    kei_table_free(&p.lines);
}
