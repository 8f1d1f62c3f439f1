/* OBJ with MTL, PLY and STL through the whole model cooker, and COLLADA up to where assimp would
 * take over. The first byte picks the format; an OBJ is followed by two MTL files. */
#include "tests/support/cooking.h"
#include "tests/support/fuzz.h"

#include "base/text.h"
#include "cookers/builtin.h"
#include "cookers/common/job_arena.h"
#include "cookers/model/collada/importer.h"
#include "cookers/model/scene/limits.h"

static ke_status check_collada(ke_job *job)
{
#ifdef KE_HAVE_ASSIMP
    kei_model_source model = { .job = job, .arena = kei_job_arena(job) };
    kei_model_add_allowance(&model, ke_job_source(job).size);
    const kei_collada_outline outline = kei_collada_check(&model);
    fuzz_touch(outline.text.data, outline.text.size);
    if (model.failed)
        return KE_ERR_ASSET;
    const ke_bytes rest = kei_collada_without_clips(&model, &outline);
    fuzz_touch(rest.data, rest.size);
#endif
    return ke_job_emit(job, &(ke_product_desc){ .struct_size = sizeof(ke_product_desc) });
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = { "x/a.obj", "x/a.ply", "x/a.stl", "x/a.dae" };
    if (size < 2)
        return 0;
    cooking_file files[] = {
        { .name = names[data[0] % KEI_COUNT(names)] },
        { .name = "x/a.mtl" },
        { .name = "y/b c.mtl" },
        { .name = "x/a.png" },
    };
    cooking_split((ke_bytes){ data + 1, size - 1 }, files,
                  kei_ends_with(files[0].name, ".obj") ? 3 : 1);
    ke_cooker cooker = kei_model_cooker;
    if (kei_ends_with(files[0].name, ".dae"))
        cooker = (ke_cooker){ .name = "model",
                              .settings = cooker.settings,
                              .setting_count = cooker.setting_count,
                              .cook = check_collada };
    cooking_desc desc = { .cooker = &cooker, .files = files, .file_count = KEI_COUNT(files) };
    cooking_result result;
    const bool cooked = cooking_run(&desc, &result);
    if (cooked)
        fuzz_accept();
    cooking_free(&result);
    if (!cooker.analyse)
        return 0;
    desc.analyse = true;
    FUZZ_REQUIRE(cooking_run(&desc, &result));
    cooking_free(&result);
    return 0;
}
