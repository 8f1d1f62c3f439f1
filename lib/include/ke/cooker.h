/* The interface of a cooker, built in or your own.
 *
 *     static ke_status cook_level(ke_job *job)
 *     {
 *         const ke_bytes source = ke_job_source(job);
 *         if (source.size == 0)
 *             return ke_job_error(job, NULL, "the level is empty");
 *         const ke_product_desc level = { .struct_size = sizeof level, .bytes = source };
 *         return ke_job_emit(job, &level);
 *     }
 *
 * A cooker is a pure function of what it gets from its job. The job records every query, and
 * a result is reused for as long as the answers stay the same. So ask only what you need: a cooker
 * that never asks for its name is not run again when its source is renamed.
 *
 * Cookers run in long-lived worker processes. Keep nothing from one job to the next, and open no
 * file that the job is not told of. All that a job returns lives until the job ends, and a job
 * copies all that it is given. Unless its comment says otherwise, call a function only from the
 * thread that the cooker was called on. */
#ifndef KE_COOKER_H
#define KE_COOKER_H

#include <ke/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ke_job ke_job;

/* Settings ------------------------------------------------------------------------------------ */

typedef enum ke_setting_kind {
    KE_SETTING_TEXT = 0,
    KE_SETTING_FLAG = 1,
    KE_SETTING_INTEGER = 2,
    KE_SETTING_NUMBER = 3,
    KE_SETTING_CHOICE = 4,
    KE_SETTING_LIST = 5 /* of texts: a JSON array, or comma-separated on the command line */
} ke_setting_kind;

/* One row of a cooker's table, from which validation, the cache key, the schema and the help all
 * come. Values are spelt as after `--set KEY=`. */
typedef struct ke_setting {
    const char *key; /* "<cooker>.<name>" */
    ke_setting_kind kind;
    const char *initial; /* the built-in default; NULL is the empty text */
    const char *help;    /* one sentence */
    const char *choices; /* of a choice, separated by spaces */
    double minimum;      /* of an integer or a number */
    double maximum;      /* no limits where both are zero */
    const char *mobile;  /* the value in that built-in profile, where it differs */
    const char *web;     /* likewise */
    /* The kinds of product that may have a value of their own, separated by spaces: "mesh" for
     * the labels `mesh` and `mesh/...`. See ke_job_select. Since 0.2. */
    const char *labels;
    const char *plain;    /* as `mobile`; since 0.2 */
    uint64_t reserved[2]; /* zero */
} ke_setting;

typedef struct ke_texts {
    const char *const *items;
    size_t count;
} ke_texts;

/* A key that is not in the cooker's own table fails the job, as does the choice of another kind. */
KE_API const char *ke_job_text(ke_job *job, const char *key);
KE_API bool ke_job_flag(ke_job *job, const char *key);
KE_API int64_t ke_job_integer(ke_job *job, const char *key);
KE_API double ke_job_number(ke_job *job, const char *key);
KE_API unsigned ke_job_choice(ke_job *job, const char *key); /* its place in `choices`, from 0 */
KE_API ke_texts ke_job_list(ke_job *job, const char *key);

/* Makes the functions above give the values for the product with `label`, which rules on
 * `name#label` can set; NULL goes back to the source's. Since 0.2. */
KE_API void ke_job_select(ke_job *job, const char *label);

/* Whether any rule names labels and has a setting for this kind of product, such as "mesh". For
 * a cooker to which finding the labels is costly. Since 0.2. */
KE_API bool ke_job_has_label_rules(ke_job *job, const char *kind);

/* The source, memory and threads -------------------------------------------------------------- */

/* The source's bytes, aligned to 16 and followed by 64 zero bytes. */
KE_API ke_bytes ke_job_source(ke_job *job);

/* The source's canonical name; for a child job, that of its parent's source. */
KE_API const char *ke_job_source_name(ke_job *job);

/* The source's extension in lower case, without the dot. */
KE_API const char *ke_job_extension(ke_job *job);

/* The name that this job's product with `label` gets. NULL is the main product. */
KE_API const char *ke_job_product_name(ke_job *job, const char *label);

