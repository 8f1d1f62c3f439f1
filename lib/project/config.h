/* ke-assets.json, for one profile and one command line. */
#ifndef KE_PROJECT_CONFIG_H
#define KE_PROJECT_CONFIG_H

#include "project/document.h"
#include "project/file_role.h"
#include "project/locale.h"

#define KEI_ROOT_LIMIT 64

typedef struct kei_rule {
    kei_glob *globs;
    size_t glob_count;
    kei_assignments settings;
    const kei_json *match; /* in the project's config; NULL for a rule of a pool's own */
} kei_rule;

/* The source folder, or a pool. Its globs are matched against names without `prefix`. */
typedef struct kei_root {
    const char *prefix;    /* "" or "pool:" */
    const char *path;      /* as the user knows it, for messages */
    const char *real_path; /* absolute, and with no link in it */
    bool is_archive;       /* `path` is then the archive, and `real_path` its unpacked copy */
    kei_glob *ignored;
    size_t ignored_count;
    kei_rule *rules;
    size_t rule_count;
} kei_root;

typedef enum kei_platform {
    KEI_PLATFORM_DESKTOP,
    KEI_PLATFORM_MOBILE,
    KEI_PLATFORM_WEB,
} kei_platform;

typedef struct kei_config_request {
    const kei_registry *registry;
    const char *source;
    const char *profile;         /* NULL is "desktop" */
    const char *const *settings; /* KEY=VALUE */
    size_t setting_count;
    /* Optional. Gives a folder that holds the contents of an archive, for a pool that is one. */
    ke_status (*unpack)(void *user, const char *archive, kei_arena *arena, const char **folder,
                        ke_error *err);
    void *user;
} kei_config_request;

typedef struct kei_config {
    const kei_registry *registry;
    /* For those who own a section of it: `bundles`, `emit`. Copy it and set your own `err`. */
    kei_document document;
    kei_root roots[KEI_ROOT_LIMIT]; /* the source folder first */
    size_t root_count;
    const char *pool_names; /* separated by spaces */
    const char *profile;
    kei_platform platform; /* the built-in profile that it extends */
    kei_assignments profile_settings;
    kei_assignments overrides; /* --set */
    kei_locales locales;
    /* Each cooker's values before any assignment; the last row is for the general settings. */
    const char **defaults[KEI_COOKER_LIMIT + 1];
    ke_hash fingerprint; /* of all that went into it */
} kei_config;

/* Fails with KE_ERR_CONFIG, a path and a line. All of `config` lives in `arena`. */
ke_status kei_config_load(kei_config *config, kei_arena *arena, const kei_config_request *request,
                          ke_error *err);

/* The root that an absolute path lies in, or NULL. Of a pool inside another root, the pool. */
const kei_root *kei_config_root_of(const kei_config *config, const char *real_path);

/* The index of the pool whose prefix starts a name or a glob; else 0, the source folder's. */
size_t kei_config_root_of_name(const kei_config *config, const char *name);

/* A path below a root as the user knows it. */
const char *kei_root_shown_path(const kei_root *root, const char *path, kei_path *out);

#endif
