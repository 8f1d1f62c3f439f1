/* The binary tree of formats/data.md. A container is written when it closes, after its children;
 * until then their words wait on a stack. */
#include "cookers/common/data_product/writers.h"

#include "base/hash.h"
#include "formats/data.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Equal texts share a record while it stays in this cache, whose memory has a bound. */
    CACHE_SIZE = 1 << 16,
    INTEGER_DIGITS = 9,
};

typedef struct level {
    size_t first_word;
    const kei_entity_mark *entity;
} level;

typedef struct sorted_key {
    const uint8_t *record;
    uint32_t index;
} sorted_key;

typedef struct writer {
    kei_data_content_reader in;
    kei_buffer *out;
    kei_buffer words; /* little-endian */
    kei_buffer scratch;
    kei_buffer entity_rows;
    uint32_t *cache;
    size_t next_entity;
    size_t depth;
    level levels[KEI_JSON_DEPTH_LIMIT];
} writer;

static uint32_t next_word(const writer *w, kei_tree_tag tag)
{
    return kei_tree_word(tag, (uint32_t)(w->out->size / 4));
}

static void write_text(writer *w, ke_bytes text)
{
    uint8_t *record = kei_buffer_extend(w->out, 4 + (text.size + 4) / 4 * 4);
    if (!record)
        return;
    kei_store_u32(record, (uint32_t)text.size);
    memcpy(record + 4, text.data, text.size);
}

/* Gives the cache's slot for a record with this text. It holds 0 unless one was written before. */
static uint32_t *recall(writer *w, kei_tree_tag tag, ke_bytes text)
{
    uint32_t *slot = &w->cache[XXH3_64bits(text.data, text.size) & (CACHE_SIZE - 1)];
    if (kei_tree_tag_of(*slot) == tag) {
        const uint8_t *known = w->out->data + kei_tree_offset(*slot) + kei_tree_prefix(tag);
        if (kei_load_u32(known) == text.size && memcmp(known + 4, text.data, text.size) == 0)
            return slot;
    }
    *slot = 0;
    return slot;
}

static uint32_t write_string(writer *w)
{
    const ke_bytes text = kei_json_token_text(w->in.content->text, &w->in.token, &w->scratch);
    uint32_t *slot = recall(w, KEI_TAG_STRING, text);
    if (*slot == 0) {
        *slot = next_word(w, KEI_TAG_STRING);
        write_text(w, text);
    }
    return *slot;
}

/* The word of a number that is small, whole and plainly spelt; else 0. */
static uint32_t integer_word(ke_bytes spelling)
{
    const bool negative = spelling.data[0] == '-';
    if (spelling.size - negative > INTEGER_DIGITS)
        return 0;
    uint32_t magnitude = 0;
    for (size_t i = negative; i < spelling.size; i++) {
        if (spelling.data[i] < '0' || spelling.data[i] > '9')
            return 0;
        magnitude = magnitude * 10 + (spelling.data[i] - '0');
    }
    if (magnitude >= KEI_TREE_INTEGER_BIAS || (negative && magnitude == 0))
        return 0;
    return kei_tree_word(KEI_TAG_INTEGER, negative ? KEI_TREE_INTEGER_BIAS - magnitude
                                                   : KEI_TREE_INTEGER_BIAS + magnitude);
}

static uint32_t write_number(writer *w)
{
    const ke_bytes spelling = { w->in.content->text.data + w->in.token.offset, w->in.token.size };
    const uint32_t integer = integer_word(spelling);
    if (integer)
        return integer;
    uint32_t *slot = recall(w, KEI_TAG_NUMBER, spelling);
    if (*slot)
        return *slot;

    *slot = next_word(w, KEI_TAG_NUMBER);
    kei_buffer_u64(w->out, 0);
    write_text(w, spelling);
    if (w->out->failed)
        return 0;
    uint8_t *record = w->out->data + kei_tree_offset(*slot);
    double number;
    if (!kei_parse_number((const char *)record + KEI_TREE_NUMBER_PREFIX + 4, &number))
        number = spelling.data[0] == '-' ? -HUGE_VAL : HUGE_VAL;
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    kei_store_u64(record, bits);
    return *slot;
}

static uint32_t write_reference(writer *w, const kei_reference *reference)
{
    const kei_tree_tag tag =
        reference->kind == KEI_REFERENCE_OBJECT ? KEI_TAG_REFERENCE : KEI_TAG_PATH;
    const ke_bytes text = { (const uint8_t *)reference->text, strlen(reference->text) };
    uint32_t *slot = recall(w, tag, text);
    const uint8_t *known = w->out->data + kei_tree_offset(*slot);
    if (*slot && kei_load_u64(known) == reference->id && kei_load_u32(known + 8) == reference->load)
        return *slot;
    *slot = next_word(w, tag);
    kei_buffer_u64(w->out, reference->id);
    kei_buffer_u32(w->out, reference->load);
    write_text(w, text);
    return *slot;
}

