/* Matches a fragment shader's inputs with the vertex shader's outputs, and gives out locations. */
#include "base/text.h"
#include "cookers/shader/program.h"

#include <string.h>

/* raylib feeds its meshes to these locations, and binds the names to them before it links. */
static const struct {
    const char *name;
    uint32_t location;
} raylib_inputs[] = {
    { "vertexPosition", 0 },    { "vertexTexCoord", 1 },    { "vertexNormal", 2 },
    { "vertexColor", 3 },       { "vertexTangent", 4 },     { "vertexTexCoord2", 5 },
    { "vertexBoneIds", 7 },     { "vertexBoneIndices", 7 }, { "vertexBoneWeights", 8 },
    { "instanceTransform", 9 },
};

static const kei_shader_port *overlapping(const kei_shader_ports *ports, uint32_t location,
                                          uint32_t span)
{
    for (size_t i = 0; i < ports->count; i++) {
        const kei_shader_port *port = &ports->items[i];
        if (port->is_placed && port->shape.location < location + span &&
            location < port->shape.location + port->span)
            return port;
    }
    return NULL;
}

/* Gives each port without a location the lowest that is free, here and in `also`. */
static void place_rest(kei_shader_ports *ports, const kei_shader_ports *also)
{
    for (size_t i = 0; i < ports->count; i++) {
        kei_shader_port *port = &ports->items[i];
        if (port->is_placed)
            continue;
        uint32_t location = 0;
        while (overlapping(ports, location, port->span) || overlapping(also, location, port->span))
            location++;
        port->shape.location = location;
        port->is_placed = true;
    }
}

/* TEXCOORD and TEXCOORD0 are one semantic. */
static size_t semantic_length(const char *semantic)
{
    const size_t length = strlen(semantic);
    const bool ends_in_zero = length > 1 && semantic[length - 1] == '0' &&
                              (semantic[length - 2] < '0' || semantic[length - 2] > '9');
    return length - ends_in_zero;
}

static kei_shader_port *find_named(const kei_shader_ports *ports, const char *name, bool semantic)
{
    const size_t length = semantic_length(name);
    for (size_t i = 0; i < ports->count; i++) {
        const char *other = ports->items[i].shape.name;
        if (semantic ? semantic_length(other) == length && strncasecmp(name, other, length) == 0
                     : strcmp(name, other) == 0)
            return &ports->items[i];
    }
    return NULL;
}

/* Several ports may share a location, by component; then the name decides. */
static kei_shader_port *find_located(const kei_shader_ports *ports, const kei_shader_port *input)
{
    kei_shader_port *found = NULL;
    for (size_t i = 0; i < ports->count; i++) {
        kei_shader_port *port = &ports->items[i];
        if (port->is_placed && port->shape.location == input->shape.location &&
            (!found || strcmp(port->shape.name, input->shape.name) == 0))
            found = port;
    }
    return found;
}

/* Where the port has no location yet, and that one is free. */
static void offer_location(const kei_shader_ports *ports, const char *name, uint32_t location)
{
    kei_shader_port *port = find_named(ports, name, false);
    if (!port || port->is_placed || overlapping(ports, location, port->span))
        return;
    port->shape.location = location;
    port->is_placed = true;
}

void kei_shader_offer_locations(const kei_shader_ports *ports, const kei_shader_ports *others)
{
    for (size_t i = 0; i < others->count; i++) {
        if (others->items[i].is_placed)
            offer_location(ports, others->items[i].shape.name, others->items[i].shape.location);
    }
}

