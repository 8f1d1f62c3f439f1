/* The two cooked forms of checked JSON. Both stream from its tokens, so neither holds a parsed
 * copy of the document. */
#ifndef KE_COOKERS_COMMON_DATA_PRODUCT_WRITERS_H
#define KE_COOKERS_COMMON_DATA_PRODUCT_WRITERS_H

#include "cookers/common/references/references.h"

typedef struct kei_entity_mark {
    uint32_t offset; /* of the entity's object */
    uint32_t row;    /* in the tree's list of entities */
    uint32_t parent; /* a row, or KE_NO_INDEX */
} kei_entity_mark;

typedef struct kei_data_content {
    ke_bytes text;
    kei_references references;       /* resolved; one with no id stays the string that it is */
    const kei_entity_mark *entities; /* by offset */
    size_t entity_count;
} kei_data_content;

ke_status kei_write_json(const kei_data_content *content, kei_buffer *out, ke_error *err);
ke_status kei_write_tree(const kei_data_content *content, kei_buffer *out, ke_error *err);

/* Appends a reference in its cooked JSON form. */
void kei_buffer_reference(kei_buffer *out, const char *name, ke_id id, ke_load_mode load);

/* A content's tokens, in which each reference is one token. Set `content` and `reader.text`. */
typedef struct kei_data_content_reader {
    const kei_data_content *content;
    kei_json_reader reader;
    size_t next_reference;
    kei_json_token token;
    const kei_reference *reference; /* that the token stands for, or NULL */
} kei_data_content_reader;

/* False at the end. */
static inline bool kei_data_content_next(kei_data_content_reader *in)
{
    const kei_references *references = &in->content->references;
    if (kei_json_next(&in->reader, &in->token, NULL) != KE_OK || in->token.kind == KEI_JSON_END)
        return false;
    in->reference = NULL;
    if (in->next_reference == references->count ||
        references->items[in->next_reference].offset != in->token.offset)
        return true;
    const kei_reference *reference = &references->items[in->next_reference++];
    in->reference = reference->id ? reference : NULL;
    for (kei_json_token within; in->reader.at < reference->end;) {
        if (kei_json_next(&in->reader, &within, NULL) != KE_OK)
            return false;
    }
    return true;
}

#endif
