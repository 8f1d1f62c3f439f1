/* The layout of a cooked atlas, as byte offsets and sizes. atlas.md is the specification. */
#ifndef KE_FORMATS_ATLAS_H
#define KE_FORMATS_ATLAS_H

#define KEI_ATLAS_MAGIC "\211KEA"
#define KEI_ATLAS_VERSION 1

enum {
    KEI_ATLAS_AT_VERSION = 4,
    KEI_ATLAS_AT_SIZE = 8,
    KEI_ATLAS_AT_PAGE_COUNT = 12,
    KEI_ATLAS_AT_SPRITE_COUNT = 16,
    KEI_ATLAS_HEADER_SIZE = 32,
};

enum {
    KEI_ATLAS_PAGE_AT_WIDTH = 8,
    KEI_ATLAS_PAGE_AT_HEIGHT = 10,
    KEI_ATLAS_PAGE_SIZE = 16,
};

enum {
    KEI_SPRITE_AT_NAME = 8,
    KEI_SPRITE_AT_PAGE = 12,
    KEI_SPRITE_AT_PIXELS = 16, /* eight 16-bit fields, in the order of ke_sprite's */
    KEI_SPRITE_SIZE = 40,
};

#endif
