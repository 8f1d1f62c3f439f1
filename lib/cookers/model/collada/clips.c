/* A file's <animation_clip>s. assimp passes over them, and groups channels by their lengths. So it
 * is given each clip as a file of its own, which has the nodes and one <animation>. */
#include "base/buffer.h"
#include "cookers/model/animation/reduce.h"
#include "cookers/model/animation/trim.h"
#include "cookers/model/collada/importer.h"
#include "cookers/model/scene/limits.h"

#include <assimp/cimport.h>
#include <assimp/scene.h>

typedef kei_collada_element element;

/* The text --------------------------------------------------------------------------------------
 */

static bool is_curve_part(const element *self)
{
    return self->tag == KEI_COLLADA_SOURCE || self->tag == KEI_COLLADA_SAMPLER ||
           self->tag == KEI_COLLADA_CHANNEL;
}

static bool holds_nodes(const element *self)
{
    return self->tag == KEI_COLLADA_LIBRARY_NODES ||
           self->tag == KEI_COLLADA_LIBRARY_VISUAL_SCENES || self->tag == KEI_COLLADA_SCENE;
}

ke_bytes kei_collada_without_clips(kei_model_source *model, const kei_collada_outline *outline)
{
    if (outline->clip_count == 0)
        return outline->text;
    bool *is_held = KEI_NEW(model->arena, bool, outline->count);
    for (uint32_t i = 0; i < outline->count; i++) {
        if (outline->elements[i].target != KEI_ABSENT)
            is_held[outline->elements[i].target] = true;
    }
    uint8_t *text = kei_arena_copy(model->arena, outline->text.data, outline->text.size);
    for (uint32_t i = 0; i < outline->count; i = is_held[i] ? outline->elements[i].end : i + 1) {
        if (is_held[i])
            memset(text + outline->elements[i].offset, ' ', outline->elements[i].size);
    }
    return (ke_bytes){ text, outline->text.size };
}

/* Of the elements from `first` up to `end`. */
static void append_chosen(kei_buffer *out, const kei_assimp_reader *importer, uint32_t first,
                          uint32_t end, bool (*is_chosen)(const element *))
{
    const kei_collada_outline *outline = importer->outline;
    for (uint32_t i = first; i < end && kei_model_spend(importer->model, 1, 1); i++) {
        const element *self = &outline->elements[i];
        if (is_chosen(self) && kei_model_spend(importer->model, 1, self->size))
            kei_buffer_append(out, outline->text.data + self->offset, self->size);
    }
}

static void append_curves(kei_buffer *out, const kei_assimp_reader *importer,
                          const kei_collada_clip *clip)
{
    const element *elements = importer->outline->elements;
    for (uint32_t i = clip->element + 1; i < elements[clip->element].end; i++) {
        const uint32_t target = elements[i].target;
        if (target != KEI_ABSENT)
            append_chosen(out, importer, target, elements[target].end, is_curve_part);
        else if (elements[i].tag == KEI_COLLADA_INSTANCE_ANIMATION)
            kei_model_warning(importer->model, NULL,
                              "clip \"%s\" names an animation that the file lacks", clip->name);
    }
}

/* The clips -------------------------------------------------------------------------------------
 */

typedef struct timeline {
    kei_source_animation whole;
    double delay;
} timeline;

/* `text` has the start of the file and its nodes. */
static timeline read_timeline(kei_assimp_reader *importer, kei_buffer *text,
                              const kei_collada_clip *clip)
{
    const size_t shared_size = text->size;
    kei_model_spend(importer->model, 1, shared_size);
    kei_buffer_text(text, "<library_animations><animation>");
    append_curves(text, importer, clip);
    kei_buffer_text(text, "</animation></library_animations></COLLADA>");
    if (text->failed)
        kei_model_error(importer->model, NULL, "out of memory");
    const struct aiScene *scene = kei_assimp_import(importer->model, kei_buffer_bytes(text), true);
    timeline out = { 0 };
    if (scene && scene->mNumAnimations > 0)
        out.whole = kei_assimp_animation(importer, scene->mAnimations[0], &out.delay);
    aiReleaseImport(scene);
    text->size = shared_size;
    return out;
}

/* As all do where an exporter cuts them from one timeline, which is then read once. */
static bool hold_same_animations(const element *elements, uint32_t a, uint32_t b)
{
    const uint32_t count = elements[a].end - a;
    bool same = elements[b].end - b == count;
    for (uint32_t i = 1; same && i < count; i++)
        same = elements[a + i].url == elements[b + i].url;
    return same;
}

static kei_source_animation cut(kei_model_source *model, const timeline *from,
                                const kei_collada_clip *clip)
{
    const float start = (float)(clip->start + from->delay);
    const float stop = clip->stop != 0 ? (float)(clip->stop + from->delay)
                                       : fmaxf(start, kei_clip_duration(&from->whole));
    kei_source_animation out = { .item.name = clip->name, .track_count = from->whole.track_count };
    out.tracks = KEI_NEW(model->arena, kei_source_track, out.track_count);
    for (uint32_t i = 0; i < out.track_count; i++) {
        const kei_source_track *track = &from->whole.tracks[i];
        if (!kei_model_spend(model, kei_track_value_count(track), sizeof(float)))
            break;
        const kei_source_track tidy = kei_tidy_track(model->arena, *track);
        out.tracks[i] = kei_trim_track(model->arena, &tidy, (kei_time_range){ start, stop });
    }
    return out;
}

void kei_assimp_clips(kei_assimp_reader *importer)
{
    const kei_collada_outline *outline = importer->outline;
    if (outline->clip_count == 0)
        return;
    kei_buffer text = { 0 };
    kei_buffer_append(&text, outline->text.data, outline->head_size);
    append_chosen(&text, importer, 0, outline->count, holds_nodes);
    timeline current = { 0 };
    for (uint32_t i = 0; i < outline->clip_count && !importer->model->failed; i++) {
        const kei_collada_clip *clip = &outline->clips[i];
        if (i == 0 || !hold_same_animations(outline->elements, clip[-1].element, clip->element))
            current = read_timeline(importer, &text, clip);
        kei_model_append_animation(importer->model, cut(importer->model, &current, clip));
    }
    kei_buffer_free(&text);
}
