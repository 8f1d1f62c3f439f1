#include "cookers/common/references/editors.h"

#include "cookers/common/tiled/tiled.h"

#include <inttypes.h>

/* Every key whose string is read below. */
static const char outline_keys[] =
    "type orientation image transparentcolor source template value fileName regexp "
    "app jsonVersion relPath __tilesetRelPath bgRelPath externalRelPath __type __value "
    "normalMap related_multi_packs";

typedef struct finder {
    kei_json_file *file;
    const char *from; /* the file that paths start beside; NULL is the source */
    kei_references references;
    kei_references matched; /* by a world's patterns */
    kei_tiled_project project;
} finder;

static const char *string_of(const kei_json *object, const char *key)
{
    return kei_json_string(kei_json_member(object, key));
}

static bool says(const kei_json *object, const char *key, const char *text)
{
    const char *found = string_of(object, key);
    return found && strcmp(found, text) == 0;
}

static bool has_key(const kei_json *value, const char *keys)
{
    return value->key && kei_word_index(keys, value->key) >= 0;
}

kei_reference kei_path_reference(ke_job *job, const char *from, const kei_json *path,
                                 kei_path_role role)
{
    static const kei_reference roles[] = {
        [KEI_PATH_IMAGE] = { .use = "sprite" },
        [KEI_PATH_NORMAL_MAP] = { .use = "normal" },
        [KEI_PATH_PART] = { .load = KE_LOAD_PRELOAD },
        [KEI_PATH_SIBLING] = { .load = KE_LOAD_QUEUE },
        [KEI_PATH_LEVEL] = { .load = KE_LOAD_NONE },
        [KEI_PATH_PROPERTY] = { .load = KE_LOAD_NONE, .optional = true },
    };
    kei_reference reference = roles[role];
    reference.kind = KEI_REFERENCE_PATH;
    reference.offset = path->offset;
    reference.end = path->end;
    reference.text = path->text;
    reference.name = ke_job_beside(job, from, path->text);
    return reference;
}

void kei_reference_use_image(ke_job *job, const kei_reference *reference, int rank)
{
    kei_arena *arena = kei_job_arena(job);
    const char *given = kei_arena_format(arena, "texture.usage=%s", reference->use);
    if (reference->color_key)
        given = kei_arena_format(arena, "%s\ntexture.color_key=%s", given, reference->color_key);
    ke_job_use(job, reference->name, kei_reference_label(job, reference), rank, given);
}

/* Gives NULL for what is no path. */
static kei_reference *add_path(finder *f, const kei_json *value, kei_path_role as)
{
    if (!value || !kei_json_string(value) || value->count == 0)
        return NULL;
    const kei_reference reference = kei_path_reference(f->file->job, f->from, value, as);
    kei_references_add(f->file->job, &f->references, &reference);
    return &f->references.items[f->references.count - 1];
}

/* One path, or an array of them. */
static void add_paths(finder *f, const kei_json *value, kei_path_role as)
{
    add_path(f, value, as);
    KEI_JSON_EACH(item, value)
        add_path(f, item, as);
}

/* Tiled --------------------------------------------------------------------------------------- */

static void add_tiled_path(finder *f, const kei_json *value, kei_path_role as)
{
    if (kei_tiled_is_path(value))
        add_path(f, value, as);
}

kei_reference kei_tiled_image_reference(kei_json_file *file, const kei_json *owner)
{
    kei_reference reference =
        kei_path_reference(file->job, file->name, kei_json_member(owner, "image"), KEI_PATH_IMAGE);
    const kei_json *key = kei_json_member(owner, "transparentcolor");
    uint32_t color;
    if (!kei_json_string(key) || key->count == 0)
        return reference;
    if (kei_tiled_color(key->text, &color))
        reference.color_key = kei_arena_format(kei_job_arena(file->job), "%06" PRIx32, color >> 8);
    else
        kei_json_file_error(file, key->offset,
                            "\"transparentcolor\" is a colour such as \"#ff00ff\", not \"%s\"",
                            key->text);
    return reference;
}

static void add_tiled_image(finder *f, const kei_json *owner)
{
    if (!kei_tiled_is_path(kei_json_member(owner, "image")))
        return;
    const kei_reference reference = kei_tiled_image_reference(f->file, owner);
    kei_references_add(f->file->job, &f->references, &reference);
}

