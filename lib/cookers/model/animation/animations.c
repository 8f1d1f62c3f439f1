#include "cookers/model/animation/animations.h"

#include "cookers/model/animation/clips.h"
#include "cookers/model/animation/properties.h"
#include "cookers/model/scene/geometry.h"

/* The last of two tracks for one property comes last. */
static int compare_tracks(const void *left, const void *right)
{
    const kei_source_track *a = *(const kei_source_track *const *)left;
    const kei_source_track *b = *(const kei_source_track *const *)right;
    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    if (a->path != b->path)
        return a->path < b->path ? -1 : 1;
    return (a > b) - (a < b);
}

/* Tidy tracks, by node and then by path. The last of two for one property wins. */
static kei_source_animation tidy_clip(kei_arena *arena, const kei_source_animation *source)
{
    const kei_source_track **sorted = KEI_NEW(arena, const kei_source_track *, source->track_count);
    for (uint32_t i = 0; i < source->track_count; i++)
        sorted[i] = &source->tracks[i];
    kei_sort(sorted, source->track_count, sizeof *sorted, compare_tracks);
    kei_source_animation clip = *source;
    clip.tracks = KEI_NEW(arena, kei_source_track, source->track_count);
    clip.track_count = 0;
    for (uint32_t i = 0; i < source->track_count; i++) {
        if (i + 1 == source->track_count || sorted[i + 1]->node != sorted[i]->node ||
            sorted[i + 1]->path != sorted[i]->path)
            clip.tracks[clip.track_count++] = kei_tidy_track(arena, *sorted[i]);
    }
    return clip;
}

/* A clip on its way to a product. */
typedef struct clip_work {
    kei_arena arena;
    kei_model_source *model;
    kei_clip_settings settings;
    kei_source_animation clip;
    kei_time_range range; /* where it is trimmed */
    float duration;
    bool has_motion;
    kei_reduced_track motion[2];
    kei_compressed_clip compressed;
} clip_work;

static void trim(clip_work *work)
{
    work->range =
        kei_read_clip_range(work->model, &work->clip, work->settings.range, work->duration);
    for (uint32_t i = 0; i < work->clip.track_count && !work->model->failed; i++)
        work->clip.tracks[i] = kei_trim_track(&work->arena, &work->clip.tracks[i], work->range);
    work->duration = work->range.stop - work->range.start;
}

static void take_root_motion(clip_work *work)
{
    work->has_motion = kei_extract_root_motion(&work->arena, work->model, &work->clip,
                                               &work->settings.root_motion, work->motion);
    work->clip = tidy_clip(&work->arena, &work->clip);
}

/* A reader's baking has had its share of each tolerance. */
static void compress(clip_work *work, const ke_bounds *boxes)
{
    const kei_clip_tolerances whole = work->settings.tolerances;
    const float share = work->clip.baked ? 1 - KEI_BAKING_SHARE : 1;
    const kei_clip_tolerances left = { share * whole.skin, whole.skin_distance,
                                       share * whole.rotation, share * whole.scale };
    work->compressed = kei_compress_clip(&work->arena, work->model, boxes, &work->clip, &left);
    work->compressed.skin_error += whole.skin - left.skin;
    for (size_t path = 0; work->clip.baked && path < KEI_COUNT(work->compressed.errors); path++)
        work->compressed.errors[path] += KEI_BAKING_ERROR;
}

static json_t *describe(const clip_work *work, const kei_source_animation *source)
{
    static const char *const keys[] = { "translationError", "rotationError", "scaleError",
                                        "weightError" };
    const kei_compressed_clip *clip = &work->compressed;
    size_t key_count = 0;
    size_t source_keys = 0;
    for (uint32_t i = 0; i < clip->track_count; i++)
        key_count += clip->tracks[i].track.key_count;
    for (uint32_t i = 0; i < source->track_count; i++)
        source_keys += source->tracks[i].key_count;
    json_t *info = json_object();
    kei_json_set(&info, "keys", kei_json_unsigned(key_count));
    kei_json_set(&info, "sourceKeys", kei_json_unsigned(source_keys));
    kei_json_set(&info, "duration", kei_json_rounded(work->duration, 6));
    kei_json_set(&info, "skinError", kei_json_rounded(clip->skin_error, 4));
    for (size_t path = 0; path < KEI_COUNT(keys); path++) {
        const double factor = path == KE_TRACK_ROTATION ? 180 / KEI_PI : 1;
        kei_json_set(&info, keys[path], kei_json_rounded(clip->errors[path] * factor, 4));
    }
    if (source->property_count > 0)
        kei_json_set(&info, "properties", kei_json_unsigned(source->property_count));
    if (work->settings.loops)
        kei_json_set(&info, "loops", json_true());
    if (work->has_motion)
        kei_json_set(&info, "rootJoint",
                     kei_json_text(work->model->nodes[work->motion->track.node].name));
    return info;
}

static void write_clip(clip_work *work, const kei_source_animation *source)
{
    const bool packed = work->settings.packed;
    const kei_compressed_clip *clip = &work->compressed;
    kei_clip_writer writer = {
        .product = { work->model, "animation",
                     packed ? KEI_PACKED_ANIMATION_MAGIC : KEI_ANIMATION_MAGIC,
                     .section_count = KEI_ANIMATION_SECTIONS, .whole_kind = KE_SEGMENT_KEYS },
        .arena = &work->arena,
    };
    kei_buffer *sections = writer.product.sections;
    const kei_animation_summary summary = { work->duration,
                                            work->settings.loops ? KE_ANIMATION_LOOPS : 0 };
    KEI_PUSH(&sections[KEI_ANIMATION_SUMMARY], summary);
    if (packed)
        kei_write_packed_tracks(&writer, clip->tracks, clip->track_count);
    else
        kei_write_plain_tracks(&writer, clip->tracks, clip->track_count);
    for (size_t i = 0; work->has_motion && i < KEI_COUNT(work->motion); i++) {
        const ke_animation_track track = kei_write_keys(&writer, &work->motion[i]);
        KEI_PUSH(&sections[KEI_ANIMATION_ROOT_MOTION], track);
    }
    kei_write_properties(&writer, source, *work->settings.range ? &work->range : NULL,
                         work->settings.tolerances.scale);
    kei_writer_emit(&writer.product, source->item.label, describe(work, source));
    kei_table_free(&writer.known_times);
}

static void emit_animation(kei_model_source *model, const kei_source_animation *source,
                           const ke_bounds *boxes)
{
    clip_work work = { kei_arena_like(model->arena), model, kei_clip_settings_of(model, source),
                       .duration = kei_clip_duration(source) };
    work.clip = tidy_clip(&work.arena, source);
    if (*work.settings.range)
        trim(&work);
    if (!model->failed && work.settings.root_motion.parts)
        take_root_motion(&work);
    if (!model->failed) {
        compress(&work, boxes);
        write_clip(&work, source);
    }
    kei_arena_free(&work.arena);
}

void kei_model_emit_animations(kei_model_source *model)
{
    const ke_bounds *boxes = model->animation_count ? kei_find_skin_boxes(model) : NULL;
    for (uint32_t i = 0; i < model->animation_count && !model->failed; i++)
        emit_animation(model, &model->animations[i], boxes);
}
