/* A look at a COLLADA file's tags before assimp's, which reserves whatever a count claims,
 * expands instances of instances without bound, and misreads numbers that follow a blank. */
#include "base/name.h"
#include "base/text.h"
#include "cookers/model/collada/importer.h"
#include "cookers/model/scene/limits.h"

#include <expat.h>
#include <stdlib.h>

#define BLANKS " \t\r\n"

enum {
    DEPTH_LIMIT = 2048,
    ASSIMP_NODE_SIZE = 1200, /* most of it for the name */
};

/* A <visual_scene>, <node> or <instance_node>. Those within it follow it, up to `end`. */
typedef struct element {
    uint32_t parent;
    uint32_t end;
    uint64_t target; /* the key of what an instance names; else 0 */
    uint32_t nodes;  /* that it expands to, at most UINT32_MAX; 0 until counted */
    bool is_scene;
} element;

typedef struct outline {
    kei_model_source *model;
    XML_Parser parser;
    ke_bytes text;
    size_t start; /* of the document, after any blanks */
    char *tidied; /* a copy of the text, once it needs one */
    unsigned depth;
    bool is_whole;
    bool has_curves;
    bool has_clips;
    element *elements;
    uint32_t count;
    uint32_t open; /* the innermost, or KE_NO_INDEX */
    kei_table by_id;
    kei_table by_name;
} outline;

static const char *attribute_of(const char **attributes, const char *name)
{
    for (; attributes[0]; attributes += 2) {
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    }
    return NULL;
}

/* The hash of an attribute's value, without the # of a URL; 0 where there is none. */
static uint64_t key_of(const char **attributes, const char *name)
{
    const char *value = attribute_of(attributes, name);
    return value ? kei_name_id(value + (value[0] == '#')) : 0;
}

static bool is_outlined(const char *tag)
{
    return kei_word_index("node instance_node visual_scene", tag) >= 0;
}

static void open_element(outline *o, const char *tag, const char **attributes)
{
    const element added = {
        .parent = o->open,
        .target = strcmp(tag, "instance_node") == 0 ? key_of(attributes, "url") : 0,
        .is_scene = strcmp(tag, "visual_scene") == 0,
    };
    if (!added.target) {
        kei_table_add(&o->by_id, key_of(attributes, "id"), o->count);
        kei_table_add(&o->by_name, key_of(attributes, "name"), o->count);
    }
    o->elements = kei_arena_grow(o->model->arena, o->elements, o->count, sizeof added);
    o->elements[o->count] = added;
    o->open = o->count++;
}

/* Moves the blanks that begin an element's text into its tag, so that no offset changes. */
static void tidy_content(outline *o)
{
    const size_t size = (size_t)XML_GetCurrentByteCount(o->parser);
    const size_t end = o->start + (size_t)XML_GetCurrentByteIndex(o->parser) + size;
    const char *content = (const char *)o->text.data + end;
    if (size < 3 || content[-1] != '>' || content[-2] == '/')
        return;
    const size_t blanks = strspn(content, BLANKS);
    if (blanks == 0 || content[blanks] == '<')
        return;
    if (!o->tidied)
        o->tidied = kei_arena_copy(o->model->arena, o->text.data, o->text.size);
    o->tidied[end - 1] = ' ';
    o->tidied[end - 1 + blanks] = '>';
}

static void start_tag(void *user, const char *tag, const char **attributes)
{
    outline *o = user;
    const char *stated = attribute_of(attributes, "count");
    const long long count = stated ? strtoll(stated, NULL, 10) : 0;
    if (count > (long long)o->text.size)
        kei_model_error(o->model, NULL, "it has a count of %lld, but only %zu bytes", count,
                        o->text.size);
    tidy_content(o);
    o->depth++;
    if (strcmp(tag, "ph") == 0)
        kei_model_error(o->model, NULL, "faces with holes cannot be read; export it triangulated");
    o->has_curves |= strcmp(tag, "spline") == 0 || strcmp(tag, "brep") == 0;
    o->has_clips |= strcmp(tag, "animation_clip") == 0;
    if (is_outlined(tag))
        open_element(o, tag, attributes);
}

