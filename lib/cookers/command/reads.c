#include "cookers/command/reads.h"

#include "base/file.h"
#include "base/text.h"
#include "cookers/command/depfile.h"
#include "cookers/setting_glob.h"
#include "pipeline/job.h"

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

int64_t kei_command_clock(void)
{
    kei_file file = { 0 };
    kei_stamp stamp = { 0 };
    if (kei_file_create_in_memory(&file, NULL) == KE_OK)
        kei_file_stamp(&file, &stamp, NULL);
    kei_file_close(&file, NULL);
    return stamp.changed;
}

/* A time still to come is from another clock, and says nothing. */
static bool is_during_run(const kei_command_reads *reads, int64_t time)
{
    return time > reads->started && time <= kei_command_clock();
}

/* `name` NULL is the source. What the job has recorded must be what the command saw. */
static ke_status check_unchanged(const kei_command_reads *reads, const char *name)
{
    const char *path = kei_job_disk_path(reads->job, name);
    kei_stamp stamp;
    if (path && kei_file_stat(path, &stamp) == KEI_FILE_REGULAR &&
        !is_during_run(reads, stamp.changed))
        return KE_OK;
    return ke_job_error(reads->job, NULL, "%s changed while the command ran; cook again",
                        name ? name : "the source");
}

static ke_status record(const kei_command_reads *reads, const char *name)
{
    ke_bytes bytes;
    return ke_job_read(reads->job, name, &bytes) ? check_unchanged(reads, name) : KE_OK;
}

static const char *from_root(const kei_command_reads *reads, const char *path, kei_path *joined)
{
    return path[0] == '/' ? path : kei_path_join(joined, reads->root, path);
}

static void warn_untracked(const kei_command_reads *reads, const char *path, size_t others)
{
    const char *more = kei_arena_format(kei_job_arena(reads->job), " (and %zu more)", others);
    ke_job_warning(reads->job, NULL,
                   "the command reads %s%s, which is ignored or outside the source tree, so a "
                   "change to it goes unnoticed; move it into the tree, or raise command.version "
                   "when it changes",
                   path, others > 0 ? more : "");
}

static ke_status record_argument(const kei_command_reads *reads, const char *argument)
{
    const char *path = path_in(argument);
    const char *name = name_in(reads->job, argument);
    kei_path joined;
    if (path[0] == '/')
        return record(reads, kei_job_name_at(reads->job, path));
    if (!ke_job_exists(reads->job, name) &&
        kei_file_stat(from_root(reads, path, &joined), NULL) == KEI_FILE_REGULAR)
        warn_untracked(reads, path, 0);
    return record(reads, name);
}

/* These are no errors, since the program may well do without the file. */
static void warn_of_glob(ke_job *job, const char *pattern, size_t matches)
{
    if (kei_job_glob_is_ignored(job, kei_setting_glob_at_home(job, pattern)))
        ke_job_warning(job, NULL,
                       "command.reads has \"%s\", but a change to a file that \"ignore\" covers "
                       "goes unnoticed; take it out of \"ignore\", or narrow the glob",
                       pattern);
    else if (matches == 0)
        ke_job_warning(job, NULL,
                       "command.reads has \"%s\", which matches no source file; a change to a "
                       "file that is ignored, hidden or outside the source tree goes unnoticed",
                       pattern);
}

static ke_status record_glob(const kei_command_reads *reads, const char *pattern)
{
    const ke_texts names = kei_setting_glob(reads->job, pattern);
    warn_of_glob(reads->job, pattern, names.count);
    ke_status status = KE_OK;
    for (size_t i = 0; i < names.count && status == KE_OK; i++)
        status = record(reads, names.items[i]);
    return status;
}

ke_status kei_command_record_named(const kei_command_reads *reads)
{
    ke_status status = check_unchanged(reads, NULL);
    const ke_texts arguments = ke_job_list(reads->job, "command.run");
    for (size_t i = 0; i < arguments.count && status == KE_OK; i++)
        status = record_argument(reads, arguments.items[i]);

    const ke_texts globs = ke_job_list(reads->job, "command.reads");
    for (size_t i = 0; i < globs.count && status == KE_OK; i++)
        status = record_glob(reads, globs.items[i]);
    return status;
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

ke_status kei_command_record_depfile(const kei_command_reads *reads, const char *path)
{
    ke_texts paths = { 0 };
    ke_status status = load_depfile(reads->job, path, &paths);
    const char *first_untracked = NULL;
    size_t untracked = 0;
    for (size_t i = 0; i < paths.count && status == KE_OK; i++) {
        kei_path joined;
        const char *absolute = from_root(reads, paths.items[i], &joined);
        const char *name = kei_job_name_at(reads->job, absolute);
        if (!name && kei_file_stat(absolute, NULL) == KEI_FILE_MISSING)
            name = name_in(reads->job, paths.items[i]); /* its absence is the read */
        if (name)
            status = record(reads, name);
        else if (!kei_path_is_within(absolute, reads->scratch) && untracked++ == 0)
            first_untracked = paths.items[i];
    }
    if (untracked > 0)
        warn_untracked(reads, first_untracked, untracked - 1);
    return status;
}
