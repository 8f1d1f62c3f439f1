/* A look at a COLLADA file's tags before assimp's, which reserves whatever a count claims,
 * expands instances of instances without bound, and misreads numbers that follow a blank. */
#include "base/name.h"
#include "base/table.h"
#include "base/text.h"
#include "cookers/model/collada/outline.h"
#include "cookers/model/scene/limits.h"

#include <expat.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#define BLANKS " \t\r\n"

enum {
    DEPTH_LIMIT = 2048,
    ASSIMP_NODE_SIZE = 1200, /* most of it for the name */
};

typedef kei_collada_element element;

typedef struct checker {
    kei_model_source *model;
    kei_collada_outline out;
    XML_Parser parser;
    size_t start; /* of the document, after any blanks */
    char *tidied; /* a copy of the text, once it needs one */
    unsigned depth;
    bool is_whole;
    bool has_curves;
    uint32_t open; /* the innermost element, or KE_NO_INDEX */
    kei_table by_id;
    kei_table by_name;
    kei_table animations;
} checker;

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

/* In the text, of the tag that is being read. */
static size_t tag_start(const checker *c)
{
    return c->start + (size_t)XML_GetCurrentByteIndex(c->parser);
}

static size_t tag_end(const checker *c)
{
    return tag_start(c) + (size_t)XML_GetCurrentByteCount(c->parser);
}

static double seconds_of(checker *c, const char **attributes, const char *name)
{
    const char *text = attribute_of(attributes, name);
    double seconds = 0;
    if (text && !(kei_parse_number(text, &seconds) && fabs(seconds) < FLT_MAX / 4))
        kei_model_error(c->model, NULL, "the %s of an <animation_clip>, \"%s\", is not a time",
                        name, text);
    return seconds;
}

static void add_clip(checker *c, const char **attributes)
{
    const char *name = attribute_of(attributes, "name");
    name = name ? name : attribute_of(attributes, "id");
    kei_collada_outline *out = &c->out;
    const kei_collada_clip clip = {
        .element = out->count,
        .name = kei_arena_string(c->model->arena, name ? name : ""),
        .start = seconds_of(c, attributes, "start"),
        .stop = seconds_of(c, attributes, "end"),
    };
    if (clip.stop != 0 && clip.stop < clip.start)
        kei_model_error(c->model, NULL, "clip \"%s\" ends before it starts", clip.name);
    out->clips = kei_arena_grow(c->model->arena, out->clips, out->clip_count, sizeof clip);
    out->clips[out->clip_count++] = clip;
}

static void open_element(checker *c, kei_collada_tag tag, const char **attributes)
{
    kei_collada_outline *out = &c->out;
    if (tag == KEI_COLLADA_NODE || tag == KEI_COLLADA_VISUAL_SCENE) {
        kei_table_add(&c->by_id, key_of(attributes, "id"), out->count);
        kei_table_add(&c->by_name, key_of(attributes, "name"), out->count);
    } else if (tag == KEI_COLLADA_ANIMATION) {
        kei_table_add(&c->animations, key_of(attributes, "id"), out->count);
    } else if (tag == KEI_COLLADA_ANIMATION_CLIP) {
        add_clip(c, attributes);
    }
    const bool is_instance =
        tag == KEI_COLLADA_INSTANCE_NODE || tag == KEI_COLLADA_INSTANCE_ANIMATION;
    out->elements = kei_arena_grow(c->model->arena, out->elements, out->count, sizeof(element));
    out->elements[out->count] = (element){
        .tag = tag,
        .parent = c->open,
        .target = KEI_ABSENT,
        .url = is_instance ? key_of(attributes, "url") : 0,
        .offset = tag_start(c),
    };
    c->open = out->count++;
}

/* Moves the blanks that begin an element's text into its tag, so that no offset changes. */
static void tidy_content(checker *c)
{
    const size_t end = tag_end(c);
    const char *content = (const char *)c->out.text.data + end;
    if (end - tag_start(c) < 3 || content[-1] != '>' || content[-2] == '/')
        return;
    const size_t blanks = strspn(content, BLANKS);
    if (blanks == 0 || content[blanks] == '<')
        return;
    if (!c->tidied)
        c->tidied = kei_arena_copy(c->model->arena, c->out.text.data, c->out.text.size);
    c->tidied[end - 1] = ' ';
    c->tidied[end - 1 + blanks] = '>';
}

static void start_tag(void *user, const char *tag, const char **attributes)
{
    checker *c = user;
    const char *stated = attribute_of(attributes, "count");
    const long long count = stated ? strtoll(stated, NULL, 10) : 0;
    if (count > (long long)c->out.text.size)
        kei_model_error(c->model, NULL, "it has a count of %lld, but only %zu bytes", count,
                        c->out.text.size);
    tidy_content(c);
    if (c->depth++ == 0)
        c->out.head_size = tag_end(c);
    if (strcmp(tag, "ph") == 0)
        kei_model_error(c->model, NULL, "faces with holes cannot be read; export it triangulated");
    c->has_curves |= strcmp(tag, "spline") == 0 || strcmp(tag, "brep") == 0;
    c->out.has_transparent |= strcmp(tag, "transparent") == 0;
    const int known = kei_word_index(KEI_COLLADA_TAGS, tag);
    if (known >= 0)
        open_element(c, (kei_collada_tag)known, attributes);
}

