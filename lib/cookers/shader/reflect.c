/* Lists a module's inputs, outputs and resources, before the optimiser can drop any. */
#include "base/text.h"
#include "cookers/shader/cross.h"
#include "cookers/shader/decode.h"
#include "cookers/shader/program.h"
#include "runtime/bytes.h"

typedef struct reflection {
    kei_arena *arena;
    kei_shader_module *module;
    spvc_compiler compiler;
    const spvc_reflected_resource *used_inputs;
    size_t used_input_count;
} reflection;

static spvc_type member_type(const reflection *self, spvc_type type, unsigned index)
{
    return spvc_compiler_get_type_handle(self->compiler, spvc_type_get_member_type(type, index));
}

static const char *name_of(const reflection *self, SpvId id)
{
    const char *name = kei_shader_own_name(spvc_compiler_get_name(self->compiler, id));
    const char *dot = strstr(name, KEI_HIDDEN_DOT);
    if (!dot)
        return kei_arena_string(self->arena, name);
    return kei_arena_format(self->arena, "%.*s.%s", (int)(dot - name), name,
                            dot + strlen(KEI_HIDDEN_DOT));
}

static bool has(const reflection *self, SpvId id, SpvDecoration decoration)
{
    return spvc_compiler_has_decoration(self->compiler, id, decoration);
}

static ke_shader_scalar scalar_of(spvc_type type)
{
    if (spvc_type_get_storage_class(type) == SpvStorageClassPhysicalStorageBuffer)
        return KE_SHADER_OTHER; /* an address, though SPIRV-Cross calls it a struct */
    switch (spvc_type_get_basetype(type)) {
    case SPVC_BASETYPE_FP32:
        return KE_SHADER_FLOAT;
    case SPVC_BASETYPE_INT32:
        return KE_SHADER_INT;
    case SPVC_BASETYPE_UINT32:
        return KE_SHADER_UINT;
    case SPVC_BASETYPE_BOOLEAN:
        return KE_SHADER_BOOL;
    case SPVC_BASETYPE_FP16:
        return KE_SHADER_HALF;
    case SPVC_BASETYPE_FP64:
        return KE_SHADER_DOUBLE;
    case SPVC_BASETYPE_STRUCT:
        return KE_SHADER_STRUCT;
    default:
        return KE_SHADER_OTHER;
    }
}

/* The elements in all but the outermost `skipped` dimensions. */
static uint32_t count_of(const reflection *self, spvc_type type, unsigned skipped)
{
    uint32_t count = 1;
    for (unsigned i = 0; i + skipped < spvc_type_get_num_array_dimensions(type); i++) {
        uint32_t length = spvc_type_get_array_dimension(type, i);
        if (!spvc_type_array_dimension_is_literal(type, i)) {
            spvc_constant constant = spvc_compiler_get_constant_handle(self->compiler, length);
            length = constant ? spvc_constant_get_scalar_u32(constant, 0, 0) : 0;
        }
        count *= length;
    }
    return count;
}

static ke_shader_variable shape_of(const reflection *self, spvc_type type, const char *name)
{
    return (ke_shader_variable){
        .name = name,
        .scalar = scalar_of(type),
        .rows = spvc_type_get_vector_size(type),
        .columns = spvc_type_get_columns(type),
        .count = count_of(self, type, 0),
    };
}

const char *kei_shader_type_name(kei_arena *arena, const ke_shader_variable *variable)
{
    static const char *const scalars[] = { "other", "float",     "int",    "uint",
                                           "bool",  "float16_t", "double", "struct" };
    static const char *const prefixes[] = { "other ", "", "i", "u", "b", "f16", "d", "" };
    const char *prefix = prefixes[variable->scalar];
    const char *name = scalars[variable->scalar];
    if (variable->columns > 1 && variable->columns != variable->rows)
        name = kei_arena_format(arena, "%smat%ux%u", prefix, variable->columns, variable->rows);
    else if (variable->rows > 1)
        name = kei_arena_format(arena, "%s%s%u", prefix, variable->columns > 1 ? "mat" : "vec",
                                variable->rows);
    return variable->count == 1 ? name : kei_arena_format(arena, "%s[%u]", name, variable->count);
}

