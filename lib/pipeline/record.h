/* What one job asked, said and made. A worker writes it, and the cache and the saved state keep
 * the same bytes. formats/cache.md has the layout. */
#ifndef KE_PIPELINE_RECORD_H
#define KE_PIPELINE_RECORD_H

#include <ke/cook.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "pipeline/cooked.h"
#include "runtime/bytes.h"

/* A question's text and its answer are both zero-ended strings in a row, but for a file's answer,
 * which is its hash and its size. An empty answer means "none". */
typedef enum kei_question_kind {
    KEI_ASK_SOURCE_NAME,
    KEI_ASK_ASSET_NAME, /* -> the name before any #, and the label so far */
    KEI_ASK_EXTENSION,
    KEI_ASK_POOLS,
    KEI_ASK_FILE,
    KEI_ASK_EXISTS,
    KEI_ASK_RESOLVE, /* name, UUID, use -> name, cooker */
    /* These follow from the set of names alone: */
    KEI_ASK_GLOB,
    KEI_ASK_FIND_FILES,
    KEI_ASK_NEAREST,
    /* These hold this machine's paths, and are not recorded: */
    KEI_ASK_DISK_PATH,
    KEI_ASK_NAME_AT,
    KEI_QUESTION_KIND_COUNT
} kei_question_kind;

typedef struct kei_question {
    kei_question_kind kind;
    ke_bytes text;
    ke_hash answer;
} kei_question;

/* Of ke_job_use; or of ke_job_absorb, with no label. */
typedef struct kei_use {
    const char *name;
    const char *label;
    const char *settings;
    int32_t rank;
} kei_use;

/* Bytes in a job's entry. */
typedef struct kei_blob {
    uint64_t offset;
    uint64_t size;
    ke_hash hash;
} kei_blob;

typedef struct kei_product {
    const char *label; /* "" for the main one */
    const char *type;
    const char *extension;
    const char *info;
    kei_blob blob;
    uint64_t gpu_size;
    ke_bytes meta;
    const ke_segment *segments;
    const kei_dependency *dependencies;
    uint32_t segment_count;
    uint32_t dependency_count;
    bool streamed;
} kei_product;

typedef struct kei_child {
    const char *label;  /* "" takes the parent's place */
    const char *cooker; /* "" goes by the extension */
    const char *extension;
    const char *settings;
    const char *fixed_settings;
    kei_blob blob;
} kei_child;

/* A message's `path` is a canonical name here, or NULL for the source. */
typedef struct kei_record {
    ke_bytes bytes;
    kei_question *questions;
    ke_message *messages;
    kei_use *uses;
    kei_product *products;
    kei_child *children;
    uint32_t question_count;
    uint32_t message_count;
    uint32_t use_count;
    uint32_t product_count;
    uint32_t child_count;
    bool failed;
    uint64_t cook_time; /* nanoseconds */
} kei_record;

void kei_record_question(kei_buffer *out, const kei_question *question);
void kei_record_message(kei_buffer *out, const ke_message *message);
void kei_record_use(kei_buffer *out, const kei_use *use);
void kei_record_product(kei_buffer *out, const kei_product *product);
void kei_record_child(kei_buffer *out, const kei_child *child);
void kei_record_cook_time(kei_buffer *out, uint64_t nanoseconds);

/* The record points into `bytes`. NULL where they are malformed, or memory ran out. */
const kei_record *kei_record_parse(kei_arena *arena, ke_bytes bytes);

/* The fields that records, the state and workers' parcels are made of. A string may be NULL. */
void kei_put_bytes(kei_buffer *out, ke_bytes bytes);
void kei_put_string(kei_buffer *out, const char *text);
void kei_put_blob(kei_buffer *out, const kei_blob *blob);
ke_bytes kei_take_bytes(kei_reader *in);
const char *kei_take_optional_string(kei_reader *in);
const char *kei_take_string(kei_reader *in); /* never NULL: "" once the reader has failed */
ke_hash kei_take_hash(kei_reader *in);
kei_blob kei_take_blob(kei_reader *in);

/* The next of a question's or an answer's strings; "" past the last. */
const char *kei_next_string(ke_bytes *strings);

/* Whether text can be a product's extension or type: it ends up in paths and in JSON. */
bool kei_is_plain_word(const char *text, size_t limit);

#endif
