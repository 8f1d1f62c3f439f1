/* What one job asked, said and made. A worker writes it, and the cache and the saved state keep
 * the same bytes. formats/cache.md has the layout. */
#ifndef KE_CACHE_RECORD_H
#define KE_CACHE_RECORD_H

#include <ke/cook.h>

#include "base/arena.h"
#include "cache/fields.h"
#include "cooked/cooked.h"

/* A query's text and its answer are both zero-ended strings in a row, but for a file's answer,
 * which is its hash and its size. An empty answer means "none". */
typedef enum kei_cooker_query_kind {
    KEI_QUERY_SOURCE_NAME,
    KEI_QUERY_ASSET_NAME, /* -> the name before any #, and the label so far */
    KEI_QUERY_EXTENSION,
    KEI_QUERY_POOLS,
    KEI_QUERY_FILE,
    KEI_QUERY_EXISTS,
    KEI_QUERY_RESOLVE, /* name, UUID, use -> name, cooker; or "" and those of a ke_unresolved */
    KEI_QUERY_TITLE,   /* title, extension, the file that asks -> those of a ke_title_match */
    /* These follow from the set of names alone: */
    KEI_QUERY_GLOB,
    KEI_QUERY_FIND_FILES,
    KEI_QUERY_NEAREST,
    /* This follows from the disk: */
    KEI_QUERY_PROBE, /* as kei_probes_query takes it -> a hash */
    /* These follow from the rules: */
    KEI_QUERY_SETTINGS,    /* label -> each key and value that is not the job's own */
    KEI_QUERY_LABEL_RULES, /* a kind of label -> "" where some rule is for it */
    /* This follows from the config: */
    KEI_QUERY_LOCALES, /* a tag -> its chain; or "" -> all, with the default first */
    /* These follow from the plan: */
    KEI_QUERY_IS_USED,
    KEI_QUERY_GLOB_BY_SETTING, /* glob, key, values -> names */
    KEI_QUERY_OUTPUT,          /* an asset's name -> as for a file */
    /* This follows from the tool: */
    KEI_QUERY_LIBRARIES, /* -> all of the cooker's */
    /* These hold this machine's paths, and are not recorded: */
    KEI_QUERY_DISK_PATH,
    KEI_QUERY_ROOTS,
    KEI_QUERY_KIND_COUNT
} kei_cooker_query_kind;

typedef struct kei_cooker_query {
    kei_cooker_query_kind kind;
    ke_bytes text;
    ke_hash result;
} kei_cooker_query;

/* Of ke_job_use. Those of ke_job_absorb and ke_job_need_output have no label, and these ranks. */
enum {
    KEI_USE_ABSORBS = 0,
    KEI_USE_NEEDS_OUTPUT = 1
};

typedef struct kei_use {
    const char *name;
    const char *label;
    const char *settings;
    int32_t rank;
} kei_use;

typedef struct kei_product {
    const char *label; /* "" for the main one */
    const char *type;
    const char *extension;
    const char *info;
    const char *locale;     /* of a variant; else NULL */
    const char *variant_of; /* NULL is the main product */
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
    kei_cooker_query *queries;
    ke_message *messages;
    kei_use *uses;
    kei_product *products;
    kei_child *children;
    uint32_t query_count;
    uint32_t message_count;
    uint32_t use_count;
    uint32_t product_count;
    uint32_t child_count;
    bool failed;
    uint64_t cook_time; /* nanoseconds */
} kei_record;

void kei_record_query(kei_buffer *out, const kei_cooker_query *query);
void kei_record_message(kei_buffer *out, const ke_message *message);
void kei_record_use(kei_buffer *out, const kei_use *use);
void kei_record_product(kei_buffer *out, const kei_product *product);
void kei_record_child(kei_buffer *out, const kei_child *child);
void kei_record_cook_time(kei_buffer *out, uint64_t nanoseconds);

/* The record points into `bytes`. NULL where they are malformed, or memory ran out. */
const kei_record *kei_record_parse(kei_arena *arena, ke_bytes bytes);

/* A product's info as the manifest takes it: strict JSON on one line. NULL where it is not a JSON
 * object, or memory ran out. */
const char *kei_info_rewrite(kei_arena *arena, const char *info);

#endif
