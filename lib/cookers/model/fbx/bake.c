#include "cookers/model/fbx/bake.h"

#include "cookers/model/fbx/layers.h"
#include "cookers/model/fbx/sampler.h"
#include "cookers/model/scene/geometry.h"
#include "cookers/model/scene/limits.h"

typedef struct baker {
    kei_fbx_importer *importer;
    kei_arena scratch;
    const kei_fbx_node *node;
    kei_fbx_node plain; /* stands in for a node whose way of inheriting does not matter */
    const kei_fbx_mesh *mesh;
    kei_fbx_signal signal;
} baker;

static void add_curves(baker *b, const kei_fbx_driver *driver)
{
    kei_fbx_signal *signal = &b->signal;
    for (int c = 0; driver && c < 3; c++) {
        if (!driver->curves[c] || !driver->curves[c]->varies)
            continue;
        signal->curves = kei_arena_grow(&b->scratch, signal->curves, signal->curve_count,
                                        sizeof *signal->curves);
        signal->curves[signal->curve_count++] = driver->curves[c];
    }
}

/* False where there are none. */
static bool add_drivers(baker *b, const kei_fbx_driver *first)
{
    for (const kei_fbx_driver *driver = first; driver; driver = driver->next) {
        add_curves(b, driver);
        add_curves(b, driver->layer->weight);
    }
    return first;
}

static void start_signal(baker *b)
{
    kei_arena_free(&b->scratch);
    b->scratch = kei_arena_like(b->importer->arena);
    b->signal = (kei_fbx_signal){ .user = b };
}

/* Nodes ---------------------------------------------------------------------------------------- */

/* Whether any scale that the node has to undo is driven. */
static bool add_scales_above(baker *b, const kei_fbx_node *node)
{
    bool driven = false;
    if (node->inherit == KEI_FBX_INHERIT_WHOLE)
        return false;
    for (const kei_fbx_node *above = node->parent; above; above = above->scale_source)
        driven |= add_drivers(b, above->drivers[KE_TRACK_SCALE]);
    return driven;
}

/* False where nothing moves the node. Most rigs never scale a joint, so that there is no need to
 * climb the tree for each sample, or to search for a shear. */
static bool start_node(baker *b, const kei_fbx_node *node, double start)
{
    start_signal(b);
    b->node = node;
    bool driven = add_scales_above(b, node);
    if (node->inherit != KEI_FBX_INHERIT_WHOLE && !node->sheared && b->signal.curve_count == 0 &&
        kei_fbx_inherits_plainly(node, start)) {
        b->plain = *node;
        b->plain.inherit = KEI_FBX_INHERIT_WHOLE;
        b->node = &b->plain;
    }
    for (int path = 0; path < 3; path++)
        driven |= add_drivers(b, node->drivers[path]);
    return driven;
}

static void evaluate_node(void *user, double time, float *values)
{
    const kei_fbx_node *node = ((const baker *)user)->node;
    const kei_fbx_pose pose = kei_fbx_pose_at(node, time);
    const ke_transform both[] = { kei_dtransform_round(&pose.own),
                                  kei_dtransform_round(&pose.helper) };
    memcpy(values, both, node->sheared ? sizeof both : sizeof *both);
}

/* Exporters that write a key for each frame let an angle wrap from 179 to -179, or change to the
 * other three angles that give the same rotation. Following that would spin the node in between. */
static bool angles_wrap(void *user, double from, double to)
{
    const double least_jump = 150;
    const float cosine_of_half_right_angle = 0.7071f;
    const kei_fbx_node *node = ((const baker *)user)->node;
    const kei_dvec jump = kei_dvec_subtract(kei_fbx_node_value(node, KE_TRACK_ROTATION, to),
                                            kei_fbx_node_value(node, KE_TRACK_ROTATION, from));
    if (fmax(fabs(jump.v[0]), fmax(fabs(jump.v[1]), fabs(jump.v[2]))) < least_jump)
        return false;
    const kei_fbx_pose before = kei_fbx_pose_at(node, from);
    const kei_fbx_pose after = kei_fbx_pose_at(node, to);
    const kei_dquat turn =
        kei_dquat_multiply(kei_dquat_inverse(before.own.rotation), after.own.rotation);
    return fabs(turn.v[3]) > cosine_of_half_right_angle;
}

static float within_reason(double size)
{
    return size > 1e-9 && size < 1e9 ? (float)size : 1;
}