kei_shader_origin kei_shader_origin_of(const kei_shader_module *module, const char *name)
{
    for (int at_file_scope = 1; at_file_scope >= 0; at_file_scope--) {
        for (size_t i = 0; i < module->file_count; i++) {
            const kei_shader_file *file = module->files[i];
            const char *at = kei_shader_find_declaration(file, name, at_file_scope);
            if (at && !module->unit->is_default)
                return (kei_shader_origin){ kei_shader_place(file, at),
                                            (uint64_t)i << 32 | (uint64_t)(at - file->code) };
            if (at)
                return (kei_shader_origin){ .order = (uint64_t)(at - file->code) };
        }
    }
    return (kei_shader_origin){ .order = UINT64_MAX };
}

/* Ports --------------------------------------------------------------------------------------- */

/* Spells a type, and adds the locations that it takes to `span`. */
static const char *describe_port(const reflection *self, spvc_type type, unsigned skipped,
                                 uint32_t *span)
{
    ke_shader_variable shape = shape_of(self, type, NULL);
    shape.count = count_of(self, type, skipped);
    const char *text = kei_shader_type_name(self->arena, &shape);
    uint32_t each = shape.columns * (shape.scalar == KE_SHADER_DOUBLE && shape.rows > 2 ? 2 : 1);
    if (shape.scalar == KE_SHADER_STRUCT) {
        each = 0;
        for (unsigned i = 0; i < spvc_type_get_num_member_types(type); i++)
            text = kei_arena_format(self->arena, "%s%s%s", text, i == 0 ? " { " : ", ",
                                    describe_port(self, member_type(self, type, i), 0, &each));
        text = kei_arena_format(self->arena, "%s }", text);
    }
    *span += each * shape.count;
    return text;
}

/* Whether the port has an outer array with an element for each vertex of a primitive. */
static bool is_per_vertex(const reflection *self, SpvId id, bool is_input)
{
    const ke_shader_stage stage = self->module->unit->stage;
    if (has(self, id, SpvDecorationPatch))
        return false;
    return stage == KE_SHADER_TESS_CONTROL ||
           (is_input && (stage == KE_SHADER_TESS_EVALUATION || stage == KE_SHADER_GEOMETRY));
}

static void name_port(const reflection *self, kei_shader_port *port, SpvId type_id)
{
    const char *name = name_of(self, port->is_block ? type_id : port->id);
    const char *field = strrchr(name, '.'); /* HLSL's structs are taken apart */
    port->origin = kei_shader_origin_of(self->module, field ? field + 1 : name);
    port->shape.name = name;
    if (has(self, port->id, SpvDecorationUserSemantic))
        port->shape.name =
            kei_arena_string(self->arena, spvc_compiler_get_decoration_string(
                                              self->compiler, port->id, SpvDecorationUserSemantic));
}

static void add_port(const reflection *self, SpvId id, spvc_type type, bool is_input)
{
    spvc_compiler compiler = self->compiler;
    const SpvId type_id = spvc_type_get_base_type_id(type);
    if (has(self, id, SpvDecorationBuiltIn) ||
        spvc_compiler_has_member_decoration(compiler, type_id, 0, SpvDecorationBuiltIn))
        return;
    kei_shader_port port = {
        .id = id,
        .shape = shape_of(self, type, NULL),
        .is_block = has(self, type_id, SpvDecorationBlock),
        .is_flat = has(self, id, SpvDecorationFlat),
        .is_linear = has(self, id, SpvDecorationNoPerspective),
        .members_are_placed =
            spvc_compiler_has_member_decoration(compiler, type_id, 0, SpvDecorationLocation),
    };
    name_port(self, &port, type_id);
    port.type = describe_port(self, type, is_per_vertex(self, id, is_input), &port.span);
    port.is_placed = port.members_are_placed || has(self, id, SpvDecorationLocation);
    port.has_own_location = port.is_placed;
    port.shape.location =
        port.members_are_placed
            ? spvc_compiler_get_member_decoration(compiler, type_id, 0, SpvDecorationLocation)
            : spvc_compiler_get_decoration(compiler, id, SpvDecorationLocation);
    for (size_t i = 0; i < self->used_input_count; i++)
        port.is_used |= self->used_inputs[i].id == id;

    kei_shader_ports *ports = is_input ? &self->module->inputs : &self->module->outputs;
    ports->items = kei_arena_grow(self->arena, ports->items, ports->count, sizeof port);
    ports->items[ports->count++] = port;
}

