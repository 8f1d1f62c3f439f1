#include "cookers/common/page.h"

#include "base/file_name.h"
#include "base/text.h"
#include "cookers/common/job_arena.h"

/* A page's table gives places in pixels, and shrinking would blend neighbouring images. */
static const char kept_shape[] = "texture.max_size=0\n"
                                 "texture.shape=2d\n";

/* Its sheet or font names a PNG file. */
static const char plain_page[] = "texture.container=png\n"
                                 "texture.format=rgba8\n"
                                 "texture.lighting=false\n";

ke_status kei_spawn_page(ke_job *job, const kei_page_desc *page)
{
    ke_child_desc child = {
        .struct_size = sizeof child,
        .label = page->label,
        .cooker = "texture",
        .extension = "png",
        .settings = page->settings,
        .fixed_settings = kei_arena_format(kei_job_arena(job), "%s%s%s", kept_shape,
                                           page->is_plain ? plain_page : "",
                                           page->fixed_settings ? page->fixed_settings : ""),
    };
    kei_arena scratch = { 0 };
    ke_error err;
    ke_status status = kei_image_encode_scratch_png(&scratch, page->image, &child.bytes, &err);
    status = status == KE_OK ? ke_job_spawn(job, &child) : ke_job_fail(job, NULL, &err);
    kei_arena_free(&scratch);
    return status;
}

const char *kei_path_between(ke_job *job, const char *from, const char *to, const char *extension)
{
    const char *own = kei_plain_path(kei_job_arena(job), from, NULL);
    const char *path = kei_plain_path(kei_job_arena(job), to, extension);
    if (!own || !path)
        ke_job_out_of_memory(job);
    return path + (kei_path_file_name(own) - own);
}
