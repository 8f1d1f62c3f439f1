#include "cookers/shader/plan.h"

#include "base/text.h"
#include "cookers/common/job_arena.h"
#include "cookers/common/json_file.h"
#include "cookers/shader/entry_points.h"
#include "runtime/bytes.h"

#include <stdlib.h>

/* In file names, in the order of the bits of ke_shader_stage. */
static const char *const spellings[] = {
    "vert vs vsh vertex",   "tesc tcs hs tesscontrol",       "tese tes ds tesseval",
    "geom gs gsh geometry", "frag fs fsh ps fragment pixel", "comp cs compute",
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

static ke_shader_stage stage_spelt(ke_job *job, const char *word, size_t length)
{
    const char *whole = kei_arena_copy(kei_job_arena(job), word, length);
    for (size_t i = 0; i < KEI_COUNT(spellings); i++) {
        if (kei_word_index(spellings[i], whole) >= 0)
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
    if (kei_shader_has_word(file->code, "numthreads"))
        return KE_SHADER_COMPUTE;
    if (strcasestr(file->code, "SV_Target"))
        return KE_SHADER_FRAGMENT;
    return strcasestr(file->code, "SV_Position") ? KE_SHADER_VERTEX : 0;
}

static kei_shader_unit unit_of(ke_job *job, kei_shader_file *file, ke_shader_stage stage)
{
    kei_shader_unit unit = { .file = file, .stage = stage, .entry_point = "main" };
    unit.is_default = file->name == default_name;
    const char *language = ke_job_text(job, "shader.language");
    if (strcmp(language, "auto") == 0)
        language = file->extension;
    unit.is_hlsl = kei_starts_with(language, "hlsl") && !unit.is_default;
    unit.is_effect = strcmp(language, "fx") == 0;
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
    const char *words = spellings[__builtin_ctz(stage)];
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

static bool is_beside_source(ke_job *job, const char *name)
{
    const char *source = ke_job_source_name(job);
    const size_t folder = (size_t)(kei_path_file_name(source) - source);
    return kei_path_file_name(name) == name + folder && strncmp(name, source, folder) == 0;
}

bool kei_shader_has_middle_stage(ke_job *job)
{
    static const char *const patterns[] = {
        "*.geom", "*.gs", "*.tese", "*.tes", "*.glsl", "*.hlsl"
    };
    for (size_t i = 0; i < KEI_COUNT(patterns); i++) {
        const ke_texts names = ke_job_glob(job, patterns[i]);
        for (const char *const *name = names.items; name < names.items + names.count; name++) {
            if (is_beside_source(job, *name) &&
                stage_in_name(job, *name) & (KE_SHADER_GEOMETRY | KE_SHADER_TESS_EVALUATION))
                return true;
        }
    }
    return false;
}

static bool reaches_main(ke_job *job, const kei_shader_file *file)
{
    if (kei_shader_has_word(file->code, "main"))
        return true;
    const kei_shader_files files = kei_shader_with_includes(job, file);
    for (size_t i = 1; i < files.count; i++) {
        if (kei_shader_has_word(files.items[i]->code, "main"))
            return true;
    }
    return false;
}

static const char *reason_for_text(ke_job *job, const kei_shader_unit *unit)
{
    if (unit->is_effect)
        return "it is an effect (to compile a part of it, set shader.language and shader.entry)";
    if (unit->file->is_binary)
        return "it is not text";
    if (unit->is_hlsl)
        return NULL;
    if (unit->version == 0 && strcasestr(unit->file->code, ": SV_"))
        return "it has no #version (if it is HLSL, set shader.language to hlsl)";
    if (unit->version == 0)
        return "it has no #version (add one, unless an engine does)";
    if (unit->version < (unit->is_es ? 300 : 330))
        return "its #version is older than 330 and 300 es";
    if (kei_shader_has_word(unit->file->code, "subroutine"))
        return "it has subroutines, which only a driver can compile";
    return reaches_main(job, unit->file) ? NULL : "it has no main function";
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
    if (given == 2 || (given == 0 && kei_shader_usual_entry_point(job, file, KE_SHADER_VERTEX) &&
                       kei_shader_usual_entry_point(job, file, KE_SHADER_FRAGMENT))) {
        set_pair(job, plan, file, file);
        return;
    }
    ke_shader_stage *stage = &plan->units[0].stage;
    for (size_t i = 0; i < KEI_COUNT(spellings) && !*stage && given == 0; i++)
        *stage = kei_shader_usual_entry_point(job, file, 1u << i) ? 1u << i : 0;
    if (!*stage && (given > 0 || kei_shader_has_function(file, "main")))
        *stage = stage_by_semantics(file);
}

static const char *entry_point_of(ke_job *job, const kei_shader_unit *unit)
{
    if (!unit->is_hlsl || !unit->stage)
        return "main";
    const ke_texts given = ke_job_list(job, "shader.entry");
    if (given.count == 0)
        return kei_shader_find_entry_point(job, unit->file, unit->stage);
    return given.items[unit->stage == KE_SHADER_VERTEX ? 0 : given.count - 1];
}

static bool is_compiled(ke_job *job, const kei_shader_unit *unit)
{
    return !reason_for_text(job, unit) && entry_point_of(job, unit);
}

static unsigned stages_that_feed(ke_shader_stage stage)
{
    if (stage == KE_SHADER_TESS_EVALUATION)
        return KE_SHADER_VERTEX | KE_SHADER_TESS_CONTROL;
    return (stage - 1u) & ~(unsigned)KE_SHADER_TESS_CONTROL;
}

kei_shader_units kei_shader_earlier_stages(ke_job *job, ke_shader_stage stage, bool in_folder)
{
    const ke_texts names = ke_job_glob(job, "*.[gtv][celsv]*"); /* .vert, .gs, .glsl and so on */
    kei_shader_units units = { ke_job_alloc(job, names.count + 1, sizeof *units.items), 0 };
    for (const char *const *name = names.items; name < names.items + names.count; name++) {
        const ke_shader_stage told = stage_in_name(job, *name);
        if (!(told & stages_that_feed(stage)) || is_beside_source(job, *name) != in_folder)
            continue;
        kei_shader_file *file = kei_shader_file_read(job, *name);
        if (!file)
            continue;
        const kei_shader_unit unit = unit_of(job, file, told);
        if (!unit.is_hlsl && is_compiled(job, &unit))
            units.items[units.count++] = unit;
    }
    return units;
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
    } else if (may_pair && unit.stage == KE_SHADER_FRAGMENT && is_compiled(job, &unit)) {
        kei_shader_file *vertex = vertex_shader_of(job, file);
        const kei_shader_unit other = vertex ? unit_of(job, vertex, KE_SHADER_VERTEX) : unit;
        plan->is_paired_by_name = vertex && is_compiled(job, &other);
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
                 kei_suggestion(job, nearest));
    return NULL;
}

static void decide_on_text(ke_job *job, kei_shader_plan *plan)
{
    bool has_entry_points = true;
    for (size_t i = 0; i < plan->count && !plan->why_text; i++) {
        kei_shader_unit *unit = &plan->units[i];
        plan->why_text = reason_for_text(job, unit);
        unit->entry_point = entry_point_of(job, unit);
        has_entry_points &= unit->entry_point != NULL;
    }
    const kei_shader_unit *first = &plan->units[0];
    if (plan->why_text || (first->stage && has_entry_points))
        return;
    plan->is_surprising = first->stage || kei_shader_has_function(first->file, "main");
    if (first->stage)
        plan->why_text = "it has no known entry point for its stage (set shader.entry)";
    else if (plan->is_surprising)
        plan->why_text = "its stage is unknown (name it like a.frag.glsl, or set shader.stage)";
    else
        plan->why_text = "it has no known entry point (see shader.stage and shader.entry)";
}

static const char *find_spare_entry_point(ke_job *job, const kei_shader_plan *plan,
                                          const kei_shader_file *source)
{
    const kei_shader_unit *last = &plan->units[plan->count - 1];
    if (plan->why_text || !last->is_hlsl || ke_job_list(job, "shader.entry").count > 0)
        return NULL;
    const ke_texts all = kei_shader_list_entry_points(job, source);
    for (size_t i = 0; i < all.count; i++) {
        const char *name = all.items[i];
        const char *first = kei_shader_next_word(source->code, source->code, name);
        const bool is_cooked =
            strcmp(name, plan->units[0].entry_point) == 0 || strcmp(name, last->entry_point) == 0;
        const char *again = first ? kei_shader_next_word(source->code, first + 1, name) : NULL;
        if (!is_cooked && (!again || kei_shader_has_word(source->code, "pass")))
            return name;
    }
    return NULL;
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
    decide_on_text(job, plan);
    plan->spare_entry_point = find_spare_entry_point(job, plan, source);
    return KE_OK;
}
