/* Turns each module into GLSL, GLSL ES, MSL or HLSL text, with the linked locations and slots. */
#include "base/text.h"
#include "cookers/shader/cross.h"
#include "cookers/shader/program.h"
#include "runtime/bytes.h"

#include <stdlib.h>

#define MSL_VERSION 210
#define HLSL_VERSION 500

typedef struct translation {
    kei_arena *arena;
    const kei_shader_module *module;
    ke_shader_language language;
    unsigned version;
    spvc_compiler compiler;
} translation;

static bool is_glsl(ke_shader_language language)
{
    return language == KE_SHADER_GLSL || language == KE_SHADER_GLSL_ES;
}

static bool set_options(const translation *self)
{
    spvc_compiler_options options;
    if (spvc_compiler_create_compiler_options(self->compiler, &options) != SPVC_SUCCESS)
        return false;
    const unsigned settings[][2] = {
        { SPVC_COMPILER_OPTION_GLSL_VERSION, is_glsl(self->language) ? self->version : 450 },
        { SPVC_COMPILER_OPTION_GLSL_ES, self->language == KE_SHADER_GLSL_ES },
        { SPVC_COMPILER_OPTION_GLSL_ENABLE_420PACK_EXTENSION, false }, /* macOS lacks it */
        { SPVC_COMPILER_OPTION_GLSL_SUPPORT_NONZERO_BASE_INSTANCE, false },
        { SPVC_COMPILER_OPTION_GLSL_ES_DEFAULT_FLOAT_PRECISION_HIGHP, true },
        { SPVC_COMPILER_OPTION_GLSL_ES_DEFAULT_INT_PRECISION_HIGHP, true },
        { SPVC_COMPILER_OPTION_GLSL_EMIT_PUSH_CONSTANT_AS_UNIFORM_BUFFER, true },
        { SPVC_COMPILER_OPTION_MSL_VERSION,
          SPVC_MAKE_MSL_VERSION(MSL_VERSION / 100, MSL_VERSION / 10 % 10, 0) },
        { SPVC_COMPILER_OPTION_HLSL_SHADER_MODEL, HLSL_VERSION / 10 },
        { SPVC_COMPILER_OPTION_HLSL_POINT_SIZE_COMPAT, true },
    };
    /* Those of another language are refused, which does no harm. */
    for (size_t i = 0; i < KEI_COUNT(settings); i++)
        spvc_compiler_options_set_uint(options, settings[i][0], settings[i][1]);
    return spvc_compiler_install_compiler_options(self->compiler, options) == SPVC_SUCCESS;
}

/* The struct of the block that the variable `id` is. */
static SpvId block_type_of(const translation *self, SpvId id)
{
    KEI_SPIRV_EACH(at, self->module->spirv) {
        if (kei_spirv_opcode(at) == SpvOpVariable && at[2] == id)
            return spvc_type_get_base_type_id(spvc_compiler_get_type_handle(self->compiler, at[1]));
    }
    return 0;
}

/* OpenGL 3.3 matches the stages by name, and wants their interpolation to agree. */
static void place_ports(const translation *self, const kei_shader_ports *ports)
{
    spvc_compiler compiler = self->compiler;
    for (size_t i = 0; i < ports->count; i++) {
        const kei_shader_port *port = &ports->items[i];
        if (!port->members_are_placed)
            spvc_compiler_set_decoration(compiler, port->id, SpvDecorationLocation,
                                         port->shape.location);
        if (port->is_flat)
            spvc_compiler_set_decoration(compiler, port->id, SpvDecorationFlat, 0);
        if (port->is_linear)
            spvc_compiler_set_decoration(compiler, port->id, SpvDecorationNoPerspective, 0);
        if (!is_glsl(self->language))
            continue;
        if (port->text_name)
            spvc_compiler_set_name(compiler,
                                   port->is_block ? block_type_of(self, port->id) : port->id,
                                   port->text_name);
        /* GLSL ES 3.00 has no such blocks: each member is named after the instance. */
        if (port->is_block)
            spvc_compiler_set_name(
                compiler, port->id,
                kei_arena_format(self->arena, "ke_block_%u", port->shape.location));
    }
}

