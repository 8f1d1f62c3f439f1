/* What a sheet says of time: Aseprite's tags and slices, and PixiJS's lists of animations. */
#include "cookers/atlas/sheet.h"

#include "base/name.h"

#include <math.h>

void kei_sheet_time_frame(kei_sprite_sheet *sheet, const kei_json *frame)
{
    kei_aseprite *timeline = &sheet->timeline;
    const bool is_timed = kei_json_member(frame, "duration") != NULL;
    const int32_t duration =
        is_timed ? kei_sheet_integer(sheet, frame, "duration", 0, UINT16_MAX) : 0;
    sheet->is_timed |= is_timed;
    timeline->frames = kei_arena_grow(kei_job_arena(sheet->file->job), timeline->frames,
                                      timeline->frame_count, sizeof *timeline->frames);
    timeline->frames[timeline->frame_count++].duration =
        (uint32_t)(duration > 0 ? duration : round(kei_atlas_usual_duration(sheet->atlas)));
}

static const char *name_of(const kei_json *object)
{
    const char *name = kei_json_string(kei_json_member(object, "name"));
    return name ? name : "";
}

/* Aseprite writes the repeats as a string, and lists tags whose frames it has not exported. */
static void read_tag(kei_sprite_sheet *sheet, const kei_json *json)
{
    kei_aseprite *timeline = &sheet->timeline;
    const char *direction = kei_json_string(kei_json_member(json, "direction"));
    const int known = direction ? kei_word_index(KEI_CLIP_DIRECTIONS, direction) : 0;
    const kei_json *repeat = kei_json_member(json, "repeat");
    double repeats = 0;
    if (known < 0 || (repeat && (!repeat->text || !kei_parse_number(repeat->text, &repeats) ||
                                 repeats < 0 || repeats > UINT16_MAX))) {
        kei_json_file_error(sheet->file, json->offset,
                            "expected a \"direction\" (one of %s), and a \"repeat\" up to 65535",
                            KEI_CLIP_DIRECTIONS);
        return;
    }
    kei_aseprite_tag tag = { name_of(json), .direction = (uint8_t)known,
                             .repeats = (uint16_t)repeats };
    tag.first = (uint32_t)kei_sheet_integer(sheet, json, "from", 0, INT32_MAX);
    tag.last = (uint32_t)kei_sheet_integer(sheet, json, "to", 0, INT32_MAX);
    if (tag.first <= tag.last && tag.last < timeline->frame_count) {
        timeline->tags[timeline->tag_count++] = tag;
        return;
    }
    const ke_place place = kei_json_file_place(sheet->file, json->offset);
    ke_job_warning(sheet->file->job, &place,
                   "the tag \"%s\" has frames that are not in the sheet, so it makes no clip",
                   tag.name);
}

static kei_aseprite_slice read_slice(kei_sprite_sheet *sheet, const kei_json *json)
{
    const kei_json *keys = kei_json_member(json, "keys");
    kei_aseprite_slice slice = { .name = name_of(json) };
    slice.keys = ke_job_alloc(sheet->file->job, keys ? keys->count : 0, sizeof *slice.keys);
    KEI_JSON_EACH(item, keys) {
        const kei_json *bounds = kei_json_member(item, "bounds");
        const kei_json *centre = kei_json_member(item, "center");
        const kei_json *pivot = kei_json_member(item, "pivot");
        kei_aseprite_slice_key *key = &slice.keys[slice.key_count++];
        key->frame = (uint32_t)kei_sheet_integer(sheet, item, "frame", 0, INT32_MAX);
        key->bounds = kei_sheet_rectangle(sheet, bounds ? bounds : item);
        if (centre) {
            slice.has_centre = true;
            key->centre = kei_sheet_rectangle(sheet, centre);
        }
        if (pivot) {
            slice.has_pivot = true;
            key->pivot_x = kei_sheet_integer(sheet, pivot, "x", -UINT16_MAX, UINT16_MAX);
            key->pivot_y = kei_sheet_integer(sheet, pivot, "y", -UINT16_MAX, UINT16_MAX);
        }
    }
    return slice;
}

static ke_status add_timeline(kei_sprite_sheet *sheet, const kei_json *tags, const kei_json *slices)
{
    ke_job *job = sheet->file->job;
    kei_aseprite *timeline = &sheet->timeline;
    timeline->tags = ke_job_alloc(job, tags ? tags->count : 0, sizeof *timeline->tags);
    timeline->slices = ke_job_alloc(job, slices ? slices->count : 0, sizeof *timeline->slices);
    KEI_JSON_EACH(tag, tags)
        read_tag(sheet, tag);
    KEI_JSON_EACH(slice, slices)
        timeline->slices[timeline->slice_count++] = read_slice(sheet, slice);
    if (sheet->file->failed)
        return KE_ERR_ASSET;
    return kei_atlas_add_timeline(sheet->atlas, sheet->member, timeline);
}

/* The frames of a multipack's animation may be in its other sheets. */
static ke_status add_animation(kei_sprite_sheet *sheet, const kei_json *list, size_t number)
{
    kei_atlas *atlas = sheet->atlas;
    if (list->kind != KEI_JSON_ARRAY || list->count == 0 || !list->key)
        return KE_OK;
    kei_clip_frame *frames = ke_job_alloc(atlas->job, list->count, sizeof *frames);
    size_t count = 0;
    KEI_JSON_EACH(item, list) {
        const char *label = kei_json_string(item) ? item->text : "";
        const ke_id id = kei_name_id(
            kei_atlas_part_name(atlas, &(kei_table){ 0 }, sheet->member, label, "none", 0));
        if (kei_table_get(&atlas->sprite_ids, id) == KEI_ABSENT) {
            const ke_place place = kei_json_file_place(sheet->file, item->offset);
            ke_job_warning(atlas->job, &place,
                           "the frame \"%s\" is not in this sheet, so \"%s\" makes no clip", label,
                           list->key);
            return KE_OK;
        }
        frames[count++] = (kei_clip_frame){ id, kei_atlas_usual_duration(atlas) };
    }
    const char *name =
        kei_atlas_part_name(atlas, &atlas->clip_ids, sheet->member, list->key, "animation", number);
    kei_clip *clip = kei_atlas_add_clip(atlas, sheet->member, name, count);
    if (!clip)
        return KE_ERR_ASSET;
    clip->frames = frames;
    return KE_OK;
}

ke_status kei_sheet_add_clips(kei_sprite_sheet *sheet)
{
    const kei_json *meta = kei_json_member(sheet->member->sheet, "meta");
    const kei_json *tags = kei_json_member(meta, "frameTags");
    const kei_json *animations = kei_json_member(sheet->member->sheet, "animations");
    ke_status status = KE_OK;
    if (sheet->is_timed || tags)
        status = add_timeline(sheet, tags, kei_json_member(meta, "slices"));
    size_t number = 0;
    KEI_JSON_EACH(list, animations) {
        if (status == KE_OK)
            status = add_animation(sheet, list, number++);
    }
    return status;
}
