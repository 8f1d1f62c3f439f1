/* Merges a chain of languages, and writes the result as a string table. */
#include "base/buffer.h"
#include "cookers/common/info.h"
#include "cookers/strings/lexicon.h"

#include <string.h>

typedef struct writer {
    kei_buffer languages;
    kei_buffer steps;
    kei_buffer entries;
    kei_buffer forms;
    kei_buffer text;
    size_t fallback_count;
} writer;

/* The text starts with the empty string. */
static uint32_t put_text(writer *out, const char *text)
{
    const uint32_t offset = *text ? (uint32_t)out->text.size : 0;
    if (*text)
        kei_buffer_terminated(&out->text, text);
    return offset;
}

static uint16_t put_language(writer *out, const kei_lexicon *language)
{
    const kei_strings_language record = {
        .tag = put_text(out, language->tag),
        .first_step = (uint32_t)KEI_LENGTH(&out->steps, kei_plural_step),
        .step_count = language->rule.step_count,
    };
    const size_t number = KEI_LENGTH(&out->languages, kei_strings_language);
    KEI_PUSH(&out->languages, record);
    kei_buffer_append(&out->steps, language->rule.steps,
                      record.step_count * sizeof(kei_plural_step));
    return (uint16_t)number;
}

static void put_entry(writer *out, const kei_translation *entry, uint16_t language)
{
    kei_strings_entry record = {
        .hash = entry->hash,
        .context = put_text(out, entry->context),
        .first_form = (uint32_t)KEI_LENGTH(&out->forms, uint32_t),
        .form_count = (uint16_t)entry->form_count,
        .language = language,
    };
    record.key = put_text(out, entry->key);
    KEI_PUSH(&out->entries, record);
    for (uint32_t i = 0; i < entry->form_count; i++) {
        const bool is_key = strcmp(entry->forms[i], entry->key) == 0;
        kei_buffer_u32(&out->forms, is_key ? record.key : put_text(out, entry->forms[i]));
    }
    out->fallback_count += language > 0;
}

/* Where the merge stands in one language. */
typedef struct cursor {
    size_t next;
    uint16_t number; /* in the table, once it has given a text */
} cursor;

/* The next text of a language that comes after `done`, or NULL. */
static const kei_translation *peek(const kei_lexicon *language, cursor *at,
                                   const kei_translation *done)
{
    for (; at->next < language->count; at->next++) {
        const kei_translation *entry = &language->items[at->next];
        if (entry->form_count > 0 && (!done || kei_translations_compare(entry, done) > 0))
            return entry;
    }
    return NULL;
}

static void merge(ke_job *job, kei_lexicon_chain chain, writer *out)
{
    cursor *cursors = ke_job_alloc(job, chain.count, sizeof *cursors);
    put_language(out, chain.items[0]);
    for (const kei_translation *done = NULL;;) {
        const kei_translation *least = NULL;
        size_t from = 0;
        for (size_t i = 0; i < chain.count; i++) {
            const kei_translation *entry = peek(chain.items[i], &cursors[i], done);
            if (entry && (!least || kei_translations_compare(entry, least) < 0)) {
                least = entry;
                from = i;
            }
        }
        if (!least)
            return;
        if (from > 0 && cursors[from].number == 0)
            cursors[from].number = put_language(out, chain.items[from]);
        put_entry(out, least, cursors[from].number);
        done = least;
    }
}

/* Moves `part` to the end of `file`. */
static kei_strings_section put_section(kei_buffer *file, kei_buffer *part, size_t record_size)
{
    const kei_strings_section section = { (uint32_t)file->size,
                                          (uint32_t)(part->size / record_size) };
    kei_buffer_append(file, part->data, part->size);
    file->failed |= part->failed;
    kei_buffer_free(part);
    return section;
}

static kei_strings_header put_sections(kei_buffer *file, writer *parts)
{
    kei_strings_header header = { .magic = KEI_STRINGS_MAGIC, .version = KEI_STRINGS_VERSION };
    kei_buffer_extend(file, sizeof header);
    header.languages = put_section(file, &parts->languages, sizeof(kei_strings_language));
    header.steps = put_section(file, &parts->steps, sizeof(kei_plural_step));
    header.entries = put_section(file, &parts->entries, sizeof(kei_strings_entry));
    header.forms = put_section(file, &parts->forms, sizeof(uint32_t));
    header.text = put_section(file, &parts->text, 1);
    header.total_size = (uint32_t)file->size;
    if (!file->failed)
        memcpy(file->data, &header, sizeof header);
    return header;
}

ke_status kei_emit_table(ke_job *job, kei_lexicon_chain chain, ke_product_desc product)
{
    writer parts = { 0 };
    kei_buffer_u8(&parts.text, 0);
    merge(job, chain, &parts);
    kei_buffer file = { 0 };
    const kei_strings_header header = put_sections(&file, &parts);
    json_t *info = json_object();
    kei_json_set(&info, "strings", json_integer(header.entries.count));
    kei_json_set(&info, "fallbacks", kei_json_unsigned(parts.fallback_count));
    product.struct_size = sizeof product;
    product.extension = "kestrings";
    product.bytes = kei_buffer_bytes(&file);
    product.info = kei_info_text(job, info);
    const bool written = !file.failed && file.size == header.total_size;
    const ke_status status =
        written ? ke_job_emit(job, &product) : ke_job_error(job, NULL, "the table is too large");
    kei_buffer_free(&file);
    return status;
}
