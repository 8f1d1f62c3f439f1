/* The real command line, which at its end writes to the file $KE_WORK_FILE how many steps of
 * searching its own process has taken: names taken apart, compared or matched, queries of jobs
 * answered, and files read for them. Unlike a time, that is the same in every run. */
#include "base/text.h"
#include "graph/contents.h"
#include "graph/job.h"
#include "pipeline/pipeline.h"

#include <stdio.h>
#include <stdlib.h>

static atomic_ullong steps;

#define COUNTED(type, name, parameters, arguments) \
    type __real_##name parameters;                 \
    type __wrap_##name parameters;                 \
    type __wrap_##name parameters                  \
    {                                              \
        steps++;                                   \
        return __real_##name arguments;            \
    }

COUNTED(const char *, kei_path_file_name, (const char *path), (path))
COUNTED(bool, kei_glob_matches, (const kei_glob *glob, const char *name), (glob, name))
COUNTED(bool, kei_glob_matches_entry, (const kei_glob *glob, const char *name, bool is_folder),
        (glob, name, is_folder))
COUNTED(ke_status, kei_contents_load,
        (kei_sources * sources, kei_tree_file *file, kei_arena *arena, ke_bytes *out,
         ke_error *err),
        (sources, file, arena, out, err))
COUNTED(ke_status, kei_job_query,
        (const kei_job *job, kei_cooker_query_kind kind, ke_bytes text, kei_buffer *result,
         kei_file *file, ke_error *err),
        (job, kind, text, result, file, err))

void __real_kei_nearest_offer(kei_nearest *nearest, const char *candidate);
void __wrap_kei_nearest_offer(kei_nearest *nearest, const char *candidate);

void __wrap_kei_nearest_offer(kei_nearest *nearest, const char *candidate)
{
    steps++;
    __real_kei_nearest_offer(nearest, candidate);
}

void __real_kei_pipeline_close(kei_pipeline *pipeline);
void __wrap_kei_pipeline_close(kei_pipeline *pipeline);

void __wrap_kei_pipeline_close(kei_pipeline *pipeline)
{
    __real_kei_pipeline_close(pipeline);
    const char *path = getenv("KE_WORK_FILE");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (!file)
        return;
    fprintf(file, "%llu\n", (unsigned long long)steps);
    fclose(file);
}
