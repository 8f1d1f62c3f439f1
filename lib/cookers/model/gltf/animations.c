/* Animations: a track for each channel. */
#include "cookers/model/gltf/reader.h"

#include "base/text.h"

/* 0 where the node has nothing of that kind to animate. */
static uint32_t width_of(const kei_model_source *model, uint32_t node, ke_track_path path)
{
    if (path != KE_TRACK_WEIGHTS)
        return path == KE_TRACK_ROTATION ? 4 : 3;
    const uint32_t mesh = model->nodes[node].mesh;
    return mesh == KE_NO_INDEX ? 0 : model->meshes[mesh].target_count;
}

static void read_keys(kei_gltf *gltf, const kei_json *sampler, kei_source_track *track)
{
    kei_gltf_require(gltf, sampler, "an animation sampler", "input output");
    track->interpolation = kei_gltf_choice(gltf, sampler, "interpolation", KEI_GLTF_INTERPOLATIONS);
    const kei_gltf_array times = kei_gltf_accessor(gltf, kei_json_member(sampler, "input"));
    const kei_gltf_array values = kei_gltf_accessor(gltf, kei_json_member(sampler, "output"));
    track->key_count = times.count;
    track->times = times.values;
    track->values = values.values;
    const size_t needed = kei_track_value_count(track);
    const size_t given = (size_t)values.count * values.components;
    if (times.components != 1 || times.count == 0 || given != needed)
        kei_gltf_error(gltf, sampler,
                       "an animation sampler has %u times, which need %zu numbers, not %zu",
                       times.count, needed, given);
    for (uint32_t i = 0; i < times.count && !gltf->model->failed; i++) {
        if (times.values[i] < (i > 0 ? times.values[i - 1] : 0))
            kei_gltf_error(gltf, sampler, "the time of key %u is negative or goes backwards", i);
    }
}

static bool read_channel(kei_gltf *gltf, const kei_json *channel, const kei_gltf_list *samplers,
                         kei_source_track *track)
{
    kei_gltf_require(gltf, channel, "an animation channel", "sampler target");
    const kei_json *target = kei_gltf_get(gltf, channel, "target", KEI_JSON_OBJECT);
    const uint32_t sampler = kei_gltf_index(gltf, channel, "sampler", samplers->count);
    const char *path = kei_gltf_text(gltf, target, "path");
    const int known = kei_word_index(KEI_GLTF_PATHS, path);
    track->node = kei_gltf_index(gltf, target, "node", gltf->file_node_count);
    if (gltf->model->failed)
        return false;
    track->path = (ke_track_path)known;
    const bool aimed = known >= 0 && track->node != KE_NO_INDEX;
    track->components = aimed ? width_of(gltf->model, track->node, track->path) : 0;
    if (track->components == 0) {
        kei_gltf_warning(gltf, target, "a \"%s\" channel drives no node, and is left out", path);
        return false;
    }
    read_keys(gltf, samplers->items[sampler], track);
    return true;
}

void kei_gltf_read_animations(kei_gltf *gltf)
{
    kei_model_source *model = gltf->model;
    const kei_gltf_list animations = kei_gltf_objects(gltf, gltf->root, "animations");
    model->animations = KEI_NEW(gltf->arena, kei_source_animation, animations.count);
    model->animation_count = animations.count;
    for (uint32_t i = 0; i < animations.count; i++) {
        const kei_json *json = animations.items[i];
        const kei_gltf_list samplers = kei_gltf_objects(gltf, json, "samplers");
        const kei_gltf_list channels = kei_gltf_objects(gltf, json, "channels");
        kei_source_animation *out = &model->animations[i];
        out->item.name = kei_gltf_text(gltf, json, "name");
        out->tracks = KEI_NEW(gltf->arena, kei_source_track, channels.count);
        for (uint32_t c = 0; c < channels.count; c++) {
            kei_source_track *track = &out->tracks[out->track_count];
            out->track_count += read_channel(gltf, channels.items[c], &samplers, track);
        }
    }
}
