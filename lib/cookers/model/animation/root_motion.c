#include "cookers/model/animation/root_motion.h"

#include "base/text.h"
#include "cookers/model/animation/timeline.h"
#include "cookers/model/scene/geometry.h"
#include "cookers/model/scene/limits.h"
#include "runtime/model/motion.h"

#define LEAST_TRAVEL 1e-3f        /* metres */
#define MOTION_TOLERANCE 1e-5f    /* metres and radians; the pose makes up for what this drops */
#define LONGEST_STEP (1.0f / 120) /* seconds; a turn bends the path between two keys */

typedef struct extractor {
    kei_arena *arena;
    kei_model_source *model;
    kei_source_animation clip; /* as it was */
    uint32_t *first_tracks;    /* of each node, and then their count */
    uint32_t root;
    kei_timeline timeline;
} extractor;

/* Poses ---------------------------------------------------------------------------------------- */

static ke_transform local_at(const extractor *e, uint32_t node, float seconds)
{
    ke_transform local = e->model->nodes[node].rest;
    for (uint32_t i = e->first_tracks[node]; i < e->first_tracks[node + 1]; i++) {
        const kei_source_track *track = &e->clip.tracks[i];
        const kei_keys keys = kei_track_keys(track);
        if (track->path != KE_TRACK_WEIGHTS)
            kei_keys_sample(&keys, seconds, kei_transform_part(&local, track->path));
    }
    return local;
}

/* `node` may be KE_NO_INDEX. */
static ke_matrix world_at(const extractor *e, uint32_t node, float seconds)
{
    ke_matrix world = KEI_IDENTITY;
    for (; node != KE_NO_INDEX; node = e->model->nodes[node].parent) {
        const ke_transform local = local_at(e, node, seconds);
        const ke_matrix matrix = ke_matrix_of(&local);
        world = ke_matrix_multiply(&matrix, &world);
    }
    return world;
}

static ke_transform placement_at(const extractor *e, uint32_t node, float seconds)
{
    const ke_matrix world = world_at(e, node, seconds);
    ke_transform placement;
    kei_matrix_decompose(&world, &placement);
    return placement;
}

/* The root ------------------------------------------------------------------------------------- */

static bool travels(const extractor *e, uint32_t node)
{
    const uint32_t parent = e->model->nodes[node].parent;
    const float unit = parent == KE_NO_INDEX ? 1 : e->model->spaces[parent].unit;
    kei_reduced_track unused;
    for (uint32_t i = e->first_tracks[node]; i < e->first_tracks[node + 1]; i++) {
        if (e->clip.tracks[i].path == KE_TRACK_TRANSLATION)
            return !kei_reduce_to_constant(e->arena, &e->clip.tracks[i], NULL, LEAST_TRAVEL / unit,
                                           &unused);
    }
    return false;
}

/* Of the nodes that travel, the one that carries most: a hip, and not an IK target. */
static uint32_t guess_root(const extractor *e)
{
    const kei_model_source *model = e->model;
    uint32_t *carried = KEI_NEW(e->arena, uint32_t, model->node_count);
    uint32_t best = KE_NO_INDEX;
    for (uint32_t i = model->node_count; i-- > 0;) {
        carried[i]++;
        if (model->nodes[i].parent != KE_NO_INDEX)
            carried[model->nodes[i].parent] += carried[i];
    }
    for (uint32_t i = 0; i < model->node_count; i++) {
        if ((best == KE_NO_INDEX || carried[i] > carried[best]) && travels(e, i))
            best = i;
    }
    return best;
}

/* A joint comes before a mesh of the same name. */
static uint32_t find_root(const extractor *e, const char *name)
{
    const kei_source_node *nodes = e->model->nodes;
    kei_nearest nearest = { .wanted = name };
    uint32_t found = KE_NO_INDEX;
    for (uint32_t i = 0; i < e->model->node_count; i++) {
        kei_nearest_offer(&nearest, nodes[i].name);
        const bool is_better =
            found == KE_NO_INDEX || (nodes[i].flags & ~nodes[found].flags & KE_NODE_JOINT);
        if (is_better && strcmp(nodes[i].name, name) == 0)
            found = i;
    }
    if (found == KE_NO_INDEX && nearest.best)
        kei_model_error(e->model, NULL,
                        "model.root_joint is \"%s\", but no node is; did you mean \"%s\"?", name,
                        nearest.best);
    else if (found == KE_NO_INDEX)
        kei_model_error(e->model, NULL, "model.root_joint is \"%s\", but no node is", name);
    return found;
}