static void end_tag(void *user, const char *tag)
{
    checker *c = user;
    if (kei_word_index(KEI_COLLADA_TAGS, tag) >= 0) {
        element *closed = &c->out.elements[c->open];
        closed->end = c->out.count;
        closed->size = tag_end(c) - closed->offset;
        c->open = closed->parent;
    }
    c->is_whole = --c->depth == 0;
}

/* Blanks before the document and padding after it do no harm. */
static void read_tags(checker *c, const char *encoding)
{
    const ke_bytes text = c->out.text;
    const size_t chunk = 1 << 20;
    c->parser = XML_ParserCreate(encoding);
    if (!c->parser) {
        kei_model_error(c->model, NULL, "out of memory");
        return;
    }
    XML_SetUserData(c->parser, c);
    XML_SetElementHandler(c->parser, start_tag, end_tag);
    const char *bytes = (const char *)text.data;
    c->start = strspn(bytes, BLANKS);
    enum XML_Status status = XML_STATUS_OK;
    for (size_t at = c->start; at < text.size && status == XML_STATUS_OK; at += chunk)
        status = XML_Parse(c->parser, bytes + at, (int)KEI_MIN(chunk, text.size - at),
                           text.size - at <= chunk);
    if (!c->is_whole) {
        const enum XML_Error cause = XML_GetErrorCode(c->parser);
        const bool cut = cause == XML_ERROR_NO_ELEMENTS || cause == XML_ERROR_UNCLOSED_TOKEN;
        const ke_place place = { .line = (uint32_t)XML_GetCurrentLineNumber(c->parser) };
        kei_model_error(c->model, &place, "not a valid .dae file: %s",
                        cut || cause == XML_ERROR_NONE ? "it is cut short"
                                                       : XML_ErrorString(cause));
    }
    XML_ParserFree(c->parser);
}

static uint32_t find_target(const checker *c, uint64_t key)
{
    const uint32_t index = kei_table_get(&c->by_id, key);
    return index != KEI_ABSENT ? index : kei_table_get(&c->by_name, key);
}

static uint32_t count_nodes(checker *c, uint32_t index, unsigned depth)
{
    element *self = &c->out.elements[index];
    if (depth > DEPTH_LIMIT)
        kei_model_error(c->model, NULL,
                        "its nodes form a cycle, or nest deeper than the limit of %d", DEPTH_LIMIT);
    if (self->nodes > 0 || c->model->failed)
        return self->nodes;
    const uint32_t target = self->url ? find_target(c, self->url) : KEI_ABSENT;
    uint64_t total = target == KEI_ABSENT ? 1 : count_nodes(c, target, depth + 1);
    for (uint32_t child = index + 1; child < self->end && !c->model->failed;
         child = c->out.elements[child].end)
        total += count_nodes(c, child, depth + 1);
    self->nodes = (uint32_t)KEI_MIN(total, UINT32_MAX);
    return self->nodes;
}

static void find_animations(checker *c)
{
    for (uint32_t i = 0; i < c->out.count; i++) {
        element *self = &c->out.elements[i];
        if (self->tag == KEI_COLLADA_INSTANCE_ANIMATION && self->url)
            self->target = kei_table_get(&c->animations, self->url);
    }
    if (c->animations.failed)
        kei_model_error(c->model, NULL, "out of memory");
}

kei_collada_outline kei_collada_check(kei_model_source *model)
{
    checker c = { .model = model, .open = KE_NO_INDEX };
    /* Whatever it declares. The tags are the same in any encoding of single bytes. */
    const bool unicode =
        kei_text_decode(model->arena, ke_job_source(model->job), &c.out.text, NULL) == KE_OK;
    read_tags(&c, unicode ? "UTF-8" : "ISO-8859-1");
    for (uint32_t i = 0; i < c.out.count && !model->failed; i++) {
        if (c.out.elements[i].tag == KEI_COLLADA_VISUAL_SCENE)
            kei_model_spend(model, count_nodes(&c, i, 0), ASSIMP_NODE_SIZE);
    }
    find_animations(&c);
    kei_table_free(&c.by_id);
    kei_table_free(&c.by_name);
    kei_table_free(&c.animations);
    if (c.has_curves)
        kei_model_warning(model, NULL, "its curves and curved surfaces are left out");
    if (c.tidied)
        c.out.text.data = (const uint8_t *)c.tidied;
    return c.out;
}
