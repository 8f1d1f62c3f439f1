/* The sets are gathered as the JSON text of one array, which becomes a data tree at the end. */
#include "cookers/tilemap/build/values.h"

#include "base/hash.h"
#include "base/json_build.h"
#include "cookers/common/data_product/writers.h"

#include <inttypes.h>
#include <stdio.h>

typedef enum draft_kind {
    LITERAL,
    STRING,
    ASSET,
    LINK,
    ARRAY,
    OBJECT,
} draft_kind;

struct kei_draft {
    const char *name;
    kei_draft *next;
    unsigned depth;
    uint32_t generation; /* of its members: those of an earlier value are not found again */
    draft_kind kind;
    const char *text; /* of an object: its class */
    uint64_t key;     /* of a link, or the id of an asset */
    kei_draft *first;
    kei_draft *last;
};

/* In the text, a link is its key in hex, until the index of its object takes that place. */
enum {
    LINK_WIDTH = 16
};

typedef struct pending_link {
    size_t offset;
    uint64_t key;
} pending_link;

/* Drafting ------------------------------------------------------------------------------------ */

static void become(kei_draft *value, draft_kind kind, const char *text)
{
    value->generation++;
    value->kind = kind;
    value->text = text;
    value->first = NULL;
    value->last = NULL;
}

kei_draft *kei_draft_start(kei_tilemap_builder *out)
{
    kei_draft *set = KEI_NEW(&out->draft, kei_draft, 1);
    become(set, OBJECT, NULL);
    return set;
}

kei_draft *kei_draft_child(kei_level_file *file, kei_draft *parent, const char *name)
{
    kei_tilemap_builder *out = file->out;
    if (++out->value_count > KEI_TILEMAP_VALUE_LIMIT)
        kei_level_error(file, NULL, "there are more than the limit of %d values of properties",
                        KEI_TILEMAP_VALUE_LIMIT);
    if (parent->depth == KEI_TILEMAP_NESTING_LIMIT)
        kei_level_error(file, NULL,
                        "a class holds itself, or properties nest deeper than the limit of %d",
                        KEI_TILEMAP_NESTING_LIMIT);
    if (name) {
        const uint64_t scope = (uintptr_t)parent ^ (uint64_t)parent->generation << 48;
        const uint32_t known = kei_table_add(
            &out->draft_members, kei_tilemap_key(KEI_KEY_VALUES, scope, name, strlen(name)),
            (uint32_t)KEI_LENGTH(&out->draft_list, void *));
        if (known != KEI_ABSENT)
            return KEI_ITEMS(&out->draft_list, void *)[known];
    }
    kei_draft *child = KEI_NEW(&out->draft, kei_draft, 1);
    *child = (kei_draft){ .name = name, .depth = parent->depth + 1, .text = "null" };
    kei_buffer_append(&out->draft_list, &child, sizeof(void *));
    if (out->draft_list.failed || out->draft_members.failed)
        ke_job_out_of_memory(out->job);
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    return child;
}

void kei_draft_literal(kei_draft *value, const char *json)
{
    become(value, LITERAL, json);
}

void kei_draft_string(kei_draft *value, const char *text)
{
    become(value, STRING, text);
}

void kei_draft_number(kei_tilemap_builder *out, kei_draft *value, double number)
{
    kei_buffer text = { 0 };
    kei_json_dump(&text, kei_json_rounded(number, 15), JSON_COMPACT);
    if (text.failed)
        ke_job_out_of_memory(out->job);
    become(value, LITERAL, kei_arena_copy(&out->draft, text.data, text.size));
    kei_buffer_free(&text);
}

void kei_draft_color(kei_tilemap_builder *out, kei_draft *value, uint32_t color)
{
    become(value, STRING, kei_arena_format(&out->draft, "#%08" PRIx32, color));
}

void kei_draft_array(kei_draft *value)
{
    become(value, ARRAY, NULL);
}

bool kei_draft_object(kei_draft *value, const char *name)
{
    if (value->kind == OBJECT && (!name || (value->text && strcmp(value->text, name) == 0)))
        return false;
    become(value, OBJECT, name);
    return true;
}

const char *kei_draft_class(const kei_draft *value)
{
    return value->kind == OBJECT ? value->text : NULL;
}

void kei_draft_file(kei_level_file *file, kei_draft *value, const kei_json *path)
{
    const kei_reference target = kei_level_depend(
        file, kei_path_reference(file->out->job, file->from, path, KEI_PATH_PROPERTY));
    become(value, target.id ? ASSET : STRING, target.id ? target.name : path->text);
    value->key = target.id;
}

void kei_draft_link(kei_level_file *file, kei_draft *value, uint64_t key)
{
    become(value, OBJECT, NULL);
    kei_draft *index = kei_draft_child(file, value, KEI_TILEMAP_OBJECT_KEY);
    become(index, LINK, NULL);
    index->key = key;
}