/* Whether another source has named this one to ke_job_use. Not in analyse. Since 0.2. */
KE_API bool ke_job_is_used(ke_job *job);

/* The `user` of the cooker's descriptor. */
KE_API void *ke_job_user(ke_job *job);

/* Zeroed memory, aligned to 16. Never NULL: running out ends the job with an error. */
KE_API void *ke_job_alloc(ke_job *job, size_t count, size_t size);

/* The cooker's own state for this job, which helpers and a library's callbacks can find from the
 * job alone. The first call makes `size` zeroed bytes; later ones, from any thread, give the same
 * block. `release` may be NULL. It gets the block after the cooker has returned, to free what that
 * holds, and must not use the job. Since 0.2. */
KE_API void *ke_job_local(ke_job *job, size_t size, void (*release)(void *local));

/* Call it before taking much memory elsewhere than from ke_job_alloc. It counts `size` as this
 * job's until the job ends, and waits while older jobs need the machine's memory. Since 0.2. */
KE_API void ke_job_reserve(ke_job *job, size_t size);

/* Ends the job as ke_job_alloc does when memory runs out, with an error that names the limit. It
 * does not return, and any thread may call it. Since 0.2. */
KE_API void ke_job_out_of_memory(ke_job *job);

/* Calls `work` once for each index below `count`, in rising order of start, on this thread and
 * on as many more as there are idle cores. Returns when all are done. */
KE_API void ke_job_parallel(ke_job *job, size_t count, void (*work)(void *context, size_t index),
                            void *context);

/* Messages ------------------------------------------------------------------------------------ */

typedef struct ke_place {
    const char *file; /* a canonical name; NULL is the source */
    uint32_t line;    /* from 1; 0 where there is none */
    uint32_t column;
} ke_place;

/* `at` may be NULL. An error fails the job, whatever the cooker returns; there may be several.
 * ke_job_error returns KE_ERR_ASSET. The pipeline adds the source's path to each message. */
KE_API ke_status ke_job_error(ke_job *job, const ke_place *at, const char *format, ...)
    KE_PRINTF(3, 4);
KE_API void ke_job_warning(ke_job *job, const ke_place *at, const char *format, ...)
    KE_PRINTF(3, 4);
KE_API void ke_job_note(ke_job *job, const ke_place *at, const char *format, ...) KE_PRINTF(3, 4);

/* ke_job_error with the line, column and message of `err`. `file` is as in ke_place. */
KE_API ke_status ke_job_fail(ke_job *job, const char *file, const ke_error *err);

/* Other files and assets ---------------------------------------------------------------------- */

/* The canonical name for `path`, written in any case, normalisation or kind of slash in the file
 * `from` (NULL is the source). NULL where it is absolute or leaves the root. Neither looks at the
 * tree. ke_job_beside starts at that file's folder, as a URI or an #include does. ke_job_locate
 * reads a reference: it starts at the root, or at the folder with `./` or `../`. */
KE_API const char *ke_job_beside(ke_job *job, const char *from, const char *path);
KE_API const char *ke_job_locate(ke_job *job, const char *from, const char *path);

/* Another source file, padded as the source is. False where there is none, or `name` is NULL. */
KE_API bool ke_job_read(ke_job *job, const char *name, ke_bytes *out);

/* Whether there is such a source file, without depending on its bytes. */
KE_API bool ke_job_exists(ke_job *job, const char *name);

/* The sorted names of the source files that match a gitignore glob. */
KE_API ke_texts ke_job_glob(ke_job *job, const char *pattern);

/* Those of them for which the setting `key` is one of `values`, separated by spaces. For "type",
 * that is the name of the cooker. Since 0.2. */
KE_API ke_texts ke_job_glob_by_setting(ke_job *job, const char *pattern, const char *key,
                                       const char *values);

/* What another source's cooker makes for the asset `name`, which may have a `#label`: the bytes
 * that it hands to a child, as a command does its output, or else its product. Analyse must have
 * given the name to ke_job_need_output. False where there is no such asset. Since 0.2. */
