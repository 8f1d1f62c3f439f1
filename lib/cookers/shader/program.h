/* One variant of a shader on its way through the cooker: compiled, reflected, linked, turned into
 * each language, and written. Each step has its own file, and reports through the job. */
#ifndef KE_COOKERS_SHADER_PROGRAM_H
#define KE_COOKERS_SHADER_PROGRAM_H

#include "base/table.h"
#include "cookers/shader/compiler.h"
#include "cookers/shader/plan.h"

/* In the order of ke_shader_language. */
#define KEI_SHADER_TARGET_NAMES "spirv glsl glsl_es msl hlsl"
#define KEI_SHADER_TARGET_COUNT 5

/* Where a name is declared. */
typedef struct kei_shader_origin {
    ke_place place;
    uint64_t order; /* rises through a stage's files */
} kei_shader_origin;

/* An input or output of a stage. */
typedef struct kei_shader_port {
    kei_shader_origin origin;
    ke_shader_variable shape;
    uint32_t id;
    const char *type;      /* as GLSL spells it */
    const char *text_name; /* where GLSL text needs another name, to match the other stage */
    uint32_t span;         /* how many locations it takes */
    bool is_placed;        /* it has its location */
    bool members_are_placed;
    bool is_block;
    bool is_used;
    bool is_flat;
    bool is_linear; /* noperspective */
} kei_shader_port;

typedef struct kei_shader_ports {
    kei_shader_port *items;
    size_t count;
} kei_shader_ports;

/* A resource as one stage declares it. */
typedef struct kei_shader_binding {
    kei_shader_origin origin;
    ke_shader_resource resource;
    uint32_t id; /* 0 for OpenGL's loose uniforms, which are no one variable */
    ke_shader_variable *members;
    bool is_placed; /* the source gives its binding */
    bool is_hlsl;
    const struct kei_shader_binding *shared; /* the first declaration of the same resource */
} kei_shader_binding;

static inline const ke_shader_resource *kei_shader_linked(const kei_shader_binding *binding)
{
    return &(binding->shared ? binding->shared : binding)->resource;
}

typedef struct kei_shader_module {
    const kei_shader_unit *unit;
    kei_spirv spirv;
    kei_shader_file **files; /* the includes, in order, and then the unit's own file */
    size_t file_count;
    kei_shader_ports inputs;
    kei_shader_ports outputs;
    kei_shader_binding *bindings;
    size_t binding_count;
    uint32_t workgroup_size[3];
    kei_spirv opengl; /* the same source with its loose uniforms left loose, where it has any */
} kei_shader_module;

/* What one variant leaves to the next. */
typedef struct kei_shader_history {
    kei_table warned;        /* hashes of the warnings that were given */
    kei_table included;      /* from an includer and a path to a place in `files` */
    kei_shader_file **files; /* in the job's arena */
    uint32_t file_count;
} kei_shader_history;

typedef struct kei_shader_program {
    ke_job *job;
    kei_arena *arena; /* freed when the variant is written */
    kei_shader_history *history;
    const char *defines;    /* as #define lines */
    const char *not_vulkan; /* set where only OpenGL takes the source: why */
    kei_shader_module modules[KEI_SHADER_STAGE_LIMIT];
    size_t module_count;
    ke_shader_code codes[KEI_SHADER_STAGE_LIMIT * KEI_SHADER_TARGET_COUNT];
    size_t code_count;
} kei_shader_program;

/* compile.c: fills in a module's `spirv`, `opengl` and `files`. */
ke_status kei_shader_compile(kei_shader_program *program, kei_shader_module *module);

/* compile.c: a warning, unless an earlier variant gave the same one. `at` may be NULL. */
void kei_shader_warn(kei_shader_program *program, const ke_place *at, const char *format, ...)
    KE_PRINTF(3, 4);

/* reflect.c: fills in a module's ports and bindings, in the order of their declarations. */
ke_status kei_shader_reflect(kei_shader_program *program, kei_shader_module *module);
kei_shader_origin kei_shader_origin_of(const kei_shader_module *module, const char *name);

/* reflect.c: such as "vec3" or "mat4[2]". */
const char *kei_shader_type_name(kei_arena *arena, const ke_shader_variable *variable);

/* link_ports.c and link_bindings.c: check that the stages agree, and give out the numbers that the
 * source leaves open. */
ke_status kei_shader_link_ports(kei_shader_program *program);
ke_status kei_shader_link_bindings(kei_shader_program *program);

/* spirv.c and translate.c: add a code for each stage and give NULL, or say why there can be none.
 */
const char *kei_shader_add_spirv(kei_shader_program *program);
const char *kei_shader_add_text(kei_shader_program *program, ke_shader_language language);

/* write.c: the product of formats/shader.md; no bytes where memory runs out. */
ke_bytes kei_shader_write(const kei_shader_program *program);

#endif
