#include "cookers/data/prefab/flatten.h"

#include <ke/data.h>

typedef struct flattener {
    const kei_prefab_chain *chain;
    const kei_entities *entities;
    kei_buffer *text;
    kei_references references;
    kei_entity_mark *marks;
    size_t mark_count;
} flattener;

/* Copies a key or a single value from its own file, as it was spelt there. */
static void copy_token(flattener *f, uint32_t offset)
{
    const kei_prefab_file *file = kei_prefab_chain_file_at(f->chain, offset);
    const ke_bytes text = file->json.text;
    const size_t start = offset - file->origin;
    kei_json_reader reader = { .text = text, .at = start };
    kei_json_token token;
    kei_json_next(&reader, &token, NULL);
    kei_buffer_append(f->text, text.data + start, token.size);
}

/* The writers replace a reference's value, so any will do. */
static void add_reference(flattener *f, kei_reference reference)
{
    reference.offset = (uint32_t)f->text->size;
    kei_buffer_text(f->text, "null");
    reference.end = (uint32_t)f->text->size;
    kei_references_add(f->chain->job, &f->references, &reference);
}

/* Gives the entity that `value` is, if it is one, and notes where it starts. */
static const kei_entity *mark_entity(flattener *f, const kei_json *value)
{
    const kei_entity *all = f->entities->items;
    if (f->mark_count == f->entities->count || all[f->mark_count].value != value)
        return NULL;
    const kei_entity *entity = &all[f->mark_count];
    f->marks[f->mark_count++] = (kei_entity_mark){
        .offset = (uint32_t)f->text->size,
        .row = entity->row,
        .parent = entity->parent == KE_NO_INDEX ? KE_NO_INDEX : all[entity->parent].row,
    };
    return entity;
}

static void add_value(flattener *f, const kei_json *value);

static void add_children(flattener *f, const kei_json *parent)
{
    const kei_entity *entity = mark_entity(f, parent);
    const bool object = parent->kind == KEI_JSON_OBJECT;
    kei_buffer_u8(f->text, object ? '{' : '[');
    KEI_JSON_EACH(child, parent) {
        if (object) {
            copy_token(f, child->key_offset);
            kei_buffer_u8(f->text, ':');
        }
        if (entity && child == entity->prefab)
            add_reference(f, entity->reference);
        else
            add_value(f, child);
        kei_buffer_u8(f->text, ',');
    }
    kei_buffer_u8(f->text, object ? '}' : ']');
}

static void add_value(flattener *f, const kei_json *value)
{
    const kei_reference *reference = kei_prefab_chain_reference(f->chain, value);
    if (reference)
        add_reference(f, *reference);
    else if (value->kind == KEI_JSON_ARRAY || value->kind == KEI_JSON_OBJECT)
        add_children(f, value);
    else
        copy_token(f, value->offset);
}

kei_data_content kei_prefab_chain_flatten(const kei_prefab_chain *chain,
                                          const kei_entities *entities, kei_buffer *text)
{
    flattener f = {
        .chain = chain,
        .entities = entities,
        .text = text,
        .marks = ke_job_alloc(chain->job, entities->count, sizeof(kei_entity_mark)),
    };
    add_value(&f, chain->root);
    return (kei_data_content){ kei_buffer_bytes(text), f.references, f.marks, f.mark_count };
}
