/* Merging a prefab over its base. Objects merge by key and lists of entities by id; any other
 * value replaces the base's. What a value is depends on where it stands. */
#include "cookers/data/family.h"

#include "base/table.h"
#include "project/name.h"

#include <string.h>

typedef enum part {
    PART_FILE,
    PART_ENTITY,
    PART_ENTITIES,
    PART_COMPONENTS,
    PART_DATA,
} part;

const char *kei_entity_id_text(const kei_json *value)
{
    const bool usable = value && (value->kind == KEI_JSON_STRING || value->kind == KEI_JSON_NUMBER);
    return usable && value->count > 0 ? value->text : NULL;
}

static const char *id_of(const kei_json *entity)
{
    return kei_entity_id_text(kei_json_member(entity, "id"));
}

static part part_of(part parent, const char *key)
{
    if (parent == PART_FILE && strcmp(key, "root") == 0)
        return PART_ENTITY;
    if (parent == PART_FILE && kei_word_index("children entities", key) >= 0)
        return PART_ENTITIES;
    if (parent == PART_ENTITY && strcmp(key, "children") == 0)
        return PART_ENTITIES;
    return parent == PART_ENTITY && strcmp(key, "components") == 0 ? PART_COMPONENTS : PART_DATA;
}

/* Detaches the first child, and gives it. */
static kei_json *take_first(kei_json *parent)
{
    kei_json *first = parent->first;
    if (first) {
        parent->first = first->next;
        first->next = NULL;
    }
    return first;
}

static void merge_value(const kei_family *family, part kind, kei_json *base, kei_json *over);

static void merge_members(const kei_family *family, part kind, kei_json *base, kei_json *over)
{
    for (kei_json *member; (member = take_first(over));) {
        kei_json **at = &base->first;
        while (*at && strcmp((*at)->key, member->key) != 0)
            at = &(*at)->next;
        if (!*at)
            *at = member;
        else if (kind == PART_COMPONENTS && member->kind == KEI_JSON_NULL)
            *at = (*at)->next;
        else
            merge_value(family, part_of(kind, member->key), *at, member);
    }
}

static bool is_removal(const kei_json *entity)
{
    const kei_json *flag = kei_json_member(entity, "$remove");
    return flag && flag->kind == KEI_JSON_TRUE;
}

static void merge_entities(const kei_family *family, kei_json *base, kei_json *over)
{
    kei_json **all = ke_job_alloc(family->job, (size_t)base->count + over->count, sizeof *all);
    bool *merged = ke_job_alloc(family->job, base->count, sizeof *merged);
    kei_table inherited = { 0 };
    uint32_t count = 0;
    for (; base->first; count++) {
        all[count] = take_first(base);
        const char *id = id_of(all[count]);
        if (id)
            kei_table_add(&inherited, kei_name_id(id), count);
    }
    for (kei_json *entity; (entity = take_first(over));) {
        const char *id = id_of(entity);
        const uint32_t index = id ? kei_table_get(&inherited, kei_name_id(id)) : KEI_ABSENT;
        /* A second entity with the same id is added, to be reported as a repeat. */
        if (index == KEI_ABSENT || merged[index]) {
            all[count++] = entity;
            continue;
        }
        merged[index] = true;
        if (is_removal(entity))
            all[index] = NULL;
        else
            merge_value(family, PART_ENTITY, all[index], entity);
    }
    if (inherited.failed)
        kei_family_error(family, over, "out of memory");
    kei_table_free(&inherited);

    for (base->count = 0; count-- > 0;) {
        if (!all[count])
            continue;
        all[count]->next = base->first;
        base->first = all[count];
        base->count++;
    }
}

static bool is_plain_object(const kei_family *family, const kei_json *value)
{
    return value->kind == KEI_JSON_OBJECT && !kei_family_link(family, value);
}

static void merge_value(const kei_family *family, part kind, kei_json *base, kei_json *over)
{
    if (kind == PART_ENTITIES && base->kind == KEI_JSON_ARRAY && over->kind == KEI_JSON_ARRAY) {
        merge_entities(family, base, over);
    } else if (is_plain_object(family, base) && is_plain_object(family, over)) {
        merge_members(family, kind, base, over);
    } else {
        over->next = base->next;
        *base = *over;
    }
}

/* Gives the base's entities that name its root as their parent the root's new id. */
static void rename_parent(kei_json *value, part kind, const char *old_id, const kei_json *new_id)
{
    for (kei_json *child = value->first; child; child = child->next) {
        const char *id = kei_entity_id_text(child);
        const part inner = child->key ? part_of(kind, child->key) : PART_ENTITY;
        if (kind == PART_ENTITY && child->key && strcmp(child->key, "parent") == 0 && id &&
            strcmp(id, old_id) == 0) {
            kei_json renamed = *new_id;
            renamed.key = child->key;
            renamed.key_offset = child->key_offset;
            renamed.next = child->next;
            *child = renamed;
        } else if (inner == PART_ENTITY || inner == PART_ENTITIES) {
            rename_parent(child, inner, old_id, new_id);
        }
    }
}

void kei_family_merge(const kei_family *family, kei_json *base, kei_json *over)
{
    const char *old_id = id_of(kei_json_member(base, "root"));
    const kei_json *new_id = kei_json_member(kei_json_member(over, "root"), "id");
    if (old_id && kei_entity_id_text(new_id))
        rename_parent(base, PART_FILE, old_id, new_id);
    merge_members(family, PART_FILE, base, over);
}
