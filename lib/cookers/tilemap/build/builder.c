#include "cookers/tilemap/build/builder.h"

#include "base/hash.h"
#include "cookers/common/info.h"
#include "cookers/tilemap/build/values.h"

void kei_tilemap_start(kei_tilemap_builder *out, ke_job *job)
{
    *out = (kei_tilemap_builder){ .job = job, .arena = kei_job_arena(job) };
    out->draft = kei_arena_like(out->arena);
    kei_buffer_u8(&out->tables[KEI_TILEMAP_TEXT], 0);
    kei_values_start(out);
}

void kei_tilemap_free(kei_tilemap_builder *out)
{
    for (size_t i = 0; i < KEI_TILEMAP_TABLE_COUNT; i++)
        kei_buffer_free(&out->tables[i]);
    kei_table_free(&out->known);
    kei_buffer_free(&out->files);
    kei_buffer_free(&out->grid);
    kei_arena_free(&out->draft);
    kei_table_free(&out->draft_members);
    kei_buffer_free(&out->draft_list);
    kei_buffer_free(&out->json);
    kei_buffer_free(&out->json_links);
}

uint64_t kei_tilemap_key(kei_map_key_kind kind, uint64_t scope, const void *data, size_t size)
{
    const uint64_t parts[] = { kind, scope, XXH3_64bits(data, size) };
    return XXH3_64bits(parts, sizeof parts);
}

uint32_t kei_tilemap_count(const kei_tilemap_builder *out, kei_tilemap_table table)
{
    return (uint32_t)(out->tables[table].size / kei_tilemap_record_size(table));
}

uint32_t kei_tilemap_add(kei_tilemap_builder *out, kei_tilemap_table table, const void *record)
{
    const uint32_t index = kei_tilemap_count(out, table);
    if (index >= KEI_TILEMAP_ROW_LIMIT && table != KEI_TILEMAP_SPANS && !out->failed) {
        ke_job_error(out->job, NULL,
                     "it passes the limit of %d each of layers, objects, points, kinds of tile "
                     "and tiles from LDtk",
                     KEI_TILEMAP_ROW_LIMIT);
        out->failed = true;
    }
    kei_buffer_append(&out->tables[table], record, kei_tilemap_record_size(table));
    if (out->tables[table].failed || out->known.failed)
        ke_job_out_of_memory(out->job);
    return index;
}

void *kei_tilemap_row(const kei_tilemap_builder *out, kei_tilemap_table table, uint32_t index)
{
    return out->tables[table].data + index * kei_tilemap_record_size(table);
}

ke_tilemap_range kei_tilemap_since(const kei_tilemap_builder *out, kei_tilemap_table table,
                                   uint32_t first)
{
    const uint32_t count = kei_tilemap_count(out, table) - first;
    return (ke_tilemap_range){ count ? first : 0, count };
}

uint32_t kei_tilemap_text(kei_tilemap_builder *out, const char *text)
{
    if (!text || !*text)
        return 0;
    kei_buffer *all = &out->tables[KEI_TILEMAP_TEXT];
    const uint32_t offset = (uint32_t)all->size;
    const size_t size = strlen(text) + 1;
    const uint32_t known =
        kei_table_add(&out->known, kei_tilemap_key(KEI_KEY_TEXT, 0, text, size), offset);
    if (known != KEI_ABSENT)
        return known;
    kei_buffer_append(all, text, size);
    return offset;
}

ke_tilemap_layer kei_tilemap_new_layer(const kei_tilemap_builder *out, const ke_grid *grid)
{
    return (ke_tilemap_layer){
        .level = kei_tilemap_count(out, KEI_TILEMAP_LEVELS),
        .parent = KE_NO_INDEX,
        .grid = *grid,
        .color = { 1, 1, 1, 1 },
        .parallax = { 1, 1 },
        .parallax_scale = 1,
        .tile = KE_NO_INDEX,
    };
}

/* Empty where it would be too large. */
static ke_bytes join_tables(kei_tilemap_builder *out)
{
    kei_tilemap_header header = { .version = KEI_TILEMAP_VERSION };
    memcpy(header.magic, KEI_TILEMAP_MAGIC, sizeof header.magic);
    uint64_t size = sizeof header;
    for (kei_tilemap_table table = 0; table < KEI_TILEMAP_TABLE_COUNT; table++) {
        if (out->tables[table].failed)
            ke_job_out_of_memory(out->job);
        size += -size % KEI_TILEMAP_ALIGNMENT;
        header.tables[table].offset = (uint32_t)size;
        header.tables[table].count = kei_tilemap_count(out, table);
        size += out->tables[table].size;
    }
    if (size > INT32_MAX)
        return (ke_bytes){ 0 };
    header.total_size = (uint32_t)size;
    uint8_t *bytes = memcpy(ke_job_alloc(out->job, size, 1), &header, sizeof header);
    for (kei_tilemap_table table = 0; table < KEI_TILEMAP_TABLE_COUNT; table++) {
        if (out->tables[table].size > 0)
            memcpy(bytes + header.tables[table].offset, out->tables[table].data,
                   out->tables[table].size);
    }
    return (ke_bytes){ bytes, size };
}

ke_status kei_tilemap_emit(kei_tilemap_builder *out)
{
    if (out->failed || kei_values_finish(out) != KE_OK)
        return KE_ERR_ASSET;
    json_t *info =
        json_pack("{s:i, s:i, s:i}", "levels", kei_tilemap_count(out, KEI_TILEMAP_LEVELS), "layers",
                  kei_tilemap_count(out, KEI_TILEMAP_LAYERS), "objects",
                  kei_tilemap_count(out, KEI_TILEMAP_OBJECTS));
    const ke_product_desc product = {
        .struct_size = sizeof product,
        .extension = "ketilemap",
        .info = kei_info_text(out->job, info),
        .bytes = join_tables(out),
        .dependencies = out->dependencies,
        .dependency_count = out->dependency_count,
    };
    if (product.bytes.size == 0)
        return ke_job_error(out->job, NULL, "the tilemap would pass the limit of 2 GiB");
    return ke_job_emit(out->job, &product);
}
