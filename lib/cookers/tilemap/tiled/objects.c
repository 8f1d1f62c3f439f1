/* Objects, with what they take from their templates and tiles. */
#include "base/decimal.h"
#include "cookers/tilemap/build/values.h"
#include "cookers/tilemap/tiled/reader.h"

#include <math.h>

typedef struct object_source {
    kei_tiled_owner own;
    kei_tiled_owner base; /* the template's object */
} object_source;

typedef struct read_object {
    ke_tilemap_object row;
    uint32_t id;
    uint32_t place; /* in its group */
} read_object;

static kei_tiled_owner open_template(kei_tiled_owner object)
{
    const kei_json *path = kei_json_member(object.json, "template");
    kei_level_file *file = kei_tiled_is_path(path) ? kei_level_open_path(object.file, path) : NULL;
    if (!file)
        return (kei_tiled_owner){ object.file, NULL };
    const kei_json *base = kei_json_member(file->root, "object");
    if (!base || strcmp(kei_level_text(file->root, "type"), "template") != 0) {
        kei_level_error(object.file, path, "\"%s\" is not a template", file->json.name);
        return (kei_tiled_owner){ object.file, NULL };
    }
    return (kei_tiled_owner){ file, base };
}

/* The object itself if it says so, and else its template. */
static kei_tiled_owner giver_of(const object_source *source, const char *key)
{
    return *kei_level_text(source->own.json, key) || !source->base.json ? source->own
                                                                        : source->base;
}

static float number_of(const object_source *source, const char *key, float fallback)
{
    const kei_tiled_owner giver = giver_of(source, key);
    return kei_level_number(giver.file, giver.json, key, fallback);
}

/* Shapes -------------------------------------------------------------------------------------- */

static const char *scan_coordinate(const char *at, const char *end, float *out)
{
    double number = 0;
    at = kei_scan_double(at, end, &number);
    *out = fabs(number) <= KEI_TILEMAP_NUMBER_LIMIT ? (float)number : 0;
    return fabs(number) <= KEI_TILEMAP_NUMBER_LIMIT ? at : NULL;
}

static void scan_points(kei_level_file *file, const kei_json *points)
{
    const char *end = points->text + points->count;
    for (const char *at = points->text; *(at += strspn(at, " ")) && !file->out->failed;) {
        ke_tilemap_point point;
        at = scan_coordinate(at, end, &point.x);
        at = at && *at == ',' ? scan_coordinate(at + 1, end, &point.y) : NULL;
        if (!at) {
            kei_level_error(file, points, "points must be pairs of numbers, such as \"0,0 8,4.5\"");
            return;
        }
        kei_tilemap_add(file->out, KEI_TILEMAP_POINTS, &point);
    }
}

static ke_tilemap_range read_points(kei_level_file *file, const kei_json *points)
{
    const uint32_t first = kei_tilemap_count(file->out, KEI_TILEMAP_POINTS);
    if (kei_json_string(points))
        scan_points(file, points);
    KEI_JSON_EACH(json, points) {
        const ke_tilemap_point point = { kei_level_number(file, json, "x", 0),
                                         kei_level_number(file, json, "y", 0) };
        kei_tilemap_add(file->out, KEI_TILEMAP_POINTS, &point);
    }
    return kei_tilemap_since(file->out, KEI_TILEMAP_POINTS, first);
}

