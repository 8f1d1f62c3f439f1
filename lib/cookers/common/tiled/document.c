#include "cookers/common/tiled/tiled.h"

#include "base/text.h"
#include "base/xml.h"

#include <stdlib.h>

/* XML in the shape of the JSON ---------------------------------------------------------------- */

typedef enum placement {
    AS_MEMBER, /* an object */
    AS_ITEM,   /* an object in the array called `key` */
    AS_ARRAY,  /* of its children */
    AS_FLAG,
    AS_POINTS,
    MERGED, /* its members become its parent's */
} placement;

typedef struct rule {
    const char *parents; /* NULL is any */
    const char *tag;
    placement as;
    const char *key;
    const char *type;     /* that the JSON states in place of the tag */
    const char *text_key; /* for its character data */
} rule;

static const rule rules[] = {
    { "map", "tileset", AS_ITEM, .key = "tilesets" },
    { "map group", "layer", AS_ITEM, "layers", .type = "tilelayer" },
    { "map group", "objectgroup", AS_ITEM, "layers", .type = "objectgroup" },
    { "map group", "imagelayer", AS_ITEM, "layers", .type = "imagelayer" },
    { "map group", "group", AS_ITEM, "layers", .type = "group" },
    { "layer", "data", MERGED, .text_key = "data" },
    { "data", "chunk", AS_ITEM, "chunks", .text_key = "data" },
    { "data chunk", "tile", AS_ITEM, .key = "data" },
    { "tileset", "tile", AS_ITEM, .key = "tiles" },
    { "objectgroup", "object", AS_ITEM, .key = "objects" },
    { "object", "ellipse", .as = AS_FLAG },
    { "object", "capsule", .as = AS_FLAG },
    { "object", "point", .as = AS_FLAG },
    { "object", "polygon", .as = AS_POINTS },
    { "object", "polyline", .as = AS_POINTS },
    { "object", "text", AS_MEMBER, .text_key = "text" },
    { "tile", "animation", .as = AS_ARRAY },
    { "image", "data", AS_FLAG, .key = "embeddedimage" },
    { NULL, "image", .as = MERGED },
    { NULL, "properties", .as = AS_ARRAY },
    { "properties", "property", AS_MEMBER, .text_key = "value" },
    { "property item", "item", AS_ITEM, "value", .text_key = "value" },
    { "objecttypes", "objecttype", AS_ITEM, .key = "propertyTypes" },
    { "objecttype", "property", AS_ITEM, .key = "members" },
};

static const struct {
    const char *tag;
    const char *attribute;
    const char *key;
} renamings[] = {
    { "image", "source", "image" },       { "image", "width", "imagewidth" },
    { "image", "height", "imageheight" }, { "image", "trans", "transparentcolor" },
    { "image", "id", "imageid" },         { "property", "default", "value" },
};

static const rule *rule_for(const char *parent, const char *tag)
{
    static const rule otherwise = { .as = AS_MEMBER };
    for (size_t i = 0; i < KEI_COUNT(rules); i++) {
        if (strcmp(rules[i].tag, tag) == 0 &&
            (!rules[i].parents || kei_word_index(rules[i].parents, parent) >= 0))
            return &rules[i];
    }
    return &otherwise;
}

static const char *key_for(const char *tag, const char *attribute)
{
    for (size_t i = 0; i < KEI_COUNT(renamings); i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): every element has a tag */
        if (strcmp(renamings[i].tag, tag) == 0 && strcmp(renamings[i].attribute, attribute) == 0)
            return renamings[i].key;
    }
    return attribute;
}

/* An object or an array that is being filled. */
typedef struct filling {
    kei_json *node;
    kei_json **last;
} filling;

static void append_node(filling *parent, kei_json *node)
{
    node->next = NULL;
    *parent->last = node;
    parent->last = &node->next;
    parent->node->count++;
}

static filling empty_out(kei_json *node)
{
    *node = (kei_json){ .kind = node->kind, .key = node->key, .offset = node->offset };
    return (filling){ node, &node->first };
}

static kei_json *new_node(kei_arena *arena, const kei_json *at, const char *key, const char *text)
{
    const kei_json node = {
        .kind = text ? KEI_JSON_STRING : KEI_JSON_ARRAY,
        .count = text ? (uint32_t)strlen(text) : 0,
        .key = key,
        .text = text,
        .offset = at->offset,
    };
    return kei_arena_copy(arena, &node, sizeof node);
}

static void reshape(kei_arena *arena, kei_json *element, const rule *how);

/* `arrays` has room for one for each rule. */
static void append_item(kei_arena *arena, filling *parent, filling *arrays, kei_json *item,
                        const char *key)
{
    while (arrays->node && strcmp(arrays->node->key, key) != 0)
        arrays++;
    if (!arrays->node) {
        *arrays = empty_out(new_node(arena, item, key, NULL));
        append_node(parent, arrays->node);
    }
    item->key = NULL;
    append_node(arrays, item);
}

