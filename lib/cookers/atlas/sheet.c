/* The frames of a sheet that Aseprite or TexturePacker has exported, as a hash or as an array.
 * Phaser's form lists several images under "textures". */
#include "cookers/atlas/sheet.h"

#include <math.h>

#define SHEET_PIXEL_LIMIT (UINT64_C(1) << 30)

static const kei_json *image_of(const kei_json *page)
{
    const kei_json *own = kei_json_member(page, "image");
    const kei_json *image = own ? own : kei_json_member(kei_json_member(page, "meta"), "image");
    return kei_json_member(page, "frames") && kei_json_string(image) ? image : NULL;
}

/* The others follow it. */
static const kei_json *first_page(const kei_json *root)
{
    const kei_json *pages = kei_json_member(root, "textures");
    return pages ? pages->first : root;
}

bool kei_is_sheet(const kei_json *root)
{
    return image_of(first_page(root)) != NULL;
}

/* Older exporters write where the image was on the artist's machine. */
static const char *locate_image(const kei_member *member, const char *path)
{
    ke_job *job = member->sheet_file->job;
    const char *name = ke_job_beside(job, member->name, path);
    if (name && ke_job_exists(job, name))
        return name;
    name = ke_job_beside(job, member->name, kei_foreign_file_name(path));
    return name && ke_job_exists(job, name) ? name : NULL;
}

ke_texts kei_sheet_images(const kei_member *member)
{
    const char **names = NULL;
    size_t count = 0;
    for (const kei_json *page = first_page(member->sheet); page; page = page->next) {
        const char *name = image_of(page) ? locate_image(member, image_of(page)->text) : NULL;
        if (!name)
            continue;
        names = kei_arena_grow(kei_job_arena(member->sheet_file->job), names, count, sizeof *names);
        names[count++] = name;
    }
    return (ke_texts){ names, count };
}

int32_t kei_sheet_integer(kei_sprite_sheet *sheet, const kei_json *object, const char *key,
                          int32_t least, int32_t most)
{
    const kei_json *value = kei_json_member(object, key);
    double number;
    if (kei_json_number_in(value, least, most, &number))
        return (int32_t)round(number);
    if (!sheet->file->failed)
        kei_json_file_error(sheet->file, value ? value->offset : object->offset,
                            "expected \"%s\", a number from %d to %d", key, least, most);
    return least;
}

kei_aseprite_rectangle kei_sheet_rectangle(kei_sprite_sheet *sheet, const kei_json *object)
{
    kei_aseprite_rectangle made = { 0 };
    made.x = kei_sheet_integer(sheet, object, "x", -UINT16_MAX, UINT16_MAX);
    made.y = kei_sheet_integer(sheet, object, "y", -UINT16_MAX, UINT16_MAX);
    made.width = (uint32_t)kei_sheet_integer(sheet, object, "w", 0, UINT16_MAX);
    made.height = (uint32_t)kei_sheet_integer(sheet, object, "h", 0, UINT16_MAX);
    return made;
}

/* Aseprite counts its inner padding in the frame, and not in the part of the source. */
static void read_trimming(kei_sprite_sheet *sheet, const kei_json *frame, kei_sprite *sprite)
{
    const kei_json *part_json = kei_json_member(frame, "spriteSourceSize");
    const kei_json *size = kei_json_member(frame, "sourceSize");
    kei_sheet_place *place = &sprite->place;
    if (part_json && size) {
        const kei_aseprite_rectangle part = kei_sheet_rectangle(sheet, part_json);
        const uint32_t padding = place->width > part.width ? (place->width - part.width) / 2 : 0;
        if (padding > 0 && place->height == part.height + 2 * padding)
            *place = (kei_sheet_place){ place->x + padding, place->y + padding, part.width,
                                        part.height, .rotated = place->rotated };
        place->left = (uint32_t)KEI_MAX(part.x, 0);
        place->top = (uint32_t)KEI_MAX(part.y, 0);
        sprite->source_width = (uint32_t)kei_sheet_integer(sheet, size, "w", 0, UINT16_MAX);
        sprite->source_height = (uint32_t)kei_sheet_integer(sheet, size, "h", 0, UINT16_MAX);
    }
    sprite->source_width = KEI_MAX(sprite->source_width, KEI_MAX(place->left + place->width, 1));
    sprite->source_height = KEI_MAX(sprite->source_height, KEI_MAX(place->top + place->height, 1));
}

