/* Lays a program out as formats/shader.md says. */
#include "base/buffer.h"
#include "cookers/shader/program.h"
#include "formats/shader.h"
#include "runtime/bytes.h"

typedef struct writer {
    kei_buffer tables[KEI_SHADER_TABLE_COUNT];
    kei_buffer names;
    kei_buffer code; /* follows the header */
} writer;

static uint32_t length_of(const writer *out, kei_shader_table table)
{
    return (uint32_t)(out->tables[table].size / 4 / kei_shader_record_words(table));
}

static void add_record(writer *out, kei_shader_table table, const char *name, uint32_t *record)
{
    record[KEI_SHADER_RECORD_NAME] = (uint32_t)out->names.size;
    kei_buffer_terminated(&out->names, name);
    for (unsigned i = 0; i < kei_shader_record_words(table); i++)
        kei_buffer_u32(&out->tables[table], record[i]);
}

/* Of what is appended to the code next. */
static uint32_t code_offset(const writer *out)
{
    return (uint32_t)(KEI_SHADER_HEADER_WORDS * 4 + out->code.size);
}

static void add_code(writer *out, const ke_shader_code *code)
{
    uint32_t record[KEI_SHADER_CODE_WORDS] = {
        [KEI_SHADER_CODE_STAGE] = code->stage,     [KEI_SHADER_CODE_LANGUAGE] = code->language,
        [KEI_SHADER_CODE_VERSION] = code->version, [KEI_SHADER_CODE_OFFSET] = code_offset(out),
        [KEI_SHADER_CODE_SIZE] = code->size,
    };
    add_record(out, KEI_SHADER_CODES, code->entry_point, record);
    if (code->text)
        kei_buffer_text(&out->code, code->text);
    for (size_t i = 0; code->words && i < code->size / 4; i++)
        kei_buffer_u32(&out->code, code->words[i]);
    kei_buffer_u8(&out->code, 0);
    kei_buffer_align(&out->code, KEI_SHADER_CODE_ALIGNMENT);
}

static void add_variable(writer *out, kei_shader_table table, const ke_shader_variable *variable,
                         uint32_t resource)
{
    uint32_t record[KEI_SHADER_VARIABLE_WORDS] = {
        [KEI_SHADER_VARIABLE_SCALAR] = variable->scalar,
        [KEI_SHADER_VARIABLE_ROWS] = variable->rows,
        [KEI_SHADER_VARIABLE_COLUMNS] = variable->columns,
        [KEI_SHADER_VARIABLE_COUNT] = variable->count,
        [KEI_SHADER_VARIABLE_LOCATION] = variable->location,
        [KEI_SHADER_VARIABLE_RESOURCE] = resource,
        [KEI_SHADER_VARIABLE_OFFSET] = variable->offset,
        [KEI_SHADER_VARIABLE_ARRAY_STRIDE] = variable->array_stride,
        [KEI_SHADER_VARIABLE_MATRIX_STRIDE] = variable->matrix_stride,
        [KEI_SHADER_VARIABLE_FLAGS] = variable->flags,
    };
    add_record(out, table, variable->name, record);
}

static void add_resource(writer *out, const kei_shader_binding *binding)
{
    const ke_shader_resource *resource = &binding->resource;
    uint32_t record[KEI_SHADER_RESOURCE_WORDS] = {
        [KEI_SHADER_RESOURCE_KIND] = resource->kind,
        [KEI_SHADER_RESOURCE_STAGES] = resource->stages,
        [KEI_SHADER_RESOURCE_SET] = resource->set,
        [KEI_SHADER_RESOURCE_BINDING] = resource->binding,
        [KEI_SHADER_RESOURCE_SLOT] = resource->slot,
        [KEI_SHADER_RESOURCE_COUNT] = resource->count,
        [KEI_SHADER_RESOURCE_SIZE] = resource->size,
        [KEI_SHADER_RESOURCE_DIMENSION] = resource->dimension,
        [KEI_SHADER_RESOURCE_FLAGS] = resource->flags,
        [KEI_SHADER_RESOURCE_FIRST_UNIFORM] = length_of(out, KEI_SHADER_UNIFORMS),
        [KEI_SHADER_RESOURCE_UNIFORM_COUNT] = resource->uniform_count,
        [KEI_SHADER_RESOURCE_NATIVE_SLOT] = resource->native_slot,
    };
    if (binding->initial_values) {
        record[KEI_SHADER_RESOURCE_INITIAL_VALUES] = code_offset(out);
        kei_buffer_append(&out->code, binding->initial_values, resource->size);
        kei_buffer_align(&out->code, KEI_SHADER_CODE_ALIGNMENT);
    }
    for (uint32_t i = 0; i < resource->uniform_count; i++)
        add_variable(out, KEI_SHADER_UNIFORMS, &binding->members[i],
                     length_of(out, KEI_SHADER_RESOURCES));
    add_record(out, KEI_SHADER_RESOURCES, resource->name, record);
}