static void append_child(kei_arena *arena, filling *parent, filling *arrays, kei_json *child)
{
    const rule *how = rule_for(parent->node->key, child->key);
    if (how->as == AS_POINTS) {
        const char *points = kei_xml_attribute(child, "points");
        append_node(parent, new_node(arena, child, child->key, points ? points : ""));
        return;
    }
    reshape(arena, child, how);
    if (how->as == AS_ITEM) {
        append_item(arena, parent, arrays, child, how->key);
    } else if (how->as == MERGED) {
        for (kei_json *member = child->first, *next; member; member = next) {
            next = member->next;
            append_node(parent, member);
        }
    } else {
        const bool is_item = parent->node->kind == KEI_JSON_ARRAY;
        child->key = is_item ? NULL : how->key ? how->key : child->key;
        append_node(parent, child);
    }
}

/* Relinks the element's own nodes, so every value keeps its place in the text. */
static void reshape(kei_arena *arena, kei_json *element, const rule *how)
{
    kei_json *member = element->first;
    const char *text = element->text;
    filling self = empty_out(element);
    if (how->as == AS_FLAG) {
        element->kind = KEI_JSON_TRUE;
        return;
    }
    element->kind = how->as == AS_ARRAY ? KEI_JSON_ARRAY : KEI_JSON_OBJECT;
    if (how->type)
        append_node(&self, new_node(arena, element, "type", how->type));
    filling arrays[KEI_COUNT(rules)] = { { 0 } };
    for (kei_json *next; member; member = next) {
        next = member->next;
        if (member->kind == KEI_JSON_OBJECT) {
            append_child(arena, &self, arrays, member);
        } else if (how->as != AS_ARRAY) {
            member->key = key_for(element->key, member->key);
            append_node(&self, member);
        }
    }
    if (text && how->text_key)
        append_node(&self, new_node(arena, element, how->text_key, text));
}

/* Either spelling ----------------------------------------------------------------------------- */

bool kei_tiled_is_xml(ke_bytes text)
{
    if (!kei_is_xml(text))
        return false;
    const uint8_t *end = text.data + text.size;
    const uint8_t *at = memchr(text.data, '<', text.size);
    while (at && end - at > 1 && (at[1] == '?' || at[1] == '!')) {
        const bool comment = kei_bytes_start_with((ke_bytes){ at, (size_t)(end - at) }, "<!--");
        at = comment ? memmem(at, (size_t)(end - at), "-->", 3) : at + 1;
        at = at ? memchr(at, '<', (size_t)(end - at)) : NULL;
    }
    if (!at)
        return false;
    char tag[16] = "";
    memcpy(tag, at + 1, KEI_MIN(sizeof tag - 1, (size_t)(end - at - 1)));
    tag[strcspn(tag, " \t\r\n/>")] = '\0';
    return kei_word_index("map tileset template", tag) >= 0;
}

ke_status kei_level_parse(kei_json_file *file, const kei_json **root)
{
    kei_arena *arena = kei_job_arena(file->job);
    const bool is_xml = kei_is_xml(file->text);
    kei_json *parsed;
    ke_error err;
    if ((is_xml ? kei_xml_parse(arena, file->text, &parsed, &err)
                : kei_json_parse_sparing(arena, file->text, "data intGridCsv", &parsed, &err)) !=
        KE_OK)
        return kei_json_file_fail(file, &err);
    if (is_xml)
        reshape(arena, parsed, &(rule){ .as = AS_MEMBER, .type = parsed->key });
    *root = parsed;
    return KE_OK;
}

bool kei_is_tiled(const kei_json *root)
{
    const char *type = kei_json_string(kei_json_member(root, "type"));
    if (type)
        return kei_word_index("map tileset template world", type) >= 0;
    return kei_json_string(kei_json_member(root, "orientation")); /* a map from before 1.0 */
}

/* What is built into the editor or made by one of its extensions, such as the tileset of
 * automapping rules, and what is on the web, is no file of the game. Some versions save a
 * built-in path as if it were relative: "../../:/automap-tiles.tsx". An unset property is ".". */
bool kei_tiled_is_path(const kei_json *value)
{
    const char *path = kei_json_string(value);
    return path && *path && strcmp(path, ".") != 0 && !kei_starts_with(path, ":/") &&
           !strstr(path, "/:/") && !kei_starts_with(path, "qrc:") &&
           !kei_starts_with(path, "ext:") && !kei_starts_with(path, "http://") &&
           !kei_starts_with(path, "https://");
}

bool kei_tiled_color(const char *text, uint32_t *color)
{
    text += *text == '#';
    const size_t count = strspn(text, KEI_HEX_DIGITS);
    if ((count != 6 && count != 8) || text[count])
        return false;
    const uint32_t argb = (uint32_t)strtoul(text, NULL, 16);
    *color = argb << 8 | (count == 8 ? argb >> 24 : 0xff);
    return true;
}
