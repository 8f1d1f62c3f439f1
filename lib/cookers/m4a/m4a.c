/* Ships MPEG-4 sound as type `raw`, without its tags and cover art. The file's tables hold absolute
 * offsets, so nothing moves: a box that goes becomes a `free` box of zeros. */
#include <ke/cooker.h>

#include "runtime/bytes.h"

#include <string.h>

enum {
    HEADER_SIZE = 8,
    LONG_HEADER_SIZE = 16,
    KEYS_HEADER_SIZE = 8,
    KEY_LIMIT = 256,
    DEPTH_LIMIT = 8,
    KEPT_TAG_LIMIT = 256, /* bytes */
};

/* A box of ISO/IEC 14496-12, in our copy of the file. */
typedef struct box {
    uint8_t *start;
    uint8_t *body;
    uint8_t *end;
} box;

/* False at `end`, and where the box does not fit before it. */
static bool read_box(uint8_t *at, const uint8_t *end, box *out)
{
    const size_t left = (size_t)(end - at);
    if (left < HEADER_SIZE)
        return false;
    uint64_t size = kei_load_u32_big(at);
    size_t header = HEADER_SIZE;
    if (size == 1 && left >= LONG_HEADER_SIZE) {
        size = (uint64_t)kei_load_u32_big(at + 8) << 32 | kei_load_u32_big(at + 12);
        header = LONG_HEADER_SIZE;
    } else if (size == 0) {
        size = left;
    }
    if (size < header || size > left)
        return false;
    *out = (box){ at, at + header, at + size };
    return true;
}

static bool is(box self, const char *type)
{
    return memcmp(self.start + 4, type, 4) == 0;
}

static void blank(box self)
{
    static const uint8_t type[4] = { 'f', 'r', 'e', 'e' };
    memcpy(self.start + 4, type, sizeof type);
    memset(self.body, 0, (size_t)(self.end - self.body));
}

/* The loop, and the encoder's delay and padding, without which a loop has a gap. */
static bool is_needed(box tag)
{
    static const char *const words[] = { "LOOPSTART", "LOOPLENGTH", "LOOPEND", "iTunSMPB" };
    const size_t size = (size_t)(tag.end - tag.start);
    for (size_t i = 0; i < KEI_COUNT(words) && size <= KEPT_TAG_LIMIT; i++) {
        if (memmem(tag.start, size, words[i], strlen(words[i])))
            return true;
    }
    return false;
}

/* Where the list has `keys` before it, a tag's type is the number of its name there, from 1. */
static bool has_needed_key(box tag, box keys)
{
    if (!keys.start || keys.end - keys.body < KEYS_HEADER_SIZE)
        return false;
    const uint32_t wanted = kei_load_u32_big(tag.start + 4);
    box key = { .end = keys.body + KEYS_HEADER_SIZE };
    for (uint32_t number = 1; number <= KEY_LIMIT && read_box(key.end, keys.end, &key); number++) {
        if (number == wanted)
            return is_needed(key);
    }
    return false;
}

/* Moves the needed tags to the front of the list, and frees the room after them. */
static bool filter_tags(box list, box keys)
{
    uint8_t *kept = list.body;
    uint8_t *at = list.body;
    for (box tag; read_box(at, list.end, &tag); at = tag.end) {
        if (is_needed(tag) || has_needed_key(tag, keys))
            kept = (uint8_t *)memmove(kept, at, (size_t)(tag.end - at)) + (tag.end - at);
    }
    if (kept > list.body && list.end - kept >= HEADER_SIZE &&
        list.body - list.start == HEADER_SIZE) {
        kei_store_u32_big(list.start, (uint32_t)(kept - list.start));
        kei_store_u32_big(kept, (uint32_t)(list.end - kept));
        blank((box){ kept, kept + HEADER_SIZE, list.end });
    } else {
        memset(kept, 0, (size_t)(list.end - kept));
    }
    return kept > list.body;
}

/* Of a `udta` or a `meta`. False where nothing in it is needed. */
static bool filter_user_data(box self, unsigned depth)
{
    uint8_t *at = self.body;
    if (is(self, "meta") && self.end - at >= 4 && kei_load_u32_big(at) == 0)
        at += 4; /* a version and flags, which QuickTime leaves out */
    bool holds_needed = false;
    box keys = { 0 };
    for (box child; depth < DEPTH_LIMIT && read_box(at, self.end, &child); at = child.end) {
        const bool stays = is(child, "meta") ? filter_user_data(child, depth + 1)
                                             : is(child, "ilst") && filter_tags(child, keys);
        if (is(child, "keys"))
            keys = child;
        else if (!stays && !is(child, "hdlr"))
            blank(child);
        holds_needed |= stays;
    }
    memset(at, 0, (size_t)(self.end - at));
    return holds_needed;
}

/* False where some bytes are in no box. */
static bool strip(uint8_t *at, uint8_t *end, unsigned depth)
{
    bool is_whole = depth < DEPTH_LIMIT;
    for (box child; is_whole && read_box(at, end, &child); at = child.end) {
        const bool is_user_data = is(child, "udta") || is(child, "meta");
        if (is(child, "moov") || is(child, "trak"))
            is_whole = strip(child.body, child.end, depth + 1);
        else if (is_user_data ? !filter_user_data(child, depth)
                              : is(child, "uuid") || is(child, "free") || is(child, "skip"))
            blank(child); /* XMP is in a `uuid`, and old tags may linger in free room */
    }
    return is_whole && at == end;
}

static ke_status cook(ke_job *job)
{
    const ke_bytes source = ke_job_source(job);
    ke_product_desc product = {
        .struct_size = sizeof product,
        .type = "raw",
        .extension = ke_job_extension(job),
        .bytes = source,
    };
    uint8_t *copy = memcpy(ke_job_alloc(job, source.size + 1, 1), source.data, source.size);
    if (source.size >= HEADER_SIZE && memcmp(copy + 4, "ftyp", 4) == 0 &&
        strip(copy, copy + source.size, 0))
        product.bytes.data = copy;
    else
        ke_job_warning(job, NULL,
                       "this is not a whole MPEG-4 file, so it ships with any tags that it has; "
                       "type=raw confirms this");
    return ke_job_emit(job, &product);
}

const ke_cooker kei_m4a_cooker = {
    .struct_size = sizeof(ke_cooker),
    .name = "m4a",
    .extensions = "m4a m4b",
    .version = 1,
    .flags = KE_COOKER_CHEAP,
    .cook = cook,
    .cost = 1,
};
