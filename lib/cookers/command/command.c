/* Cooks a source by running the program that a rule names. man/cookers.md is the guide. */
#include "cookers/command/reads.h"
#include "cookers/command/run.h"
#include "runtime/bytes.h"

static const ke_setting settings[] = {
    { .key = "command.run",
      .kind = KE_SETTING_LIST,
      .help = "The program and its arguments, in which {input}, {output} and {depfile} stand for "
              "paths; without {output}, the result is its standard output." },
    { .key = "command.version",
      .help = "Any text; change it to cook again after a change that is in no file, such as one to "
              "the environment." },
    { .key = "command.output",
      .help = "The extension of the result, such as png, which picks the cooker that it goes on "
              "to; without one it is shipped as it is." },
    { .key = "command.cooker",
      .help = "The cooker that the result goes on to, where its extension should not decide." },
    { .key = "command.reads",
      .kind = KE_SETTING_LIST,
      .help = "Globs of source files that the result follows, even where the program does not open "
              "them." },
    { .key = "command.environment",
      .kind = KE_SETTING_LIST,
      .help = "NAME=VALUE pairs to add to the program's environment." },
    { .key = "command.file_mib",
      .kind = KE_SETTING_INTEGER,
      .initial = "4096",
      .minimum = 1,
      .maximum = 1e8,
      .help = "The most MiB that the program may print, or write to any one file." },
};

static ke_status check_settings(ke_job *job)
{
    const ke_texts arguments = ke_job_list(job, "command.run");
    if (arguments.count == 0)
        return ke_job_error(job, NULL, "the type is command, but command.run names no program");
    if (strstr(arguments.items[0], "{input}") && strchr(arguments.items[0], ' '))
        return ke_job_error(job, NULL,
                            "command.run must be a list, with an item for each argument");
    for (size_t i = 0; i < arguments.count; i++) {
        /* Such an argument is code for a shell or an interpreter, where a name could be run. */
        if (strstr(arguments.items[i], "{input}") &&
            strpbrk(arguments.items[i], " \t\n\"'`$;|&<>("))
            return ke_job_error(job, NULL,
                                "command.run has {input} inside \"%s\", where a file's name could "
                                "be taken for code; pass {input} as an argument of its own",
                                arguments.items[i]);
    }
    if (strpbrk(ke_job_text(job, "command.output"), "/\\. "))
        return ke_job_error(job, NULL, "command.output must be an extension alone, such as png");

    const ke_texts variables = ke_job_list(job, "command.environment");
    for (size_t i = 0; i < variables.count; i++) {
        if (!strchr(variables.items[i], '='))
            return ke_job_error(job, NULL, "\"%s\" in command.environment is not NAME=VALUE",
                                variables.items[i]);
    }
    return KE_OK;
}

static ke_status cook_command(ke_job *job)
{
    const kei_converter_call converter = {
        .arguments = ke_job_list(job, "command.run"),
        .environment = ke_job_list(job, "command.environment"),
        .reads = ke_job_list(job, "command.reads"),
        .extension = ke_job_text(job, "command.output"),
        .cooker = ke_job_text(job, "command.cooker"),
        .file_limit = (uint64_t)ke_job_integer(job, "command.file_mib") << 20,
        .program_key = "command.run",
        .limit_advice = "; if it should write that much, raise command.file_mib",
        .failure_advice = "",
    };
    return check_settings(job) == KE_OK ? kei_run_converter(job, &converter) : KE_ERR_ASSET;
}

const ke_cooker kei_command_cooker = {
    .struct_size = sizeof(ke_cooker),
    .name = "command",
    .version = 4,
    .flags = KE_COOKER_RUNS_PROGRAMS,
    .settings = settings,
    .setting_count = KEI_COUNT(settings),
    .analyse = kei_command_absorb_scripts,
    .cook = cook_command,
    .cost = 10000,
};