/* In JSON only the project knows the types of a class's members. */
static void find_in_class(finder *f, const char *name, const kei_json *members)
{
    if (!members || members->kind != KEI_JSON_OBJECT || !members->first)
        return;
    const kei_tiled_class *found = kei_tiled_find_class(&f->project, name);
    const kei_json *declared = found ? found->members : NULL;
    KEI_JSON_EACH(member, declared) {
        const char *key = string_of(member, "name");
        const kei_json *value = key ? kei_json_member(members, key) : NULL;
        if (says(member, "type", "file"))
            add_tiled_path(f, value, KEI_PATH_PROPERTY);
        else if (says(member, "type", "class"))
            find_in_class(f, string_of(member, "propertyType"), value);
    }
}

/* Each item of a list states its type as a property does, at any depth of lists and classes. */
static void find_in_properties(finder *f, const kei_json *parent)
{
    if (says(parent, "type", "file"))
        add_tiled_path(f, kei_json_member(parent, "value"), KEI_PATH_PROPERTY);
    else if (says(parent, "type", "class"))
        find_in_class(f, string_of(parent, "propertytype"), kei_json_member(parent, "value"));
    KEI_JSON_EACH(value, parent)
        find_in_properties(f, value);
}

static void find_in_tiled(finder *f, const kei_json *parent)
{
    add_tiled_image(f, parent);
    KEI_JSON_EACH(value, parent) {
        if (has_key(value, "properties"))
            find_in_properties(f, value);
        else if (has_key(value, "source template"))
            add_tiled_path(f, value, KEI_PATH_PART);
        else if (value->first && !has_key(value, "tileproperties editorsettings"))
            find_in_tiled(f, value);
    }
}

static void find_in_world(finder *f, const kei_json *root)
{
    const kei_world_maps maps = kei_tiled_world_maps(f->file, root);
    for (size_t i = 0; i < maps.count; i++) {
        const kei_world_map *map = &maps.items[i];
        if (!map->is_matched) {
            add_path(f, kei_json_member(map->entry, "fileName"), KEI_PATH_LEVEL);
            continue;
        }
        const kei_json path = { .text = map->path, .offset = KE_NO_INDEX };
        kei_reference reference = kei_path_reference(f->file->job, f->from, &path, KEI_PATH_LEVEL);
        reference.place = kei_json_file_place(f->file, map->entry->offset);
        kei_references_add(f->file->job, &f->matched, &reference);
    }
}

/* LDtk ---------------------------------------------------------------------------------------- */

static void find_in_ldtk(finder *f, const kei_json *parent)
{
    if (says(parent, "__type", "FilePath") || says(parent, "__type", "Array<FilePath>"))
        add_paths(f, kei_json_member(parent, "__value"), KEI_PATH_PROPERTY);
    KEI_JSON_EACH(value, parent) {
        if (has_key(value, "relPath __tilesetRelPath bgRelPath"))
            add_path(f, value, KEI_PATH_IMAGE);
        else if (has_key(value, "externalRelPath"))
            add_path(f, value, KEI_PATH_LEVEL);
        else if (!has_key(value, "enums externalEnums")) /* whose sources only the editor reads */
            find_in_ldtk(f, value);
    }
}

/* The levels of World.ldtk are in the folder World, and their paths start beside the project. */
const char *kei_ldtk_project_stem(ke_job *job, const char *level)
{
    const char *slash = strrchr(level, '/');
    return slash ? kei_arena_copy(kei_job_arena(job), level, (size_t)(slash - level)) : NULL;
}

/* Sprite sheets ------------------------------------------------------------------------------- */

/* Older exporters write where the image was on the artist's machine. */
static void add_sheet_image(finder *f, const kei_json *value, kei_path_role as)
{
    ke_job *job = f->file->job;
    kei_reference *reference = add_path(f, value, as);
    if (!reference || reference->name)
        return;
    const char *file_name = kei_foreign_file_name(reference->text);
    const char *beside = ke_job_beside(job, NULL, file_name);
    if (beside && ke_job_exists(job, beside)) {
        reference->text = file_name;
        reference->name = beside;
    }
}

