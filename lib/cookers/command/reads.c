#include "cookers/command/reads.h"

#include "base/text.h"
#include "cookers/command/depfile.h"
#include "cookers/common/job_arena.h"
#include "cookers/common/setting_glob.h"
#include "os/file.h"

#include <string.h>

#define SCRIPT_EXTENSIONS "sh bash py js mjs cjs ts lua rb pl awk jq"

/* The part of an argument that may be a path from the root: all, or the value of `--option=`. */
static const char *path_in(const char *argument)
{
    const char *equals = strchr(argument, '=');
    const char *path = argument[0] == '-' && equals ? equals + 1 : argument;
    while (kei_starts_with(path, "./"))
        path += 2;
    return path;
}

static const char *name_in(ke_job *job, const char *argument)
{
    const char *path = path_in(argument);
    return kei_starts_with(path, "../") ? NULL : ke_job_locate(job, NULL, path);
}

ke_status kei_command_absorb_scripts(ke_job *job)
{
    const ke_texts arguments = ke_job_list(job, "command.run");
    for (size_t i = 0; i < arguments.count; i++) {
        const char *name = name_in(job, arguments.items[i]);
        ke_bytes bytes;
        if (!ke_job_read(job, name, &bytes))
            continue;
        if (i == 0 || kei_starts_with((const char *)bytes.data, "#!") ||
            kei_word_index(SCRIPT_EXTENSIONS, kei_path_extension(name)) >= 0)
            ke_job_absorb(job, name);
    }
    return KE_OK;
}

/* An argument that names no file yet is mostly no path at all. Where it is, the command is seen to
 * look for it. */
static void declare_argument(kei_inputs *inputs, const char *argument)
{
    const char *path = path_in(argument);
    kei_path joined;
    kei_path_join(&joined, kei_path_is_absolute(path) ? "" : inputs->root, path);
    if (kei_file_stat(joined.text, NULL) == KEI_FILE_REGULAR)
        kei_inputs_declare(inputs, path);
}

static void declare_glob(kei_inputs *inputs, const char *pattern)
{
    const ke_texts names = kei_setting_glob(inputs->job, pattern);
    if (names.count == 0)
        ke_job_warning(inputs->job, NULL, "command.reads has \"%s\", which matches no source file",
                       pattern);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = ke_job_disk_path(inputs->job, names.items[i]);
        if (path)
            kei_inputs_declare(inputs, path);
    }
}

void kei_command_declare_named(kei_inputs *inputs, ke_texts arguments, ke_texts globs)
{
    kei_inputs_declare_program(inputs, arguments.items[0]);
    for (size_t i = 1; i < arguments.count; i++)
        declare_argument(inputs, arguments.items[i]);
    for (size_t i = 0; i < globs.count; i++)
        declare_glob(inputs, globs.items[i]);
}

static ke_status load_depfile(ke_job *job, const char *path, ke_texts *paths)
{
    kei_arena *arena = kei_job_arena(job);
    ke_bytes bytes;
    ke_error err;
    if (kei_file_load(arena, path, &bytes, NULL) != KE_OK)
        return ke_job_error(job, NULL, "the command wrote no file at {depfile}");
    if (kei_text_decode(arena, bytes, &bytes, &err) != KE_OK ||
        kei_depfile_parse(arena, kei_arena_copy(arena, bytes.data, bytes.size), paths, &err) !=
            KE_OK)
        return ke_job_error(job, NULL, "line %u of the command's depfile: %s", err.line,
                            err.message);
    return KE_OK;
}

ke_status kei_command_declare_depfile(kei_inputs *inputs, const char *path)
{
    ke_texts paths = { 0 };
    const ke_status status = load_depfile(inputs->job, path, &paths);
    for (size_t i = 0; status == KE_OK && i < paths.count; i++)
        kei_inputs_declare(inputs, paths.items[i]);
    return status;
}