static void place_binding(const translation *self, const kei_shader_binding *binding, unsigned key)
{
    spvc_compiler compiler = self->compiler;
    const ke_shader_resource *resource = kei_shader_linked(binding);
    const unsigned slot = resource->slot;
    const bool is_pushed = resource->kind == KE_SHADER_PUSH_CONSTANTS;
    const SpvExecutionModel model = spvc_compiler_get_execution_model(compiler);
    spvc_compiler_set_decoration(compiler, binding->id, SpvDecorationDescriptorSet, 0);
    spvc_compiler_set_decoration(compiler, binding->id, SpvDecorationBinding,
                                 self->language == KE_SHADER_MSL ? key : slot);
    if (self->language == KE_SHADER_MSL) {
        const spvc_msl_resource_binding index = {
            .stage = model,
            .desc_set = is_pushed ? SPVC_MSL_PUSH_CONSTANT_DESC_SET : 0,
            .binding = is_pushed ? SPVC_MSL_PUSH_CONSTANT_BINDING : key,
            .msl_buffer = slot,
            .msl_texture = slot,
            .msl_sampler = slot,
        };
        spvc_compiler_msl_add_resource_binding(compiler, &index);
    } else if (self->language == KE_SHADER_HLSL && is_pushed) {
        const spvc_hlsl_resource_binding index = {
            .stage = model,
            .desc_set = SPVC_HLSL_PUSH_CONSTANT_DESC_SET,
            .binding = SPVC_HLSL_PUSH_CONSTANT_BINDING,
            .cbv.register_binding = slot,
        };
        spvc_compiler_hlsl_add_resource_binding(compiler, &index);
    }
    const bool is_block = resource->uniform_count > 0;
    if (is_block && strcmp(spvc_compiler_get_name(compiler, binding->id), resource->name) == 0)
        spvc_compiler_set_name(compiler, binding->id, "");
    spvc_compiler_set_name(compiler, is_block ? block_type_of(self, binding->id) : binding->id,
                           resource->name);
}

/* OpenGL has no separate samplers. Each pair takes its texture's slot, and the first its name. */
static bool combine_samplers(const translation *self)
{
    spvc_compiler compiler = self->compiler;
    spvc_variable_id dummy;
    const spvc_combined_image_sampler *pairs;
    size_t count;
    if (spvc_compiler_build_dummy_sampler_for_combined_images(compiler, &dummy) != SPVC_SUCCESS ||
        spvc_compiler_build_combined_image_samplers(compiler) != SPVC_SUCCESS ||
        spvc_compiler_get_combined_image_samplers(compiler, &pairs, &count) != SPVC_SUCCESS)
        return false;
    for (size_t i = 0; i < count; i++) {
        unsigned earlier = 0;
        for (size_t k = 0; k < i; k++)
            earlier += pairs[k].image_id == pairs[i].image_id;
        const char *name = spvc_compiler_get_name(compiler, pairs[i].image_id);
        spvc_compiler_set_name(compiler, pairs[i].combined_id,
                               earlier ? kei_arena_format(self->arena, "%s_%u", name, earlier + 1)
                                       : kei_arena_string(self->arena, name));
        spvc_compiler_set_decoration(
            compiler, pairs[i].combined_id, SpvDecorationBinding,
            spvc_compiler_get_decoration(compiler, pairs[i].image_id, SpvDecorationBinding));
    }
    return true;
}

static bool generate(const translation *self, const char **text)
{
    const kei_shader_module *module = self->module;
    place_ports(self, &module->inputs);
    place_ports(self, &module->outputs);
    for (size_t i = 0; i < module->binding_count; i++) {
        if (module->bindings[i].id != 0)
            place_binding(self, &module->bindings[i], (unsigned)i);
    }
    return set_options(self) && (!is_glsl(self->language) || combine_samplers(self)) &&
           spvc_compiler_compile(self->compiler, text) == SPVC_SUCCESS;
}

/* The first of a log's errors, without its place in text that the user has never seen. */
static const char *first_complaint(kei_arena *arena, const char *log)
{
    const char *start = strchr(log, '\'') ? strchr(log, '\'') : log;
    return kei_arena_copy(arena, start, strcspn(start, "\n"));
}

static const char *translate(translation *self, ke_shader_code *code)
{
    const spvc_backend backend = is_glsl(self->language)           ? SPVC_BACKEND_GLSL
                                 : self->language == KE_SHADER_MSL ? SPVC_BACKEND_MSL
                                                                   : SPVC_BACKEND_HLSL;
    kei_cross cross;
    const char *text = NULL;
    bool made = kei_cross_open(&cross, self->module->spirv, backend);
    self->compiler = cross.compiler;
    made = made && generate(self, &text);
    text = made ? kei_arena_string(self->arena, text) : kei_cross_problem(&cross, self->arena);
    kei_cross_close(&cross);
    if (!made)
        return text;

    /* SPIRV-Cross does not know all that each version of GLSL lacks. */
    const ke_shader_stage stage = self->module->unit->stage;
    const char *log =
        is_glsl(self->language) ? kei_compiler_check_glsl(self->arena, stage, text) : NULL;
    if (log)
        return first_complaint(self->arena, log);
    *code = (ke_shader_code){
        .stage = stage,
        .language = self->language,
        .version = self->version,
        .size = (uint32_t)strlen(text),
        .entry_point = self->language == KE_SHADER_MSL ? "main0" : "main",
        .text = text,
    };
    return NULL;
}

