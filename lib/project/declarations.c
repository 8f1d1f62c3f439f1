#include "project/declarations.h"

#include "base/text.h"
#include "project/name.h"

#include <string.h>

enum {
    VALUE_LIMIT = 32
};

#define SPACES " \t"

typedef struct value {
    const char *text;
    bool is_setting; /* KEY=VALUE */
} value;

typedef struct line {
    const char *name;
    value values[VALUE_LIMIT];
    size_t value_count;
} line;

typedef struct parser {
    const kei_declarations_reader *reader;
    kei_declarations *out;
    kei_table by_file_name; /* the first file with each last part */
    kei_table repeated;     /* the second, where there is one */
    kei_table lines;        /* of each declared name */
    ke_error err;
} parser;

#define fail(p, ...) kei_fail(&(p)->err, KE_ERR_CONFIG, __VA_ARGS__)

/* Syntax -------------------------------------------------------------------------------------- */

static char *trimmed(char *text)
{
    text += strspn(text, SPACES);
    for (size_t length = strlen(text); length > 0 && strchr(SPACES, text[length - 1]);)
        text[--length] = '\0';
    return text;
}

/* Ends `text` at the first `separator` outside double quotes, and gives what follows, or NULL. */
static char *cut_at(char *text, const char *separator)
{
    bool quoted = false;
    for (char *at = text; *at; at++) {
        quoted ^= *at == '"';
        if (!quoted && kei_starts_with(at, separator)) {
            *at = '\0';
            return at + strlen(separator);
        }
    }
    return NULL;
}

static ke_status unquote(parser *p, char *text, const char **out)
{
    *out = text = trimmed(text);
    const size_t length = strlen(text);
    if (*text != '"')
        return KE_OK;
    if (length < 2 || text[length - 1] != '"')
        return fail(p, "%s has no closing quote", text);
    text[length - 1] = '\0';
    *out = text + 1;
    return KE_OK;
}

static ke_status parse_value(parser *p, char *text, value *out)
{
    char *assigned = cut_at(text, "=");
    out->is_setting = assigned != NULL;
    const ke_status status = unquote(p, assigned ? assigned : text, &out->text);
    if (status != KE_OK)
        return status;
    if (assigned)
        out->text = kei_arena_format(p->reader->arena, "%s=%s", trimmed(text), out->text);
    if (!out->text)
        return kei_fail_memory(&p->err);
    return *out->text ? KE_OK : fail(p, "a value is missing; write - for none");
}

static ke_status parse_line(parser *p, char *text, line *out)
{
    char *rest = cut_at(text, ":");
    if (!rest)
        return fail(p, "expected \"name: file\"");
    out->name = kei_name_fold(p->reader->arena, trimmed(text));
    if (!out->name)
        return kei_fail_memory(&p->err);
    if (!*out->name || out->name[strcspn(out->name, SPACES "\\#,\"")])
        return fail(p, "\"%s\" cannot be a name; leave out spaces, commas, quotes, # and \\",
                    out->name);

    ke_status status = KE_OK;
    while (status == KE_OK && rest && *trimmed(rest)) {
        if (out->value_count == VALUE_LIMIT)
            return fail(p, "more than %d values", VALUE_LIMIT);
        char *next = cut_at(rest, ",");
        status = parse_value(p, rest, &out->values[out->value_count++]);
        rest = next;
    }
    return status;
}

/* Meaning ------------------------------------------------------------------------------------- */

static const char *last_part(const kei_tree *tree, const kei_tree_file *file)
{
    return kei_path_file_name(file->name + strlen(tree->config->roots[file->root].prefix));
}

