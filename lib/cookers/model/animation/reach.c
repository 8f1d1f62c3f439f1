#include "cookers/model/animation/reach.h"

#include "cookers/model/scene/geometry.h"

/* Boxes ---------------------------------------------------------------------------------------- */

static ke_bounds *empty_boxes(kei_arena *arena, size_t count)
{
    ke_bounds *boxes = KEI_NEW(arena, ke_bounds, count);
    for (size_t i = 0; i < count; i++)
        boxes[i] = KEI_EMPTY_BOUNDS;
    return boxes;
}

/* How far the morph target that moves it most takes each vertex. */
static const float *morph_distances(kei_arena *arena, const kei_source_primitive *primitive)
{
    float *distances = KEI_NEW(arena, float, primitive->vertex_count);
    for (uint32_t s = 0; s < primitive->stream_count; s++) {
        const kei_source_stream *stream = &primitive->streams[s];
        const bool moves = stream->semantic == KE_VERTEX_POSITION && stream->target != KE_NO_INDEX;
        for (size_t v = 0; moves && v < primitive->vertex_count; v++)
            distances[v] =
                fmaxf(distances[v], kei_vec3_length(kei_vec3_at(stream->values + 3 * v)));
    }
    return distances;
}

static void add_ball(ke_bounds *bounds, kei_vec3 centre, float radius)
{
    kei_bounds_add(bounds, (float[]){ centre.x - radius, centre.y - radius, centre.z - radius });
    kei_bounds_add(bounds, (float[]){ centre.x + radius, centre.y + radius, centre.z + radius });
}

/* A blend of joints strays no more than the worst of them, so each gets all that it has a share
 * in. `boxes` has one for each of the skin's joints. */
static void add_skinned(const kei_source_primitive *primitive, const kei_source_skin *skin,
                        const float *morphs, ke_bounds *boxes)
{
    for (uint32_t s = 0; s < primitive->stream_count; s++) {
        const kei_source_stream *joints = &primitive->streams[s];
        const kei_source_stream *weights =
            joints->semantic == KE_VERTEX_JOINTS
                ? kei_find_source_stream(primitive, KE_VERTEX_WEIGHTS, joints->set, KE_NO_INDEX)
                : NULL;
        if (!weights || weights->components != joints->components)
            continue;
        for (size_t i = 0; i < (size_t)primitive->vertex_count * joints->components; i++) {
            const float joint = joints->values[i];
            if (!(weights->values[i] > 0 && joint >= 0 && joint < (float)skin->joint_count))
                continue;
            const size_t vertex = i / joints->components;
            const ke_matrix *bind = &skin->inverse_binds[(size_t)joint];
            const kei_vec3 place = kei_vec3_at(primitive->streams[0].values + 3 * vertex);
            const float morph = morphs[vertex] > 0 ? morphs[vertex] * kei_matrix_stretch(bind) : 0;
            add_ball(&boxes[(size_t)joint], kei_matrix_apply(bind, place), morph);
        }
    }
}

/* One box for each joint of `skin`, or just one where that is NULL. */
static const ke_bounds *boxes_of_mesh(kei_arena *arena, const kei_source_mesh *mesh,
                                      const kei_source_skin *skin)
{
    ke_bounds *boxes = empty_boxes(arena, skin ? skin->joint_count : 1);
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const kei_source_primitive *primitive = &mesh->primitives[p];
        const float *morphs = morph_distances(arena, primitive);
        if (skin)
            add_skinned(primitive, skin, morphs, boxes);
        for (size_t v = 0; !skin && v < primitive->vertex_count; v++)
            add_ball(boxes, kei_vec3_at(primitive->streams[0].values + 3 * v), morphs[v]);
    }
    return boxes;
}

/* Instances of a mesh share its boxes while they are skinned alike. */
typedef struct mesh_boxes {
    const ke_bounds *boxes;
    const kei_source_skin *skin;
} mesh_boxes;

