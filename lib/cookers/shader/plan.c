#include "cookers/shader/plan.h"

#include "base/text.h"
#include "pipeline/job.h"
#include "runtime/bytes.h"

#include <stdlib.h>

typedef struct stage_spelling {
    const char *in_file_names;
    const char *entry_points; /* that HLSL commonly has */
} stage_spelling;

/* In the order of the bits of ke_shader_stage. */
static const stage_spelling spellings[] = {
    { "vert vs vsh vertex", "VSMain vs_main mainVS MainVS VS vertexMain" },
    { "tesc tcs hs tesscontrol", "HSMain hs_main" },
    { "tese tes ds tesseval", "DSMain ds_main" },
    { "geom gs gsh geometry", "GSMain gs_main" },
    { "frag fs fsh ps fragment pixel", "PSMain ps_main fs_main mainPS MainPS PS fragmentMain" },
    { "comp cs compute", "CSMain cs_main mainCS MainCS CS computeMain" },
};

static const char default_name[] = "the default vertex shader";

/* The names and locations are raylib's, which many fragment shaders are written for. */
static const char default_vertex_shader[] = "#version 330\n"
                                            "layout(location = 0) in vec3 vertexPosition;\n"
                                            "layout(location = 1) in vec2 vertexTexCoord;\n"
                                            "layout(location = 3) in vec4 vertexColor;\n"
                                            "out vec2 fragTexCoord;\n"
                                            "out vec4 fragColor;\n"
                                            "out vec3 fragPosition;\n"
                                            "uniform mat4 mvp;\n"
                                            "void main()\n"
                                            "{\n"
                                            "    fragTexCoord = vertexTexCoord;\n"
                                            "    fragColor = vertexColor;\n"
                                            "    fragPosition = vertexPosition;\n"
                                            "    gl_Position = mvp * vec4(vertexPosition, 1.0);\n"
                                            "}\n";

static const stage_spelling *spelling_of(uint32_t stage)
{
    for (size_t i = 0; i < KEI_COUNT(spellings); i++) {
        if (stage == 1u << i)
            return &spellings[i];
    }
    return NULL;
}

static ke_shader_stage stage_spelt(ke_job *job, const char *word, size_t length)
{
    const char *whole = kei_arena_copy(kei_job_arena(job), word, length);
    for (size_t i = 0; i < KEI_COUNT(spellings); i++) {
        if (kei_word_index(spellings[i].in_file_names, whole) >= 0)
            return (ke_shader_stage)(1u << i);
    }
    return 0;
}

/* The part of a name that may tell its stage: as in a.vert, a.vert.glsl or a_vs.hlsl. */
static const char *stage_tag(const char *name, size_t *length)
{
    const char *file = kei_path_file_name(name);
    const char *end = file + strlen(file);
    if (kei_word_index("glsl hlsl", kei_path_extension(name)) >= 0)
        end = strrchr(file, '.');
    const char *start = end;
    while (start > file && !strchr("._-", start[-1]))
        start--;
    *length = (size_t)(end - start);
    return start;
}

static ke_shader_stage stage_in_name(ke_job *job, const char *name)
{
    size_t length;
    const char *tag = stage_tag(name, &length);
    return stage_spelt(job, tag, length);
}

static bool mentions(const kei_shader_file *file, const char *word)
{
    return kei_shader_next_word(file, file->code, word) != NULL;
}

static bool has_function(const kei_shader_file *file, const char *name)
{
    const char *at = kei_shader_find_declaration(file, name, true);
    return at && at[strlen(name) + strspn(at + strlen(name), " \t\n")] == '(';
}

static ke_shader_stage stage_of(ke_job *job, const kei_shader_file *file)
{
    const char *pragma = kei_shader_find_pragma(file, "shader_stage");
    if (pragma) {
        pragma += kei_shader_identifier_length(pragma);
        pragma += strspn(pragma, " \t(");
        return stage_spelt(job, pragma, kei_shader_identifier_length(pragma));
    }
    const ke_shader_stage stage = stage_spelt(job, file->extension, strlen(file->extension));
    return stage ? stage : stage_in_name(job, file->name);
}

static ke_shader_stage stage_by_semantics(const kei_shader_file *file)
{
    if (mentions(file, "numthreads"))
        return KE_SHADER_COMPUTE;
    if (strcasestr(file->code, "SV_Target"))
        return KE_SHADER_FRAGMENT;
    return strcasestr(file->code, "SV_Position") ? KE_SHADER_VERTEX : 0;
}