/* Resources ----------------------------------------------------------------------------------- */

/* SPIR-V calls the rows of an HLSL matrix its columns. */
static void transpose(ke_shader_variable *matrix)
{
    const uint32_t rows = matrix->columns;
    matrix->columns = matrix->rows;
    matrix->rows = rows;
    matrix->flags ^= KE_SHADER_ROW_MAJOR;
}

static void add_members(const reflection *self, kei_shader_binding *block, spvc_type type,
                        const char *prefix, uint32_t offset);

static void add_member(const reflection *self, kei_shader_binding *block, spvc_type type,
                       ke_shader_variable member)
{
    uint32_t *count = &block->resource.uniform_count;
    block->members = kei_arena_grow(self->arena, block->members, *count, sizeof member);
    block->members[(*count)++] = member;
    if (member.scalar != KE_SHADER_STRUCT)
        return;
    const bool is_array = spvc_type_get_num_array_dimensions(type) > 0;
    const char *prefix = kei_arena_format(self->arena, "%s%s.", member.name, is_array ? "[0]" : "");
    add_members(self, block, type, prefix, member.offset);
}

static void add_members(const reflection *self, kei_shader_binding *block, spvc_type type,
                        const char *prefix, uint32_t offset)
{
    spvc_compiler compiler = self->compiler;
    const SpvId id = spvc_type_get_base_type_id(type);
    for (unsigned i = 0; i < spvc_type_get_num_member_types(type); i++) {
        const char *name = kei_shader_own_name(spvc_compiler_get_member_name(compiler, id, i));
        ke_shader_variable member = shape_of(self, member_type(self, type, i),
                                             kei_arena_format(self->arena, "%s%s", prefix, name));
        member.offset =
            offset + spvc_compiler_get_member_decoration(compiler, id, i, SpvDecorationOffset);
        member.array_stride = spvc_compiler_get_decoration(
            compiler, spvc_type_get_member_type(type, i), SpvDecorationArrayStride);
        if (member.columns > 1)
            spvc_compiler_type_struct_member_matrix_stride(compiler, type, i,
                                                           &member.matrix_stride);
        if (member.columns > 1 &&
            spvc_compiler_has_member_decoration(compiler, id, i, SpvDecorationRowMajor))
            member.flags = KE_SHADER_ROW_MAJOR;
        if (member.columns > 1 && self->module->unit->is_hlsl)
            transpose(&member);
        add_member(self, block, member_type(self, type, i), member);
    }
}

static kei_shader_binding *add_binding(const reflection *self, SpvId id, const char *name)
{
    kei_shader_module *module = self->module;
    module->bindings = kei_arena_grow(self->arena, module->bindings, module->binding_count,
                                      sizeof *module->bindings);
    kei_shader_binding *binding = &module->bindings[module->binding_count++];
    *binding = (kei_shader_binding){
        .origin = kei_shader_origin_of(module, name),
        .resource = { .name = name, .stages = module->unit->stage, .count = 1 },
        .id = id,
        .is_hlsl = module->unit->is_hlsl,
    };
    return binding;
}

