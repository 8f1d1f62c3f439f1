#include "cookers/model/scene/scene.h"

#include "cookers/model/scene/geometry.h"
#include "cookers/model/scene/material_schema.h"

#include <math.h>

void kei_model_error(kei_model_source *model, const ke_place *at, const char *format, ...)
{
    if (!model->failed && !model->analysing && !model->quiet) {
        va_list arguments;
        va_start(arguments, format);
        ke_job_error(model->job, at, "%s", kei_arena_vformat(model->arena, format, arguments));
        va_end(arguments);
    }
    model->failed = true;
}

void kei_model_warning(kei_model_source *model, const ke_place *at, const char *format, ...)
{
    if (model->failed || model->analysing || model->quiet)
        return;
    va_list arguments;
    va_start(arguments, format);
    ke_job_warning(model->job, at, "%s", kei_arena_vformat(model->arena, format, arguments));
    va_end(arguments);
}

kei_source_node *kei_model_add_node(kei_model_source *model)
{
    model->nodes =
        kei_arena_grow(model->arena, model->nodes, model->node_count, sizeof *model->nodes);
    kei_source_node *node = &model->nodes[model->node_count++];
    *node = (kei_source_node){
        .name = "",
        .extras = "",
        .rest = KEI_NO_TRANSFORM,
        .parent = KE_NO_INDEX,
        .mesh = KE_NO_INDEX,
        .skin = KE_NO_INDEX,
        .camera = KE_NO_INDEX,
        .light = KE_NO_INDEX,
        .collision = KE_NO_INDEX,
    };
    return node;
}

uint32_t kei_model_append_image(kei_model_source *model, kei_source_image image)
{
    model->images = kei_arena_grow(model->arena, model->images, model->image_count, sizeof image);
    model->images[model->image_count] = image;
    return model->image_count++;
}

uint32_t kei_model_append_animation(kei_model_source *model, kei_source_animation clip)
{
    model->animations =
        kei_arena_grow(model->arena, model->animations, model->animation_count, sizeof clip);
    model->animations[model->animation_count] = clip;
    return model->animation_count++;
}

uint32_t kei_clip_append_track(kei_arena *arena, kei_source_animation *clip, kei_source_track track)
{
    clip->tracks = kei_arena_grow(arena, clip->tracks, clip->track_count, sizeof track);
    clip->tracks[clip->track_count] = track;
    return clip->track_count++;
}

ke_matrix kei_model_drawing_matrix(const kei_model_source *model, uint32_t node)
{
    if (model->nodes[node].skin == KE_NO_INDEX)
        return model->world[node];
    const kei_source_skin *skin = &model->skins[model->nodes[node].skin];
    return ke_matrix_multiply(&model->world[skin->joints[0]], &skin->inverse_binds[0]);
}

ke_bounds kei_mesh_box(const kei_source_mesh *mesh)
{
    ke_bounds box = KEI_EMPTY_BOUNDS;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const kei_source_primitive *source = &mesh->primitives[p];
        /* Whichever is fewer: a primitive may use a little of a buffer, or each vertex often. */
        const bool sparse = source->index_count < source->vertex_count;
        for (size_t i = 0; i < (sparse ? source->index_count : source->vertex_count); i++)
            kei_bounds_add(&box, source->streams[0].values + 3 * (sparse ? source->indices[i] : i));
    }
    return box;
}

ke_material_texture *kei_material_add_texture(kei_arena *arena, kei_source_material *material,
                                              ke_material_slot slot, uint32_t image)
{
    material->textures = kei_arena_grow(arena, material->textures, material->texture_count,
                                        sizeof *material->textures);
    kei_source_texture *texture = &material->textures[material->texture_count++];
    texture->image = image;
    texture->record = (ke_material_texture){
        .slot = slot,
        .wrap_u = KEI_GL_REPEAT,
        .wrap_v = KEI_GL_REPEAT,
        .mag_filter = KEI_GL_LINEAR,
        .min_filter = KEI_GL_LINEAR_MIPMAP_LINEAR,
        .strength = 1,
        .uv_transform = { 1, 0, 0, 1, 0, 0 },
        .uv_scale = { 1, 1 },
    };
    return &texture->record;
}

const kei_source_texture *kei_material_texture(const kei_source_material *material,
                                               ke_material_slot slot)
{
    for (uint32_t i = 0; i < material->texture_count; i++) {
        if (material->textures[i].record.slot == slot)
            return &material->textures[i];
    }
    return NULL;
}

uint32_t kei_material_uv_set_count(const kei_source_material *material)
{
    uint32_t count = 0;
    for (uint32_t i = 0; material && i < material->texture_count; i++)
        count = KEI_MAX(count, material->textures[i].record.uv_set + 1);
    return count;
}

void kei_add_source_stream(kei_arena *arena, kei_source_primitive *primitive,
                           kei_source_stream stream)
{
    primitive->streams =
        kei_arena_grow(arena, primitive->streams, primitive->stream_count, sizeof stream);
    primitive->streams[primitive->stream_count++] = stream;
}

const kei_source_stream *kei_find_source_stream(const kei_source_primitive *primitive,
                                                ke_vertex_semantic semantic, uint32_t set,
                                                uint32_t target)
{
    for (uint32_t i = 0; i < primitive->stream_count; i++) {
        const kei_source_stream *stream = &primitive->streams[i];
        if (stream->semantic == semantic && stream->set == set && stream->target == target)
            return stream;
    }
    return NULL;
}

/* A spline's key has a tangent on each side of its value. */
size_t kei_track_value_count(const kei_source_track *track)
{
    const size_t per_key = track->interpolation == KE_INTERPOLATION_CUBIC ? 3 : 1;
    return per_key * track->key_count * track->components;
}

uint32_t kei_clip_curve_count(const kei_source_animation *clip)
{
    return clip->track_count + clip->property_count;
}

const kei_source_track *kei_clip_curve(const kei_source_animation *clip, uint32_t index)
{
    return index < clip->track_count ? &clip->tracks[index]
                                     : &clip->properties[index - clip->track_count].keys;
}

float kei_clip_duration(const kei_source_animation *clip)
{
    float duration = 0;
    for (uint32_t i = 0; i < kei_clip_curve_count(clip); i++) {
        const kei_source_track *curve = kei_clip_curve(clip, i);
        duration = fmaxf(duration, curve->times[curve->key_count - 1]);
    }
    return duration;
}

size_t kei_first_non_finite(const float *values, size_t count)
{
    size_t i = 0;
    while (i < count && isfinite(values[i]))
        i++;
    return i;
}

void kei_model_mend_values(kei_model_source *model, const char *mesh, ke_vertex_semantic semantic,
                           float *values, size_t count)
{
    static const char *const words[] = { "position", "normal", "tangent", "UV",
                                         "colour",   "joint",  "weight",  "value" };
    if (kei_first_non_finite(values, count) == count)
        return;
    if (semantic != KE_VERTEX_NORMAL && semantic != KE_VERTEX_UV && semantic != KE_VERTEX_COLOR) {
        kei_model_error(model, NULL, "a %s of mesh \"%s\" is NaN or infinity", words[semantic],
                        mesh);
        return;
    }
    const float neutral = semantic == KE_VERTEX_COLOR ? 1 : 0;
    for (size_t i = 0; i < count; i++)
        values[i] = isfinite(values[i]) ? values[i] : neutral;
    kei_model_warning(model, NULL, "a %s of mesh \"%s\" is NaN or infinity, and is read as %g",
                      words[semantic], mesh, (double)neutral);
}