static uint32_t read_text(kei_level_file *file, const kei_json *text)
{
    static const struct {
        const char *key;
        const char *fallback;
    } words[] = {
        { "text", "" },
        { "fontfamily", "sans-serif" },
        { "halign", "left" },
        { "valign", "top" },
    };
    static const char *const flags[] = { "wrap",      "bold",      "italic",
                                         "underline", "strikeout", "kerning" };
    kei_draft *set = kei_draft_start(file->out);
    for (size_t i = 0; i < KEI_COUNT(words); i++) {
        const char *word = kei_level_text(text, words[i].key);
        kei_draft_string(kei_draft_child(file, set, words[i].key),
                         *word ? word : words[i].fallback);
    }
    kei_draft_number(file->out, kei_draft_child(file, set, "pixelsize"),
                     kei_level_number(file, text, "pixelsize", 16));
    kei_draft_color(file->out, kei_draft_child(file, set, "color"),
                    kei_level_color(file, text, "color", 0xff));
    for (size_t i = 0; i < KEI_COUNT(flags); i++) {
        const bool is_set = kei_level_flag(file, text, flags[i], strcmp(flags[i], "kerning") == 0);
        kei_draft_literal(kei_draft_child(file, set, flags[i]), is_set ? "true" : "false");
    }
    return kei_draft_commit(file->out, set);
}

/* False where the owner names none. */
static bool read_shape(kei_tiled_owner owner, ke_tilemap_object *object)
{
    static const char *const keys[] = { NULL,      "ellipse",  "capsule", "point",
                                        "polygon", "polyline", "text" };
    for (uint32_t shape = KE_SHAPE_ELLIPSE; shape <= KE_SHAPE_TEXT; shape++) {
        const kei_json *json = kei_json_member(owner.json, keys[shape]);
        if (!json || json->kind == KEI_JSON_FALSE || json->kind == KEI_JSON_NULL)
            continue;
        object->shape = shape;
        if (shape == KE_SHAPE_TEXT)
            object->details = read_text(owner.file, json);
        else if (shape >= KE_SHAPE_POLYGON)
            object->points = read_points(owner.file, json);
        return true;
    }
    return false;
}

/* Tiles --------------------------------------------------------------------------------------- */

/* A template numbers its tileset by itself. */
static const kei_tiled_palette *palette_of(kei_tiled_reader *reader, kei_level_file *template)
{
    if (!template->content) {
        kei_tiled_palette *palette = KEI_NEW(reader->out->arena, kei_tiled_palette, 1);
        const kei_json *entry = kei_json_member(template->root, "tileset");
        palette->file = template;
        template->content = palette;
        if (entry)
            kei_tiled_add_tileset(reader, palette, entry);
    }
    return template->content;
}

static void read_tile(kei_tiled_reader *reader, const object_source *source,
                      const kei_tiled_palette *palette, const ke_grid *grid,
                      ke_tilemap_object *object)
{
    enum {
        BOTTOM_LEFT = 7,
        BOTTOM = 8
    };
    const kei_tiled_owner giver = giver_of(source, "gid");
    const uint32_t gid =
        (uint32_t)kei_level_whole(giver.file, giver.json, "gid", INT32_MIN, UINT32_MAX);
    if (gid != 0 && giver.json == source->base.json)
        palette = palette_of(reader, giver.file);
    object->tile = kei_tiled_tile_of(reader, palette, giver.json, gid);
    if (object->tile == KE_NO_INDEX)
        return;
    object->flips = gid >> KEI_CELL_FLIP_SHIFT;
    const ke_tile *tile = kei_tilemap_row(reader->out, KEI_TILEMAP_TILES, object->tile);
    object->width = object->width != 0 ? object->width : tile->source.width;
    object->height = object->height != 0 ? object->height : tile->source.height;
    uint32_t alignment = reader->tiles[object->tile].tileset->alignment;
    if (alignment == 0)
        alignment = grid->kind == KE_GRID_ISOMETRIC ? BOTTOM : BOTTOM_LEFT;
    const uint32_t row = (alignment - 1) / 3;
    object->pivot = (ke_tilemap_point){ (float)((alignment - 1) % 3) / 2, (float)row / 2 };
}

/* Objects ------------------------------------------------------------------------------------- */

