/* Sound files through the audio cooker, with the checksums of Ogg pages made right. Each is cooked
 * as it comes, and again in one of the ways that rewrite it. */
#include "tests/support/cooking.h"
#include "tests/support/fuzz.h"

#include "base/hash.h"
#include "cookers/audio/source.h"
#include "cookers/builtin.h"

#include <stdlib.h>

#define RATE 32000
#define RATE_TEXT "32000"

/* The lossy encoders are not ours. */
#define NEVER_LONG "audio.long_seconds=1000000\n"

enum {
    LONGEST_REWRITTEN = 16 << 10, /* frames */
    HIGHEST_RESAMPLED = 96000,
};

typedef enum change {
    ADD_LOOP,
    REMOVE_LOOP,
    MIX,
    RESAMPLE,
    CHANGE_COUNT
} change;

static void mend_ogg_pages(uint8_t *data, size_t size)
{
    kei_reader in = kei_reader_from(kei_skip_id3((ke_bytes){ data, size }));
    for (kei_ogg_page page; kei_ogg_next_page(&in, &page);)
        kei_store_u32(data + (page.header.data - data) + KEI_OGG_CHECKSUM, kei_ogg_checksum(page));
}

static bool cook(ke_bytes file, const char *settings, ke_audio_info *out)
{
    const cooking_desc desc = {
        .cooker = &kei_audio_cooker,
        .files = &(cooking_file){ "a.wav", file },
        .file_count = 1,
        .settings = settings,
        .memory = 256 << 20,
    };
    cooking_result result;
    const bool cooked = cooking_run(&desc, &result);
    FUZZ_REQUIRE(!result.out_of_memory);
    if (cooked) {
        const ke_bytes meta = result.products[0].meta;
        FUZZ_REQUIRE(ke_audio_info_from_meta(meta.data, meta.size, out, NULL) == KE_OK);
    }
    cooking_free(&result);
    return cooked;
}

static void check_change(ke_bytes file, const ke_audio_info *before, change how)
{
    static const char *const settings[] = {
        [ADD_LOOP] = NEVER_LONG "audio.loop=true",
        [REMOVE_LOOP] = NEVER_LONG "audio.loop=false",
        [MIX] = NEVER_LONG "audio.format=pcm\naudio.mono=true\naudio.loudness=-20",
        [RESAMPLE] = NEVER_LONG "audio.rate=" RATE_TEXT,
    };
    const uint64_t scaled = before->frames * RATE / before->rate;
    ke_audio_info after;
    if (how == RESAMPLE && (scaled > LONGEST_REWRITTEN || before->rate > HIGHEST_RESAMPLED))
        return;
    if (!cook(file, settings[how], &after))
        return;

    FUZZ_REQUIRE(after.channels == (how == MIX ? 1 : before->channels));
    if (how == RESAMPLE) {
        /* The loop and what lies on each side of it are rounded by themselves. */
        FUZZ_REQUIRE(after.rate == RATE && after.frames + 2 >= scaled &&
                     after.frames <= scaled + 3);
        FUZZ_REQUIRE((after.loop_end != 0) == (before->loop_end != 0));
        return;
    }
    FUZZ_REQUIRE(after.rate == before->rate && after.frames == before->frames);
    if (how == MIX)
        FUZZ_REQUIRE(after.loop_start == before->loop_start && after.loop_end == before->loop_end);
    else
        FUZZ_REQUIRE(after.loop_start == 0 &&
                     after.loop_end == (how == ADD_LOOP ? after.frames : 0));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *mended = fuzz_copy(data, size, 0);
    mend_ogg_pages(mended, size);
    const ke_bytes file = { mended, size };
    ke_audio_info info;
    if (cook(file, NEVER_LONG, &info)) {
        if (info.frames <= LONGEST_REWRITTEN)
            check_change(file, &info, kei_hash_key(kei_hash_of(data, size)) % CHANGE_COUNT);
        fuzz_accept();
    }
    free(mended);
    return 0;
}
