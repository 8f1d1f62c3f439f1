/* Cooks a .blend file as a model, by having the user's Blender export it. */
#include "cookers/command/run.h"
#include "cookers/common/job_arena.h"
#include "runtime/bytes.h"

static const uint8_t script[] = {
#include "blender_export.inc"
};

static const ke_setting settings[] = {
    { .key = "blender.program",
      .initial = "blender",
      .help = "Blender's program, as a path or a name on PATH." },
    { .key = "blender.options",
      .kind = KE_SETTING_LIST,
      .help = "NAME=VALUE pairs for Blender's glTF exporter, such as export_lights=false." },
};

static ke_texts arguments_of(ke_job *job)
{
    /* The user's preferences, and any script in the file, stay out of the result. */
    const char *const fixed[] = {
        ke_job_text(job, "blender.program"),
        "--background",
        "--factory-startup",
        "--disable-autoexec",
        "{input}",
        "--python-exit-code",
        "1",
        "--python-expr",
        "import sys; exec(sys.stdin.read())",
        "--",
        "{output}",
    };
    const ke_texts options = ke_job_list(job, "blender.options");
    const size_t count = KEI_COUNT(fixed) + options.count;
    const char **all = KEI_NEW(kei_job_arena(job), const char *, count);
    for (size_t i = 0; i < count; i++)
        all[i] = i < KEI_COUNT(fixed) ? fixed[i] : options.items[i - KEI_COUNT(fixed)];
    return (ke_texts){ .items = all, .count = count };
}

static ke_status cook(ke_job *job)
{
    /* The exporter walks some sets, whose order follows from Python's hashes. */
    static const char *const environment[] = { "PYTHONHASHSEED=0" };
    const kei_converter_call converter = {
        .arguments = arguments_of(job),
        .environment = { .items = environment, .count = KEI_COUNT(environment) },
        .extension = "glb",
        .cooker = "model",
        .input = { script, sizeof script },
        .file_limit = UINT64_C(1) << 32,
        .program_key = "blender.program",
        .limit_advice = ", which is all that a GLB holds",
        .failure_advice = "; if a newer Blender saved the file, name that one in blender.program",
        .diagnoses = true,
    };
    return kei_run_converter(job, &converter);
}

const ke_cooker kei_blender_cooker = {
    .struct_size = sizeof(ke_cooker),
    .name = "blender",
    .version = 2,
    .flags = KE_COOKER_RUNS_PROGRAMS,
    .settings = settings,
    .setting_count = KEI_COUNT(settings),
    .cook = cook,
    .cost = 10000,
};
