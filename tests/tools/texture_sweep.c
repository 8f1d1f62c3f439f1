/* texture_sweep IMAGE...: decodes every cut of each small image, and each with every byte changed.
 * Prints the cuts that pass for whole images. Any other fault is for a sanitizer to find. */
#include "../support/sweep.h"

#include "image/reader.h"

#include <stdio.h>

enum {
    LARGEST_FILE = 8 << 10,
    LARGEST_AREA = 64 << 10,
};

static void try_image(void *path, const sweep_case *damaged)
{
    const ke_bytes file = { damaged->data, damaged->size };
    kei_image_header header;
    if (kei_image_probe(file, &header, NULL) != KE_OK ||
        header.width * header.height > LARGEST_AREA)
        return;
    kei_arena arena = { 0 };
    kei_image image;
    if (kei_image_decode(&arena, file, 0, &image, NULL) == KE_OK && damaged->cut)
        printf("%s %zu\n", (const char *)path, damaged->size);
    kei_arena_free(&arena);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        uint8_t bytes[LARGEST_FILE];
        FILE *file = fopen(argv[i], "rb");
        if (!file)
            return 2;
        const size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        sweep(bytes, size, try_image, argv[i]);
    }
    return 0;
}
