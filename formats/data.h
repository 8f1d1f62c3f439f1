/* The layout of a data tree. data.md is the specification. */
#ifndef KE_FORMATS_DATA_H
#define KE_FORMATS_DATA_H

#include <stdint.h>

#define KEI_TREE_MAGIC "\211KED" /* no UTF-8 text starts so */
#define KEI_TREE_VERSION 1
#define KEI_TREE_SIZE_LIMIT (UINT32_C(1) << 31)
#define KEI_TREE_DEPTH_LIMIT 512

/* Byte offsets of the header's 32-bit fields. */
enum {
    KEI_TREE_AT_VERSION = 4,
    KEI_TREE_AT_SIZE = 8,
    KEI_TREE_AT_ROOT = 12,
    KEI_TREE_AT_ENTITIES = 16,
    KEI_TREE_AT_ENTITY_COUNT = 20,
    KEI_TREE_HEADER_SIZE = 32,
};

/* A value is a word: a tag in its low three bits, and a payload above them. */
typedef enum kei_tree_tag {
    KEI_TAG_CONSTANT,
    KEI_TAG_INTEGER,
    /* From here on, the payload is a record's offset divided by 4. */
    KEI_TAG_NUMBER,
    KEI_TAG_STRING,
    KEI_TAG_ARRAY,
    KEI_TAG_OBJECT,
    KEI_TAG_REFERENCE,
    KEI_TAG_PATH, /* a string that names an asset */
} kei_tree_tag;

enum {
    KEI_TREE_NULL = 1,
    KEI_TREE_FALSE = 2,
    KEI_TREE_TRUE = 3,
    KEI_TREE_INTEGER_BIAS = 1 << 28,
    KEI_TREE_NUMBER_PREFIX = 8,    /* a double, before its spelling */
    KEI_TREE_LINK_PREFIX = 12,     /* an id and a load mode, before the text */
    KEI_TREE_MEMBER_SIZE = 8,      /* a key and a value */
    KEI_TREE_UNSORTED_MEMBERS = 8, /* an object with more is followed by their sorted order */
    KEI_TREE_ENTITY_SIZE = 8,      /* a value and a parent */
};

static inline uint32_t kei_tree_word(kei_tree_tag tag, uint32_t payload)
{
    return payload << 3 | (uint32_t)tag;
}

static inline kei_tree_tag kei_tree_tag_of(uint32_t word)
{
    return (kei_tree_tag)(word & 7);
}

static inline uint32_t kei_tree_payload(uint32_t word)
{
    return word >> 3;
}

static inline uint32_t kei_tree_offset(uint32_t word)
{
    return kei_tree_payload(word) * 4;
}

/* The bytes of a record that come before its count. */
static inline uint32_t kei_tree_prefix(kei_tree_tag tag)
{
    if (tag == KEI_TAG_NUMBER)
        return KEI_TREE_NUMBER_PREFIX;
    return tag >= KEI_TAG_REFERENCE ? KEI_TREE_LINK_PREFIX : 0;
}

#endif
