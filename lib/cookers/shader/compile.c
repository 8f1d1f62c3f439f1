/* Runs the compiler on one stage: serves its includes, and turns its log into messages. */
#include "cookers/shader/compile.h"

#include "base/hash.h"
#include "base/text.h"
#include "cookers/common/job_arena.h"
#include "runtime/bytes.h"

#include <stdlib.h>

#define ERROR_LIMIT 20

typedef struct message {
    ke_place place;
    const char *text;
    bool is_error;
} message;

void kei_shader_warn(kei_shader_program *program, const ke_place *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = kei_arena_vformat(program->arena, format, arguments);
    va_end(arguments);
    const uint64_t key = ke_id_of(text) + (at && at->file ? ke_id_of(at->file) + at->line : 0);
    if (kei_table_add(&program->history->warned, key, 0) == KEI_ABSENT)
        ke_job_warning(program->job, at, "%s", text);
}

/* Includes ------------------------------------------------------------------------------------- */

static void add_file(kei_shader_attempt *run, kei_shader_file *file)
{
    kei_arena *arena = run->program->arena;
    run->files = kei_arena_grow(arena, run->files, run->file_count, sizeof file);
    run->texts = kei_arena_grow(arena, run->texts, run->file_count, sizeof *run->texts);
    run->texts[run->file_count] = kei_shader_rewrite(arena, run->unit, file, run->rewrites);
    run->files[run->file_count++] = file;
}

/* A guarded file may be entered again while it is open, but then includes nothing more. So a cycle
 * is one only where a file is open twice. NULL where there is none. */
static const char *describe_cycle(const kei_shader_attempt *run, size_t depth)
{
    size_t first = 0;
    while (run->chain[first] != run->chain[depth - 1])
        first++;
    if (first == depth - 1)
        return NULL;
    const char *chain = run->files[run->chain[first]]->name;
    for (size_t i = first + 1; i < depth; i++)
        chain = kei_arena_format(run->program->arena, "%s -> %s", chain,
                                 run->files[run->chain[i]]->name);
    return kei_arena_format(run->program->arena, "the includes form a cycle: %s", chain);
}

static const char *describe_missing(const kei_shader_attempt *run, const char *from,
                                    const char *path)
{
    ke_job *job = run->program->job;
    const char *name = ke_job_beside(job, from, path);
    if (!name)
        return kei_arena_format(run->program->arena, "\"%s\" lies outside the source tree", path);
    const char *nearest = ke_job_nearest(job, name);
    if (nearest)
        return kei_arena_format(run->program->arena, "cannot find \"%s\"; did you mean %s?", path,
                                nearest);
    return kei_arena_format(run->program->arena,
                            "cannot find \"%s\" beside this file, in shader.include_paths or at "
                            "the root",
                            path);
}

static size_t index_of(kei_shader_file *const *files, size_t count, const char *name)
{
    size_t index = 0;
    while (index < count && strcmp(files[index]->name, name) != 0)
        index++;
    return index;
}

kei_shader_file *kei_shader_find_file(const kei_shader_program *program, const char *from,
                                      const char *path)
{
    kei_shader_history *known = program->history;
    const uint64_t key = XXH3_64bits_withSeed(path, strlen(path), ke_id_of(from));
    size_t index = kei_table_get(&known->included, key);
    if (index != KEI_ABSENT)
        return known->files[index];

    const char *name = kei_shader_find_include(program->job, from, path);
    if (!name)
        return NULL;
    index = index_of(known->files, known->file_count, name);
    if (index == known->file_count) {
        kei_shader_file *file = kei_shader_file_read(program->job, name);
        if (!file)
            return NULL;
        known->files =
            kei_arena_grow(kei_job_arena(program->job), known->files, index, sizeof file);
        known->files[known->file_count++] = file;
    }
    kei_table_add(&known->included, key, (uint32_t)index);
    return known->files[index];
}

/* Why the file that is open at `depth` may include no other, or NULL. */
static const char *refusal(const kei_shader_attempt *run, size_t depth)
{
    kei_arena *arena = run->program->arena;
    if (depth > KEI_SHADER_DEPTH_LIMIT)
        return kei_arena_format(arena, "the includes nest deeper than the limit of %d",
                                KEI_SHADER_DEPTH_LIMIT);
    if (run->includes > KEI_SHADER_INCLUDE_LIMIT)
        return kei_arena_format(arena, "the stage has more includes than the limit of %d",
                                KEI_SHADER_INCLUDE_LIMIT);
    return describe_cycle(run, depth);
}

static kei_included include(void *context, const char *path, size_t depth)
{
    kei_shader_attempt *run = context;
    kei_arena *arena = run->program->arena;
    run->includes++;
    const char *refused = refusal(run, depth);
    if (refused)
        return (kei_included){ .text = refused };

    const char *from = run->files[run->chain[depth - 1]]->name;
    kei_shader_file *file = kei_shader_find_file(run->program, from, path);
    if (!file)
        return (kei_included){ .text = describe_missing(run, from, path) };
    if (file->is_binary)
        return (kei_included){ .text = kei_arena_format(arena, "%s is not text", file->name) };

    const size_t index = index_of(run->files, run->file_count, file->name);
    const bool is_new = index == run->file_count;
    if (is_new)
        add_file(run, file);
    run->chain[depth] = index;
    const bool skipped = !is_new && kei_shader_find_pragma(file, "once");
    return (kei_included){ kei_arena_format(arena, "@%zu", index),
                           skipped ? "\n" : run->texts[index] };
}

