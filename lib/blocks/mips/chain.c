#include "blocks/mips/chain.h"

#include "blocks/texture_formats.h"
#include "runtime/bytes.h"
#include "runtime/texture.h"

#include <math.h>

/* Block compression must not take alpha across the cutoff. BC7 and ASTC spend the same bits on
 * alpha and colour, and in a busy block may flatten much of alpha's contrast. */
static int cutoff_margin(const ke_texture *texture)
{
    if (texture->format == KE_TEXTURE_BC7 || kei_format_is_astc(texture->format))
        return 72;
    return texture->block_width > 1 ? 8 : 0;
}

void kei_mips_init(kei_mip_chain *chain, const ke_texture *texture, const kei_mip_rules *rules)
{
    kei_transfer_init(&chain->transfer, rules->meaning);
    chain->curve = chain->transfer;
    chain->curve.meaning = (kei_meaning){ .srgb = rules->meaning.srgb };
    chain->how = (kei_resampling){ &chain->transfer, rules->kernel, texture->sampler.wrap_u,
                                   texture->sampler.wrap_v };
    chain->bleeding = rules->bleeding;
    chain->premultiplies = texture->alpha == KE_TEXTURE_PREMULTIPLIED;
    chain->level_count = texture->level_count;
    chain->made_count = rules->bleeding == KEI_BLEED_ALL
                            ? kei_full_level_count(texture->width, texture->height)
                            : texture->level_count;
    chain->coverage = (kei_coverage){ .passing = (int)ceilf(texture->alpha_cutoff * 255),
                                      .margin = cutoff_margin(texture) };
}

/* Memory --------------------------------------------------------------------------------------- */

size_t kei_mips_memory(const kei_mip_chain *chain, const kei_image *pixels)
{
    size_t size = 0;
    kei_image level = *pixels;
    for (uint32_t i = 1; i < chain->made_count; i++) {
        level = kei_mip_below(&level);
        size += kei_image_size(&level);
    }
    return KEI_MAX(chain->bleeding == KEI_BLEED_MIP_EDGES ? 2 * size : size, (size_t)1);
}

/* Gives the end of what they take. */
static uint8_t *place_mips(kei_image *levels, uint32_t given, uint32_t count, uint8_t *memory)
{
    for (uint32_t i = given + 1; i < count; i++) {
        levels[i] = kei_mip_below(&levels[i - 1]);
        levels[i].pixels = memory;
        memory += kei_image_size(&levels[i]);
    }
    return memory;
}

/* The passes ----------------------------------------------------------------------------------- */

static void add_step(kei_mip_chain *chain, kei_mip_action action, uint32_t level)
{
    chain->steps[chain->step_count++] = (kei_mip_step){ (uint8_t)action, (uint8_t)level };
}

static void add_steps(kei_mip_chain *chain, kei_mip_action action, uint32_t first, uint32_t end)
{
    for (uint32_t level = first; level < end; level++)
        add_step(chain, action, level);
}

static void list_steps(kei_mip_chain *chain, uint32_t given, uint32_t first_wanted)
{
    const uint32_t count = chain->level_count;
    const uint32_t first_mip = KEI_MAX(first_wanted, 1u);
    add_steps(chain, KEI_MIP_SHRINK, given + 1, chain->made_count);
    if (chain->bleeding == KEI_BLEED_ALL) {
        for (uint32_t level = chain->made_count; level-- > first_wanted;)
            add_step(chain, KEI_MIP_BLEED, level);
    }
    if (chain->bleeding == KEI_BLEED_MIP_EDGES) {
        add_steps(chain, KEI_MIP_SHRINK_PLAIN, 1, count);
        add_steps(chain, KEI_MIP_BLEED_EDGES, first_mip, count);
    }
    if (chain->has_coverage) {
        add_step(chain, KEI_MIP_COUNT_ALPHA, 0);
        for (uint32_t level = first_mip; level < count; level++) {
            add_step(chain, KEI_MIP_COUNT_ALPHA, level);
            add_step(chain, KEI_MIP_BEND_ALPHA, level);
        }
    }
    if (chain->premultiplies)
        add_steps(chain, KEI_MIP_PREMULTIPLY, first_wanted, count);
}

void kei_mips_begin(kei_mip_chain *chain, const kei_image *pixels, uint32_t given,
                    uint32_t first_wanted, void *memory)
{
    chain->levels[given] = *pixels;
    chain->plain[given] = *pixels;
    uint8_t *rest = place_mips(chain->levels, given, chain->made_count, memory);
    if (chain->bleeding == KEI_BLEED_MIP_EDGES)
        place_mips(chain->plain, given, chain->made_count, rest);
    chain->has_coverage =
        chain->coverage.passing > 0 && pixels->type == KEI_RGBA8 && chain->level_count > 1;
    chain->step_count = 0;
    chain->next_step = 0;
    list_steps(chain, given, first_wanted);
}

/* Does what must come between the last pass and this one. False where this one proves needless. */
static bool prepare_step(kei_mip_chain *chain, const kei_mip_step *step)
{
    switch (step->action) {
    case KEI_MIP_BLEED:
        if (step->level == chain->made_count - 1)
            chain->first_flat = kei_bleed_last_mips(chain->levels, chain->made_count);
        return step->level < chain->first_flat;
    case KEI_MIP_COUNT_ALPHA:
        if (step->level > 0 && step[-1].level == 0)
            chain->has_coverage = kei_coverage_take_share(&chain->coverage, &chain->levels[0]);
        return chain->has_coverage;
    case KEI_MIP_BEND_ALPHA:
        if (chain->has_coverage)
            kei_coverage_plan(&chain->coverage, &chain->levels[step->level]);
        return chain->has_coverage;
    default:
        return true;
    }
}

bool kei_mips_next_pass(kei_mip_chain *chain, kei_mip_pass *out)
{
    while (chain->next_step < chain->step_count) {
        const kei_mip_step *step = &chain->steps[chain->next_step++];
        if (prepare_step(chain, step)) {
            out->image = &chain->levels[step->level];
            out->is_ordered =
                step->action == KEI_MIP_COUNT_ALPHA || step->action == KEI_MIP_BEND_ALPHA;
            return true;
        }
    }
    return false;
}

void kei_mips_do_rows(kei_mip_chain *chain, uint32_t first, uint32_t end)
{
    const kei_mip_step step = chain->steps[chain->next_step - 1];
    const kei_image *level = &chain->levels[step.level];
    const kei_image *plain = &chain->plain[step.level];
    const kei_image rows = kei_rows_of(level, first, end - first);
    kei_resampling how = chain->how;
    switch ((kei_mip_action)step.action) {
    case KEI_MIP_SHRINK:
        kei_shrink_rows(&how, level - 1, level, first, end);
        break;
    case KEI_MIP_BLEED:
        kei_bleed_rows(&(kei_bleed_source){ &how, level, level + 1, 1 }, first, end);
        break;
    case KEI_MIP_SHRINK_PLAIN:
        how.transfer = &chain->curve;
        kei_shrink_rows(&how, plain - 1, plain, first, end);
        break;
    case KEI_MIP_BLEED_EDGES:
        kei_bleed_rows(&(kei_bleed_source){ &how, level, plain, 0 }, first, end);
        break;
    case KEI_MIP_COUNT_ALPHA:
        kei_coverage_count(&chain->coverage, &rows);
        break;
    case KEI_MIP_BEND_ALPHA:
        kei_coverage_bend(&chain->coverage, &rows);
        break;
    case KEI_MIP_PREMULTIPLY:
        kei_convert_rows(&chain->transfer, level, &chain->curve, level, first, end);
        break;
    }
}
