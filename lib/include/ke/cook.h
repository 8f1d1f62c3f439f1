/* The whole pipeline, from your own program and with your own cookers.
 *
 *     const ke_cooker *cookers[] = { &level_cooker };
 *     ke_cook_desc desc = { .struct_size = sizeof desc, .source = "art", .output = "cooked",
 *                           .cookers = cookers, .cooker_count = 1 };
 *     ke_error err;
 *     if (ke_cook(&desc, NULL, &err) != KE_OK)
 *         fprintf(stderr, "%s\n", err.message);
 *
 * Link the pkg-config module ke-cook.
 *
 * ke_cook forks its workers from the calling process, so call it before you start threads that
 * could hold a lock which a cooker needs. On Windows it runs the program again: see ke_cook_main.
 */
#ifndef KE_COOK_H
#define KE_COOK_H

#include <ke/cooker.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ke_severity {
    KE_SEVERITY_NOTE = 0,
    KE_SEVERITY_WARNING = 1,
    KE_SEVERITY_ERROR = 2
} ke_severity;

/* Lives until the callback returns. */
typedef struct ke_message {
    ke_severity severity;
    const char *path; /* of the file that it is about, or NULL */
    uint32_t line;    /* from 1; 0 where there is none */
    uint32_t column;
    const char *text;
} ke_message;

typedef struct ke_cook_desc {
    size_t struct_size;
    const char *source;          /* the source tree; default "." */
    const char *output;          /* default "build/assets/<profile>" */
    const char *profile;         /* default "desktop" */
    const char *cache;           /* default $KE_ASSETS_CACHE, else the XDG cache folder */
    const char *const *settings; /* "KEY=VALUE", as --set gives them */
    size_t setting_count;
    /* Beside the built-in ones. A later cooker takes over an earlier one's name and extensions. */
    const ke_cooker *const *cookers;
    size_t cooker_count;
    uint32_t jobs; /* default: the cores that the process may use */
    bool allow_commands;
    /* Optional. Called from any thread, but by one at a time. */
    void (*on_message)(void *user, const ke_message *message);
    void *user;
} ke_cook_desc;

typedef struct ke_cook_summary {
    /* Each shipped source counts in one of these four. */
    uint64_t cooked;
    uint64_t cached;
    uint64_t unchanged;
    uint64_t failed;
    uint64_t skipped;  /* working files and other engines' sidecars that no rule ships */
    uint64_t absorbed; /* files that only serve another */
    uint64_t assets;
    uint64_t bytes;    /* of all assets */
    uint64_t warnings; /* about the tree; not those about a cache or the saved state */
    uint64_t copied;   /* of the cooked: those that are shipped untouched */
    uint64_t reserved[14];
} ke_cook_summary;

/* On Windows a worker is your own program, run again. Call this at the start of main, with the
 * cookers that you will give ke_cook, in the same order. In a worker it never returns, so a cooker
 * sees only what was set up before it. Other systems do not need it, and there it does nothing. */
KE_API void ke_cook_main(const ke_cooker *const *cookers, size_t cooker_count);

/* Cooks a tree and publishes its manifest. KE_ERR_ASSET means that some sources failed and the
 * rest were published; KE_ERR_CONFIG, that nothing was done. `summary` may be NULL. */
KE_API ke_status ke_cook(const ke_cook_desc *desc, ke_cook_summary *summary, ke_error *err);

/* "note", "warning" or "error". */
KE_API const char *ke_severity_name(ke_severity severity);

#ifdef __cplusplus
}
#endif
#endif