/* TexturePacker spells each in one way for Phaser and in another for PixiJS. */
static void read_pivot_and_borders(kei_sprite_sheet *sheet, const kei_json *frame,
                                   kei_sprite *sprite)
{
    static const char *const sides[] = { "left", "top", "right", "bottom" };
    const kei_json *anchor = kei_json_member(frame, "anchor");
    const kei_json *pivot = anchor ? anchor : kei_json_member(frame, "pivot");
    const kei_json *borders = kei_json_member(frame, "borders");
    const kei_json *centre = kei_json_member(frame, "scale9Borders");
    kei_slice *own = &sprite->own;
    double x;
    double y;
    if (kei_json_number_in(kei_json_member(pivot, "x"), -1000, 1000, &x) &&
        kei_json_number_in(kei_json_member(pivot, "y"), -1000, 1000, &y)) {
        own->flags |= KE_SPRITE_HAS_PIVOT;
        own->pivot[0] = (float)x;
        own->pivot[1] = (float)y;
        sprite->pivot_is_fraction = true;
    }
    for (size_t i = 0; borders && i < KEI_COUNT(sides); i++) {
        own->flags |= KE_SPRITE_NINE_SLICE;
        own->borders[i] = (uint32_t)kei_sheet_integer(sheet, borders, sides[i], 0, UINT16_MAX);
    }
    if (centre) {
        const kei_aseprite_rectangle middle = kei_sheet_rectangle(sheet, centre);
        own->width = sprite->source_width;
        own->height = sprite->source_height;
        kei_slice_set_centre(own, &middle);
    }
}

static void check_frame(kei_sprite_sheet *sheet, const kei_json *frame, const kei_sprite *sprite)
{
    const kei_sheet_place *place = &sprite->place;
    const kei_image *image = sprite->sheet;
    ke_error err;
    sheet->pixels += (uint64_t)sprite->source_width * sprite->source_height;
    if (!kei_range_fits(place->x, place->rotated ? place->height : place->width, image->width) ||
        !kei_range_fits(place->y, place->rotated ? place->width : place->height, image->height))
        kei_json_file_error(sheet->file, frame->offset,
                            "this frame lies outside the image's %ux%u pixels; export the sheet "
                            "and its JSON again",
                            image->width, image->height);
    else if (kei_image_check_size(sprite->source_width, sprite->source_height, &err) != KE_OK)
        kei_json_file_error(sheet->file, frame->offset, "%s", err.message);
    else if (sheet->pixels > SHEET_PIXEL_LIMIT)
        kei_json_file_error(sheet->file, frame->offset,
                            "the frames have more than the limit of 2^30 pixels in all");
}

static void add_frame(kei_sprite_sheet *sheet, const kei_image *image, const kei_json *frame)
{
    kei_atlas *atlas = sheet->atlas;
    const char *label =
        frame->key ? frame->key : kei_json_string(kei_json_member(frame, "filename"));
    const kei_json *where = kei_json_member(frame, "frame");
    const kei_json *rotated = kei_json_member(frame, "rotated");
    const kei_aseprite_rectangle area = kei_sheet_rectangle(sheet, where ? where : frame);
    const char *name =
        kei_atlas_part_name(atlas, &atlas->sprite_ids, sheet->member, label ? label : "", "frame",
                            sheet->timeline.frame_count);
    kei_sprite *sprite = kei_atlas_add_sprite(atlas, sheet->member, name);
    sprite->sheet = image;
    sprite->place = (kei_sheet_place){ (uint32_t)area.x, (uint32_t)area.y, area.width, area.height,
                                       .rotated = rotated && rotated->kind == KEI_JSON_TRUE };
    read_trimming(sheet, frame, sprite);
    read_pivot_and_borders(sheet, frame, sprite);
    kei_sheet_time_frame(sheet, frame);
    if (!sheet->file->failed)
        check_frame(sheet, frame, sprite);
}

static const kei_image *load_image(kei_sprite_sheet *sheet, const kei_json *page)
{
    ke_job *job = sheet->file->job;
    const kei_json *path = image_of(page);
    const char *name = path ? locate_image(sheet->member, path->text) : NULL;
    ke_bytes bytes;
    if (!ke_job_read(job, name, &bytes)) {
        kei_json_file_error(sheet->file, path ? path->offset : page->offset,
                            "there is no image \"%s\"", path ? path->text : "");
        return NULL;
    }
    kei_image *image = ke_job_alloc(job, 1, sizeof *image);
    const char *warning;
    ke_error err;
    if (kei_image_decode_srgb(kei_job_arena(job), bytes, 0, image, &warning, &err) != KE_OK) {
        ke_job_fail(job, name, &err);
        return NULL;
    }
    if (warning)
        ke_job_warning(job, &(ke_place){ .file = name }, "%s", warning);
    return image;
}

ke_status kei_atlas_add_sheet(kei_atlas *atlas, const kei_member *member)
{
    kei_sprite_sheet sheet = { .atlas = atlas, .member = member, .file = member->sheet_file };
    for (const kei_json *page = first_page(member->sheet); page; page = page->next) {
        const kei_image *image = load_image(&sheet, page);
        const kei_json *frames = kei_json_member(page, "frames");
        if (!image)
            return KE_ERR_ASSET;
        KEI_JSON_EACH(frame, frames) {
            add_frame(&sheet, image, frame);
            if (sheet.file->failed)
                return KE_ERR_ASSET;
        }
    }
    if (sheet.timeline.frame_count == 0)
        return kei_json_file_error(sheet.file, 0, "the sheet has no frames");
    return kei_sheet_add_clips(&sheet);
}
