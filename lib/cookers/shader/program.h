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

#define KEI_SHADER_DEPTH_LIMIT 64
/* Files that each include the next twice would never end. */
#define KEI_SHADER_INCLUDE_LIMIT 16384

/* Stands in front of a name of the source that the compiler would not accept. */
#define KEI_HIDDEN_PREFIX "ke_name_"

/* Stands for the dot in the name of a sampler that was taken out of its struct. */
#define KEI_HIDDEN_DOT "_ke_dot_"

/* Stands for gl_DepthRange, which SPIR-V lacks, until the text is written. */
#define KEI_DEPTH_RANGE "ke_DepthRange"

/* A variable that holds 1. A product with it is no constant until the optimiser runs. */
#define KEI_VARIABLE_ONE "ke_one"

/* Where a name is declared. */
typedef struct kei_shader_origin {
    ke_place place;
    uint64_t order; /* rises through a stage's files */
} kei_shader_origin;

/* How a stage that is cooked alone will meet the others. */
typedef enum kei_shader_match {
    KEI_MATCH_LINKED, /* in a program, or with the game's buffers */
    KEI_MATCH_NAME,
    KEI_MATCH_LOCATION
} kei_shader_match;

/* An input or output of a stage. */
typedef struct kei_shader_port {
    kei_shader_origin origin;
    ke_shader_variable shape;
    uint32_t id;
    const char *type;      /* as GLSL spells it */
    const char *text_name; /* where GLSL text needs another name, to match the other stage */
    uint32_t span;         /* how many locations it takes */
    kei_shader_match match;
    bool is_placed;        /* it has its location */
    bool has_own_location; /* from the source */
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
    const uint8_t *initial_values; /* of a loose block, where any has an initialiser */
    bool is_placed;                /* this or another declaration gives its binding */
    bool has_own_binding;
    bool has_opengl_binding; /* which is its slot */
    bool is_hlsl;
    struct kei_shader_binding *shared; /* an earlier declaration of the same resource */
} kei_shader_binding;

static inline const ke_shader_resource *kei_shader_linked(const kei_shader_binding *binding)
{
    while (binding->shared)
        binding = binding->shared;
    return &binding->resource;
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
    bool is_for_opengl; /* `spirv` follows OpenGL's rules, with loose uniforms left loose */
    /* The same source as OpenGL sees it, where that is not `spirv` itself and GLSL text needs it.
     */
    struct kei_shader_module *twin;
    bool means_opengl;       /* the source is one for OpenGL, if only for a lenient driver */
    const char *driver_text; /* the flattened source, where an OpenGL driver takes it */
} kei_shader_module;

static inline const kei_shader_module *kei_shader_for_opengl(const kei_shader_module *module)
{
    return module->twin ? module->twin : module;
}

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
    unsigned targets;       /* a bit for each ke_shader_language */
    bool lacks_reflection;  /* some stage cannot become SPIR-V of any kind */
    bool needs_translation; /* OpenGL might not link the stages as they are written */
    kei_shader_module modules[KEI_SHADER_STAGE_LIMIT];
    size_t module_count;
    ke_shader_code codes[KEI_SHADER_STAGE_LIMIT * KEI_SHADER_TARGET_COUNT];
    size_t code_count;
} kei_shader_program;

#define KEI_SHADER_OPENGL_TARGETS (1u << KE_SHADER_GLSL | 1u << KE_SHADER_GLSL_ES)

/* program.c: all the steps below but the last. */
ke_status kei_shader_build(kei_shader_program *program, const kei_shader_plan *plan);

/* dialect.c: fills in a module's `spirv`, `files`, `twin` and `driver_text`. */
ke_status kei_shader_compile(kei_shader_program *program, kei_shader_module *module);

/* dialect.c: only `spirv` and `files`, of GLSL for Vulkan, and with no message. */
bool kei_shader_compile_quietly(kei_shader_program *program, kei_shader_module *module);

/* dialect.c: whether any of the files has the word, in a branch that is taken or not. */
bool kei_shader_module_has_word(const kei_shader_module *module, const char *word);

/* compile.c: what `#include "path"` means in the file `from`, or NULL. Each file is read once,
 * however many variants include it. */