static void find_in_sheet(finder *f, const kei_json *sheet)
{
    add_sheet_image(f, kei_json_member(sheet, "image"), KEI_PATH_IMAGE);
    add_sheet_image(f, kei_json_member(sheet, "normalMap"), KEI_PATH_NORMAL_MAP);
    add_paths(f, kei_json_member(sheet, "related_multi_packs"), KEI_PATH_SIBLING);
}

/* Which editor -------------------------------------------------------------------------------- */

static bool contains_text(const kei_json_file *file, const char *text)
{
    return memmem(file->text.data, file->text.size, text, strlen(text)) != NULL;
}

static int compare_references(const void *first, const void *second)
{
    const kei_reference *a = first;
    const kei_reference *b = second;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Joins the paths to the file's references. A path wins over a rule for the same string. */
static void adopt_references(finder *f, kei_references *references)
{
    kei_json_file *file = f->file;
    const kei_references found = *references;
    kei_sort(f->references.items, f->references.count, sizeof(kei_reference), compare_references);
    for (size_t i = 0; i < f->references.count; i++)
        f->references.items[i].place = kei_json_file_place(file, f->references.items[i].offset);
    const size_t path_count = f->references.count;
    for (size_t i = 0; i < found.count; i++) {
        const kei_references paths = { f->references.items, path_count };
        if (!kei_references_at(&paths, found.items[i].offset))
            kei_references_add(file->job, &f->references, &found.items[i]);
    }
    kei_sort(f->references.items, f->references.count, sizeof(kei_reference), compare_references);
    for (size_t i = 0; i < f->matched.count; i++)
        kei_references_add(file->job, &f->references, &f->matched.items[i]);
    *references = f->references;
}

static void find_in_json(finder *f)
{
    /* Looking for a key that every such file has spares other JSON from being parsed. */
    kei_json_file *file = f->file;
    ke_job *job = file->job;
    const bool maybe_ldtk = contains_text(file, "\"pxWid\"");
    const bool maybe_sheet = contains_text(file, "\"frame\"") && contains_text(file, "\"meta\"");
    const bool maybe_tiled =
        contains_text(file, "\"tilewidth\"") ||
        (contains_text(file, "\"template\"") && contains_text(file, "\"object\""));
    const bool maybe_world =
        (contains_text(file, "\"maps\"") && contains_text(file, "\"fileName\"")) ||
        (contains_text(file, "\"patterns\"") && contains_text(file, "\"regexp\""));
    if (!(maybe_ldtk || maybe_sheet || maybe_tiled || maybe_world))
        return;
    kei_json *root;
    const bool has_classes = maybe_tiled && contains_text(file, "\"propertytype\"");
    if ((has_classes ? kei_json_parse_sparing(kei_job_arena(job), file->text, "data", &root, NULL)
                     : kei_json_outline(kei_job_arena(job), file->text, outline_keys, &root,
                                        NULL)) != KE_OK)
        return;

    if (maybe_ldtk && string_of(root, "jsonVersion")) {
        find_in_ldtk(f, root);
    } else if (maybe_ldtk && (says(kei_json_member(root, "__header__"), "app", "LDtk") ||
                              strcmp(ke_job_extension(job), "ldtkl") == 0)) {
        f->from = kei_ldtk_project_stem(job, file->name ? file->name : ke_job_source_name(job));
        find_in_ldtk(f, root);
    } else if (maybe_world && kei_is_tiled_world(file, root)) {
        find_in_world(f, root);
    } else if (maybe_tiled && kei_is_tiled(root)) {
        find_in_tiled(f, root);
    } else if (maybe_sheet) {
        const kei_json *pages = kei_json_member(root, "textures");
        find_in_sheet(f, kei_json_member(root, "meta"));
        KEI_JSON_EACH(page, pages)
            find_in_sheet(f, page);
    }
}

void kei_references_find_paths(kei_json_file *file, kei_references *references)
{
    finder f = { .file = file, .from = file->name, .project = { .job = file->job, .muted = true } };
    const kei_json *root;
    if (!kei_tiled_is_xml(file->text))
        find_in_json(&f);
    else if (kei_level_parse(file, &root) == KE_OK)
        find_in_tiled(&f, root);
    if (f.references.count > 0 || f.matched.count > 0)
        adopt_references(&f, references);
}