static ke_status report_unmatched(kei_shader_program *program, const kei_shader_module *vertex,
                                  const kei_shader_port *input, bool by_name)
{
    kei_nearest nearest = { .wanted = input->shape.name };
    for (size_t i = 0; i < vertex->outputs.count; i++)
        kei_nearest_offer(&nearest, vertex->outputs.items[i].shape.name);

    const char *detail = "";
    if (!by_name)
        detail = kei_arena_format(program->arena, " at location %u", input->shape.location);
    else if (nearest.best)
        detail = kei_arena_format(program->arena, "; did you mean %s?", nearest.best);
    const char *text = kei_arena_format(program->arena, "the input %s has no output in %s%s",
                                        input->shape.name, vertex->unit->file->name, detail);
    if (input->is_used)
        return ke_job_error(program->job, &input->origin.place, "%s", text);
    kei_shader_warn(program, &input->origin.place, "%s", text);
    return KE_OK;
}

/* HLSL that is written for Vulkan gives locations, and its semantics mean nothing. */
static bool goes_by_semantics(const kei_shader_module *module)
{
    return module->unit->is_hlsl && !kei_shader_module_has_word(module, "vk::location");
}

static bool goes_by_name(const kei_shader_module *vertex, const kei_shader_module *fragment,
                         const kei_shader_port *input)
{
    return !input->has_own_location || (vertex->unit->is_hlsl && goes_by_semantics(fragment));
}

static kei_shader_port *find_output(const kei_shader_module *vertex,
                                    const kei_shader_module *fragment, const kei_shader_port *input)
{
    if (!goes_by_name(vertex, fragment, input))
        return find_located(&vertex->outputs, input);
    return find_named(&vertex->outputs, input->shape.name,
                      vertex->unit->is_hlsl && goes_by_semantics(fragment));
}

bool kei_shader_ports_fit(const kei_shader_program *program)
{
    const kei_shader_module *vertex = &program->modules[0];
    const kei_shader_module *fragment = &program->modules[1];
    for (size_t i = 0; i < fragment->inputs.count; i++) {
        const kei_shader_port *input = &fragment->inputs.items[i];
        const kei_shader_port *output = find_output(vertex, fragment, input);
        if (!output)
            output = find_named(&vertex->outputs, input->shape.name, false);
        if (output ? strcmp(input->type, output->type) != 0 : input->is_used)
            return false;
    }
    return true;
}

static ke_status connect(kei_shader_program *program, const kei_shader_module *vertex,
                         const kei_shader_module *fragment, kei_shader_port *input)
{
    kei_shader_port *output = find_output(vertex, fragment, input);
    if (!output)
        return report_unmatched(program, vertex, input, goes_by_name(vertex, fragment, input));
    if (strcmp(input->type, output->type) != 0)
        return ke_job_error(program->job, &input->origin.place,
                            "the input %s is %s, but the output %s of %s is %s", input->shape.name,
                            input->type, output->shape.name, vertex->unit->file->name,
                            output->type);

    /* Drivers differ on these, and a translation settles them. */
    program->needs_translation |= input->has_own_location != output->has_own_location ||
                                  input->is_flat != output->is_flat ||
                                  input->is_linear != output->is_linear;
    input->shape.location = output->shape.location;
    input->is_placed = true;
    output->is_flat = input->is_flat;
    output->is_linear = input->is_linear;
    if (vertex->unit->is_hlsl || strcmp(input->shape.name, output->shape.name) != 0) {
        output->text_name =
            kei_arena_format(program->arena, "ke_varying_%td", output - vertex->outputs.items);
        input->text_name = output->text_name;
    }
    return KE_OK;
}

static ke_status connect_stages(kei_shader_program *program, kei_shader_module *vertex,
                                kei_shader_module *fragment)
{
    ke_status status = KE_OK;
    kei_shader_offer_locations(&vertex->outputs, &fragment->inputs);
    place_rest(&vertex->outputs, &vertex->outputs);
    for (size_t i = 0; i < fragment->inputs.count; i++) {
        if (connect(program, vertex, fragment, &fragment->inputs.items[i]) != KE_OK)
            status = KE_ERR_ASSET;
    }
    place_rest(&fragment->inputs, &vertex->outputs);
    return status;
}