/* The file of that name, or else the first of its locale variants, which stands in for it. */
static const kei_tree_file *file_or_variant(const parser *p, const char *name)
{
    const kei_tree *tree = p->reader->tree;
    const kei_locales *locales = &tree->config->locales;
    const kei_tree_file *file = kei_tree_find(tree, name);
    for (size_t i = 0; !file && i < locales->count; i++)
        file = kei_locale_variant_in(tree, p->reader->arena, name, &locales->items[i]);
    return file;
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
        if (file->role > KEI_ROLE_WORKING)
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
    for (const kei_tree_file *file = tree->files; file < tree->files + tree->file_count; file++) {
        if (file->role <= KEI_ROLE_WORKING)
            kei_nearest_offer(&nearest, bare ? last_part(tree, file) : file->name);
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
    if (!*out || (*out)->role > KEI_ROLE_WORKING)
        return no_such_file(p, text, name, bare);

    const uint32_t second = bare ? kei_table_get(&p->repeated, kei_name_id(name)) : KEI_ABSENT;
    if (second != KEI_ABSENT && ((*out)->root > 0 || tree->files[second].root == 0))
        return fail(p, "\"%s\" could be ./%s or ./%s; write the path", text, (*out)->path,
                    tree->files[second].path);
    return KE_OK;
}

static bool names_a_file(const value *item)
{
    double number;
    return !item->is_setting && *kei_path_extension(item->text) &&
           !kei_parse_number(item->text, &number);
}

/* Gives the values that are not KEY=VALUE to the settings that the cooker lists for them. */
static ke_status assign_arguments(parser *p, const line *parsed, const value *source,
                                  const ke_cooker *cooker, kei_declaration *out)
{
    const kei_registry *registry = p->reader->tree->config->registry;
    const char *keys = cooker->arguments ? cooker->arguments : "-";
    ke_status status = KE_OK;
    for (const value *item = parsed->values; !status && item < parsed->values + parsed->value_count;
         item++) {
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
    const bool stands_in = wanted && !kei_ends_with(declaration->file->name, wanted);
    const char *plain =
        stands_in ? plain_name_of(p, declaration->file->name) : declaration->file->name;
    if (!wanted || !plain)
        return kei_fail_memory(&p->err);
    ke_status status = stands_in ? KE_OK : append(p, declaration);
    for (size_t i = 0; status == KE_OK && i < tree->config->locales.count; i++) {
        const kei_locale *locale = &tree->config->locales.items[i];
        const kei_tree_file *file = kei_locale_variant_in(tree, p->reader->arena, plain, locale);
        if (file)
            status = append_variant(p, declaration, locale, file);
    }
    return status;
}

static const char *value_of(const ke_cooker *cooker, const char *const *values, const char *key)
{
    for (size_t i = 0; i < cooker->setting_count; i++) {
        if (strcmp(cooker->settings[i].key, key) == 0)
            return values[i];
    }
    return "";
}

/* A command only converts, so the asset is of the type that its result goes on to. */
static const ke_cooker *final_cooker(const parser *p, const kei_declaration *declaration)
{
    const kei_config *config = p->reader->tree->config;
    const ke_cooker *first = &declaration->cooker->desc;
    if (strcmp(first->name, "command") != 0)
        return first;
    kei_subject subject = p->reader->subject_of(p->reader->user, declaration->file);
    subject.declared = &declaration->settings;
    const char *values[KEI_SETTING_LIMIT];
    kei_rules_apply(config, &subject, declaration->cooker, values);

    const char *named = value_of(first, values, "command.cooker");
    const char *extension =
        kei_name_fold(p->reader->arena, value_of(first, values, "command.output"));
    const kei_cooker *next = NULL;
    if (*named)
        next = kei_registry_find(config->registry, named);
    else if (extension && *extension)
        next = kei_registry_for_extension(config->registry, extension);
    return &(next ? next : kei_registry_find(config->registry, "raw"))->desc;
}

static ke_status declare(parser *p, const line *parsed, kei_declaration *out)
{
    const kei_declarations_reader *reader = p->reader;
    const kei_registry *registry = reader->tree->config->registry;
    const value *source = NULL;
    ke_status status = KE_OK;
    for (const value *item = parsed->values; !status && item < parsed->values + parsed->value_count;
         item++) {
        if (item->is_setting)
            status = kei_assign_pair(registry, reader->arena, item->text, &out->settings, &p->err);
        else if (!source && strcmp(item->text, "-") != 0)
            source = item;
    }
    if (status == KE_OK)
        status = source ? find_file(p, source->text, &out->file)
                        : fail(p, "\"%s\" names no file", parsed->name);
    if (status != KE_OK)
        return status;

    out->cooker = reader->cooker_of(reader->user, out->file);
    for (size_t i = 0; i < out->settings.count; i++) {
        const kei_assignment *setting = &out->settings.items[i];
        if (strcmp(setting->key, "type") == 0 && strcmp(setting->value, "auto") != 0)
            out->cooker = kei_registry_find(registry, setting->value);
    }
    const ke_cooker *type = final_cooker(p, out);
    out->name = kei_arena_format(reader->arena, "%s:%s", type->name, parsed->name);
    if (!out->name)
        return kei_fail_memory(&p->err);
    out->plain_name = out->name;
    status = assign_arguments(p, parsed, source, type, out);
    return status == KE_OK ? append_with_variants(p, out, source->text) : status;
}

static ke_status read_line(parser *p, char *text, uint32_t number)
{
    cut_at(text, "//");
    if (!*trimmed(text))
        return KE_OK;
    line parsed = { 0 };
    kei_declaration declaration = { .line = number };
    const ke_status status = parse_line(p, text, &parsed);
    return status == KE_OK ? declare(p, &parsed, &declaration) : status;
}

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
    for (uint32_t number = 1; *text; number++) {
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        if (read_line(&p, text, number) != KE_OK) {
            p.err.line = number;
            reader->on_error(reader->user, &p.err);
        }
        text = next;
    }
    kei_table_free(&p.by_file_name);
    kei_table_free(&p.repeated);
    kei_table_free(&p.lines);
}
