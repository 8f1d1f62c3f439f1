/* A JSON file of a job, and the places in it that name other assets. */
#ifndef KE_COOKERS_DATA_JSON_FILE_H
#define KE_COOKERS_DATA_JSON_FILE_H

#include "base/json.h"
#include "base/text.h"
#include "pipeline/job.h"

typedef enum kei_link_kind {
    KEI_LINK_REFERENCE, /* {"$asset": ...} */
    KEI_LINK_NAME,      /* a string under one of `data.reference_keys` */
    KEI_LINK_PATH,      /* an editor's relative path, which keeps its spelling where it can */
} kei_link_kind;

typedef struct kei_link {
    kei_link_kind kind;
    ke_load_mode load;
    uint32_t offset; /* of the value that it stands for */
    uint32_t end;
    ke_place place;
    const char *text; /* as written, and once resolved as it is to be shipped */
    const char *name; /* of the target; NULL where the text leaves the root */
    const char *uuid;
    const char *use; /* for an image: its `texture.usage` */
    ke_id id;        /* once resolved */
    bool optional;   /* a missing target is only a warning */
} kei_link;

typedef struct kei_links {
    kei_link *items; /* by offset */
    size_t count;
} kei_links;

/* Set the first group of fields, and zero the rest. */
typedef struct kei_json_file {
    ke_job *job;
    const char *name; /* NULL is the job's source */
    bool muted;       /* another job reports this file's faults */
    bool unique_keys; /* a repeated key is an error, not a warning */

    bool failed;
    ke_bytes text;
    kei_text_cursor cursor;
    kei_links links;
} kei_json_file;

/* Reads the file as UTF-8. */
ke_status kei_json_file_open(kei_json_file *file);

ke_place kei_json_file_place(kei_json_file *file, size_t offset);

/* Each marks the file as failed, and gives KE_ERR_ASSET. */
ke_status kei_json_file_fail(kei_json_file *file, const ke_error *err);
ke_status kei_json_file_error(kei_json_file *file, size_t offset, const char *format, ...)
    KE_PRINTF(3, 4);

/* Checks the syntax, and adds a link for each reference. A malformed reference marks the file
 * as failed but gives KE_OK, so that its other faults are reported too. */
ke_status kei_json_file_scan(kei_json_file *file);

/* Adds a link for each path, if an editor that we know wrote the file. */
void kei_json_file_find_paths(kei_json_file *file);

/* "; did you mean ...?", or nothing for NULL. */
const char *kei_suggestion(ke_job *job, const char *nearest);

/* `links` must have grown only through this function. */
void kei_links_add(ke_job *job, kei_links *links, const kei_link *link);

/* The link for the value at `offset`, or NULL. */
kei_link *kei_links_at(const kei_links *links, uint32_t offset);

/* Looks for the target, and says nothing where there is none. */
bool kei_link_find(ke_job *job, const kei_link *link, ke_target *target);

/* Why kei_link_find fails, and what may have been meant. */
const char *kei_link_fault(ke_job *job, const kei_link *link);

/* Sets each link's id, name and text from its target, which becomes a dependency of `product`.
 * Reports each that has none. */
ke_status kei_links_resolve(ke_job *job, const kei_links *links, ke_product_desc *product);

/* The words of a reference's "load". */
const char *kei_load_mode_word(ke_load_mode load);

#endif