static void end_tag(void *user, const char *tag)
{
    outline *o = user;
    if (is_outlined(tag)) {
        o->elements[o->open].end = o->count;
        o->open = o->elements[o->open].parent;
    }
    o->is_whole = --o->depth == 0;
}

/* Blanks before the document and padding after it do no harm. */
static void read_tags(outline *o, const char *encoding)
{
    const ke_bytes text = o->text;
    const size_t chunk = 1 << 20;
    o->parser = XML_ParserCreate(encoding);
    if (!o->parser) {
        kei_model_error(o->model, NULL, "out of memory");
        return;
    }
    XML_SetUserData(o->parser, o);
    XML_SetElementHandler(o->parser, start_tag, end_tag);
    const char *bytes = (const char *)text.data;
    o->start = strspn(bytes, BLANKS);
    enum XML_Status status = XML_STATUS_OK;
    for (size_t at = o->start; at < text.size && status == XML_STATUS_OK; at += chunk)
        status = XML_Parse(o->parser, bytes + at, (int)KEI_MIN(chunk, text.size - at),
                           text.size - at <= chunk);
    if (!o->is_whole) {
        const enum XML_Error cause = XML_GetErrorCode(o->parser);
        const bool cut = cause == XML_ERROR_NO_ELEMENTS || cause == XML_ERROR_UNCLOSED_TOKEN;
        const ke_place place = { .line = (uint32_t)XML_GetCurrentLineNumber(o->parser) };
        kei_model_error(o->model, &place, "not a valid .dae file: %s",
                        cut || cause == XML_ERROR_NONE ? "it is cut short"
                                                       : XML_ErrorString(cause));
    }
    XML_ParserFree(o->parser);
}

static uint32_t find_target(const outline *o, uint64_t key)
{
    const uint32_t index = kei_table_get(&o->by_id, key);
    return index != KEI_ABSENT ? index : kei_table_get(&o->by_name, key);
}

static uint32_t count_nodes(outline *o, uint32_t index, unsigned depth)
{
    element *self = &o->elements[index];
    if (depth > DEPTH_LIMIT)
        kei_model_error(o->model, NULL,
                        "its nodes form a cycle, or nest deeper than the limit of %d", DEPTH_LIMIT);
    if (self->nodes > 0 || o->model->failed)
        return self->nodes;
    const uint32_t target = self->target ? find_target(o, self->target) : KEI_ABSENT;
    uint64_t total = target == KEI_ABSENT ? 1 : count_nodes(o, target, depth + 1);
    for (uint32_t child = index + 1; child < self->end && !o->model->failed;
         child = o->elements[child].end)
        total += count_nodes(o, child, depth + 1);
    self->nodes = (uint32_t)KEI_MIN(total, UINT32_MAX);
    return self->nodes;
}

ke_bytes kei_collada_check(kei_model_source *model)
{
    /* Whatever it declares. The tags are the same in any encoding of single bytes. */
    ke_bytes text;
    const bool unicode =
        kei_text_decode(model->arena, ke_job_source(model->job), &text, NULL) == KE_OK;
    outline o = { .model = model, .text = text, .open = KE_NO_INDEX };
    read_tags(&o, unicode ? "UTF-8" : "ISO-8859-1");
    for (uint32_t i = 0; i < o.count && !model->failed; i++) {
        if (o.elements[i].is_scene)
            kei_model_spend(model, count_nodes(&o, i, 0), ASSIMP_NODE_SIZE);
    }
    kei_table_free(&o.by_id);
    kei_table_free(&o.by_name);
    if (o.has_curves)
        kei_model_warning(model, NULL, "its curves and curved surfaces are left out");
    if (o.has_clips)
        kei_model_warning(model, NULL,
                          "its animations lose the names and ranges of their <animation_clip>s; "
                          "export as glTF to keep them");
    return o.tidied ? (ke_bytes){ (const uint8_t *)o.tidied, text.size } : text;
}