static const char *name_for_semantic(kei_arena *arena, const char *semantic)
{
    char *name = kei_arena_format(arena, "ke_%.*s", (int)semantic_length(semantic), semantic);
    for (char *at = name; *at; at++)
        *at = kei_ascii_lower(*at);
    return name;
}

/* The other stage is cooked apart, so the text must meet it as the sources would. */
static void leave_open(kei_arena *arena, const kei_shader_module *module,
                       const kei_shader_ports *ports)
{
    const bool by_semantic = goes_by_semantics(module);
    for (kei_shader_port *port = ports->items; port < ports->items + ports->count; port++) {
        port->match = port->has_own_location && !by_semantic ? KEI_MATCH_LOCATION : KEI_MATCH_NAME;
        if (by_semantic)
            port->text_name = name_for_semantic(arena, port->shape.name);
    }
}

/* glslang takes a system value that it does not know for an ordinary input. */
static ke_status check_system_values(const kei_shader_program *program,
                                     const kei_shader_module *module)
{
    for (size_t i = 0; i < module->inputs.count && module->unit->is_hlsl; i++) {
        const kei_shader_port *input = &module->inputs.items[i];
        if (input->is_used && strncasecmp(input->shape.name, "SV_", strlen("SV_")) == 0 &&
            strncasecmp(input->shape.name, "SV_Position", strlen("SV_Position")) != 0)
            return ke_job_error(program->job, &input->origin.place,
                                "%s is not supported in this stage", input->shape.name);
    }
    return KE_OK;
}

static ke_status link_stages(kei_shader_program *program, kei_shader_module *first,
                             kei_shader_module *last)
{
    const ke_status status = first != last ? connect_stages(program, first, last) : KE_OK;
    if (first->unit->stage != KE_SHADER_VERTEX)
        leave_open(program->arena, first, &first->inputs);
    if (last->unit->stage != KE_SHADER_FRAGMENT)
        leave_open(program->arena, last, &last->outputs);
    for (size_t i = 0; i < KEI_COUNT(raylib_inputs) && first->unit->stage == KE_SHADER_VERTEX; i++)
        offer_location(&first->inputs, raylib_inputs[i].name, raylib_inputs[i].location);
    place_rest(&first->inputs, &first->inputs);
    place_rest(&last->outputs, &last->outputs);
    return status;
}

/* A module that serves as its own twin is linked twice, so this works on a copy. */
static kei_shader_module *twin_of(kei_arena *arena, kei_shader_module *module)
{
    if (module->twin)
        return module->twin;
    kei_shader_module *twin = kei_arena_copy(arena, module, sizeof *module);
    twin->inputs.items =
        kei_arena_copy(arena, module->inputs.items, module->inputs.count * sizeof(kei_shader_port));
    twin->outputs.items = kei_arena_copy(arena, module->outputs.items,
                                         module->outputs.count * sizeof(kei_shader_port));
    twin->bindings =
        kei_arena_copy(arena, module->bindings, module->binding_count * sizeof *module->bindings);
    module->twin = twin;
    return twin;
}

ke_status kei_shader_link_ports(kei_shader_program *program)
{
    kei_shader_module *first = &program->modules[0];
    kei_shader_module *last = &program->modules[program->module_count - 1];
    if (check_system_values(program, first) != KE_OK ||
        (last != first && check_system_values(program, last) != KE_OK))
        return KE_ERR_ASSET;
    if (!first->twin && !last->twin)
        return link_stages(program, first, last);

    kei_shader_module *first_twin = twin_of(program->arena, first);
    kei_shader_module *last_twin = twin_of(program->arena, last);
    if (link_stages(program, first, last) != KE_OK)
        return KE_ERR_ASSET;
    kei_shader_offer_locations(&first_twin->inputs, &first->inputs);
    kei_shader_offer_locations(&last_twin->outputs, &last->outputs);
    return link_stages(program, first_twin, last_twin);
}
