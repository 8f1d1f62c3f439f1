/* EXIF orientation: finding it in a TIFF directory, and applying it. */
#include "image/read/format.h"

enum {
    ORIENTATION_TAG = 0x0112,
    ENTRY_SIZE = 12,
};

unsigned kei_exif_orientation(ke_bytes exif)
{
    if (exif.size >= 6 && memcmp(exif.data, "Exif\0", 6) == 0)
        exif = (ke_bytes){ exif.data + 6, exif.size - 6 };
    if (exif.size < 8)
        return 1;
    const bool big_endian = memcmp(exif.data, "MM\0*", 4) == 0;
    if (!big_endian && memcmp(exif.data, "II*", 4) != 0)
        return 1;

    uint16_t (*const load16)(const uint8_t *) = big_endian ? kei_load_u16_big : kei_load_u16;
    kei_reader in = kei_reader_from(exif);
    kei_read_bytes(&in, big_endian ? kei_load_u32_big(exif.data + 4) : kei_load_u32(exif.data + 4));
    for (unsigned left = big_endian ? kei_read_u16_big(&in) : kei_read_u16(&in); left > 0; left--) {
        const uint8_t *entry = kei_read_bytes(&in, ENTRY_SIZE);
        if (!entry)
            break;
        if (load16(entry) == ORIENTATION_TAG) {
            const unsigned orientation = load16(entry + 8);
            return orientation >= 1 && orientation <= 8 ? orientation : 1;
        }
    }
    return 1;
}

bool kei_image_orient(kei_arena *arena, kei_image *image, unsigned orientation)
{
    if (orientation < 2)
        return true;
    const bool transposed = orientation >= 5;
    const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
    const bool from_bottom =
        orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    kei_image upright = {
        .width = transposed ? image->height : image->width,
        .height = transposed ? image->width : image->height,
        .type = image->type,
    };
    if (!kei_image_allocate(arena, &upright))
        return false;

    const size_t size = kei_pixel_size(image->type);
    for (uint32_t y = 0; y < image->height; y++) {
        const uint8_t *row = kei_image_row(image, from_bottom ? image->height - 1 - y : y);
        for (uint32_t x = 0; x < image->width; x++)
            memcpy(kei_image_row(&upright, transposed ? x : y) + (transposed ? y : x) * size,
                   row + (from_right ? image->width - 1 - x : x) * size, size);
    }
    *image = upright;
    return true;
}