static int compare_keys(const void *first, const void *second)
{
    const sorted_key *a = first;
    const sorted_key *b = second;
    const uint32_t length = kei_load_u32(a->record);
    if (length != kei_load_u32(b->record))
        return length < kei_load_u32(b->record) ? -1 : 1;
    const int order = memcmp(a->record + 4, b->record + 4, length);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static void write_key_order(writer *w, const uint8_t *members, uint32_t count)
{
    w->scratch.size = 0;
    sorted_key *keys = kei_buffer_extend(&w->scratch, count * sizeof *keys);
    uint8_t *order = kei_buffer_extend(w->out, (size_t)count * 4);
    if (!keys || !order)
        return;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t key = kei_load_u32(members + (size_t)i * KEI_TREE_MEMBER_SIZE);
        keys[i] = (sorted_key){ w->out->data + kei_tree_offset(key), i };
    }
    kei_sort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 0; i < count; i++)
        kei_store_u32(order + i * 4, keys[i].index);
    w->scratch.size = 0;
}

static void open_container(writer *w)
{
    const kei_data_content *content = w->in.content;
    level *opened = &w->levels[w->depth++];
    *opened = (level){ .first_word = w->words.size };
    if (w->next_entity < content->entity_count &&
        content->entities[w->next_entity].offset == w->in.token.offset)
        opened->entity = &content->entities[w->next_entity++];
}

static uint32_t close_container(writer *w, kei_tree_tag tag)
{
    const level *closed = &w->levels[--w->depth];
    const uint8_t *words = w->words.data + closed->first_word;
    const size_t size = w->words.size - closed->first_word;
    const uint32_t count = (uint32_t)(size / (tag == KEI_TAG_OBJECT ? KEI_TREE_MEMBER_SIZE : 4));
    const uint32_t word = next_word(w, tag);
    kei_buffer_u32(w->out, count);
    kei_buffer_append(w->out, words, size);
    if (tag == KEI_TAG_OBJECT && count > KEI_TREE_UNSORTED_MEMBERS)
        write_key_order(w, words, count);
    w->words.size = closed->first_word;
    if (closed->entity) {
        uint8_t *row = w->entity_rows.data + (size_t)closed->entity->row * KEI_TREE_ENTITY_SIZE;
        kei_store_u32(row, word);
        kei_store_u32(row + 4, closed->entity->parent);
    }
    return word;
}

/* The word of the value or key that the current token ends; 0 where it opens a container. */
static uint32_t write_token(writer *w)
{
    if (w->in.reference)
        return write_reference(w, w->in.reference);
    switch (w->in.token.kind) {
    case KEI_JSON_NULL:
        return kei_tree_word(KEI_TAG_CONSTANT, KEI_TREE_NULL);
    case KEI_JSON_FALSE:
        return kei_tree_word(KEI_TAG_CONSTANT, KEI_TREE_FALSE);
    case KEI_JSON_TRUE:
        return kei_tree_word(KEI_TAG_CONSTANT, KEI_TREE_TRUE);
    case KEI_JSON_NUMBER:
        return write_number(w);
    case KEI_JSON_STRING:
    case KEI_JSON_KEY:
        return write_string(w);
    case KEI_JSON_ARRAY_END:
        return close_container(w, KEI_TAG_ARRAY);
    case KEI_JSON_OBJECT_END:
        return close_container(w, KEI_TAG_OBJECT);
    default:
        open_container(w);
        return 0;
    }
}

static ke_status check_room(const writer *w, ke_error *err)
{
    if (!w->cache || w->out->failed || w->words.failed || w->scratch.failed ||
        w->entity_rows.failed)
        return kei_fail_memory(err);
    if (w->out->size > KEI_TREE_SIZE_LIMIT)
        return kei_fail(err, KE_ERR_LIMIT, "the tree would pass 2 GiB; set data.format=json");
    return KE_OK;
}

static ke_status write_all(writer *w, ke_error *err)
{
    const size_t entity_count = w->in.content->entity_count;
    kei_buffer_extend(w->out, KEI_TREE_HEADER_SIZE);
    kei_buffer_extend(&w->entity_rows, entity_count * KEI_TREE_ENTITY_SIZE);
    kei_buffer_reserve(&w->words, 4);
    ke_status status;
    while ((status = check_room(w, err)) == KE_OK && kei_data_content_next(&w->in)) {
        const uint32_t word = write_token(w);
        if (word)
            kei_buffer_u32(&w->words, word);
    }
    const size_t entities = w->out->size;
    kei_buffer_append(w->out, w->entity_rows.data, w->entity_rows.size);
    if (status != KE_OK || (status = check_room(w, err)) != KE_OK)
        return status;

    uint8_t *header = w->out->data;
    memcpy(header, KEI_TREE_MAGIC, sizeof KEI_TREE_MAGIC);
    kei_store_u32(header + KEI_TREE_AT_VERSION, KEI_TREE_VERSION);
    kei_store_u32(header + KEI_TREE_AT_SIZE, (uint32_t)w->out->size);
    kei_store_u32(header + KEI_TREE_AT_ROOT, kei_load_u32(w->words.data));
    kei_store_u32(header + KEI_TREE_AT_ENTITIES, (uint32_t)entities);
    kei_store_u32(header + KEI_TREE_AT_ENTITY_COUNT, (uint32_t)entity_count);
    return KE_OK;
}

ke_status kei_write_tree(const kei_data_content *content, kei_buffer *out, ke_error *err)
{
    writer w = {
        .in = { .content = content, .reader.text = content->text },
        .out = out,
        .cache = calloc(CACHE_SIZE, sizeof(uint32_t)),
    };
    const ke_status status = write_all(&w, err);
    free(w.cache);
    kei_buffer_free(&w.words);
    kei_buffer_free(&w.scratch);
    kei_buffer_free(&w.entity_rows);
    return status;
}
