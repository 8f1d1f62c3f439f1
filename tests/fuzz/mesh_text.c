/* Our own passes over OBJ, MTL, PLY, STL, DAE and FBX, up to where assimp would take over.
 * The first byte picks the format; an OBJ is followed by two MTL files. */
#include "tests/support/cooking.h"
#include "tests/support/fuzz.h"

#include "base/text.h"
#include "cookers/model/import/importer.h"
#include "pipeline/job.h"

#include <math.h>
#include <string.h>

static void check_maps(const kei_assimp_input *input)
{
    for (const kei_assimp_map *map = input->maps; map && map < input->maps + input->map_count;
         map++) {
        fuzz_touch_text(map->from);
        fuzz_touch_text(map->path);
        FUZZ_REQUIRE(isfinite(map->strength) && isfinite(map->scale[1]) &&
                     isfinite(map->offset[1]));
    }
}

/* assimp misreads any other text without a word. */
static void check_tidy(ke_bytes bytes)
{
    const char *text = (const char *)bytes.data;
    FUZZ_REQUIRE(strlen(text) == bytes.size && !strpbrk(text, "\t\r") && text[0] != ' ');
    FUZZ_REQUIRE(kei_utf8_valid_length(text, bytes.size) == bytes.size);
}

static bool prepare(ke_job *job, bool analysing)
{
    const char *extension = ke_job_extension(job);
    kei_model_source model = { .job = job, .arena = kei_job_arena(job), .analysing = analysing };
    model.allowance = 1 << 20;
    const kei_assimp_input input = kei_assimp_prepare(&model, extension);
    if (model.failed)
        return false;
    fuzz_touch(input.source.data, input.source.size);
    fuzz_touch(input.materials.data, input.materials.size);
    check_maps(&input);
    if (strcmp(extension, "obj") == 0)
        check_tidy(input.source);
    return true;
}

static ke_status analyse(ke_job *job)
{
    prepare(job, true);
    return KE_OK;
}

static ke_status cook(ke_job *job)
{
    const ke_product_desc nothing = { .struct_size = sizeof nothing };
    return prepare(job, false) ? ke_job_emit(job, &nothing) : KE_ERR_ASSET;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = { "x/a.obj", "x/a.ply", "x/a.stl",
                                         "x/a.dae", "x/a.fbx", "a.obj" };
    static const ke_cooker cooker = { .name = "model", .analyse = analyse, .cook = cook };
    if (size < 2)
        return 0;
    cooking_file files[] = {
        { .name = names[data[0] % KEI_COUNT(names)] },
        { .name = "x/a.mtl" },
        { .name = "y/b c.mtl" },
    };
    const size_t count = kei_ends_with(files[0].name, ".obj") ? KEI_COUNT(files) : 1;
    cooking_split((ke_bytes){ data + 1, size - 1 }, files, count);
    cooking_desc desc = { .cooker = &cooker, .files = files, .file_count = count };
    cooking_result result;
    if (cooking_run(&desc, &result))
        fuzz_accept();
    cooking_free(&result);

    desc.analyse = true;
    cooking_run(&desc, &result);
    cooking_free(&result);
    return 0;
}
