#include "pipeline/ignored.h"

#include "base/text.h"

static const kei_root *root_of_name(const kei_config *config, const char *name)
{
    for (size_t i = 1; i < config->root_count; i++) {
        if (kei_starts_with(name, config->roots[i].prefix))
            return &config->roots[i];
    }
    return config->roots;
}

/* As the scan would decide on its way down to a canonical name. */
static bool covers(const kei_config *config, const char *name, bool is_folder)
{
    const kei_root *root = root_of_name(config, name);
    kei_path path;
    kei_path_join(&path, name + strlen(root->prefix), "");
    while (!kei_globs_ignore(root->ignored, root->ignored_count, path.text, is_folder)) {
        char *slash = strrchr(path.text, '/');
        if (!slash)
            return false;
        *slash = '\0';
        is_folder = true;
    }
    return true;
}

/* A name that stands for all that a glob matches: its wildcards are taken as characters. */
static const char *sample_of(const kei_glob *glob, const char *prefix, kei_path *out)
{
    char *end = out->text + strlen(kei_path_join(out, prefix, ""));
    for (const char *at = glob->pattern; *at && end < out->text + sizeof out->text - 1; at++) {
        if (*at != '\\')
            *end++ = *at;
    }
    *end = '\0';
    return out->text;
}

static bool meets(const kei_config *config, const kei_glob *glob)
{
    kei_path sample;
    if (covers(config, sample_of(glob, "", &sample), glob->folder_only))
        return true;
    const kei_root *root = root_of_name(config, glob->pattern);
    for (size_t i = 0; i < root->ignored_count; i++) {
        const kei_glob *entry = &root->ignored[i];
        const char *name = sample_of(entry, root->prefix, &sample);
        if (kei_glob_matches(glob, name) && covers(config, name, entry->folder_only))
            return true;
    }
    return false;
}

bool kei_ignore_meets_glob(const kei_config *config, const char *pattern)
{
    kei_arena arena = { 0 };
    kei_glob glob;
    const bool met =
        kei_glob_compile(&arena, pattern, &glob, NULL) == KE_OK && meets(config, &glob);
    kei_arena_free(&arena);
    return met;
}
