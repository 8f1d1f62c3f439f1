/* Writes the table of formats/atlas.md. */
#include "cookers/atlas/atlas.h"

#include "base/hash.h"
#include "base/name.h"
#include "formats/atlas.h"

#include <math.h>

typedef struct writer {
    const kei_atlas *atlas;
    kei_buffer out;
    size_t names_offset;
    kei_buffer names;
    kei_table named; /* the hash of a name -> its place in `names` */
} writer;

static void put_name(writer *w, const char *name)
{
    const uint32_t end = (uint32_t)w->names.size;
    const uint32_t earlier = kei_table_add(&w->named, XXH3_64bits(name, strlen(name)), end);
    if (earlier == KEI_ABSENT)
        kei_buffer_terminated(&w->names, name);
    kei_buffer_u32(&w->out, (uint32_t)w->names_offset + KEI_MIN(earlier, end));
}

static void put_shorts(writer *w, const uint32_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        kei_buffer_u16(&w->out, (uint16_t)values[i]);
}

/* With its own one. */
static size_t count_slices(const kei_sprite *sprite)
{
    return sprite->own.flags || sprite->slice_count > 0 ? 1 + sprite->slice_count : 0;
}

static void put_pages(writer *w, const ke_product_dependency *pages)
{
    for (size_t i = 0; i < w->atlas->pages.count; i++) {
        kei_buffer_u64(&w->out, kei_name_id(pages[i].name));
        kei_buffer_u16(&w->out, (uint16_t)w->atlas->pages.items[i].width);
        kei_buffer_u16(&w->out, (uint16_t)w->atlas->pages.items[i].height);
        kei_buffer_u32(&w->out, 0);
    }
}

static void put_sprites(writer *w)
{
    const kei_atlas *atlas = w->atlas;
    uint32_t first_slice = 0;
    for (const kei_sprite *s = atlas->sprites; s < atlas->sprites + atlas->sprite_count; s++) {
        const kei_rectangle *frame = &atlas->frames[s->frame];
        const uint32_t border = frame->width > 0 ? atlas->extrude : 0;
        const uint32_t slices = (uint32_t)count_slices(s);
        const uint32_t fields[] = {
            frame->x + border, frame->y + border, s->image.width, s->image.height, s->left, s->top,
            s->source_width,   s->source_height,
        };
        kei_buffer_u64(&w->out, s->id);
        put_name(w, s->name);
        kei_buffer_u32(&w->out, frame->page);
        put_shorts(w, fields, KEI_COUNT(fields));
        kei_buffer_u32(&w->out, slices > 0 ? first_slice : 0);
        kei_buffer_u32(&w->out, slices);
        first_slice += slices;
    }
}

static void put_clips(writer *w)
{
    uint32_t first_frame = 0;
    for (size_t i = 0; i < w->atlas->clip_count; i++) {
        const kei_clip *clip = &w->atlas->clips[i];
        kei_buffer_u64(&w->out, clip->id);
        put_name(w, clip->name);
        kei_buffer_u32(&w->out, first_frame);
        kei_buffer_u32(&w->out, (uint32_t)clip->frame_count);
        kei_buffer_u16(&w->out, (uint16_t)clip->direction);
        kei_buffer_u16(&w->out, clip->repeats);
        kei_buffer_u64(&w->out, 0);
        first_frame += (uint32_t)clip->frame_count;
    }
}

static int compare_sprites(const void *first, const void *second)
{
    const ke_id a = ((const kei_sprite *)first)->id;
    const ke_id b = ((const kei_sprite *)second)->id;
    return (a > b) - (a < b);
}

static int compare_clips(const void *first, const void *second)
{
    const ke_id a = ((const kei_clip *)first)->id;
    const ke_id b = ((const kei_clip *)second)->id;
    return (a > b) - (a < b);
}

/* The ends are rounded, not the durations, so that a rate such as 60 a second does not drift. */
static ke_status put_frames(writer *w, const kei_clip *clip)
{
    const kei_atlas *atlas = w->atlas;
    double end = 0;
    for (size_t i = 0; i < clip->frame_count; i++) {
        end += clip->frames[i].duration;
        if (end > UINT32_MAX)
            return ke_job_error(atlas->job, NULL, "the clip %s is longer than the limit of 2^32 ms",
                                clip->name);
        const kei_sprite wanted = { .id = clip->frames[i].sprite };
        kei_buffer_u32(&w->out, (uint32_t)kei_lower_bound(atlas->sprites, atlas->sprite_count,
                                                          sizeof wanted, &wanted, compare_sprites));
        kei_buffer_u32(&w->out, (uint32_t)round(end));
    }
    return KE_OK;
}