static void read_class(kei_tiled_reader *reader, const object_source *source,
                       ke_tilemap_object *object)
{
    kei_tiled_owner owners[] = { { 0 }, source->base, source->own };
    if (object->tile != KE_NO_INDEX)
        owners[0] = reader->tiles[object->tile].source;
    const char *name = "";
    for (size_t i = 0; i < KEI_COUNT(owners); i++)
        name = *kei_tiled_class_of(owners[i].json) ? kei_tiled_class_of(owners[i].json) : name;
    object->class_name = kei_tilemap_text(reader->out, name);
    object->properties = kei_tiled_properties(reader, name, owners, KEI_COUNT(owners));
}

/* In decimal however it is spelt, since a script may write 7 as 7.0. */
static const char *uid_of(kei_tiled_reader *reader, kei_tiled_owner own)
{
    if (!*kei_level_text(own.json, "id"))
        return "";
    const int64_t id = kei_level_whole(own.file, own.json, "id", 0, UINT32_MAX);
    return kei_arena_format(reader->out->arena, "%u", (unsigned)id);
}

static ke_tilemap_object read_one(kei_tiled_reader *reader, kei_tiled_owner own,
                                  const kei_tiled_palette *palette, const ke_grid *grid)
{
    const object_source source = { own, open_template(own) };
    const kei_tiled_owner shower = giver_of(&source, "visible");
    ke_tilemap_object object = {
        .flags = kei_level_flag(shower.file, shower.json, "visible", true) ? 0 : KE_OBJECT_HIDDEN,
        .layer = palette ? kei_tilemap_count(reader->out, KEI_TILEMAP_LAYERS) : KE_NO_INDEX,
        .x = kei_level_number(own.file, own.json, "x", 0),
        .y = kei_level_number(own.file, own.json, "y", 0),
        .width = number_of(&source, "width", 0),
        .height = number_of(&source, "height", 0),
        .rotation = number_of(&source, "rotation", 0),
        .opacity = number_of(&source, "opacity", 1),
        .tile = KE_NO_INDEX,
    };
    object.name =
        kei_tilemap_text(reader->out, kei_level_text(giver_of(&source, "name").json, "name"));
    object.uid = kei_tilemap_text(reader->out, uid_of(reader, own));
    if (!read_shape(own, &object))
        read_shape(source.base, &object);
    if (palette)
        read_tile(reader, &source, palette, grid, &object);
    read_class(reader, &source, &object);
    return object;
}

static int compare_heights(const void *first, const void *second)
{
    const read_object *a = first;
    const read_object *b = second;
    if (a->row.y != b->row.y)
        return a->row.y < b->row.y ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

ke_tilemap_range kei_tiled_read_objects(kei_tiled_reader *reader, kei_tiled_owner group,
                                        const kei_tiled_palette *palette, const ke_grid *grid)
{
    /* A template may bring a tileset, whose shapes are objects too, so ours are added last. */
    kei_tilemap_builder *out = reader->out;
    const kei_json *list = kei_level_array(group.file, group.json, "objects");
    if (!list)
        return (ke_tilemap_range){ 0, 0 };
    read_object *objects = KEI_NEW(out->arena, read_object, list->count);
    uint32_t count = 0;
    for (const kei_json *json = list->first; json && !out->failed; json = json->next, count++) {
        objects[count].row = read_one(reader, (kei_tiled_owner){ group.file, json }, palette, grid);
        objects[count].id = (uint32_t)kei_level_whole(group.file, json, "id", 0, UINT32_MAX);
        objects[count].place = count;
    }
    if (palette && kei_level_choice(group.file, group.json, "draworder", "topdown index") == 0)
        kei_sort(objects, count, sizeof *objects, compare_heights);
    const uint32_t first = kei_tilemap_count(out, KEI_TILEMAP_OBJECTS);
    for (uint32_t i = 0; i < count; i++)
        kei_table_add(&out->known, kei_tiled_object_key(reader, objects[i].id),
                      kei_tilemap_add(out, KEI_TILEMAP_OBJECTS, &objects[i].row));
    return kei_tilemap_since(out, KEI_TILEMAP_OBJECTS, first);
}
