/* The error of the skin is at most the sum, over the nodes above it, of each track's error times
 * its lever. So tracks are reduced from the root down, and each takes a share of the metres that
 * its ancestors have left. Measuring whole poses instead would save only a fiftieth of the bytes.
 */
#include "cookers/model/animation/compress.h"
#include "cookers/model/scene/geometry.h"

typedef struct node_budget {
    uint32_t depth;  /* the most tracks on a path from a root through it */
    uint32_t moving; /* tracks of it and of the nodes below it */
    float reserve;   /* the most metres that constant tracks take on a path from it down */
    float spent;     /* metres, from the root to it */
} node_budget;

typedef struct compressor {
    kei_arena *arena;
    const kei_model_source *model;
    const kei_source_animation *clip;
    kei_clip_tolerances tolerances;
    const kei_reach *reach;
    node_budget *nodes;
    kei_reduced_track *tracks;
    bool *is_constant;
} compressor;

static node_budget *parent_of(const compressor *c, uint32_t node)
{
    const uint32_t parent = c->model->nodes[node].parent;
    return parent == KE_NO_INDEX ? NULL : &c->nodes[parent];
}

/* What one of the track's units is in those of its own tolerance. */
static float unit_of(const compressor *c, const kei_source_track *track)
{
    float unit = 1;
    if (track->path == KE_TRACK_TRANSLATION)
        unit = kei_lever_of(c->model, c->reach, track);
    if (track->path == KE_TRACK_SCALE) {
        const float *scale = c->model->nodes[track->node].rest.scale;
        unit = 1 / kei_largest_magnitude(scale);
    }
    return unit > 1e-6f && unit < 1e6f ? unit : 1;
}

/* For a track that may move the skin by `metres`. */
static float tolerance_of(const compressor *c, const kei_source_track *track, float metres)
{
    const float own[] = { c->tolerances.skin, c->tolerances.rotation, c->tolerances.scale,
                          c->tolerances.scale };
    const float alone = own[track->path] / unit_of(c, track);
    const float lever = kei_lever_of(c->model, c->reach, track);
    return lever > 0 ? fminf(alone, fmaxf(metres, 0) / lever) : alone;
}

static float metres_of(const compressor *c, uint32_t track)
{
    const float error = c->tracks[track].error;
    return error > 0 ? error * kei_lever_of(c->model, c->reach, &c->clip->tracks[track]) : 0;
}

static node_budget budget_above(const compressor *c, uint32_t node)
{
    const uint32_t parent = c->model->nodes[node].parent;
    return parent < c->model->node_count ? c->nodes[parent] : (node_budget){ 0 };
}

static void count_depths(compressor *c)
{
    for (uint32_t i = 0; i < c->clip->track_count; i++)
        c->nodes[c->clip->tracks[i].node].depth++;
    for (uint32_t i = 0; i < c->model->node_count; i++)
        c->nodes[i].depth += budget_above(c, i).depth;
    for (uint32_t i = c->model->node_count; i-- > 0;) {
        node_budget *above = parent_of(c, i);
        if (above)
            above->depth = KEI_MAX(above->depth, c->nodes[i].depth);
    }
}

/* The constant tracks of a chain may together take most of the budget, and seldom take much. */
static void try_as_constant(compressor *c, uint32_t index)
{
    const kei_source_track *track = &c->clip->tracks[index];
    node_budget *node = &c->nodes[track->node];
    ke_transform rest = c->model->nodes[track->node].rest;
    const float *at_rest =
        track->path == KE_TRACK_WEIGHTS ? NULL : kei_transform_part(&rest, track->path);
    const float tolerance = tolerance_of(c, track, 0.75f * c->tolerances.skin / (float)node->depth);
    c->is_constant[index] =
        kei_reduce_to_constant(c->arena, track, at_rest, tolerance, &c->tracks[index]);
    node->moving += !c->is_constant[index] && at_rest;
}

/* From the leaves up, so that each node knows what lies below it. */
static void find_constants(compressor *c)
{
    uint32_t track = c->clip->track_count;
    for (uint32_t i = c->model->node_count; i-- > 0;) {
        node_budget *node = &c->nodes[i];
        for (; track > 0 && c->clip->tracks[track - 1].node == i; track--) {
            try_as_constant(c, track - 1);
            node->reserve += c->is_constant[track - 1] ? metres_of(c, track - 1) : 0;
        }
        node_budget *above = parent_of(c, i);
        if (above) {
            above->moving += node->moving;
            above->reserve = fmaxf(above->reserve, node->reserve);
        }
    }
}

/* Sizes go by the logarithms of tolerances. Their sum is least where each track takes one part in
 * as many as there are tracks that must share what is left. */
static void reduce_track(compressor *c, uint32_t index)
{
    const kei_source_track *track = &c->clip->tracks[index];
    node_budget *node = &c->nodes[track->node];
    if (c->is_constant[index]) {
        node->reserve -= metres_of(c, index);
    } else {
        const float left = c->tolerances.skin - node->spent - node->reserve;
        const float share = left / (float)KEI_MAX(node->moving, 1);
        c->tracks[index] = kei_reduce(c->arena, track, tolerance_of(c, track, share));
        node->moving--;
    }
    node->spent += metres_of(c, index);
}

kei_compressed_clip kei_compress_clip(kei_arena *arena, const kei_model_source *model,
                                      const ke_bounds *boxes, const kei_source_animation *clip,
                                      const kei_clip_tolerances *tolerances)
{
    compressor c = {
        .arena = arena,
        .model = model,
        .clip = clip,
        .tolerances = *tolerances,
        .reach = kei_find_reach(arena, model, boxes, clip, tolerances->skin_distance),
        .nodes = KEI_NEW(arena, node_budget, model->node_count),
        .tracks = KEI_NEW(arena, kei_reduced_track, clip->track_count),
        .is_constant = KEI_NEW(arena, bool, clip->track_count),
    };
    count_depths(&c);
    find_constants(&c);

    kei_compressed_clip out = { .tracks = c.tracks, .track_count = clip->track_count };
    uint32_t track = 0;
    for (uint32_t i = 0; i < model->node_count; i++) {
        c.nodes[i].spent = budget_above(&c, i).spent;
        for (; track < clip->track_count && clip->tracks[track].node == i; track++) {
            reduce_track(&c, track);
            float *most = &out.errors[clip->tracks[track].path];
            *most = fmaxf(*most, c.tracks[track].error * unit_of(&c, &clip->tracks[track]));
        }
        out.skin_error = fmaxf(out.skin_error, c.nodes[i].spent);
    }
    return out;
}