static void add_transform_channels(baker *b, uint32_t node)
{
    const float *scale = b->importer->model->nodes[node].rest.scale;
    const float units[] = {
        1 / within_reason(b->node->parent ? b->node->parent->metres : 1),
        1,
        within_reason(kei_largest_magnitude(scale)),
    };
    for (ke_track_path path = KE_TRACK_TRANSLATION; path <= KE_TRACK_SCALE; path++) {
        b->signal.channels[b->signal.channel_count++] =
            (kei_fbx_channel){ node, path, path == KE_TRACK_ROTATION ? 4 : 3,
                               KEI_BAKING_ERROR * units[path] };
    }
}

/* For a node that the take leaves alone, but for scales above it that it sets to what they were. */
static bool stays_at_rest(baker *b, double start)
{
    const kei_fbx_node *node = b->node;
    if (node->drivers[0] || node->drivers[1] || node->drivers[2] || node->sheared ||
        b->signal.curve_count > 0)
        return false;
    const kei_fbx_pose pose = kei_fbx_pose_at(node, start);
    const float *rest = b->importer->model->nodes[node->object->index].rest.scale;
    bool same = true;
    for (int c = 0; c < 3; c++)
        same &= fabs(pose.own.scale.v[c] - rest[c]) <= KEI_BAKING_ERROR * fabsf(rest[c]);
    return same;
}

static void bake_node(baker *b, const kei_fbx_node *node, double start, double stop,
                      kei_source_animation *animation)
{
    if (!start_node(b, node, start) || stays_at_rest(b, start))
        return;
    b->signal.evaluate = evaluate_node;
    b->signal.cuts_across = angles_wrap;
    add_transform_channels(b, node->object->index);
    if (node->sheared)
        add_transform_channels(b, node->helper);
    kei_fbx_sample(b->importer->model, &b->signal, start, stop, animation);
}

static bool ever_shears(baker *b, double start, double stop)
{
    bool shears = kei_fbx_pose_at(b->node, start).shears;
    uint32_t count = 0;
    for (double time = start; time < stop && !shears && count < KEI_FBX_SAMPLE_LIMIT; count++) {
        if (!kei_model_spend(b->importer->model, b->signal.curve_count + 1, sizeof(ke_transform)))
            break;
        const double next = kei_fbx_signal_next_key(&b->signal, time, stop);
        shears = kei_fbx_pose_at(b->node, next).shears ||
                 kei_fbx_pose_at(b->node, time + 0.4321 * (next - time)).shears;
        time = next;
    }
    return shears;
}

void kei_fbx_find_shears(kei_fbx_importer *importer, double start, double stop)
{
    baker b = { .importer = importer };
    for (uint32_t i = 0; i < importer->node_count; i++) {
        kei_fbx_node *node = &importer->nodes[i];
        if (!node->sheared && start_node(&b, node, start) &&
            b.node->inherit != KEI_FBX_INHERIT_WHOLE)
            node->sheared = ever_shears(&b, start, stop);
    }
    kei_arena_free(&b.scratch);
}

/* Blend shapes --------------------------------------------------------------------------------- */

static void evaluate_weights(void *user, double time, float *values)
{
    const baker *b = user;
    kei_fbx_morph_weights(b->importer, b->mesh, time, values);
}

static void bake_weights(baker *b, uint32_t node, double start, double stop,
                         kei_source_animation *animation)
{
    kei_model_source *model = b->importer->model;
    const uint32_t mesh = model->nodes[node].mesh;
    if (mesh == KE_NO_INDEX)
        return;
    start_signal(b);
    b->mesh = &b->importer->meshes[mesh];
    bool driven = false;
    for (uint32_t i = 0; i < b->mesh->morph_count; i++)
        driven |= add_drivers(b, b->importer->sliders[b->mesh->morphs[i].slider].driver);
    if (!driven)
        return;
    b->signal.evaluate = evaluate_weights;
    b->signal.channels[b->signal.channel_count++] =
        (kei_fbx_channel){ node, KE_TRACK_WEIGHTS, model->meshes[mesh].target_count,
                           KEI_BAKING_ERROR };
    kei_fbx_sample(model, &b->signal, start, stop, animation);
}

void kei_fbx_bake(kei_fbx_importer *importer, double start, double stop,
                  kei_source_animation *animation)
{
    baker b = { .importer = importer };
    for (uint32_t i = 0; i < importer->node_count && !importer->model->failed; i++)
        bake_node(&b, &importer->nodes[i], start, stop, animation);
    for (uint32_t i = 0; i < importer->model->node_count && !importer->model->failed; i++)
        bake_weights(&b, i, start, stop, animation);
    kei_arena_free(&b.scratch);
}