void kei_draft_copy(kei_level_file *file, kei_draft *value, const kei_json *json)
{
    if (!json || json->kind < KEI_JSON_ARRAY)
        become(value, kei_json_string(json) ? STRING : LITERAL, json ? json->text : "null");
    else
        become(value, json->kind == KEI_JSON_ARRAY ? ARRAY : OBJECT, NULL);
    for (const kei_json *item = json ? json->first : NULL; item && !file->out->failed;
         item = item->next)
        kei_draft_copy(file, kei_draft_child(file, value, item->key), item);
}

/* Writing ------------------------------------------------------------------------------------- */

static void write_asset(kei_tilemap_builder *out, const kei_draft *value)
{
    kei_reference reference = {
        .kind = KEI_REFERENCE_NAME,
        .load = KE_LOAD_NONE,
        .offset = (uint32_t)out->json.size,
        .text = value->text,
        .id = value->key,
    };
    kei_buffer_reference(&out->json, reference.text, reference.id, reference.load);
    reference.end = (uint32_t)out->json.size;
    kei_references_add(out->job, &out->json_files, &reference);
}

static void write_draft(kei_tilemap_builder *out, const kei_draft *value)
{
    if (value->kind == LITERAL) {
        kei_buffer_text(&out->json, value->text);
    } else if (value->kind == STRING) {
        kei_buffer_json_string(&out->json, value->text);
    } else if (value->kind == ASSET) {
        write_asset(out, value);
    } else if (value->kind == LINK) {
        const pending_link link = { out->json.size, value->key };
        KEI_PUSH(&out->json_links, link);
        kei_buffer_text(&out->json, kei_id_to_text(value->key).text);
    } else {
        kei_buffer_u8(&out->json, value->kind == ARRAY ? '[' : '{');
        for (const kei_draft *child = value->first; child; child = child->next) {
            if (child != value->first)
                kei_buffer_u8(&out->json, ',');
            if (value->kind == OBJECT) {
                kei_buffer_json_string(&out->json, child->name ? child->name : "");
                kei_buffer_u8(&out->json, ':');
            }
            write_draft(out, child);
        }
        kei_buffer_u8(&out->json, value->kind == ARRAY ? ']' : '}');
    }
}

static uint32_t write_set(kei_tilemap_builder *out, const kei_draft *set)
{
    const size_t start = out->json.size;
    const size_t file_count = out->json_files.count;
    const size_t links_size = out->json_links.size;
    kei_buffer_u8(&out->json, ',');
    write_draft(out, set);
    if (out->json.failed || out->json_links.failed)
        ke_job_out_of_memory(out->job);
    out->json_written += out->json.size - start;
    if (out->json_written > KEI_TILEMAP_VALUE_SIZE_LIMIT) {
        ke_job_error(out->job, NULL, "the properties pass the limit of 512 MiB");
        out->failed = true;
    }
    const uint64_t key =
        kei_tilemap_key(KEI_KEY_VALUES, 0, out->json.data + start, out->json.size - start);
    const uint32_t known = kei_table_add(&out->known, key, out->set_count);
    if (known == KEI_ABSENT)
        return out->set_count++;
    out->json.size = start;
    out->json_files.count = file_count;
    out->json_links.size = links_size;
    return known;
}

uint32_t kei_draft_commit(kei_tilemap_builder *out, const kei_draft *set)
{
    const uint32_t index = set->first && !out->failed ? write_set(out, set) : 0;
    kei_arena_free(&out->draft);
    out->draft = kei_arena_like(out->arena);
    kei_table_free(&out->draft_members);
    out->draft_list.size = 0;
    return index;
}

void kei_values_start(kei_tilemap_builder *out)
{
    kei_buffer_text(&out->json, "[{}");
    out->set_count = 1;
}

ke_status kei_values_finish(kei_tilemap_builder *out)
{
    kei_buffer_u8(&out->json, ']');
    if (out->json.failed || out->known.failed)
        ke_job_out_of_memory(out->job);
    for (size_t i = 0; i < KEI_LENGTH(&out->json_links, pending_link); i++) {
        const pending_link *link = &KEI_ITEMS(&out->json_links, pending_link)[i];
        const uint32_t object = kei_table_get(&out->known, link->key);
        char text[LINK_WIDTH + 1] = "null            ";
        if (object != KEI_ABSENT)
            snprintf(text, sizeof text, "%-*" PRIu32, LINK_WIDTH, object);
        memcpy(out->json.data + link->offset, text, LINK_WIDTH);
    }
    const kei_data_content content = { .text = kei_buffer_bytes(&out->json),
                                       .references = out->json_files };
    ke_error err;
    if (kei_write_tree(&content, &out->tables[KEI_TILEMAP_VALUES], &err) != KE_OK)
        return ke_job_fail(out->job, NULL, &err);
    return KE_OK;
}
