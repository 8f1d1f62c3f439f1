/* The tilemap cooker: a level of Tiled or LDtk, with all the files that it is made of. */
#include "base/name.h"
#include "cookers/tilemap/decode.h"
#include "cookers/tilemap/ldtk/reader.h"
#include "cookers/tilemap/tiled/reader.h"

enum {
    PART_DEPTH = 3 /* a world's map has a template, which has a tileset */
};

/* Names the file's images as sprites, and absorbs its parts. A fault is left for the cook. */
static void declare_parts(ke_job *job, const char *name, unsigned depth, kei_table *seen)
{
    kei_json_file file = { .job = job, .name = name, .muted = true };
    if (kei_json_file_open(&file) != KE_OK)
        return;
    kei_references references = { 0 };
    kei_references_find_paths(&file, &references);
    for (size_t i = 0; i < references.count; i++) {
        const kei_reference *reference = &references.items[i];
        if (!reference->name || reference->optional)
            continue;
        if (reference->use) {
            kei_reference_use_image(job, reference, KEI_SPRITE_RANK);
        } else if (depth < PART_DEPTH &&
                   kei_table_add(seen, kei_name_id(reference->name), 0) == KEI_ABSENT) {
            ke_job_absorb(job, reference->name);
            declare_parts(job, reference->name, depth + 1, seen);
        }
    }
}

static ke_status analyse(ke_job *job)
{
    kei_table seen = { 0 };
    declare_parts(job, NULL, 0, &seen);
    if (strcmp(ke_job_extension(job), "ldtkl") == 0) { /* whose project has its tilesets */
        const char *project = kei_ldtk_find_project(job, ke_job_source_name(job));
        if (project)
            declare_parts(job, project, PART_DEPTH, &seen);
    }
    kei_table_free(&seen);
    return KE_OK;
}

static ke_status cook(ke_job *job)
{
    kei_tilemap_builder out;
    kei_tilemap_start(&out, job);
    kei_level_file *file = kei_level_open(&out, NULL);
    if (file && !kei_read_ldtk(file) && !kei_read_tiled(file))
        kei_level_error(
            file, NULL,
            "this is no map, world or tileset of Tiled, and no project or level of LDtk");
    const ke_status status = kei_tilemap_emit(&out);
    kei_tilemap_free(&out);
    return status;
}

static ke_status check(const ke_product *product, ke_error *err)
{
    ke_tilemap map;
    return ke_tilemap_view(product->bytes.data, product->bytes.size, &map, err);
}

const ke_cooker kei_tilemap_cooker = {
    .struct_size = sizeof(ke_cooker),
    .name = "tilemap",
    .version = 3,
    .flags = KE_COOKER_CHEAP,
    .analyse = analyse,
    .cook = cook,
    .check = check,
    .decode = kei_tilemap_decode,
    .cost = 15,
};