static void put_slice(writer *w, const kei_slice *slice)
{
    put_name(w, slice->name);
    kei_buffer_u32(&w->out, slice->flags);
    kei_buffer_u32(&w->out, (uint32_t)slice->x);
    kei_buffer_u32(&w->out, (uint32_t)slice->y);
    put_shorts(w, (uint32_t[]){ slice->width, slice->height }, 2);
    kei_buffer_f32(&w->out, slice->pivot[0]);
    kei_buffer_f32(&w->out, slice->pivot[1]);
    put_shorts(w, slice->borders, KEI_COUNT(slice->borders));
    kei_buffer_u32(&w->out, 0);
}

static void put_header(writer *w)
{
    const kei_atlas *atlas = w->atlas;
    size_t slices = 0;
    for (size_t i = 0; i < atlas->sprite_count; i++)
        slices += count_slices(&atlas->sprites[i]);
    const size_t tables[][2] = {
        { atlas->pages.count, KEI_ATLAS_PAGE_SIZE },
        { atlas->sprite_count, KEI_SPRITE_SIZE },
        { atlas->clip_count, KEI_CLIP_SIZE },
        { atlas->clip_frame_count, KEI_CLIP_FRAME_SIZE },
        { slices, KEI_SLICE_SIZE },
    };
    kei_buffer_text(&w->out, KEI_ATLAS_MAGIC);
    kei_buffer_u32(&w->out, KEI_ATLAS_VERSION);
    kei_buffer_u32(&w->out, 0); /* the size, once it is known */
    w->names_offset = KEI_ATLAS_HEADER_SIZE;
    for (size_t i = 0; i < KEI_COUNT(tables); i++) {
        kei_buffer_u32(&w->out, (uint32_t)tables[i][0]);
        w->names_offset += tables[i][0] * tables[i][1];
    }
}

static ke_status put_all(writer *w, const ke_product_dependency *pages)
{
    const kei_atlas *atlas = w->atlas;
    put_header(w);
    put_pages(w, pages);
    put_sprites(w);
    put_clips(w);
    for (size_t i = 0; i < atlas->clip_count; i++) {
        if (put_frames(w, &atlas->clips[i]) != KE_OK)
            return KE_ERR_ASSET;
    }
    for (const kei_sprite *s = atlas->sprites; s < atlas->sprites + atlas->sprite_count; s++) {
        for (size_t i = 0; i < count_slices(s); i++)
            put_slice(w, i == 0 ? &s->own : &s->slices[i - 1]);
    }
    kei_buffer_append(&w->out, w->names.data, w->names.size);
    if (w->out.failed || w->names.failed || w->named.failed)
        ke_job_out_of_memory(atlas->job);
    if (w->out.size > UINT32_MAX)
        return ke_job_error(atlas->job, NULL, "the table is larger than the limit of 4 GiB");
    kei_store_u32(w->out.data + KEI_ATLAS_AT_SIZE, (uint32_t)w->out.size);
    return KE_OK;
}

ke_status kei_atlas_write_table(kei_atlas *atlas, const ke_product_dependency *pages, ke_bytes *out)
{
    kei_sort(atlas->sprites, atlas->sprite_count, sizeof *atlas->sprites, compare_sprites);
    kei_sort(atlas->clips, atlas->clip_count, sizeof *atlas->clips, compare_clips);
    for (size_t i = 1; i < atlas->sprite_count; i++) {
        if (atlas->sprites[i].id == atlas->sprites[i - 1].id)
            return ke_job_error(atlas->job, NULL, "two sprites are called %s; rename a file",
                                atlas->sprites[i].name);
    }
    writer w = { .atlas = atlas };
    const ke_status status = put_all(&w, pages);
    *out =
        (ke_bytes){ kei_arena_copy(kei_job_arena(atlas->job), w.out.data, w.out.size), w.out.size };
    kei_buffer_free(&w.out);
    kei_buffer_free(&w.names);
    kei_table_free(&w.named);
    return status;
}