static void add_resources(writer *out, const kei_shader_module *module)
{
    for (size_t i = 0; module && i < module->binding_count; i++) {
        if (!module->bindings[i].shared)
            add_resource(out, &module->bindings[i]);
    }
}

static int compare_locations(const void *left, const void *right)
{
    const ke_shader_variable *a = &((const kei_shader_port *)left)->shape;
    const ke_shader_variable *b = &((const kei_shader_port *)right)->shape;
    if (a->location != b->location)
        return a->location < b->location ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void add_ports(writer *out, kei_shader_table table, const kei_shader_ports *ports)
{
    kei_sort(ports->items, ports->count, sizeof *ports->items, compare_locations);
    for (size_t i = 0; i < ports->count; i++)
        add_variable(out, table, &ports->items[i].shape, 0);
}

/* Moves a part to the end of `file`, and gives its offset. */
static uint32_t move_part(kei_buffer *file, kei_buffer *part)
{
    const uint32_t offset = (uint32_t)file->size;
    kei_buffer_append(file, part->data, part->size);
    file->failed |= part->failed;
    kei_buffer_free(part);
    return offset;
}

static ke_bytes assemble(writer *out, uint32_t *header, kei_arena *arena)
{
    kei_buffer file = { 0 };
    kei_buffer_extend(&file, KEI_SHADER_HEADER_WORDS * 4);
    move_part(&file, &out->code);
    for (int table = 0; table < KEI_SHADER_TABLE_COUNT; table++) {
        uint32_t *entry = &header[KEI_SHADER_HEADER_TABLES + table * KEI_SHADER_TABLE_WORDS];
        entry[KEI_SHADER_TABLE_LENGTH] = length_of(out, table);
        entry[KEI_SHADER_TABLE_STRIDE] = kei_shader_record_words(table) * 4;
        entry[KEI_SHADER_TABLE_OFFSET] = move_part(&file, &out->tables[table]);
    }
    header[KEI_SHADER_HEADER_NAMES_SIZE] = (uint32_t)out->names.size;
    header[KEI_SHADER_HEADER_NAMES_OFFSET] = move_part(&file, &out->names);
    header[KEI_SHADER_HEADER_SIZE] = (uint32_t)file.size;

    ke_bytes bytes = { 0 };
    if (!file.failed && file.size <= UINT32_MAX) {
        for (size_t i = 0; i < KEI_SHADER_HEADER_WORDS; i++)
            kei_store_u32(file.data + i * 4, header[i]);
        bytes = (ke_bytes){ kei_arena_copy(arena, file.data, file.size), file.size };
    }
    kei_buffer_free(&file);
    return bytes;
}

ke_bytes kei_shader_write(const kei_shader_program *program)
{
    writer out = { 0 };
    uint32_t header[KEI_SHADER_HEADER_WORDS] = {
        [KEI_SHADER_HEADER_MAGIC] = KEI_SHADER_MAGIC,
        [KEI_SHADER_HEADER_VERSION] = KEI_SHADER_VERSION,
    };
    for (size_t i = 0; i < program->code_count; i++) {
        header[KEI_SHADER_HEADER_STAGES] |= program->codes[i].stage;
        add_code(&out, &program->codes[i]);
    }
    for (size_t m = 0; m < program->module_count; m++) {
        const kei_shader_module *module = &program->modules[m];
        add_resources(&out, module);
        add_resources(&out, module->twin);
        if (m == 0)
            add_ports(&out, KEI_SHADER_INPUTS, &module->inputs);
        if (m == program->module_count - 1)
            add_ports(&out, KEI_SHADER_OUTPUTS, &module->outputs);
        memcpy(&header[KEI_SHADER_HEADER_WORKGROUP], module->workgroup_size,
               sizeof module->workgroup_size);
    }
    return assemble(&out, header, program->arena);
}
