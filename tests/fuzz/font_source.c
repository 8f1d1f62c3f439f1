/* A font's outlines and kerning, as FreeType and HarfBuzz hand them over, and the texts that choose
 * its characters. Form feeds part JSON, a .po file, a sheet and the font. */
#include "tests/support/cooking.h"
#include "tests/support/fuzz.h"

#include "base/hash.h"
#include "cookers/builtin.h"
#include "runtime/bytes.h"

#define TEXTS "font.text=text.*\nfont.page_size=64\n"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const settings[] = {
        TEXTS "font.size=8\nfont.render=msdf",
        TEXTS "font.size=8\nfont.render=sdf\nfont.format=bmfont",
        TEXTS "font.size=8\nfont.render=rgba\nfont.format=bmfont-xml",
        TEXTS "font.unpack=true",
    };
    cooking_file parts[] = {
        { .name = "text.json" }, { .name = "text.po" }, { .name = "text.csv" }, { .name = "a.ttf" }
    };
    cooking_split((ke_bytes){ data, size }, parts, KEI_COUNT(parts));
    const cooking_desc desc = {
        .cooker = &kei_font_cooker,
        .files = (const cooking_file[]){ parts[3], parts[0], parts[1], parts[2] },
        .file_count = KEI_COUNT(parts),
        .settings = settings[kei_hash_key(kei_hash_of(data, size)) % KEI_COUNT(settings)],
    };
    cooking_result result;
    if (cooking_run(&desc, &result))
        fuzz_accept();
    cooking_free(&result);
    return 0;
}