KE_API bool ke_job_read_output(ke_job *job, const char *name, ke_bytes *out);

/* The sorted names of the source files with this last part, in any folder. */
KE_API ke_texts ke_job_find_files(ke_job *job, const char *file_name);

typedef struct ke_reference {
    const char *name; /* canonical: from ke_job_locate or ke_job_beside */
    const char *uuid; /* optional, as text; wins over the name */
    const char *use;  /* optional: the label that was given to ke_job_use */
    uint64_t reserved[3];
} ke_reference;

typedef struct ke_target {
    const char *name;
    ke_id id;
    const char *cooker; /* the one that cooks its source */
    uint64_t reserved[3];
} ke_target;

/* The asset that a reference means. False where no shipped source has that name or UUID. Whether
 * a `#label` exists is checked once its source is cooked, through the dependency. Not in analyse.
 */
KE_API bool ke_job_resolve(ke_job *job, const ke_reference *reference, ke_target *out);

/* Each is NULL where there is none. */
typedef struct ke_unresolved {
    const char *absorbed_by;      /* the source that took the file with ke_job_absorb */
    const char *absorbing_cooker; /* that source's */
    const char *nearest_declared; /* the name in assets.ad that is most like the reference's */
    uint64_t reserved[3];
} ke_unresolved;

/* What is known of a reference that ke_job_resolve refused, for a message. Since 0.2. */
KE_API void ke_job_explain_unresolved(ke_job *job, const ke_reference *reference,
                                      ke_unresolved *out);

/* Each is NULL where there is none. */
typedef struct ke_title_match {
    const char *name;       /* of the source */
    const char *tied_with;  /* another source that is as near, so that the title is ambiguous */
    const char *suggestion; /* without a `name`: the title that is most like the one asked for */
    uint64_t reserved[3];
} ke_title_match;

/* Finds a JSON source by its title, in any case: its top-level "name", or else its file's name
 * without `extension` (lower case, no dot). Of several, the one nearest to the file `from` wins
 * (NULL is the source). False where there is none. Since 0.2. */
KE_API bool ke_job_find_title(ke_job *job, const char *from, const char *title,
                              const char *extension, ke_title_match *out);

/* The source whose name is most like `name`, for a message; NULL where none is close. */
KE_API const char *ke_job_nearest(ke_job *job, const char *name);

/* The project's locales: for NULL all of them, with the default first; else those that a game tries
 * for the tag `wanted`, best first. Since 0.2. */
KE_API ke_texts ke_job_locales(ke_job *job, const char *wanted);

/* Files that a program or a library opens by itself (since 0.2) ------------------------------- */

/* Where a source file lies on the disk; `name` NULL is the source. NULL where there is no such
 * file, as for a child job's source. Asking makes no dependency. The path differs between
 * checkouts, so keep it out of products. */
KE_API const char *ke_job_disk_path(ke_job *job, const char *name);

/* Likewise, where the source folder and each pool lie. */
KE_API ke_texts ke_job_roots(ke_job *job);

/* These make the result depend on the disk as it is at the call, and `watch` and depfiles follow
 * them. They also reach hidden and ignored files, and those outside the roots. A path is absolute
 * or, so that other checkouts can share the result, starts at the source's root, and may begin
 * with `../`. It has no link before its last part. */

/* On a file's bytes, a link's target, or there being nothing at `path`. */
KE_API void ke_job_depend_on_file(ke_job *job, const char *path);

/* The same for many files, such as a program's libraries. Absolute paths are recorded together,
 * which keeps the cache entry small, but then --explain cannot say which of them changed. */
KE_API void ke_job_depend_on_files(ke_job *job, ke_texts paths);

/* On the names in a folder. */
KE_API void ke_job_depend_on_listing(ke_job *job, const char *path);

/* On the bytes of the program that PATH gives for `name`. For a program that reads files from
 * around itself, also give the `folder` in which PATH has it; else NULL. */
KE_API void ke_job_depend_on_program(ke_job *job, const char *name, const char *folder);

/* On the variables that choose a program's libraries and modules, such as LD_LIBRARY_PATH. */
KE_API void ke_job_depend_on_search_paths(ke_job *job);

