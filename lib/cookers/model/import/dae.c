/* A look at a COLLADA file's tags before assimp's, which reserves whatever a count claims, and
 * expands instances of instances without bound. */
#include "base/hash.h"
#include "base/text.h"
#include "cookers/model/import/importer.h"
#include "cookers/model/limits.h"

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
    size_t file_size;
    element *elements;
    uint32_t count;
    uint32_t open; /* the innermost, or KE_NO_INDEX */
    kei_table by_id;
    kei_table by_name;
} outline;

static bool is_called(const char *tag, const char *name)
{
    return kei_starts_with(tag, name) && strchr(BLANKS "/>", tag[strlen(name)]);
}

/* Where an attribute's value starts, at its quote; or NULL. */
static const char *find_attribute(const char *tag, const char *name)
{
    for (const char *at = tag + strcspn(tag, BLANKS "<>"); *at;) {
        const char *key = at + strspn(at, BLANKS);
        const char *quote = key + strcspn(key, "\"'<>");
        if (*quote != '"' && *quote != '\'')
            break;
        if (kei_starts_with(key, name) && strchr(BLANKS "=", key[strlen(name)]))
            return quote;
        at = quote + 1 + strcspn(quote + 1, *quote == '"' ? "\"<" : "'<");
        at += *at == *quote;
    }
    return NULL;
}

/* The hash of an attribute's value, without the # of a URL; 0 where there is none. */
static uint64_t key_of(const char *tag, const char *name)
{
    const char *quote = find_attribute(tag, name);
    if (!quote)
        return 0;
    const char *value = quote + 1 + (quote[1] == '#');
    return XXH3_64bits(value, strcspn(value, *quote == '"' ? "\"<" : "'<"));
}

static void close_element(outline *o)
{
    if (o->open == KE_NO_INDEX)
        return;
    o->elements[o->open].end = o->count;
    o->open = o->elements[o->open].parent;
}

static void open_element(outline *o, const char *tag)
{
    const element added = {
        .parent = o->open,
        .target = is_called(tag, "instance_node") ? key_of(tag, "url") : 0,
        .is_scene = is_called(tag, "visual_scene"),
    };
    if (!added.target) {
        kei_table_add(&o->by_id, key_of(tag, "id"), o->count);
        kei_table_add(&o->by_name, key_of(tag, "name"), o->count);
    }
    o->elements = kei_arena_grow(o->model->arena, o->elements, o->count, sizeof added);
    o->elements[o->count] = added;
    o->open = o->count++;
    if (tag[strcspn(tag, "<>") - 1] == '/')
        close_element(o);
}

static bool is_element(const char *tag)
{
    return is_called(tag, "node") || is_called(tag, "instance_node") ||
           is_called(tag, "visual_scene");
}

static void read_tag(outline *o, const char *tag)
{
    const char *quote = find_attribute(tag, "count");
    const unsigned long long count = quote && quote[1] != '-' ? strtoull(quote + 1, NULL, 10) : 0;
    if (count > o->file_size)
        kei_model_error(o->model, NULL, "it has a count of %llu, but only %zu bytes", count,
                        o->file_size);
    if (is_element(tag))
        open_element(o, tag);
    else if (tag[0] == '/' && is_element(tag + 1))
        close_element(o);
}

static void read_tags(outline *o, const char *text)
{
    for (const char *at = text; at && (at = strchr(at, '<'));) {
        if (kei_starts_with(at, "<!--"))
            at = strstr(at, "-->");
        else
            read_tag(o, ++at);
    }
    while (o->open != KE_NO_INDEX)
        close_element(o);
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

void kei_assimp_prepare_dae(kei_model_source *model, kei_assimp_input *input)
{
    /* XML may declare an encoding of its own, which the parser then knows best. */
    ke_bytes text;
    if (kei_text_decode(model->arena, input->source, &text, NULL) == KE_OK)
        input->source = text;

    outline o = { .model = model, .file_size = input->source.size, .open = KE_NO_INDEX };
    read_tags(&o, (const char *)input->source.data);
    for (uint32_t i = 0; i < o.count; i++) {
        if (o.elements[i].is_scene)
            kei_model_spend(model, count_nodes(&o, i, 0), ASSIMP_NODE_SIZE);
    }
    kei_table_free(&o.by_id);
    kei_table_free(&o.by_name);
}
