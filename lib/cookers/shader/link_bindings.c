/* Finds the resources that stages share, checks that they agree, and numbers them all: with a
 * binding for Vulkan, where every kind shares one range, and a slot for the other APIs. */
#include "cookers/shader/program.h"
#include "runtime/bytes.h"

/* Agreement ----------------------------------------------------------------------------------- */

static bool same_type(const ke_shader_variable *a, const ke_shader_variable *b)
{
    return a->scalar == b->scalar && a->rows == b->rows && a->columns == b->columns &&
           a->count == b->count;
}

static ke_status report_member(const kei_shader_program *program, const ke_shader_variable *earlier,
                               const ke_shader_variable *later)
{
    const char *name = kei_arena_copy(program->arena, later->name, strcspn(later->name, ".["));
    const ke_place place = kei_shader_origin_of(&program->modules[1], name).place;
    return ke_job_error(program->job, &place, "the uniform %s is %s, but %s in %s is %s",
                        later->name, kei_shader_type_name(program->arena, later), earlier->name,
                        program->modules[0].unit->file->name,
                        kei_shader_type_name(program->arena, earlier));
}

/* Loose uniforms are one by name; members of blocks with one binding are one by offset. */
static ke_status check_members(const kei_shader_program *program, const kei_shader_binding *earlier,
                               const kei_shader_binding *later)
{
    const bool by_name = later->resource.kind == KE_SHADER_LOOSE_UNIFORMS;
    for (uint32_t i = 0; i < earlier->resource.uniform_count; i++) {
        for (uint32_t k = 0; k < later->resource.uniform_count; k++) {
            const ke_shader_variable *a = &earlier->members[i];
            const ke_shader_variable *b = &later->members[k];
            const bool is_leaf = a->scalar != KE_SHADER_STRUCT && b->scalar != KE_SHADER_STRUCT;
            const bool is_one =
                by_name ? strcmp(a->name, b->name) == 0 : is_leaf && a->offset == b->offset;
            if (is_one && !same_type(a, b))
                return report_member(program, a, b);
        }
    }
    return KE_OK;
}

static bool are_equal(const kei_shader_binding *earlier, const kei_shader_binding *later)
{
    const ke_shader_resource *a = &earlier->resource;
    const ke_shader_resource *b = &later->resource;
    if (a->kind != b->kind || a->count != b->count || a->dimension != b->dimension ||
        a->flags != b->flags || a->uniform_count != b->uniform_count)
        return false;
    for (uint32_t i = 0; i < a->uniform_count; i++) {
        const ke_shader_variable *first = &earlier->members[i];
        const ke_shader_variable *second = &later->members[i];
        if (!same_type(first, second) || first->offset != second->offset ||
            first->flags != second->flags || strcmp(first->name, second->name) != 0)
            return false;
    }
    return true;
}

static void share(kei_shader_binding *earlier, kei_shader_binding *later)
{
    later->shared = earlier;
    earlier->resource.stages |= later->resource.stages;
    if (later->is_placed) {
        earlier->is_placed = true;
        earlier->resource.set = later->resource.set;
        earlier->resource.binding = later->resource.binding;
    }
}

/* `earlier` is the vertex shader's, and `later` the fragment shader's. */
static ke_status relate(const kei_shader_program *program, kei_shader_binding *earlier,
                        kei_shader_binding *later)
{
    const ke_shader_resource *a = &earlier->resource;
    const ke_shader_resource *b = &later->resource;
    if (a->kind == KE_SHADER_LOOSE_UNIFORMS && b->kind == KE_SHADER_LOOSE_UNIFORMS)
        return check_members(program, earlier, later);

    const bool same_name = strcmp(a->name, b->name) == 0;
    const bool both_placed = earlier->is_placed && later->is_placed;
    const bool same_place = both_placed && a->set == b->set && a->binding == b->binding;
    if (same_name && (same_place || !both_placed) && are_equal(earlier, later)) {
        share(earlier, later);
        return KE_OK;
    }
    /* Direct3D's stages have registers of their own, and push constants a range for each. */
    if (earlier->is_hlsl || later->is_hlsl || b->kind == KE_SHADER_PUSH_CONSTANTS)
        return KE_OK;
    const bool is_one = both_placed ? same_place && a->kind == b->kind : same_name;
    if (is_one && check_members(program, earlier, later) != KE_OK)
        return KE_ERR_ASSET;
    if (is_one && (!both_placed || a->dimension != b->dimension))
        return ke_job_error(program->job, &later->origin.place, "%s is not declared as %s is in %s",
                            b->name, a->name, program->modules[0].unit->file->name);
    return KE_OK;
}

/* OpenGL would take two resources of one name for one. */
static void tell_apart(const kei_shader_program *program, kei_shader_binding *later)
{
    const kei_shader_module *vertex = &program->modules[0];
    for (size_t i = 0; i < vertex->binding_count && !later->shared; i++) {
        if (strcmp(vertex->bindings[i].resource.name, later->resource.name) == 0)
            later->resource.name =
                kei_arena_format(program->arena, "%s_fragment", later->resource.name);
    }
}

