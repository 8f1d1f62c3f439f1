#include "cookers/texture/astc.h"

extern "C" {
#include "runtime/error.h"
}

#include <astcenc.h>

#include <atomic>

namespace
{

const astcenc_swizzle as_they_are = { ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A };
const uint32_t smallest_shared_area = 64 * 64;
const float overshoot_when_fast = 3.5F;

struct compression {
    astcenc_context *context;
    astcenc_image image;
    uint8_t *blocks;
    size_t size;
    std::atomic<astcenc_error> result;
};

ke_status explain(astcenc_error code, ke_error *err)
{
    if (code == ASTCENC_SUCCESS)
        return KE_OK;
    return kei_fail(err, KE_ERR_ASSET, "libastcenc failed: %s", astcenc_get_error_string(code));
}

/* Each caller takes blocks until none is left, so it does not matter how many really run at once.
 */
void join(void *context, size_t thread)
{
    auto *c = static_cast<compression *>(context);
    const astcenc_error code = astcenc_compress_image(
        c->context, &c->image, &as_they_are, c->blocks, c->size, static_cast<unsigned>(thread));
    if (code != ASTCENC_SUCCESS)
        c->result = code;
}

/* Version 5.4 added a last parameter, a context to share tables with, and no macro tells of it. */
template <typename... Parent>
astcenc_error allocate(astcenc_error (*alloc)(const astcenc_config *, unsigned, astcenc_context **,
                                              Parent...),
                       const astcenc_config *config, unsigned threads, astcenc_context **out)
{
    return alloc(config, threads, out, Parent{}...);
}

/* Up to 5.0 at least, it keeps the first overshoot that a process uses, so that one texture's
 * effort would change another's bytes. So every effort gets the same. Version 4.3 renamed the
 * field. */
template <typename Config>
auto overshoot_of(Config &config) -> decltype((config.tune_refinement_mse_overshoot))
{
    return config.tune_refinement_mse_overshoot;
}

template <typename Config>
auto overshoot_of(Config &config) -> decltype((config.tune_mse_overshoot))
{
    return config.tune_mse_overshoot;
}

astcenc_context *context_of(const kei_astc *astc)
{
    return static_cast<astcenc_context *>(astc->context);
}

ke_status encode(kei_astc *astc, ke_job *job, const ke_texture_level *level, uint8_t *pixels,
                 uint8_t *blocks, ke_error *err)
{
    void *slice = pixels;
    compression c = { context_of(astc),
                      { level->width, level->height, 1, ASTCENC_TYPE_U8, &slice },
                      nullptr,
                      level->size,
                      ASTCENC_SUCCESS };
    c.blocks = blocks;
    if (job && level->width * level->height >= smallest_shared_area)
        ke_job_parallel(job, astc->threads, join, &c);
    else
        join(&c, 0);
    astcenc_compress_reset(context_of(astc));
    return explain(c.result, err);
}

void release(kei_astc *astc)
{
    astcenc_context_free(context_of(astc));
}

} // namespace

ke_status kei_astc_open(const ke_texture *texture, unsigned quality, unsigned threads,
                        kei_astc *out, ke_error *err)
{
    const float efforts[] = { ASTCENC_PRE_FASTEST, ASTCENC_PRE_FASTEST, ASTCENC_PRE_FAST,
                              ASTCENC_PRE_THOROUGH };
    const astcenc_profile profile = texture->srgb ? ASTCENC_PRF_LDR_SRGB : ASTCENC_PRF_LDR;
    /* Without this, it builds and walks tables for all the modes that its effort will not try. */
    const unsigned flags = ASTCENC_FLG_SELF_DECOMPRESS_ONLY;
    astcenc_config config;
    astcenc_context *context = nullptr;
    astcenc_error code = astcenc_config_init(profile, texture->block_width, texture->block_height,
                                             1, efforts[quality], flags, &config);
    overshoot_of(config) = overshoot_when_fast;
    if (code == ASTCENC_SUCCESS)
        code = allocate(astcenc_context_alloc, &config, threads, &context);
    if (code == ASTCENC_SUCCESS)
        *out = { encode, release, context, threads };
    return explain(code, err);
}