static kei_shader_binding *add_variable(const reflection *self, SpvId id, spvc_type type,
                                        const char *name)
{
    kei_shader_binding *binding = add_binding(self, id, name);
    const uint32_t shifted = spvc_compiler_get_decoration(self->compiler, id, SpvDecorationBinding);
    binding->is_placed = shifted > 0;
    binding->has_own_binding = binding->is_placed;
    binding->resource.binding = shifted - binding->is_placed;
    binding->resource.set =
        spvc_compiler_get_decoration(self->compiler, id, SpvDecorationDescriptorSet);
    binding->resource.count = count_of(self, type, 0);
    return binding;
}

static ke_shader_resource_kind block_kind(const reflection *self, spvc_type type, const char *name)
{
    const SpvStorageClass storage = spvc_type_get_storage_class(type);
    if (storage == SpvStorageClassPushConstant)
        return KE_SHADER_PUSH_CONSTANTS;
    if (storage == SpvStorageClassStorageBuffer ||
        has(self, spvc_type_get_base_type_id(type), SpvDecorationBufferBlock))
        return KE_SHADER_STORAGE_BLOCK;
    return strcmp(name, KEI_LOOSE_BLOCK) == 0 ? KE_SHADER_LOOSE_UNIFORMS : KE_SHADER_UNIFORM_BLOCK;
}

static const char *stage_block_name(const reflection *self)
{
    return kei_arena_format(self->arena, "ke_%s_uniforms",
                            kei_shader_stage_name(self->module->unit->stage));
}

static void add_block(const reflection *self, SpvId id, spvc_type type)
{
    const char *name = name_of(self, spvc_type_get_base_type_id(type));
    const ke_shader_resource_kind kind = block_kind(self, type, name);
    if (kind == KE_SHADER_LOOSE_UNIFORMS || strcmp(name, "$Global") == 0)
        name = stage_block_name(self);
    else if (self->module->unit->is_hlsl && name_of(self, id)[0])
        name = name_of(self, id); /* HLSL's buffers of one element type share a block's name */

    kei_shader_binding *block = add_variable(self, id, type, name);
    size_t size = 0;
    spvc_compiler_get_declared_struct_size(self->compiler, type, &size);
    block->resource.kind = kind;
    block->resource.size = (uint32_t)size;
    add_members(self, block, type, "", 0);
}

static void add_image(const reflection *self, SpvId id, spvc_type type)
{
    ke_shader_resource *image = &add_variable(self, id, type, name_of(self, id))->resource;
    const SpvDim dimension = spvc_type_get_image_dimension(type);
    image->dimension = dimension <= SpvDimBuffer ? KE_SHADER_1D + (int)dimension : KE_SHADER_2D;
    image->flags = (spvc_type_get_image_arrayed(type) ? KE_SHADER_ARRAYED : 0) |
                   (spvc_type_get_image_multisampled(type) ? KE_SHADER_MULTISAMPLED : 0) |
                   (spvc_type_get_image_is_depth(type) ? KE_SHADER_DEPTH : 0);
    if (spvc_type_get_basetype(type) == SPVC_BASETYPE_SAMPLED_IMAGE)
        image->kind = KE_SHADER_SAMPLED_TEXTURE;
    else if (dimension == SpvDimSubpassData)
        image->kind = KE_SHADER_INPUT_ATTACHMENT;
    else if (spvc_type_get_image_is_storage(type))
        image->kind = KE_SHADER_STORAGE_IMAGE;
    else
        image->kind = KE_SHADER_TEXTURE;
}

/* In a module for OpenGL. They are listed as the members of a block that has no layout. */
static void add_loose_uniform(const reflection *self, SpvId id, spvc_type type)
{
    kei_shader_binding *block = NULL;
    for (size_t i = 0; i < self->module->binding_count; i++) {
        if (self->module->bindings[i].id == 0)
            block = &self->module->bindings[i];
    }
    if (!block) {
        block = add_binding(self, 0, stage_block_name(self));
        block->resource.kind = KE_SHADER_LOOSE_UNIFORMS;
    }
    add_member(self, block, type, shape_of(self, type, name_of(self, id)));
}