/* What travels beside the root, as IK targets do, must stay with it. */
static bool follows_root(const extractor *e, uint32_t node)
{
    const kei_source_node *nodes = e->model->nodes;
    return node == e->root || (nodes[node].parent == nodes[e->root].parent && travels(e, node));
}

/* Times ---------------------------------------------------------------------------------------- */

/* A step needs a key on each side of its jump. */
static void add_times_of(extractor *e, uint32_t node)
{
    for (uint32_t i = e->first_tracks[node]; i < e->first_tracks[node + 1]; i++) {
        kei_source_track track = e->clip.tracks[i];
        kei_timeline_add(e->arena, &e->timeline, &track);
        if (track.interpolation != KE_INTERPOLATION_STEP)
            continue;
        float *before = KEI_NEW(e->arena, float, track.key_count);
        for (uint32_t key = 0; key < track.key_count; key++)
            before[key] = fmaxf(track.times[key] - (float)kei_instant_at(track.times[key]), 0);
        track.times = before;
        kei_timeline_add(e->arena, &e->timeline, &track);
    }
}

static bool find_times(extractor *e)
{
    uint64_t node_count = 0;
    for (uint32_t i = 0; i < e->model->node_count; i++) {
        if (follows_root(e, i)) {
            add_times_of(e, i);
            node_count++;
        }
    }
    uint64_t depth = 1;
    for (uint32_t i = e->root; (i = e->model->nodes[i].parent) != KE_NO_INDEX; depth++)
        add_times_of(e, i);
    kei_timeline_finish(&e->timeline);

    const kei_timeline keys = e->timeline;
    const float last = keys.count ? keys.times[keys.count - 1] : 0;
    const size_t room = keys.count + (size_t)(last / LONGEST_STEP) + 2;
    if (!kei_model_spend(e->model, room, node_count * depth * sizeof(ke_transform)))
        return false;
    e->timeline = (kei_timeline){ KEI_NEW(e->arena, float, room), .count = 1 };
    for (size_t i = 0; i < keys.count; i++) {
        const float from = e->timeline.times[e->timeline.count - 1];
        const size_t steps = (size_t)ceilf((keys.times[i] - from) / LONGEST_STEP - 0.01f);
        for (size_t step = 1; step < steps && e->timeline.count + keys.count - i < room; step++)
            e->timeline.times[e->timeline.count++] =
                from + (keys.times[i] - from) * (float)step / (float)steps;
        e->timeline.times[e->timeline.count++] = keys.times[i];
    }
    kei_timeline_finish(&e->timeline);
    return true;
}

/* Tracks --------------------------------------------------------------------------------------- */

static kei_source_track track_of(const extractor *e, uint32_t node, ke_track_path path,
                                 ke_transform *keys)
{
    const uint32_t width = path == KE_TRACK_ROTATION ? 4 : 3;
    float *values = kei_arena_alloc(e->arena, e->timeline.count, width * sizeof(float));
    for (size_t i = 0; i < e->timeline.count; i++)
        memcpy(values + i * width, kei_transform_part(&keys[i], path), width * sizeof(float));
    return (kei_source_track){ .node = node,
                               .path = path,
                               .components = width,
                               .key_count = (uint32_t)e->timeline.count,
                               .times = e->timeline.times,
                               .values = values };
}

/* The part of a rotation that is about the vertical. It has none while it is upside down, as in a
 * somersault, and `turn` then stays as it was. */
static void take_turn(const float from[4], const float to[4], float turn[4])
{
    float change[4] = { -from[0], -from[1], -from[2], from[3] };
    kei_quaternion_multiply(to, change, change);
    if (change[1] * change[1] + change[3] * change[3] < 0.25f)
        return;
    memcpy(turn, (float[]){ 0, change[1], 0, change[3] }, sizeof(float[4]));
    kei_quaternion_normalise(turn);
}