static void adopt_ports(kei_shader_ports *ports, const kei_shader_ports *linked_ports)
{
    for (size_t i = 0; i < ports->count; i++) {
        for (size_t k = 0; k < linked_ports->count; k++) {
            const uint32_t id = ports->items[i].id;
            if (strcmp(ports->items[i].shape.name, linked_ports->items[k].shape.name) != 0)
                continue;
            ports->items[i] = linked_ports->items[k];
            ports->items[i].id = id;
        }
    }
}

/* The module whose uniforms are still loose, with the numbers of the one that was linked. Both
 * list a declaration at the same origin. */
static ke_status opengl_twin(kei_shader_program *program, const kei_shader_module *module,
                             kei_shader_module *twin)
{
    *twin = (kei_shader_module){ .unit = module->unit,
                                 .spirv = module->opengl,
                                 .files = module->files,
                                 .file_count = module->file_count };
    if (kei_shader_reflect(program, twin) != KE_OK)
        return KE_ERR_ASSET;
    adopt_ports(&twin->inputs, &module->inputs);
    adopt_ports(&twin->outputs, &module->outputs);
    for (size_t i = 0; i < twin->binding_count; i++) {
        for (size_t k = 0; k < module->binding_count; k++) {
            const kei_shader_binding *original = &module->bindings[k];
            if (original->origin.order == twin->bindings[i].origin.order &&
                kei_starts_with(original->resource.name, twin->bindings[i].resource.name))
                twin->bindings[i].shared = original->shared ? original->shared : original;
        }
    }
    return KE_OK;
}

static const char *translate_all(kei_shader_program *program, ke_shader_language language,
                                 unsigned version)
{
    for (size_t i = 0; i < program->module_count; i++) {
        const kei_shader_module *module = &program->modules[i];
        if (!is_glsl(language) &&
            !(module->unit->stage & (KE_SHADER_VERTEX | KE_SHADER_FRAGMENT | KE_SHADER_COMPUTE)))
            return "only vertex, fragment and compute shaders can be translated to it";
        kei_shader_module twin;
        if (is_glsl(language) && module->opengl.words) {
            if (opengl_twin(program, module, &twin) != KE_OK)
                return "it cannot be reflected";
            module = &twin;
        }
        translation self = { program->arena, module, language, version, NULL };
        const char *problem = translate(&self, &program->codes[program->code_count + i]);
        if (problem)
            return problem;
    }
    program->code_count += program->module_count;
    return NULL;
}

static bool needs_storage(const kei_shader_module *module)
{
    for (size_t i = 0; i < module->binding_count; i++) {
        const uint32_t kind = module->bindings[i].resource.kind;
        if (kind == KE_SHADER_STORAGE_BLOCK || kind == KE_SHADER_STORAGE_IMAGE)
            return true;
    }
    return module->unit->stage == KE_SHADER_COMPUTE;
}

/* A source for OpenGL keeps its own version, and with it any locations of its uniforms. */
static unsigned lowest_version(const kei_shader_program *program, bool is_es)
{
    const char *key = is_es ? "shader.glsl_es_version" : "shader.glsl_version";
    unsigned version = (unsigned)strtoul(ke_job_text(program->job, key), NULL, 10);
    for (size_t i = 0; i < program->module_count; i++) {
        const kei_shader_module *module = &program->modules[i];
        if (module->opengl.words && module->unit->is_es == is_es)
            version = KEI_MAX(version, module->unit->version);
        if (needs_storage(module))
            version = KEI_MAX(version, is_es ? 310u : 430u);
    }
    return version;
}

const char *kei_shader_add_text(kei_shader_program *program, ke_shader_language language)
{
    if (!is_glsl(language))
        return translate_all(program, language,
                             language == KE_SHADER_MSL ? MSL_VERSION : HLSL_VERSION);

    static const unsigned desktop_steps[] = { 410, 430, 460, 0 };
    static const unsigned es_steps[] = { 310, 320, 0 };
    const bool is_es = language == KE_SHADER_GLSL_ES;
    const unsigned lowest = lowest_version(program, is_es);
    const char *problem = translate_all(program, language, lowest);
    for (const unsigned *step = is_es ? es_steps : desktop_steps; problem && *step; step++) {
        if (*step > lowest)
            problem = translate_all(program, language, *step);
    }
    return problem;
}
