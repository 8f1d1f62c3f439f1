#include "cookers/model/products/writer.h"

#include "base/name.h"
#include "cookers/common/info.h"

uint32_t kei_writer_text(kei_model_writer *writer, const char *text)
{
    kei_buffer *all = &writer->sections[KEI_MODEL_TEXT];
    if (all->size == 0)
        kei_buffer_u8(all, 0);
    const size_t offset = *text ? all->size : 0;
    if (*text)
        kei_buffer_terminated(all, text);
    return (uint32_t)offset;
}

ke_id kei_writer_depend(kei_model_writer *writer, const char *name)
{
    const ke_product_dependency dependency = { .name = name };
    KEI_PUSH(&writer->dependencies, dependency);
    return kei_name_id(name);
}

/* Gives the offset of the last section. */
static size_t assemble(const kei_model_writer *writer, kei_buffer *file)
{
    kei_model_header header = { .version = KEI_MODEL_VERSION,
                                .section_count = writer->section_count };
    kei_model_section table[KEI_MODEL_SECTIONS] = { 0 };
    const size_t table_size = writer->section_count * sizeof *table;
    kei_buffer_extend(file, sizeof header + table_size);
    for (uint32_t i = 0; i < writer->section_count; i++) {
        const kei_buffer *section = &writer->sections[i];
        kei_buffer_align(file, KEI_MODEL_ALIGNMENT);
        table[i] = (kei_model_section){ (uint32_t)file->size, (uint32_t)section->size };
        kei_buffer_append(file, section->data, section->size);
        file->failed |= section->failed;
    }
    memcpy(header.magic, writer->magic, sizeof header.magic);
    header.size = (uint32_t)file->size;
    if (!file->failed) {
        memcpy(file->data, &header, sizeof header);
        memcpy(file->data + sizeof header, table, table_size);
    }
    return table[writer->section_count - 1].offset;
}

void kei_writer_emit(kei_model_writer *writer, const char *label, json_t *info)
{
    kei_model_source *model = writer->model;
    kei_writer_text(writer, "");
    kei_buffer file = { 0 };
    const size_t last_section = assemble(writer, &file);
    for (size_t i = 0; i < KEI_LENGTH(&writer->segments, ke_segment); i++)
        KEI_ITEMS(&writer->segments, ke_segment)[i].offset += last_section;
    const ke_segment whole = { .size = file.size, .kind = writer->whole_kind };
    if (whole.kind != KE_SEGMENT_OPAQUE)
        KEI_PUSH(&writer->segments, whole);
    const ke_product_desc product = {
        .struct_size = sizeof product,
        .label = label,
        .type = writer->type,
        .extension = kei_arena_format(model->arena, "ke%s", writer->type),
        .bytes = kei_buffer_bytes(&file),
        .segments = KEI_ITEMS(&writer->segments, ke_segment),
        .segment_count = KEI_LENGTH(&writer->segments, ke_segment),
        .dependencies = KEI_ITEMS(&writer->dependencies, ke_product_dependency),
        .dependency_count = KEI_LENGTH(&writer->dependencies, ke_product_dependency),
        .info = json_is_null(info) ? NULL : kei_info_text(model->job, info),
        .gpu_size = writer->gpu_size,
    };
    if (file.failed || writer->dependencies.failed || writer->segments.failed)
        kei_model_error(model, NULL, "out of memory");
    if (file.size > UINT32_MAX || writer->gpu_size > UINT32_MAX)
        kei_model_error(model, NULL, "a %s of over 4 GiB cannot be stored; split it", writer->type);
    if (!model->failed)
        model->failed = ke_job_emit(model->job, &product) != KE_OK;
    kei_buffer_free(&file);
    for (uint32_t i = 0; i < writer->section_count; i++)
        kei_buffer_free(&writer->sections[i]);
    kei_buffer_free(&writer->dependencies);
    kei_buffer_free(&writer->segments);
}