/* It turns about where the root starts, and then carries that point to where the root is. */
static ke_transform *sample_motion(const extractor *e, unsigned parts)
{
    ke_transform *motions = KEI_NEW(e->arena, ke_transform, e->timeline.count);
    const ke_transform start = placement_at(e, e->root, 0);
    ke_transform turn = KEI_NO_MOTION;
    ke_transform back = KEI_NO_MOTION;
    kei_vec3_store(back.translation, kei_vec3_scale(kei_vec3_at(start.translation), -1));
    for (size_t i = 0; i < e->timeline.count; i++) {
        const ke_transform now = placement_at(e, e->root, e->timeline.times[i]);
        if (parts & KEI_MOTION_TURN)
            take_turn(start.rotation, now.rotation, turn.rotation);
        for (int c = 0; c < 3; c++) {
            const bool taken = parts & (c == 1 ? KEI_MOTION_HEIGHT : KEI_MOTION_GROUND);
            turn.translation[c] = (taken ? &now : &start)->translation[c];
        }
        motions[i] = kei_motion_follow(&turn, &back);
    }
    return motions;
}

/* Undoes a motion of the model's space in a node's own transform. Its parent's space may have any
 * scale, which is taken to be the same along each axis but for its sign. */
static ke_transform without_motion(ke_transform local, const ke_transform *parent,
                                   const ke_transform *motion)
{
    ke_transform turned = *parent;
    memcpy(turned.scale, KEI_NO_MOTION.scale, sizeof turned.scale);
    ke_transform change = kei_motion_undo(&turned);
    const ke_transform undone = kei_motion_undo(motion);
    change = kei_motion_follow(&change, &undone);
    change = kei_motion_follow(&change, &turned);
    const float volume = parent->scale[0] * parent->scale[1] * parent->scale[2];
    for (int c = 0; c < 3; c++) {
        change.translation[c] = volume != 0 ? change.translation[c] / parent->scale[c] : 0;
        change.rotation[c] *= volume * parent->scale[c] < 0 ? -1.0f : 1.0f;
    }
    return kei_motion_follow(&change, &local);
}

static void keep_in_place(const extractor *e, uint32_t node, const kei_reduced_track motion[2],
                          kei_source_animation *clip)
{
    ke_transform *keys = KEI_NEW(e->arena, ke_transform, e->timeline.count);
    for (size_t i = 0; i < e->timeline.count; i++) {
        const float seconds = e->timeline.times[i];
        ke_transform moved = KEI_NO_MOTION;
        for (int t = 0; t < 2; t++) {
            const kei_keys source = kei_track_keys(&motion[t].track);
            kei_keys_sample(&source, seconds, kei_transform_part(&moved, motion[t].track.path));
        }
        const ke_transform parent = placement_at(e, e->model->nodes[node].parent, seconds);
        keys[i] = without_motion(local_at(e, node, seconds), &parent, &moved);
    }
    kei_clip_append_track(e->arena, clip, track_of(e, node, KE_TRACK_TRANSLATION, keys));
    if (motion[KE_TRACK_ROTATION].track.key_count > 1)
        kei_clip_append_track(e->arena, clip, track_of(e, node, KE_TRACK_ROTATION, keys));
}

static void index_tracks(extractor *e)
{
    e->first_tracks = KEI_NEW(e->arena, uint32_t, (size_t)e->model->node_count + 1);
    for (uint32_t i = 0; i < e->clip.track_count; i++)
        e->first_tracks[e->clip.tracks[i].node + 1]++;
    for (uint32_t i = 0; i < e->model->node_count; i++)
        e->first_tracks[i + 1] += e->first_tracks[i];
}

bool kei_extract_root_motion(kei_arena *arena, kei_model_source *model, kei_source_animation *clip,
                             const kei_root_motion_settings *settings, kei_reduced_track motion[2])
{
    extractor e = { .arena = arena, .model = model, .clip = *clip };
    index_tracks(&e);
    e.root = *settings->joint ? find_root(&e, settings->joint) : guess_root(&e);
    if (e.root == KE_NO_INDEX || !find_times(&e))
        return false;

    ke_transform *motions = sample_motion(&e, settings->parts);
    for (ke_track_path path = KE_TRACK_TRANSLATION; path <= KE_TRACK_ROTATION; path++) {
        const kei_source_track track = track_of(&e, e.root, path, motions);
        if (!kei_reduce_to_constant(arena, &track, NULL, MOTION_TOLERANCE, &motion[path]))
            motion[path] = kei_reduce(arena, &track, MOTION_TOLERANCE);
    }
    clip->tracks = NULL;
    clip->track_count = 0;
    for (uint32_t i = 0; i < e.clip.track_count; i++)
        kei_clip_append_track(arena, clip, e.clip.tracks[i]);
    for (uint32_t i = 0; i < model->node_count; i++) {
        if (follows_root(&e, i))
            keep_in_place(&e, i, motion, clip);
    }
    return true;
}