/* On what the cooker's describe_rare_libraries writes. Call it also where they are missing. */
KE_API void ke_job_depend_on_rare_libraries(ke_job *job);

/* On every file below the roots, for when what was read cannot be known. `since` is when reading
 * began, in nanoseconds from 1970 by the clock that stamps files; too early a time is safe. If
 * the tree has changed since then, the result is not used again. */
KE_API void ke_job_depend_on_tree(ke_job *job, int64_t since);

/* Analyse ------------------------------------------------------------------------------------- */

/* What this source says about another. `settings` has a KEY=VALUE a line, which the target gets
 * after its profile and before its rules. Where a target has uses with several labels, the lowest
 * `rank` keeps the plain name, and each other is a further product, `name#label`. */
KE_API void ke_job_use(ke_job *job, const char *name, const char *label, int rank,
                       const char *settings);

/* `name` only serves this source, and is not shipped unless a rule gives it a `type`. */
KE_API void ke_job_absorb(ke_job *job, const char *name);

/* Has that output made before this source is cooked, which fails if that does. Where its source
 * is absorbed too, the `type` that makes the output does not keep it shipped. Since 0.2. */
KE_API void ke_job_need_output(ke_job *job, const char *name);

/* Products ------------------------------------------------------------------------------------ */

/* What a segment holds, which tells the bundle how best to compress it. */
typedef enum ke_segment_kind {
    KE_SEGMENT_OPAQUE = 0,
    KE_SEGMENT_COMPRESSED = 1, /* will not shrink */
    KE_SEGMENT_BC1 = 2,        /* whole blocks, and so on */
    KE_SEGMENT_BC3 = 3,
    KE_SEGMENT_BC4 = 4,
    KE_SEGMENT_BC5 = 5,
    KE_SEGMENT_BC6H = 6,
    KE_SEGMENT_BC7 = 7,
    KE_SEGMENT_ASTC = 8,
    KE_SEGMENT_RGBA8 = 9,
    KE_SEGMENT_PCM16 = 10,
    KE_SEGMENT_R8 = 11, /* since 0.2, as the next three are */
    KE_SEGMENT_RG8 = 12,
    KE_SEGMENT_R16 = 13, /* whole numbers or half floats */
    KE_SEGMENT_RGBA16 = 14,
    KE_SEGMENT_KEYS = 15 /* a whole animation; since 0.2 */
} ke_segment_kind;

/* A part that a game reads by itself, such as a mip. Segments rise and do not overlap. */
typedef struct ke_segment {
    uint64_t offset;
    uint64_t size;
    uint32_t kind;   /* ke_segment_kind */
    uint32_t stride; /* bytes in a row of blocks or pixels, or in a frame; 0 if unknown */
} ke_segment;

/* The asset must be in the build, or this source fails with an error at `line`. Where one name is
 * given several times, the most eager mode wins. */
typedef struct ke_product_dependency {
    const char *name;
    ke_load_mode load;
    uint32_t line;
    uint32_t column;
    uint32_t reserved[3];
} ke_product_dependency;

#define KE_META_LIMIT 256

typedef struct ke_product_desc {
    size_t struct_size;
    const char *label;     /* NULL for the main product; made canonical like a name */
    const char *type;      /* default: the cooker's name */
    const char *extension; /* of its format, without the dot; default "bin" */
    ke_bytes bytes;
    const ke_segment *segments;
    size_t segment_count;
    const ke_product_dependency *dependencies;
    size_t dependency_count;
    ke_bytes meta;     /* up to KE_META_LIMIT bytes that a game can have without loading it */
    const char *info;  /* a JSON object for the manifest: what was chosen, and why */
    bool streamed;     /* meant to be read in pieces */
    uint64_t gpu_size; /* bytes of GPU memory, for reports */
    /* Since 0.2. One of ke_job_locales makes it a locale variant: of the main product, or else of
     * the name `variant_of`, which no source need have. */
    const char *locale;
    const char *variant_of;
} ke_product_desc;

KE_API ke_status ke_job_emit(ke_job *job, const ke_product_desc *product);

