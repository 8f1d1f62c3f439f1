#include "cache/record.h"

#include "base/json.h"
#include "base/name.h"
#include "base/text.h"

typedef enum item_tag {
    TAG_QUERY = 1,
    TAG_MESSAGE,
    TAG_USE,
    TAG_PRODUCT,
    TAG_CHILD,
    TAG_COOK_TIME,
    TAG_VARIANT,
} item_tag;

const char *kei_info_rewrite(kei_arena *arena, const char *info)
{
    const ke_bytes text = { (const uint8_t *)info, strlen(info) };
    kei_json *object;
    if (kei_utf8_valid_length(info, text.size) != text.size ||
        kei_json_parse(arena, text, &object, NULL) != KE_OK || object->kind != KEI_JSON_OBJECT)
        return NULL;
    kei_buffer strict = { 0 };
    kei_buffer_json(&strict, object);
    const char *copy = strict.failed ? NULL : kei_arena_copy(arena, strict.data, strict.size);
    kei_buffer_free(&strict);
    return copy;
}

/* Writing ------------------------------------------------------------------------------------- */

void kei_record_query(kei_buffer *out, const kei_cooker_query *query)
{
    kei_buffer_u8(out, TAG_QUERY);
    kei_buffer_u8(out, (uint8_t)query->kind);
    kei_put_bytes(out, query->text);
    KEI_PUSH(out, query->result);
}

void kei_record_message(kei_buffer *out, const ke_message *message)
{
    kei_buffer_u8(out, TAG_MESSAGE);
    kei_buffer_u8(out, (uint8_t)message->severity);
    kei_put_string(out, message->path);
    kei_buffer_u32(out, message->line);
    kei_buffer_u32(out, message->column);
    kei_put_string(out, message->text);
}

void kei_record_use(kei_buffer *out, const kei_use *use)
{
    kei_buffer_u8(out, TAG_USE);
    kei_put_string(out, use->name);
    kei_put_string(out, use->label);
    kei_put_string(out, use->settings);
    kei_buffer_u32(out, (uint32_t)use->rank);
}

void kei_record_product(kei_buffer *out, const kei_product *product)
{
    kei_buffer_u8(out, TAG_PRODUCT);
    kei_put_string(out, product->label);
    kei_put_string(out, product->type);
    kei_put_string(out, product->extension);
    kei_put_string(out, product->info);
    kei_put_blob(out, &product->blob);
    kei_buffer_u64(out, product->gpu_size);
    kei_put_bytes(out, product->meta);
    kei_buffer_u8(out, product->streamed);
    kei_buffer_u32(out, product->segment_count);
    for (size_t i = 0; i < product->segment_count; i++) {
        kei_buffer_u64(out, product->segments[i].offset);
        kei_buffer_u64(out, product->segments[i].size);
        kei_buffer_u32(out, product->segments[i].kind);
        kei_buffer_u32(out, product->segments[i].stride);
    }
    kei_buffer_u32(out, product->dependency_count);
    for (size_t i = 0; i < product->dependency_count; i++) {
        kei_put_string(out, product->dependencies[i].name);
        kei_buffer_u8(out, (uint8_t)product->dependencies[i].load);
        kei_buffer_u32(out, product->dependencies[i].line);
        kei_buffer_u32(out, product->dependencies[i].column);
    }
    if (product->locale) {
        kei_buffer_u8(out, TAG_VARIANT);
        kei_put_string(out, product->locale);
        kei_put_string(out, product->variant_of);
    }
}

void kei_record_child(kei_buffer *out, const kei_child *child)
{
    kei_buffer_u8(out, TAG_CHILD);
    kei_put_string(out, child->label);
    kei_put_string(out, child->cooker);
    kei_put_string(out, child->extension);
    kei_put_string(out, child->settings);
    kei_put_string(out, child->fixed_settings);
    kei_put_blob(out, &child->blob);
}

void kei_record_cook_time(kei_buffer *out, uint64_t nanoseconds)
{
    kei_buffer_u8(out, TAG_COOK_TIME);
    kei_buffer_u64(out, nanoseconds);
}

/* Reading ------------------------------------------------------------------------------------- */

typedef struct parser {
    kei_reader in;
    kei_arena *arena;
} parser;

static uint8_t take_below(parser *p, unsigned limit)
{
    const uint8_t value = kei_read_u8(&p->in);
    p->in.failed |= value >= limit;
    return value < limit ? value : 0;
}

/* Reads a count, and makes room for that many items. Each takes at least 8 bytes to spell. */
static void *take_array(parser *p, uint32_t *count, size_t size)
{
    *count = kei_read_u32(&p->in);
    void *items =
        *count > 0 && *count <= p->in.left / 8 ? kei_arena_alloc(p->arena, *count, size) : NULL;
    p->in.failed |= *count > 0 && !items;
    if (!items)
        *count = 0;
    return items;
}

static void *append(parser *p, void *items, uint32_t *count, const void *item, size_t size)
{
    char *grown = kei_arena_grow(p->arena, items, *count, size);
    p->in.failed |= !grown;
    if (grown)
        memcpy(grown + size * (*count)++, item, size);
    return grown;
}

