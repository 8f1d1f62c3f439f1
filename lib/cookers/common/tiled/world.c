/* A world's pattern is a Perl regular expression, whose two groups give a map's column and row. */
#include "cookers/common/tiled/tiled.h"

#include "base/decimal.h"
#include "base/glob.h"
#include "build_config.h"

#ifdef KE_HAVE_PCRE2
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#endif

enum {
    PATTERN_LIMIT = 64,
    STEP_LIMIT = 100000, /* of matching one name */
};

static void add_map(ke_job *job, kei_world_maps *maps, kei_world_map map)
{
    maps->items = kei_arena_grow(kei_job_arena(job), maps->items, maps->count, sizeof map);
    maps->items[maps->count++] = map;
}

#ifdef KE_HAVE_PCRE2

static ke_texts files_beside(const kei_json_file *file)
{
    const char *name = ke_job_beside(file->job, file->name, "_");
    const size_t folder_length = name ? strlen(name) - 1 : 0;
    kei_arena *arena = kei_job_arena(file->job);
    const char *folder = kei_glob_escape(arena, name, folder_length);
    const ke_texts within = ke_job_glob(file->job, kei_arena_format(arena, "/%s*", folder));

    const char **beside = ke_job_alloc(file->job, within.count, sizeof *beside);
    size_t count = 0;
    for (size_t i = 0; i < within.count; i++) {
        if (strlen(within.items[i]) > folder_length &&
            !strchr(within.items[i] + folder_length, '/'))
            beside[count++] = within.items[i] + folder_length;
    }
    return (ke_texts){ beside, count };
}

static double group_number(const char *name, const PCRE2_SIZE *group)
{
    int64_t number = 0;
    if (group[0] != PCRE2_UNSET)
        kei_scan_integer(name + group[0], name + group[1], &number);
    return (double)number;
}

static void match_files(kei_json_file *file, const kei_json *pattern, const pcre2_code *code,
                        kei_world_maps *maps)
{
    const ke_texts names = files_beside(file);
    pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, NULL);
    pcre2_match_context *limits = pcre2_match_context_create(NULL);
    if (!match || !limits)
        ke_job_out_of_memory(file->job);
    pcre2_set_match_limit(limits, STEP_LIMIT);
    for (size_t i = 0; i < names.count && !file->failed; i++) {
        const char *name = names.items[i];
        const int result = pcre2_match(code, (PCRE2_SPTR)name, strlen(name), 0, 0, match, limits);
        const PCRE2_SIZE *groups = pcre2_get_ovector_pointer(match);
        if (result > 0)
            add_map(file->job, maps,
                    (kei_world_map){ name, pattern, true, group_number(name, groups + 2),
                                     group_number(name, groups + 4) });
        else if (result != PCRE2_ERROR_NOMATCH)
            kei_json_file_error(file, pattern->offset,
                                "matching \"%s\" takes more than the limit of %d steps", name,
                                STEP_LIMIT);
    }
    pcre2_match_context_free(limits);
    pcre2_match_data_free(match);
}

static void add_matches(kei_json_file *file, const kei_json *pattern, const kei_json *regexp,
                        kei_world_maps *maps)
{
    int fault;
    PCRE2_SIZE at;
    pcre2_code *code = /* caseless, as names are */
        pcre2_compile((PCRE2_SPTR)regexp->text, regexp->count, PCRE2_CASELESS | PCRE2_UTF, &fault,
                      &at, NULL);
    uint32_t group_count = 0;
    PCRE2_UCHAR cause[128] = "it needs two groups, for the column and the row";
    if (code)
        pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &group_count);
    else
        pcre2_get_error_message(fault, cause, sizeof cause);
    if (group_count == 2)
        match_files(file, pattern, code, maps);
    else
        kei_json_file_error(file, regexp->offset, "\"%s\" is no pattern for maps: %s", regexp->text,
                            (const char *)cause);
    pcre2_code_free(code);
}

#else

static void add_matches(kei_json_file *file, const kei_json *pattern, const kei_json *regexp,
                        kei_world_maps *maps)
{
    (void)pattern;
    (void)maps;
    kei_json_file_error(file, regexp->offset,
                        "this build cannot match a world's patterns; install libpcre2-dev, and "
                        "build again");
}

#endif

/* Those of an early version do not say what they are. */
bool kei_is_tiled_world(const kei_json_file *file, const kei_json *root)
{
    const char *type = kei_json_string(kei_json_member(root, "type"));
    const char *extension =
        file->name ? kei_path_extension(file->name) : ke_job_extension(file->job);
    return root && root->kind == KEI_JSON_OBJECT && strcmp(type ? type : extension, "world") == 0;
}

kei_world_maps kei_tiled_world_maps(kei_json_file *file, const kei_json *root)
{
    kei_world_maps maps = { 0 };
    const kei_json *listed = kei_json_member(root, "maps");
    KEI_JSON_EACH(entry, listed) {
        const kei_json *path = kei_json_member(entry, "fileName");
        if (kei_tiled_is_path(path))
            add_map(file->job, &maps, (kei_world_map){ .path = path->text, .entry = entry });
    }
    const kei_json *patterns = kei_json_member(root, "patterns");
    if (patterns && patterns->first && patterns->count > PATTERN_LIMIT) {
        kei_json_file_error(file, patterns->offset, "a world may have up to %d patterns",
                            PATTERN_LIMIT);
        return maps;
    }
    KEI_JSON_EACH(pattern, patterns) {
        const kei_json *regexp = kei_json_member(pattern, "regexp");
        if (kei_json_string(regexp))
            add_matches(file, pattern, regexp, &maps);
    }
    return maps;
}