/* Bytes for another cooker. The child is keyed by content, so equal bytes with equal settings are
 * cooked once, whichever source they come from. It runs after its parent, and is not analysed. */
typedef struct ke_child_desc {
    size_t struct_size;
    const char *label;     /* of its main product; NULL makes that the parent's main product */
    const char *cooker;    /* NULL picks one by the extension */
    const char *extension; /* what ke_job_extension gives the child */
    ke_bytes bytes;
    const char *settings;       /* as for ke_job_use: the rules for the source win over them */
    const char *fixed_settings; /* those that the parent relies on, which win over everything */
} ke_child_desc;

KE_API ke_status ke_job_spawn(ke_job *job, const ke_child_desc *child);

/* Reading products back, for `verify` and `extract --decode` ---------------------------------- */

typedef struct ke_product {
    const char *name; /* NULL in a bundle without names */
    const char *type;
    ke_bytes bytes; /* aligned to 16 */
    ke_bytes meta;
    uint64_t reserved[4];
} ke_product;

typedef struct ke_decoding ke_decoding;
struct ke_decoding {
    /* Another asset of the same build, which lives until `decode` returns. With `decoded`, the
     * bytes are what that asset's own cooker decodes it to. */
    ke_status (*load)(ke_decoding *self, ke_id id, bool decoded, ke_product *out, ke_error *err);
    /* Takes the result. Where it is never called, the product is written as it is. */
    ke_status (*write)(ke_decoding *self, const char *extension, ke_bytes bytes, ke_error *err);
};

/* The cooker ---------------------------------------------------------------------------------- */

enum {
    KE_COOKER_CHEAP = 1 << 0,         /* quicker to run than to fetch from a remote cache */
    KE_COOKER_RUNS_PROGRAMS = 1 << 1, /* needs --allow-commands */
    /* A source beside an image of the same name is shipped only if something refers to it or gives
     * it a `type`. For a cooker without `analyse`. Since 0.2. */
    KE_COOKER_YIELDS_TO_EXPORTS = 1 << 2
};

typedef struct ke_cooker {
    size_t struct_size;
    const char *name;       /* the value of the `type` setting that picks it */
    const char *extensions; /* that pick it by default: no dots, separated by spaces */
    uint32_t version;       /* raise it whenever the same input would give other bytes */
    uint32_t flags;
    const ke_setting *settings;
    size_t setting_count;

    /* Optional. A quick look at the source, which may call ke_job_use and ke_job_absorb. */
    ke_status (*analyse)(ke_job *job);
    /* Emits the products. Without it, sources are shipped untouched, and never held in memory. */
    ke_status (*cook)(ke_job *job);
    /* Optional. Writes the versions of the libraries that shape the output, for the cache key. */
    void (*describe_libraries)(void *user, char *text, size_t size);

    /* Optional, for products whose type is `name` or one of `other_types`. */
    const char *other_types; /* separated by spaces */
    ke_status (*check)(const ke_product *product, ke_error *err);
    ke_status (*decode)(const ke_product *product, ke_decoding *decoding, ke_error *err);

    /* Optional. The settings that the values on a line of assets.ad go to, in order, separated by
     * spaces; `-` for one that goes to none. A value that names a file arrives as its name. */
    const char *arguments;
    /* Optional. Rough nanoseconds of work for a byte of source: costly jobs start first. */
    uint32_t cost;
    void *user; /* for describe_libraries and ke_job_user */
    /* Optional. The size from which a source, or a file that it reads, with this extension is
     * refused, unread; 0 for no limit. It is called in the pipeline's process, from any thread. */
    uint64_t (*size_limit)(const char *extension);
    /* Optional. Only sources with one of these extensions are analysed. Since 0.2. */
    const char *analysed_extensions;
    /* Optional. As describe_libraries, for those that few sources need. They are left out of the
     * cache key, so that machines which differ in them share all other results. Since 0.2. */
    void (*describe_rare_libraries)(void *user, char *text, size_t size);
} ke_cooker;

#ifdef __cplusplus
}
#endif
#endif