/* NULL where the file has none of the usual names. */
static const char *usual_entry_point(ke_job *job, const kei_shader_file *file,
                                     ke_shader_stage stage)
{
    const char *words = spelling_of(stage) ? spelling_of(stage)->entry_points : "";
    for (size_t length; (length = kei_word_length(&words)) > 0; words += length) {
        const char *name = kei_arena_copy(kei_job_arena(job), words, length);
        if (has_function(file, name))
            return name;
    }
    return NULL;
}

static kei_shader_unit unit_of(ke_job *job, kei_shader_file *file, ke_shader_stage stage)
{
    kei_shader_unit unit = { .file = file, .stage = stage, .entry_point = "main" };
    unit.is_default = file->name == default_name;
    const char *language = ke_job_text(job, "shader.language");
    if (strcmp(language, "auto") == 0)
        language = file->extension;
    unit.is_hlsl = kei_starts_with(language, "hlsl") && !unit.is_default;
    const char *version = kei_shader_next_directive(file->code, "version");
    if (version && !unit.is_hlsl) {
        char *profile;
        unit.version = (unsigned)strtoul(version, &profile, 10);
        unit.is_es = kei_starts_with(profile + strspn(profile, " \t"), "es");
    }
    return unit;
}

/* The file whose name differs from `name` only in telling `stage`, or NULL. */
static const char *find_sibling(ke_job *job, const char *name, ke_shader_stage stage)
{
    size_t tag_length;
    const char *tag = stage_tag(name, &tag_length);
    const char *words = spelling_of(stage)->in_file_names;
    for (size_t length; (length = kei_word_length(&words)) > 0; words += length) {
        const char *sibling = kei_arena_format(kei_job_arena(job), "%.*s%.*s%s", (int)(tag - name),
                                               name, (int)length, words, tag + tag_length);
        if (ke_job_exists(job, sibling))
            return sibling;
    }
    return NULL;
}

/* The vertex shader of the same name, unless another stage of that name comes between. */
static kei_shader_file *vertex_shader_of(ke_job *job, const kei_shader_file *fragment)
{
    if (stage_in_name(job, fragment->name) != KE_SHADER_FRAGMENT)
        return NULL;
    const char *name = find_sibling(job, fragment->name, KE_SHADER_VERTEX);
    if (!name || find_sibling(job, fragment->name, KE_SHADER_GEOMETRY) ||
        find_sibling(job, fragment->name, KE_SHADER_TESS_EVALUATION))
        return NULL;
    return kei_shader_file_read(job, name);
}

static const char *reason_for_text(const kei_shader_unit *unit)
{
    if (unit->file->is_binary)
        return "it is not text";
    if (unit->is_hlsl)
        return NULL;
    if (unit->version == 0)
        return "it has no #version";
    return unit->version < (unit->is_es ? 300 : 330) ? "its #version is older than 330 and 300 es"
                                                     : NULL;
}

static void set_pair(ke_job *job, kei_shader_plan *plan, kei_shader_file *vertex,
                     kei_shader_file *fragment)
{
    plan->units[0] = unit_of(job, vertex, KE_SHADER_VERTEX);
    plan->units[1] = unit_of(job, fragment, KE_SHADER_FRAGMENT);
    plan->count = 2;
}

/* An HLSL file whose name tells no stage: its entry points do. */
static void plan_by_entry_points(ke_job *job, kei_shader_file *file, kei_shader_plan *plan)
{
    const size_t given = ke_job_list(job, "shader.entry").count;
    if (given == 2 || (given == 0 && usual_entry_point(job, file, KE_SHADER_VERTEX) &&
                       usual_entry_point(job, file, KE_SHADER_FRAGMENT))) {
        set_pair(job, plan, file, file);
        return;
    }
    ke_shader_stage *stage = &plan->units[0].stage;
    for (size_t i = 0; i < KEI_COUNT(spellings) && !*stage && given == 0; i++)
        *stage = usual_entry_point(job, file, 1u << i) ? 1u << i : 0;
    if (!*stage && (given > 0 || has_function(file, "main")))
        *stage = stage_by_semantics(file);
}

static void plan_alone(ke_job *job, kei_shader_file *file, bool may_pair, kei_shader_plan *plan)
{
    const unsigned chosen = ke_job_choice(job, "shader.stage");
    const kei_shader_unit unit =
        unit_of(job, file, chosen ? 1u << (chosen - 1) : stage_of(job, file));
    plan->units[0] = unit;
    plan->count = 1;
    if (unit.is_hlsl && !unit.stage) {
        plan_by_entry_points(job, file, plan);
    } else if (may_pair && unit.stage == KE_SHADER_FRAGMENT && !reason_for_text(&unit)) {
        kei_shader_file *vertex = vertex_shader_of(job, file);
        const kei_shader_unit other = vertex ? unit_of(job, vertex, KE_SHADER_VERTEX) : unit;
        plan->is_paired_by_name = vertex && !reason_for_text(&other);
        if (plan->is_paired_by_name)
            set_pair(job, plan, vertex, file);
    }
}

