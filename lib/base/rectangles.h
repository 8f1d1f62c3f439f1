/* Packs rectangles into as few and as small pages as it can find. The result depends only on the
 * sizes and their order. Nothing is rotated. */
#ifndef KE_BASE_RECTANGLES_H
#define KE_BASE_RECTANGLES_H

#include "base/arena.h"

#define KEI_PAGE_SIDE_LIMIT 65536

/* Set the size; packing sets the rest. One with no area takes no room and lies at 0, 0, 0. */
typedef struct kei_rectangle {
    uint32_t width;
    uint32_t height;
    uint32_t x;
    uint32_t y;
    uint32_t page;
} kei_rectangle;

typedef struct kei_page_rules {
    uint32_t max_side; /* up to KEI_PAGE_SIDE_LIMIT; rounded down to meet the rules below */
    uint32_t gap;      /* left free between rectangles, but not along a page's edge */
    uint32_t multiple; /* of a page's sides, such as 4 for block formats; 0 is 1 */
    bool power_of_two; /* sides; this overrides `multiple` */
} kei_page_rules;

typedef struct kei_page {
    uint32_t width;
    uint32_t height;
} kei_page;

typedef struct kei_pages {
    kei_page *items;
    uint32_t count; /* 0 where no rectangle has an area */
} kei_pages;

/* The longest side that a rectangle may have. */
uint32_t kei_page_side_limit(const kei_page_rules *rules);

/* KE_ERR_LIMIT where a rectangle is larger than a page. */
ke_status kei_rectangles_pack(kei_arena *arena, kei_rectangle *rectangles, size_t count,
                              const kei_page_rules *rules, kei_pages *out, ke_error *err);

#endif
