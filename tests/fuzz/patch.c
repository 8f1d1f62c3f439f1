/* A bundle and the patches over it, one file after another: mounted as a game does it, and then
 * given to `verify` as a set. */
#include "tests/support/fuzz.h"
#include "tests/support/fuzz_folder.h"
#include "tests/support/mend_checksums.h"
#include "tests/support/walk_bundle.h"

#include "formats/bundle.h"

#include <stdlib.h>
#include <string.h>

enum {
    LAYER_LIMIT = 3
};

typedef struct layer {
    uint8_t *data;
    size_t size;
    ke_bundle *bundle;
} layer;

/* The next file reaches up to the magic of the one after it. */
static layer take_file(ke_bytes *rest, const layer *below)
{
    const uint8_t *next = memmem(rest->data + 1, rest->size - 1, KEB_MAGIC, strlen(KEB_MAGIC));
    layer taken = { .size = next ? (size_t)(next - rest->data) : rest->size };
    taken.data = fuzz_copy(rest->data, taken.size, 0);
    *rest = (ke_bytes){ rest->data + taken.size, rest->size - taken.size };

    keb_header *header = (keb_header *)taken.data;
    if (below && taken.size >= sizeof *header)
        memcpy(header->base_build, ((keb_header *)below->data)->build, sizeof header->base_build);
    mend_checksums(taken.data, taken.size);
    return taken;
}

static bool mount(layer *top, const layer *below)
{
    const ke_bundle_desc desc = { sizeof desc, .memory = { top->data, top->size },
                                  .base = below ? below->bundle : NULL };
    top->bundle = ke_bundle_open(NULL, &desc, NULL);
    return top->bundle != NULL;
}

/* The newest comes first, since `verify` takes them in any order. */
static void verify_layers(const layer *layers, size_t count)
{
    static const char *const names[LAYER_LIMIT] = { "0.keb", "1.patch.keb", "2.patch.keb" };
    kei_path saved[LAYER_LIMIT];
    const char *paths[LAYER_LIMIT];
    for (size_t i = 0; i < count; i++)
        paths[count - 1 - i] =
            fuzz_save(&saved[i], names[i], (ke_bytes){ layers[i].data, layers[i].size });
    walk_verify(paths, count);
}

static void check_layers(const layer *layers, size_t count)
{
    bool is_sound = true;
    for (size_t i = 0; i < count; i++) {
        const walk_verdict verdict = walk_bundle(layers[i].bundle);
        if (verdict == WALK_TOO_LARGE)
            return;
        is_sound &= verdict == WALK_SOUND;
    }
    verify_layers(layers, count);
    if (is_sound)
        fuzz_accept();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    layer layers[LAYER_LIMIT];
    size_t count = 0;
    bool mounted = true;
    for (ke_bytes rest = { data, size }; mounted && rest.size > 0 && count < LAYER_LIMIT; count++) {
        const layer *below = count > 0 ? &layers[count - 1] : NULL;
        layers[count] = take_file(&rest, below);
        mounted = mount(&layers[count], below);
    }
    if (mounted && count > 1)
        check_layers(layers, count);
    while (count-- > 0) {
        ke_bundle_close(layers[count].bundle);
        free(layers[count].data);
    }
    return 0;
}