static ke_status relate_stages(kei_shader_program *program)
{
    kei_shader_module *vertex = &program->modules[0];
    kei_shader_module *fragment = &program->modules[1];
    for (size_t k = 0; k < fragment->binding_count; k++) {
        for (size_t i = 0; i < vertex->binding_count; i++) {
            if (relate(program, &vertex->bindings[i], &fragment->bindings[k]) != KE_OK)
                return KE_ERR_ASSET;
        }
        tell_apart(program, &fragment->bindings[k]);
    }
    return KE_OK;
}

/* Numbers ------------------------------------------------------------------------------------- */

enum {
    BUFFERS = 1,
    TEXTURES = 2,
    SAMPLERS = 4
};

/* The ranges of slots in which some API counts each kind. Direct3D counts storage of both kinds
 * together, and Metal counts each with its own. */
static unsigned ranges_of(uint32_t kind)
{
    switch (kind) {
    case KE_SHADER_UNIFORM_BLOCK:
    case KE_SHADER_LOOSE_UNIFORMS:
    case KE_SHADER_PUSH_CONSTANTS:
        return BUFFERS;
    case KE_SHADER_SAMPLED_TEXTURE:
        return TEXTURES | SAMPLERS;
    case KE_SHADER_SAMPLER:
        return SAMPLERS;
    case KE_SHADER_TEXTURE:
    case KE_SHADER_INPUT_ATTACHMENT:
        return TEXTURES;
    default:
        return BUFFERS | TEXTURES;
    }
}

typedef bool collision_test(const kei_shader_binding *a, const kei_shader_binding *b);

static bool slots_collide(const kei_shader_binding *left, const kei_shader_binding *right)
{
    const ke_shader_resource *a = &left->resource;
    const ke_shader_resource *b = &right->resource;
    return (ranges_of(a->kind) & ranges_of(b->kind)) && a->slot < b->slot + KEI_MAX(b->count, 1) &&
           b->slot < a->slot + KEI_MAX(a->count, 1);
}

static bool bindings_collide(const kei_shader_binding *left, const kei_shader_binding *right)
{
    const ke_shader_resource *a = &left->resource;
    const ke_shader_resource *b = &right->resource;
    const bool is_alias = left->is_placed && right->is_placed && a->kind == b->kind &&
                          !left->is_hlsl && !right->is_hlsl;
    return a->set == b->set && a->binding == b->binding && !is_alias &&
           a->kind != KE_SHADER_PUSH_CONSTANTS && b->kind != KE_SHADER_PUSH_CONSTANTS;
}

typedef struct numbering {
    kei_shader_binding **all;
    size_t count;
    collision_test *collide;
    bool *settled;
} numbering;

static bool try_to_settle(const numbering *self, size_t index)
{
    for (size_t i = 0; i < self->count; i++) {
        if (self->settled[i] && self->collide(self->all[i], self->all[index]))
            return false;
    }
    self->settled[index] = true;
    return true;
}

/* Keeps each number that the source gives where it is free, and gives the others the lowest. */
static void number(const kei_shader_program *program, kei_shader_binding **all, size_t count,
                   bool slots)
{
    const numbering self = { all, count, slots ? slots_collide : bindings_collide,
                             KEI_NEW(program->arena, bool, count) };
    for (size_t i = 0; i < count; i++) {
        if (all[i]->is_placed)
            try_to_settle(&self, i);
    }
    for (size_t i = 0; i < count; i++) {
        kei_shader_binding *binding = all[i];
        uint32_t *value = slots ? &binding->resource.slot : &binding->resource.binding;
        if (self.settled[i])
            continue;
        const bool moves = !slots && binding->is_placed;
        binding->is_placed &= slots;
        for (*value = 0; !try_to_settle(&self, i);)
            ++*value;
        if (moves && !binding->is_hlsl)
            ke_job_note(program->job, &binding->origin.place,
                        "%s shares its binding with another kind of resource; for Vulkan it has %u",
                        binding->resource.name, *value);
    }
}

ke_status kei_shader_link_bindings(kei_shader_program *program)
{
    if (program->module_count == 2 && relate_stages(program) != KE_OK)
        return KE_ERR_ASSET;

    kei_shader_binding **all = NULL;
    size_t count = 0;
    for (size_t m = 0; m < program->module_count; m++) {
        for (size_t i = 0; i < program->modules[m].binding_count; i++) {
            kei_shader_binding *binding = &program->modules[m].bindings[i];
            if (binding->shared)
                continue;
            binding->resource.slot = binding->resource.binding;
            all = kei_arena_grow(program->arena, all, count, sizeof binding);
            all[count++] = binding;
        }
    }
    number(program, all, count, true);
    number(program, all, count, false);
    return KE_OK;
}
