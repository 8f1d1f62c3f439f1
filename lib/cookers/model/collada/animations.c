/* assimp's channels as linear tracks in seconds. */
#include "cookers/model/collada/importer.h"

#include <assimp/scene.h>
#include <float.h>
#include <math.h>

typedef struct animation_reader {
    kei_assimp_reader *importer;
    kei_source_animation *out;
    double ticks_per_second;
    double start; /* the earliest tick, where that is below zero */
    kei_source_track *track;
    float *times;
    float *values;
} animation_reader;

static void open_track(animation_reader *reader, uint32_t node, ke_track_path path,
                       uint32_t components, uint32_t keys)
{
    kei_arena *arena = reader->importer->model->arena;
    reader->times = KEI_NEW(arena, float, keys);
    reader->values = kei_arena_alloc(arena, keys, components * sizeof(float));
    reader->track = &reader->out->tracks[reader->out->track_count];
    *reader->track = (kei_source_track){ node, path,          KE_INTERPOLATION_LINEAR, components,
                                         keys, reader->times, .values = reader->values };
}

static void set_time(animation_reader *reader, size_t key, double ticks)
{
    const double seconds = fmin((ticks - reader->start) / reader->ticks_per_second, FLT_MAX / 2);
    reader->times[key] = fmaxf((float)seconds, key > 0 ? reader->times[key - 1] : 0);
}

static void close_track(animation_reader *reader)
{
    const size_t count = kei_track_value_count(reader->track);
    if (kei_first_non_finite(reader->values, count) < count)
        kei_model_error(reader->importer->model, NULL, "animation \"%s\" has NaN or infinity",
                        reader->out->item.name);
    reader->out->track_count += count > 0;
}

static void read_vectors(animation_reader *reader, uint32_t node, ke_track_path path,
                         const struct aiVectorKey *keys, uint32_t count)
{
    open_track(reader, node, path, 3, count);
    for (size_t i = 0; i < count; i++) {
        set_time(reader, i, keys[i].mTime);
        memcpy(reader->values + 3 * i, &keys[i].mValue, sizeof(float[3]));
    }
    close_track(reader);
}

static void read_rotations(animation_reader *reader, uint32_t node, const struct aiQuatKey *keys,
                           uint32_t count)
{
    open_track(reader, node, KE_TRACK_ROTATION, 4, count);
    for (size_t i = 0; i < count; i++) {
        const struct aiQuaternion *q = &keys[i].mValue;
        set_time(reader, i, keys[i].mTime);
        memcpy(reader->values + 4 * i, (float[]){ q->x, q->y, q->z, q->w }, sizeof(float[4]));
    }
    close_track(reader);
}

/* Fills in the target's weights at the keys before `key` that did not mention it. */
static void set_weight(animation_reader *reader, uint32_t target, size_t known, size_t key,
                       float weight)
{
    const size_t width = reader->track->components;
    float *values = reader->values + target;
    const float *times = reader->times;
    for (size_t i = known; i <= key; i++) {
        const bool between = known > 0 && times[key] > times[i];
        const float from = between ? values[(known - 1) * width] : weight;
        const float t =
            between ? (times[i] - times[known - 1]) / (times[key] - times[known - 1]) : 0;
        values[i * width] = from + (weight - from) * t;
    }
}

/* A key lists only the targets that have a key of their own at that time. */
static void read_weights(animation_reader *reader, uint32_t node, uint32_t targets,
                         const struct aiMeshMorphAnim *channel)
{
    open_track(reader, node, KE_TRACK_WEIGHTS, targets, channel->mNumKeys);
    size_t *known = KEI_NEW(reader->importer->model->arena, size_t, targets); /* keys filled in */
    for (size_t i = 0; i < channel->mNumKeys; i++) {
        const struct aiMeshMorphKey *key = &channel->mKeys[i];
        set_time(reader, i, key->mTime);
        for (unsigned v = 0; v < key->mNumValuesAndWeights; v++) {
            const uint32_t target = key->mValues[v];
            if (target < targets) {
                set_weight(reader, target, known[target], i, (float)key->mWeights[v]);
                known[target] = i + 1;
            }
        }
    }
    for (size_t t = 0; t < targets; t++) {
        for (size_t i = known[t]; i > 0 && i < channel->mNumKeys; i++)
            reader->values[i * targets + t] = reader->values[(i - 1) * targets + t];
    }
    close_track(reader);
}