/* A rule's path starts at the source's own root, while assets.ad gives a whole name. */
static const char *name_in_setting(ke_job *job, const char *value)
{
    const char *located = ke_job_locate(job, NULL, value);
    if (!ke_job_exists(job, value))
        return located;
    if (!ke_job_exists(job, located) || strcmp(located, value) == 0)
        return value;
    const bool is_declared = strcmp(ke_job_product_name(job, NULL), ke_job_source_name(job)) != 0;
    return is_declared ? value : located;
}

/* Where `-` is not the default vertex shader, it is no value. */
static const char *value_of(ke_job *job, const char *key)
{
    const char *value = ke_job_text(job, key);
    return strcmp(value, "-") == 0 && strcmp(key, "shader.vertex") != 0 ? "" : value;
}

/* The file that a setting names; the source where it is empty. NULL where there is none. */
static kei_shader_file *file_of_setting(ke_job *job, const char *key, kei_shader_file *source,
                                        bool quietly)
{
    const char *value = value_of(job, key);
    if (!value[0] || strcmp(value, source->name) == 0)
        return source;
    if (strcmp(value, "-") == 0) {
        const ke_bytes text = { (const uint8_t *)default_vertex_shader,
                                sizeof default_vertex_shader - 1 };
        return kei_shader_file_from(job, default_name, text);
    }
    const char *name = name_in_setting(job, value);
    kei_shader_file *file = kei_shader_file_read(job, name);
    if (file || quietly)
        return file && strcmp(name, source->name) == 0 ? source : file;

    const char *nearest = name ? ke_job_nearest(job, name) : NULL;
    ke_job_error(job, NULL, "%s names %s, which is not in the source tree%s", key, value,
                 nearest ? kei_arena_format(kei_job_arena(job), "; did you mean %s?", nearest)
                         : "");
    return NULL;
}

static void choose_entry_points(ke_job *job, kei_shader_plan *plan)
{
    const ke_texts given = ke_job_list(job, "shader.entry");
    for (size_t i = 0; i < plan->count; i++) {
        kei_shader_unit *unit = &plan->units[i];
        if (!unit->is_hlsl)
            continue;
        const char *usual = usual_entry_point(job, unit->file, unit->stage);
        if (given.count > 0)
            unit->entry_point = given.items[unit->stage == KE_SHADER_VERTEX ? 0 : given.count - 1];
        else if (usual && !has_function(unit->file, "main"))
            unit->entry_point = usual;
    }
}

static void decide_on_text(kei_shader_plan *plan)
{
    for (size_t i = 0; i < plan->count && !plan->why_text; i++)
        plan->why_text = reason_for_text(&plan->units[i]);
    if (plan->why_text || plan->units[0].stage)
        return;
    plan->is_surprising = has_function(plan->units[0].file, "main");
    plan->why_text = plan->is_surprising
                         ? "its stage is unknown (name it like a.frag.glsl, or set shader.stage)"
                         : "it has no known entry point (see shader.stage and shader.entry)";
}

ke_status kei_shader_make_plan(ke_job *job, bool quietly, kei_shader_plan *plan)
{
    *plan = (kei_shader_plan){ 0 };
    kei_shader_file *source =
        kei_shader_file_from(job, ke_job_source_name(job), ke_job_source(job));
    source->extension = ke_job_extension(job);
    const char *vertex_setting = ke_job_text(job, "shader.vertex");
    const bool unpaired = strcmp(vertex_setting, "none") == 0;
    kei_shader_file *vertex =
        unpaired ? source : file_of_setting(job, "shader.vertex", source, quietly);
    kei_shader_file *fragment = file_of_setting(job, "shader.fragment", source, quietly);
    if (!vertex || !fragment)
        return KE_ERR_ASSET;

    const bool both_named = vertex_setting[0] && value_of(job, "shader.fragment")[0];
    if (unpaired || (vertex == fragment && !both_named))
        plan_alone(job, source, !unpaired && ke_job_choice(job, "shader.format") == 0, plan);
    else
        set_pair(job, plan, vertex, fragment);
    choose_entry_points(job, plan);
    decide_on_text(plan);
    return KE_OK;
}