kei_shader_file *kei_shader_find_file(const kei_shader_program *program, const char *from,
                                      const char *path);

enum {
    KEI_REWRITE_MODERNISE = 1 << 0, /* old functions, qualifiers and names that Vulkan reserves */
    KEI_REWRITE_HIDE_VULKAN = 1 << 1,
    KEI_REWRITE_HIDE_EXTENSIONS = 1 << 2,
    KEI_REWRITE_SPLIT_SAMPLERS = 1 << 3,
    KEI_REWRITE_REMAINDERS = 1 << 4 /* multiplies the dividend of each % by KEI_VARIABLE_ONE */
};

/* rewrite.c: one of the unit's files as glslang is to see it. */
const char *kei_shader_rewrite(kei_arena *arena, const kei_shader_unit *unit,
                               const kei_shader_file *file, unsigned flags);

/* rewrite.c: a name from a module as the source has it. */
const char *kei_shader_own_name(const char *name);

/* struct_samplers.c: `code` itself where no uniform is a struct with samplers. */
const char *kei_shader_split_samplers(kei_arena *arena, const char *code);

/* flatten.c: NULL where something comes before #version. */
const char *kei_shader_flatten(const kei_shader_program *program, const kei_shader_unit *unit);

/* qualify.c: NULL where a declaration cannot be found in `text`, as when a macro makes it. */
const char *kei_shader_qualify(kei_arena *arena, const kei_shader_module *module, const char *text);

/* compile.c: a warning, unless an earlier variant gave the same one. `at` may be NULL. */
void kei_shader_warn(kei_shader_program *program, const ke_place *at, const char *format, ...)
    KE_PRINTF(3, 4);

/* reflect.c: fills in a module's ports and bindings, in the order of their declarations. */
ke_status kei_shader_reflect(kei_shader_program *program, kei_shader_module *module);
kei_shader_origin kei_shader_origin_of(const kei_shader_module *module, const char *name);

/* reflect.c: such as "vec3" or "mat4[2]". */
const char *kei_shader_type_name(kei_arena *arena, const ke_shader_variable *variable);

/* link/ports.c and link/bindings.c: check that the stages agree, and give out the numbers that the
 * source leaves open. */
ke_status kei_shader_link_ports(kei_shader_program *program);
ke_status kei_shader_link_bindings(kei_shader_program *program);

/* link/ports.c: a port with no location takes that of its namesake in `others`, if it is free. */
void kei_shader_offer_locations(const kei_shader_ports *ports, const kei_shader_ports *others);

/* link/apart.c: places the inputs of a stage that is cooked alone, before the steps above. */
void kei_shader_link_apart(kei_shader_program *program);

/* hlsl_layout.c: warns of each buffer that Direct3D lays out otherwise. */
void kei_shader_check_hlsl_layout(kei_shader_program *program, const kei_shader_module *module);

/* link/bindings.c: whether Metal has the resource's native slots. */
bool kei_shader_fits_metal(ke_job *job, const ke_shader_resource *resource);

/* link/ports.c: whether kei_shader_link_ports would find the outputs that the inputs need. */
bool kei_shader_ports_fit(const kei_shader_program *program);

/* initial_values.c: fills in each loose block's `initial_values`. */
ke_status kei_shader_add_initial_values(kei_shader_program *program);

/* initial_values.c: the name of some loose uniform that has an initialiser, or NULL. */
const char *kei_shader_initialised_uniform(kei_arena *arena, kei_spirv spirv);

/* align.c: the module itself where nothing needs to change, or can. */
kei_spirv kei_shader_align_blocks(kei_arena *arena, kei_spirv spirv, bool pads);

/* spirv.c, glsl.c and translate.c: write a code for each stage after the program's last and give
 * NULL, or say why there can be none. */
const char *kei_shader_make_spirv(kei_shader_program *program);
const char *kei_shader_make_glsl(kei_shader_program *program, ke_shader_language language);
const char *kei_shader_translate(kei_shader_program *program, ke_shader_language language,
                                 unsigned version);

/* write.c: the product of formats/shader.md; no bytes where memory runs out. */
ke_bytes kei_shader_write(const kei_shader_program *program);

#endif
