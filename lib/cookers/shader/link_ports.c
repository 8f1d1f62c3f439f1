/* Matches a fragment shader's inputs with the vertex shader's outputs, and gives out locations. */
#include "base/text.h"
#include "cookers/shader/program.h"

#include <string.h>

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
        if (port->shape.location == input->shape.location &&
            (!found || strcmp(port->shape.name, input->shape.name) == 0))
            found = port;
    }
    return found;
}

static void place_outputs(kei_shader_ports *outputs, const kei_shader_ports *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const kei_shader_port *input = &inputs->items[i];
        kei_shader_port *output = find_named(outputs, input->shape.name, false);
        if (input->is_placed && output && !output->is_placed &&
            !overlapping(outputs, input->shape.location, output->span)) {
            output->shape.location = input->shape.location;
            output->is_placed = true;
        }
    }
    place_rest(outputs, outputs);
}

static ke_status report_unmatched(kei_shader_program *program, const kei_shader_port *input,
                                  bool by_name)
{
    const kei_shader_module *vertex = &program->modules[0];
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
    for (size_t i = 0; i < module->file_count; i++) {
        if (strstr(module->files[i]->code, "vk::location"))
            return false;
    }
    return module->unit->is_hlsl;
}

static ke_status connect(kei_shader_program *program, kei_shader_port *input)
{
    const kei_shader_module *vertex = &program->modules[0];
    const bool by_semantic = vertex->unit->is_hlsl && goes_by_semantics(&program->modules[1]);
    const bool by_name = by_semantic || !input->is_placed;
    kei_shader_port *output = by_name ? find_named(&vertex->outputs, input->shape.name, by_semantic)
                                      : find_located(&vertex->outputs, input);
    if (!output)
        return report_unmatched(program, input, by_name);
    if (strcmp(input->type, output->type) != 0)
        return ke_job_error(program->job, &input->origin.place,
                            "the input %s is %s, but the output %s of %s is %s", input->shape.name,
                            input->type, output->shape.name, vertex->unit->file->name,
                            output->type);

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

ke_status kei_shader_link_ports(kei_shader_program *program)
{
    kei_shader_module *first = &program->modules[0];
    kei_shader_module *last = &program->modules[program->module_count - 1];
    ke_status status = KE_OK;
    if (first != last) {
        place_outputs(&first->outputs, &last->inputs);
        for (size_t i = 0; i < last->inputs.count; i++) {
            if (connect(program, &last->inputs.items[i]) != KE_OK)
                status = KE_ERR_ASSET;
        }
        place_rest(&last->inputs, &first->outputs);
    }
    place_rest(&first->inputs, &first->inputs);
    place_rest(&last->outputs, &last->outputs);
    return status;
}