const ke_bounds *kei_find_skin_boxes(const kei_model_source *model)
{
    kei_arena scratch = kei_arena_like(model->arena);
    ke_bounds *boxes = empty_boxes(model->arena, model->node_count);
    mesh_boxes *known = KEI_NEW(&scratch, mesh_boxes, model->mesh_count);
    for (uint32_t i = 0; i < model->node_count; i++) {
        const kei_source_node *node = &model->nodes[i];
        if (node->mesh == KE_NO_INDEX)
            continue;
        const kei_source_skin *skin = node->skin == KE_NO_INDEX ? NULL : &model->skins[node->skin];
        mesh_boxes *own = &known[node->mesh];
        if (!own->boxes || own->skin != skin)
            *own = (mesh_boxes){ boxes_of_mesh(&scratch, &model->meshes[node->mesh], skin), skin };
        for (uint32_t j = 0; j < (skin ? skin->joint_count : 1); j++)
            kei_bounds_join(&boxes[skin ? skin->joints[j] : i], &own->boxes[j]);
    }
    kei_arena_free(&scratch);
    return boxes;
}

/* Reach ---------------------------------------------------------------------------------------- */

static float size_of(ke_track_path path, const float value[3])
{
    if (path == KE_TRACK_TRANSLATION)
        return kei_vec3_length(kei_vec3_at(value));
    return kei_largest_magnitude(value);
}

/* A spline passes its keys by at most a quarter of its tangent times its span. */
static float largest_size(const kei_source_track *track)
{
    const kei_keys keys = kei_track_keys(track);
    float largest = 0;
    for (size_t key = 0; key < keys.count; key++) {
        const float *value = kei_key_value(&keys, key);
        float size = size_of(track->path, value);
        if (keys.interpolation == KE_INTERPOLATION_CUBIC && key + 1 < keys.count) {
            const float slope =
                fmaxf(size_of(track->path, value + 3), size_of(track->path, value + 6));
            size = fmaxf(size, size_of(track->path, value + 9));
            size += slope * (keys.times[key + 1] - keys.times[key]) / 4;
        }
        largest = fmaxf(largest, size);
    }
    return largest;
}

static float farthest_corner(const ke_bounds *box)
{
    float corner[3] = { 0 };
    for (int c = 0; c < 3 && box->min[0] <= box->max[0]; c++)
        corner[c] = fmaxf(-box->min[c], box->max[c]);
    return kei_vec3_length(kei_vec3_at(corner));
}

const kei_reach *kei_find_reach(kei_arena *arena, const kei_model_source *model,
                                const ke_bounds *boxes, const kei_source_animation *clip,
                                float skin_distance)
{
    kei_reach *reach = KEI_NEW(arena, kei_reach, model->node_count);
    float *offsets = KEI_NEW(arena, float, model->node_count);
    for (uint32_t i = 0; i < model->node_count; i++) {
        reach[i].scale = size_of(KE_TRACK_SCALE, model->nodes[i].rest.scale);
        offsets[i] = size_of(KE_TRACK_TRANSLATION, model->nodes[i].rest.translation);
    }
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const kei_source_track *track = &clip->tracks[i];
        if (track->path == KE_TRACK_SCALE)
            reach[track->node].scale = largest_size(track);
        if (track->path == KE_TRACK_TRANSLATION)
            offsets[track->node] = largest_size(track);
    }
    for (uint32_t i = 0; i < model->node_count; i++) {
        const uint32_t parent = model->nodes[i].parent;
        reach[i].unit = reach[i].scale * (parent == KE_NO_INDEX ? 1 : reach[parent].unit);
        reach[i].metres = fmaxf(reach[i].unit * farthest_corner(&boxes[i]), skin_distance);
    }
    for (uint32_t i = model->node_count; i-- > 0;) {
        if (model->nodes[i].parent == KE_NO_INDEX)
            continue;
        kei_reach *above = &reach[model->nodes[i].parent];
        above->metres = fmaxf(above->metres, above->unit * offsets[i] + reach[i].metres);
    }
    return reach;
}

float kei_lever_of(const kei_model_source *model, const kei_reach *reach,
                   const kei_source_track *track)
{
    const kei_reach *own = &reach[track->node];
    const uint32_t parent = model->nodes[track->node].parent;
    switch (track->path) {
    case KE_TRACK_TRANSLATION:
        return parent == KE_NO_INDEX ? 1 : reach[parent].unit;
    case KE_TRACK_ROTATION:
        return own->metres;
    case KE_TRACK_SCALE:
        return own->scale > 0 ? own->metres / own->scale : own->metres;
    default:
        return 0;
    }
}
