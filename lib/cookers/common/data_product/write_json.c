/* Strict JSON without spaces. Tokens are copied, so numbers and escapes keep their spelling. */
#include "cookers/common/data_product/writers.h"

#include "base/hash.h"
#include "runtime/error.h"

enum {
    REFERENCE_OVERHEAD = 64
};

void kei_buffer_reference(kei_buffer *out, const char *name, ke_id id, ke_load_mode load)
{
    kei_buffer_text(out, "{\"$asset\":");
    kei_buffer_json_string(out, name);
    kei_buffer_format(out, ",\"id\":\"%s\",\"load\":\"%s\"}", kei_id_to_text(id).text,
                      kei_load_mode_word(load));
}

static void write_reference(kei_buffer *out, const kei_reference *reference)
{
    if (reference->kind == KEI_REFERENCE_OBJECT)
        kei_buffer_reference(out, reference->name, reference->id, reference->load);
    else
        kei_buffer_json_string(out, reference->text);
}

/* Source text that is still to be copied. It grows for as long as the source is minified too. */
typedef struct run {
    const uint8_t *start;
    const uint8_t *end;
} run;

static void flush(kei_buffer *out, const run *pending, char separator)
{
    const size_t size = (size_t)(pending->end - pending->start);
    if (out->capacity - out->size <= size && !kei_buffer_reserve(out, size + 1))
        return;
    memcpy(out->data + out->size, pending->start, size);
    out->data[out->size + size] = (uint8_t)separator;
    out->size += size + (separator != '\0');
}

/* Errs on the large side: pages that are never written cost nothing, and growing means a copy. */
static size_t likely_size(const kei_data_content *content)
{
    size_t size = content->text.size + 1;
    for (size_t i = 0; i < content->references.count; i++)
        size += strlen(content->references.items[i].text) + REFERENCE_OVERHEAD;
    return size;
}

ke_status kei_write_json(const kei_data_content *content, kei_buffer *out, ke_error *err)
{
    kei_data_content_reader in = { .content = content, .reader.text = content->text };
    run pending = { content->text.data, content->text.data };
    char separator = '\0';
    kei_buffer_reserve(out, likely_size(content));
    while (kei_data_content_next(&in)) {
        const kei_json_kind kind = in.reference ? KEI_JSON_STRING : in.token.kind;
        const uint8_t *start = content->text.data + in.token.offset;
        if (kind == KEI_JSON_ARRAY_END || kind == KEI_JSON_OBJECT_END)
            separator = '\0';
        if (in.reference || start != pending.end + (separator != '\0')) {
            flush(out, &pending, separator);
            pending.start = start;
        }
        pending.end = start + in.token.size;
        if (in.reference) {
            /* A prefab's name was a string, and becomes an object. */
            if (in.reference->kind == KEI_REFERENCE_OBJECT &&
                in.reader.depth == KEI_JSON_DEPTH_LIMIT)
                return kei_fail(err, KE_ERR_LIMIT, "a reference would nest more than %d deep",
                                KEI_JSON_DEPTH_LIMIT);
            write_reference(out, in.reference);
            pending.start = pending.end = content->text.data + in.reference->end;
        }
        const bool opens = kind == KEI_JSON_ARRAY || kind == KEI_JSON_OBJECT;
        separator = opens ? '\0' : ',';
        if (kind == KEI_JSON_KEY)
            separator = ':';
    }
    flush(out, &pending, '\0');
    return out->failed ? kei_fail_memory(err) : KE_OK;
}
