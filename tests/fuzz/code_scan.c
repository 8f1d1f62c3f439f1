/* What we read of code without a compiler: a shader's stage, version, entry points and includes,
 * the texts that we make of it, and a command's depfile. The first byte picks the source's name;
 * then come it and other files. */
#include "tests/support/cooking.h"
#include "tests/support/fuzz.h"

#include "base/text.h"
#include "cookers/builtin.h"
#include "cookers/command/depfile.h"
#include "cookers/common/job_arena.h"
#include "cookers/shader/program.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Shaders ------------------------------------------------------------------------------------- */

static void check_file(const kei_shader_file *file)
{
    const size_t length = strlen(file->text);
    FUZZ_REQUIRE(strlen(file->code) == length && !strchr(file->text, '\r'));
    for (size_t i = 0; i < length; i++)
        FUZZ_REQUIRE(file->code[i] ==
                     (file->text[i] == '\n' || file->code[i] != ' ' ? file->text[i] : ' '));

    const char *once = kei_shader_find_pragma(file, "once");
    FUZZ_REQUIRE(!once || kei_starts_with(file->text + (once - file->code), "once"));
    for (int at_file_scope = 0; at_file_scope < 2; at_file_scope++) {
        const char *at = kei_shader_find_declaration(file, "color", at_file_scope);
        FUZZ_REQUIRE(!at || kei_shader_identifier_length(at) == strlen("color"));
        FUZZ_REQUIRE(!at || kei_shader_place(file, at).line > 0);
    }
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static void check_texts(ke_job *job, const kei_shader_unit *unit)
{
    kei_shader_history history = { 0 };
    const kei_shader_program program = {
        .job = job, .arena = kei_job_arena(job), .history = &history, .defines = ""
    };
    const char *rewritten = kei_shader_rewrite(program.arena, unit, unit->file, UINT_MAX);
    FUZZ_REQUIRE(count_lines(rewritten) == count_lines(unit->file->text) + 1);
    if (!unit->is_hlsl)
        fuzz_touch_text(kei_shader_flatten(&program, unit));
    kei_table_free(&history.included);
}

/* The cooker itself, up to where it would call the compiler. */
static ke_status cook_without_compiling(ke_job *job)
{
    kei_shader_plan plan;
    FUZZ_REQUIRE(kei_shader_make_plan(job, false, &plan) == KE_OK);
    FUZZ_REQUIRE(plan.count > 0 && plan.count <= KEI_SHADER_STAGE_LIMIT);
    for (const kei_shader_unit *unit = plan.units; unit < plan.units + plan.count; unit++) {
        check_file(unit->file);
        FUZZ_REQUIRE(plan.why_text || __builtin_popcount(unit->stage) == 1);
        fuzz_touch_text(unit->entry_point);
        if (!plan.why_text)
            check_texts(job, unit);
    }
    if (plan.why_text)
        return kei_shader_cooker.cook(job);
    fuzz_accept();
    return ke_job_error(job, NULL, "the rest is the compiler's");
}

static void scan_shader(const char *name, ke_bytes input)
{
    cooking_file files[] = {
        { .name = name },
        { .name = "x/a.vert" },
        { .name = "x/b.glsl" },
        { .name = "lib/c.glsl" },
    };
    cooking_split(input, files, KEI_COUNT(files));
    ke_cooker cooker = kei_shader_cooker;
    cooker.cook = cook_without_compiling;
    cooker.check = NULL; /* text is shipped raw */
    cooking_desc desc = {
        .cooker = &cooker,
        .files = files,
        .file_count = KEI_COUNT(files),
        .settings = "shader.include_paths=lib",
    };
    cooking_result result;
    cooking_run(&desc, &result);
    cooking_free(&result);

    desc.analyse = true;
    cooking_run(&desc, &result);
    FUZZ_REQUIRE(result.record->use_count <= KEI_SHADER_STAGE_LIMIT * KEI_COUNT(files));
    cooking_free(&result);
}

/* Depfiles ------------------------------------------------------------------------------------ */

static void write_depfile(kei_buffer *out, ke_texts paths)
{
    kei_buffer_text(out, "target:");
    for (size_t i = 0; i < paths.count; i++) {
        FUZZ_REQUIRE(paths.items[i][0]);
        kei_buffer_text(out, " \\\n");
        for (const char *at = paths.items[i]; *at; at++) {
            if (strchr(" \t#\\$", *at))
                kei_buffer_u8(out, *at == '$' ? '$' : '\\');
            kei_buffer_u8(out, (uint8_t)*at);
        }
    }
}

/* Its paths, written as a compiler would write them, must read back the same. */
static void scan_depfile(ke_bytes input)
{
    kei_arena arena = { 0 };
    kei_buffer written = { 0 };
    char *text = (char *)fuzz_copy(input.data, input.size, 1);
    ke_texts paths;
    ke_texts again;
    ke_error err;
    if (kei_depfile_parse(&arena, text, &paths, &err) == KE_OK) {
        write_depfile(&written, paths);
        FUZZ_REQUIRE(kei_depfile_parse(&arena, kei_buffer_string(&written), &again, &err) == KE_OK);
        FUZZ_REQUIRE(again.count == paths.count);
        for (size_t i = 0; i < paths.count; i++)
            FUZZ_REQUIRE(strcmp(again.items[i], paths.items[i]) == 0);
        fuzz_accept();
    } else {
        FUZZ_REQUIRE(err.line > 0);
    }
    free(text);
    kei_buffer_free(&written);
    kei_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = { "x/a.frag", "x/a.glsl", "x/a.hlsl", NULL };
    if (size == 0)
        return 0;
    const char *name = names[data[0] % KEI_COUNT(names)];
    const ke_bytes input = { data + 1, size - 1 };
    if (name)
        scan_shader(name, input);
    else
        scan_depfile(input);
    return 0;
}