static void take_query(parser *p, kei_record *record)
{
    kei_cooker_query item = { .kind = take_below(p, KEI_QUERY_DISK_PATH) };
    item.text = kei_take_bytes(&p->in);
    item.result = kei_take_hash(&p->in);
    record->queries = append(p, record->queries, &record->query_count, &item, sizeof item);
}

static void take_message(parser *p, kei_record *record)
{
    ke_message item = { .severity = take_below(p, KE_SEVERITY_ERROR + 1) };
    item.path = kei_take_optional_string(&p->in);
    item.line = kei_read_u32(&p->in);
    item.column = kei_read_u32(&p->in);
    item.text = kei_take_string(&p->in);
    record->failed |= item.severity == KE_SEVERITY_ERROR;
    record->messages = append(p, record->messages, &record->message_count, &item, sizeof item);
}

static void take_use(parser *p, kei_record *record)
{
    kei_use item = { .name = kei_take_string(&p->in) };
    item.label = kei_take_optional_string(&p->in);
    item.settings = kei_take_string(&p->in);
    item.rank = (int32_t)kei_read_u32(&p->in);
    record->uses = append(p, record->uses, &record->use_count, &item, sizeof item);
}

static void take_segments(parser *p, kei_product *product)
{
    ke_segment *segments = take_array(p, &product->segment_count, sizeof *segments);
    uint64_t end = 0;
    for (ke_segment *segment = segments; segment && segment < segments + product->segment_count;
         segment++) {
        segment->offset = kei_read_u64(&p->in);
        segment->size = kei_read_u64(&p->in);
        segment->kind = kei_read_u32(&p->in);
        segment->stride = kei_read_u32(&p->in);
        p->in.failed |= segment->offset < end ||
                        !kei_range_fits(segment->offset, segment->size, product->blob.size);
        end = segment->offset + segment->size;
    }
    product->segments = segments;
}

static void take_dependencies(parser *p, kei_product *product)
{
    kei_dependency *list = take_array(p, &product->dependency_count, sizeof *list);
    for (size_t i = 0; list && i < product->dependency_count; i++) {
        list[i].name = kei_take_string(&p->in);
        list[i].id = kei_name_id(list[i].name);
        list[i].load = take_below(p, KE_LOAD_NONE + 1);
        list[i].line = kei_read_u32(&p->in);
        list[i].column = kei_read_u32(&p->in);
    }
    product->dependencies = list;
}

static void take_product(parser *p, kei_record *record)
{
    kei_product item = { .label = kei_take_string(&p->in) };
    item.type = kei_take_string(&p->in);
    item.extension = kei_take_string(&p->in);
    item.info = kei_take_optional_string(&p->in);
    item.blob = kei_take_blob(&p->in);
    item.gpu_size = kei_read_u64(&p->in);
    item.meta = kei_take_bytes(&p->in);
    item.streamed = take_below(p, 2);
    take_segments(p, &item);
    take_dependencies(p, &item);
    p->in.failed |= !kei_are_plain_words(item.type, item.extension);
    p->in.failed |= item.meta.size > KE_META_LIMIT;
    record->products = append(p, record->products, &record->product_count, &item, sizeof item);
}

static void take_variant(parser *p, kei_record *record)
{
    p->in.failed |= record->product_count == 0;
    if (p->in.failed)
        return;
    kei_product *product = &record->products[record->product_count - 1];
    product->locale = kei_take_string(&p->in);
    product->variant_of = kei_take_optional_string(&p->in);
}

static void take_child(parser *p, kei_record *record)
{
    kei_child item = { .label = kei_take_string(&p->in) };
    item.cooker = kei_take_string(&p->in);
    item.extension = kei_take_string(&p->in);
    item.settings = kei_take_string(&p->in);
    item.fixed_settings = kei_take_string(&p->in);
    item.blob = kei_take_blob(&p->in);
    record->children = append(p, record->children, &record->child_count, &item, sizeof item);
}

static void take_cook_time(parser *p, kei_record *record)
{
    record->cook_time = kei_read_u64(&p->in);
}

const kei_record *kei_record_parse(kei_arena *arena, ke_bytes bytes)
{
    static void (*const takers[])(parser *, kei_record *) = {
        [TAG_QUERY] = take_query,     [TAG_MESSAGE] = take_message,
        [TAG_USE] = take_use,         [TAG_PRODUCT] = take_product,
        [TAG_CHILD] = take_child,     [TAG_COOK_TIME] = take_cook_time,
        [TAG_VARIANT] = take_variant,
    };
    kei_record *record = KEI_NEW(arena, kei_record, 1);
    if (!record)
        return NULL;
    record->bytes = bytes;
    parser p = { .in = kei_reader_from(bytes), .arena = arena };
    while (p.in.left > 0 && !p.in.failed) {
        const uint8_t tag = take_below(&p, KEI_COUNT(takers));
        if (!takers[tag])
            return NULL;
        takers[tag](&p, record);
    }
    return p.in.failed ? NULL : record;
}