/* A morph channel is named after its node, perhaps with a star and a number. */
static uint32_t find_target(animation_reader *reader, const struct aiString *stored, bool morphs)
{
    kei_model_source *model = reader->importer->model;
    char *name = kei_arena_string(model->arena, kei_assimp_string(reader->importer, stored));
    char *star = strrchr(name, '*');
    if (morphs && star)
        *star = '\0';
    const uint32_t node = kei_assimp_find_node(reader->importer, name);
    const uint32_t mesh = node == KE_NO_INDEX ? KE_NO_INDEX : model->nodes[node].mesh;
    if (morphs ? mesh != KE_NO_INDEX && model->meshes[mesh].target_count > 0 : node != KE_NO_INDEX)
        return node;
    kei_model_warning(model, NULL, "the channel of \"%s\" drives nothing, and is left out", name);
    return KE_NO_INDEX;
}

static double earliest_tick(const struct aiAnimation *source)
{
    double start = 0;
    for (unsigned i = 0; i < source->mNumChannels; i++) {
        const struct aiNodeAnim *channel = source->mChannels[i];
        start = fmin(start, channel->mNumPositionKeys ? channel->mPositionKeys[0].mTime : 0);
        start = fmin(start, channel->mNumRotationKeys ? channel->mRotationKeys[0].mTime : 0);
        start = fmin(start, channel->mNumScalingKeys ? channel->mScalingKeys[0].mTime : 0);
    }
    return start;
}

kei_source_animation kei_assimp_animation(kei_assimp_reader *importer,
                                          const struct aiAnimation *source, double *delay)
{
    kei_source_animation out = { 0 };
    const kei_model_source *model = importer->model;
    animation_reader reader = { importer, &out, .start = earliest_tick(source),
                                .ticks_per_second =
                                    source->mTicksPerSecond > 0 ? source->mTicksPerSecond : 25 };
    *delay = -reader.start / reader.ticks_per_second;
    out.item.name = kei_assimp_string(importer, &source->mName);
    out.tracks = KEI_NEW(model->arena, kei_source_track,
                         3 * (size_t)source->mNumChannels + source->mNumMorphMeshChannels);
    for (unsigned i = 0; i < source->mNumChannels; i++) {
        const struct aiNodeAnim *channel = source->mChannels[i];
        const uint32_t node = find_target(&reader, &channel->mNodeName, false);
        if (node == KE_NO_INDEX)
            continue;
        read_vectors(&reader, node, KE_TRACK_TRANSLATION, channel->mPositionKeys,
                     channel->mNumPositionKeys);
        read_rotations(&reader, node, channel->mRotationKeys, channel->mNumRotationKeys);
        read_vectors(&reader, node, KE_TRACK_SCALE, channel->mScalingKeys,
                     channel->mNumScalingKeys);
    }
    for (unsigned i = 0; i < source->mNumMorphMeshChannels; i++) {
        const struct aiMeshMorphAnim *channel = source->mMorphMeshChannels[i];
        const uint32_t node = find_target(&reader, &channel->mName, true);
        if (node != KE_NO_INDEX)
            read_weights(&reader, node, model->meshes[model->nodes[node].mesh].target_count,
                         channel);
    }
    return out;
}

void kei_assimp_animations(kei_assimp_reader *importer)
{
    for (unsigned i = 0; i < importer->scene->mNumAnimations; i++) {
        double delay;
        const struct aiAnimation *source = importer->scene->mAnimations[i];
        kei_model_append_animation(importer->model, kei_assimp_animation(importer, source, &delay));
    }
}