/* The log -------------------------------------------------------------------------------------- */

/* Takes "@file:line: " or "@file(line): " off the front of `text`. */
static char *read_place(const kei_shader_attempt *run, char *text, ke_place *place)
{
    *place = (ke_place){ .file = run->files[0]->name };
    char *rest;
    const size_t index = text[0] == '@' ? strtoul(text + 1, &rest, 10) : run->file_count;
    if (index >= run->file_count || !*rest)
        return text;
    place->file = run->files[index]->name;
    place->line = (uint32_t)strtoul(rest + 1, &rest, 10);
    return rest + strspn(rest, "): ");
}

static const char *tidy(char *text)
{
    for (char *at; (at = strstr(text, KEI_HIDDEN_PREFIX));)
        memmove(at, kei_shader_own_name(at), strlen(kei_shader_own_name(at)) + 1);
    char *ours = strstr(text, " for header name: ");
    if (ours && kei_starts_with(text, "'#include' : ")) {
        *ours = '\0';
        return text + strlen("'#include' : ");
    }
    for (size_t end = strlen(text); end > 0 && text[end - 1] == ' '; end--)
        text[end - 1] = '\0';
    if (kei_starts_with(text, "'' :"))
        text += strlen("'' :");
    return text + strspn(text, " ");
}

/* These say nothing, or speak of what we make up for. */
static bool is_noise(const char *line)
{
    return !line[0] || strstr(line, "compilation terminated") ||
           strstr(line, " compilation errors.  No code generated") ||
           strstr(line, "Ignoring initializer for uniform") ||
           strstr(line, "ignoring layout qualifier for uniform location") ||
           strstr(line, "need to transform to legalize") ||
           strstr(line, "all default precisions are highp") ||
           strstr(line, "\"precision mediump int; precision highp float;\"");
}

/* Steps through a copy of the log, which it cuts up. */
static bool next_message(const kei_shader_attempt *run, char **log, message *out)
{
    for (char *line; (line = strsep(log, "\n"));) {
        if (is_noise(line))
            continue;
        const bool is_warning = strncasecmp(line, "warning: ", strlen("warning: ")) == 0;
        const bool continues = *line == ' ' && run->spirv.words; /* a warning's further line */
        out->is_error = !is_warning && !continues;
        if (is_warning || kei_starts_with(line, "ERROR: "))
            line = strchr(line, ' ') + 1;
        out->text = tidy(read_place(run, line, &out->place));
        return true;
    }
    return false;
}

ke_status kei_shader_report(const kei_shader_attempt *run)
{
    kei_shader_program *program = run->program;
    char *log = kei_arena_string(program->arena, run->log);
    size_t errors = 0;
    for (message said; errors < ERROR_LIMIT && next_message(run, &log, &said);) {
        if (strstr(said.text, "Entry point not found"))
            return ke_job_error(program->job, &said.place,
                                "there is no function %s; name the entry point with shader.entry",
                                run->unit->entry_point);
        if (said.is_error)
            ke_job_error(program->job, &said.place, "%s", said.text);
        else
            kei_shader_warn(program, &said.place, "%s", said.text);
        errors += said.is_error;
    }
    if (errors == 0 && !run->spirv.words)
        return ke_job_error(program->job, NULL, "the compiler failed without saying why");
    return errors > 0 ? KE_ERR_ASSET : KE_OK;
}

const char *kei_shader_first_error(const kei_shader_attempt *run)
{
    char *log = kei_arena_string(run->program->arena, run->log);
    for (message said; next_message(run, &log, &said);) {
        if (said.is_error)
            return kei_arena_format(run->program->arena, "%s:%u: %s", said.place.file,
                                    said.place.line, said.text);
    }
    return "the compiler failed";
}

/* A run ---------------------------------------------------------------------------------------- */

kei_shader_attempt kei_shader_run(kei_shader_program *program, const kei_shader_unit *unit,
                                  kei_dialect dialect, unsigned rewrites, const char *declarations)
{
    kei_shader_attempt run = { .program = program, .unit = unit, .rewrites = rewrites };
    add_file(&run, unit->file);
    const char *extension = "#extension GL_GOOGLE_include_directive : enable\n";
    const kei_compilation request = {
        .stage = unit->stage,
        .dialect = dialect,
        .vulkan_minor = ke_job_choice(program->job, "shader.vulkan"),
        .label = "@0",
        .text = run.texts[0],
        .preamble = kei_arena_format(program->arena, "%s%s%s", unit->is_hlsl ? "" : extension,
                                     program->defines, declarations),
        .entry_point = unit->entry_point,
        .include = include,
        .context = &run,
    };
    run.spirv = kei_compiler_run(program->arena, &request, &run.log);
    return run;
}