static void add_uniform(const reflection *self, SpvId id, spvc_type type)
{
    switch (spvc_type_get_basetype(type)) {
    case SPVC_BASETYPE_IMAGE:
    case SPVC_BASETYPE_SAMPLED_IMAGE:
        add_image(self, id, type);
        break;
    case SPVC_BASETYPE_SAMPLER:
        add_variable(self, id, type, name_of(self, id))->resource.kind = KE_SHADER_SAMPLER;
        break;
    case SPVC_BASETYPE_ACCELERATION_STRUCTURE:
        add_variable(self, id, type, name_of(self, id))->resource.kind =
            KE_SHADER_ACCELERATION_STRUCTURE;
        break;
    default:
        add_loose_uniform(self, id, type);
    }
}

/* The module -------------------------------------------------------------------------------- */

/* SPIRV-Cross's own lists leave out loose uniforms. */
static void add_variables(const reflection *self)
{
    KEI_SPIRV_EACH(at, self->module->spirv) {
        if (kei_spirv_opcode(at) != SpvOpVariable)
            continue;
        spvc_type type = spvc_compiler_get_type_handle(self->compiler, at[1]);
        const SpvId id = at[2];
        const SpvStorageClass storage = at[3];
        if (storage == SpvStorageClassInput || storage == SpvStorageClassOutput)
            add_port(self, id, type, storage == SpvStorageClassInput);
        else if (storage == SpvStorageClassUniformConstant)
            add_uniform(self, id, type);
        else if (storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
                 storage == SpvStorageClassPushConstant)
            add_block(self, id, type);
    }
}

static bool find_used_inputs(reflection *self)
{
    spvc_set used;
    spvc_resources resources;
    return spvc_compiler_get_active_interface_variables(self->compiler, &used) == SPVC_SUCCESS &&
           spvc_compiler_create_shader_resources_for_active_variables(self->compiler, &resources,
                                                                      used) == SPVC_SUCCESS &&
           spvc_resources_get_resource_list_for_type(resources, SPVC_RESOURCE_TYPE_STAGE_INPUT,
                                                     &self->used_inputs,
                                                     &self->used_input_count) == SPVC_SUCCESS;
}

static int compare_declarations(uint64_t order, uint32_t id, uint64_t other, uint32_t other_id)
{
    if (order != other)
        return order < other ? -1 : 1;
    return (id > other_id) - (id < other_id);
}

static int compare_ports(const void *left, const void *right)
{
    const kei_shader_port *a = left;
    const kei_shader_port *b = right;
    return compare_declarations(a->origin.order, a->id, b->origin.order, b->id);
}

static int compare_bindings(const void *left, const void *right)
{
    const kei_shader_binding *a = left;
    const kei_shader_binding *b = right;
    return compare_declarations(a->origin.order, a->id, b->origin.order, b->id);
}

ke_status kei_shader_reflect(kei_shader_program *program, kei_shader_module *module)
{
    kei_cross cross;
    const bool opened = kei_cross_open(&cross, module->spirv, SPVC_BACKEND_NONE);
    reflection self = { .arena = program->arena, .module = module, .compiler = cross.compiler };
    if (!opened || !find_used_inputs(&self)) {
        const char *problem = kei_cross_problem(&cross, program->arena);
        kei_cross_close(&cross);
        return ke_job_error(program->job, NULL, "cannot reflect the shader: %s", problem);
    }
    module->inputs = module->outputs = (kei_shader_ports){ 0 };
    module->bindings = NULL;
    module->binding_count = 0;
    add_variables(&self);
    for (unsigned axis = 0; axis < 3 && module->unit->stage == KE_SHADER_COMPUTE; axis++)
        module->workgroup_size[axis] = spvc_compiler_get_execution_mode_argument_by_index(
            cross.compiler, SpvExecutionModeLocalSize, axis);
    kei_cross_close(&cross);

    kei_sort(module->inputs.items, module->inputs.count, sizeof(kei_shader_port), compare_ports);
    kei_sort(module->outputs.items, module->outputs.count, sizeof(kei_shader_port), compare_ports);
    kei_sort(module->bindings, module->binding_count, sizeof *module->bindings, compare_bindings);
    return KE_OK;
}
