/* The tables of a tilemap, as the readers of each editor fill them. The first error sets `failed`,
 * and after it the functions do no harm, so a reader checks only where it would go on for long. */
#ifndef KE_COOKERS_TILEMAP_BUILD_BUILDER_H
#define KE_COOKERS_TILEMAP_BUILD_BUILDER_H

#include "base/table.h"
#include "cookers/common/references/editors.h"
#include "formats/tilemap.h"

enum {
    KEI_TILEMAP_NUMBER_LIMIT = 1000000000,  /* of a position or a size, either way */
    KEI_TILEMAP_ROW_LIMIT = 1 << 22,        /* of each table of records, but spans */
    KEI_TILEMAP_CELL_LIMIT = 1 << 27,       /* that the sources hold, with the empty ones */
    KEI_TILEMAP_VALUE_LIMIT = 1 << 23,      /* with those that templates and classes give */
    KEI_TILEMAP_VALUE_SIZE_LIMIT = 1 << 29, /* of the same, as JSON */
    KEI_TILEMAP_NESTING_LIMIT = 32,         /* of classes and lists */
};

typedef struct kei_tilemap_builder {
    ke_job *job;
    kei_arena *arena;
    bool failed;
    kei_buffer tables[KEI_TILEMAP_TABLE_COUNT];
    kei_table known;       /* everything that is looked up, by a kei_tilemap_key */
    kei_buffer files;      /* of kei_level_file pointers */
    kei_references assets; /* resolved */
    ke_product_dependency *dependencies;
    size_t dependency_count;

    /* cells.c */
    uint64_t cells_read;
    kei_buffer grid;

    /* values.c */
    kei_arena draft;
    kei_table draft_members; /* to places in `draft_list` */
    kei_buffer draft_list;
    uint64_t value_count;
    uint64_t json_written;
    uint32_t set_count;
    kei_buffer json;
    kei_references json_files;
    kei_buffer json_links;
} kei_tilemap_builder;

/* A file that a level is read from. */
typedef struct kei_level_file {
    kei_tilemap_builder *out;
    kei_json_file json;
    const char *from; /* the file that its paths start beside; NULL is the source */
    const kei_json *root;
    void *content; /* what its reader has made of it */
} kei_level_file;

/* builder.c ----------------------------------------------------------------------------------- */

void kei_tilemap_start(kei_tilemap_builder *out, ke_job *job);
ke_status kei_tilemap_emit(kei_tilemap_builder *out);
void kei_tilemap_free(kei_tilemap_builder *out);

/* Each kind of thing has keys of its own. */
typedef enum kei_map_key_kind {
    KEI_KEY_TEXT,
    KEI_KEY_FILE,
    KEI_KEY_ASSET,
    KEI_KEY_IMAGE,
    KEI_KEY_TILE,
    KEI_KEY_OBJECT,
    KEI_KEY_VALUES,
    KEI_KEY_DEFINITION,
} kei_map_key_kind;

uint64_t kei_tilemap_key(kei_map_key_kind kind, uint64_t scope, const void *data, size_t size);

uint32_t kei_tilemap_count(const kei_tilemap_builder *out, kei_tilemap_table table);

/* Appends a record, and gives its index. */
uint32_t kei_tilemap_add(kei_tilemap_builder *out, kei_tilemap_table table, const void *record);

/* The record moves when its table grows. */
void *kei_tilemap_row(const kei_tilemap_builder *out, kei_tilemap_table table, uint32_t index);

/* The records that were added since the table had `first`. */
ke_tilemap_range kei_tilemap_since(const kei_tilemap_builder *out, kei_tilemap_table table,
                                   uint32_t first);

/* The offset of a string; NULL is the empty one. */
uint32_t kei_tilemap_text(kei_tilemap_builder *out, const char *text);

/* A layer of the next level, with nothing in it. */
ke_tilemap_layer kei_tilemap_new_layer(const kei_tilemap_builder *out, const ke_grid *grid);

/* files.c ------------------------------------------------------------------------------------- */

/* Reads and parses a file, once; `name` NULL is the source. NULL after an error. */
kei_level_file *kei_level_open(kei_tilemap_builder *out, const char *name);

/* The same for the file that a path means, which need not be shipped. */
kei_level_file *kei_level_open_path(kei_level_file *file, const kei_json *path);

/* `at` may be NULL. */
void kei_level_error(kei_level_file *file, const kei_json *at, const char *format, ...)
    KE_PRINTF(3, 4);
void kei_level_warning(kei_level_file *file, const kei_json *at, const char *format, ...)
    KE_PRINTF(3, 4);

/* Makes the target a dependency, and gives the reference resolved. Its id is 0 where there is no
 * target, which has been reported. */
kei_reference kei_level_depend(kei_level_file *file, kei_reference reference);

/* The id of the level that a path means if that is a tilemap of its own, and else 0. */
ke_id kei_level_link(kei_level_file *file, const kei_json *path);

/* The row of an image, or KE_NO_INDEX. The stated size serves where the file does not tell. */
uint32_t kei_level_image(kei_level_file *file, kei_reference reference, uint32_t stated_width,
                         uint32_t stated_height);

/* Members of an object, which may be NULL. One that is missing or null gives the fallback, and so
 * does one of the wrong kind, with an error. XML's strings may stand for numbers and flags. */
const char *kei_level_text(const kei_json *object, const char *key); /* the fallback is "" */
const kei_json *kei_level_array(kei_level_file *file, const kei_json *object, const char *key);
bool kei_level_flag(kei_level_file *file, const kei_json *object, const char *key, bool fallback);
float kei_level_number(kei_level_file *file, const kei_json *object, const char *key,
                       float fallback);
int64_t kei_level_whole(kei_level_file *file, const kei_json *object, const char *key,
                        int64_t least, int64_t most); /* the fallback is the nearest to 0 */
uint32_t kei_level_size(kei_level_file *file, const kei_json *object, const char *key);
uint32_t kei_level_color(kei_level_file *file, const kei_json *object, const char *key,
                         uint32_t fallback);

/* Its place among space-separated `words`; the fallback is 0. */
uint32_t kei_level_choice(kei_level_file *file, const kei_json *object, const char *key,
                          const char *words);

/* A value itself, as kei_level_number reads it. */
float kei_level_number_of(kei_level_file *file, const kei_json *value, float fallback);

#endif
