#include "cookers/model/prepare/prepare.h"
#include "cookers/model/scene/geometry.h"
#include "runtime/model/quaternion.h"

static bool *find_animated(const kei_model_source *model)
{
    bool *animated = KEI_NEW(model->arena, bool, model->node_count);
    for (uint32_t a = 0; a < model->animation_count; a++) {
        for (uint32_t t = 0; t < model->animations[a].track_count; t++)
            animated[model->animations[a].tracks[t].node] = true;
    }
    return animated;
}

/* An animation would overwrite the correction, so an animated root gets a parent that holds it. */
static void apply_correction(kei_model_source *model)
{
    const ke_matrix correction = ke_matrix_of(&model->correction);
    if (kei_matrix_is_identity(&correction))
        return;
    const bool *animated = find_animated(model);
    const uint32_t count = model->node_count;
    for (uint32_t i = 0; i < count; i++) {
        kei_source_node *node = &model->nodes[i];
        if (node->parent != KE_NO_INDEX)
            continue;
        if (animated[i]) {
            node->parent = model->node_count;
            kei_model_add_node(model)->rest = model->correction;
        } else {
            const ke_matrix local = ke_matrix_of(&node->rest);
            const ke_matrix corrected = ke_matrix_multiply(&correction, &local);
            kei_matrix_decompose(&corrected, &node->rest);
        }
    }
}

/* Each node's place when every subtree follows its root; KE_NO_INDEX for one in a cycle. */
static uint32_t *depth_first_places(const kei_model_source *model)
{
    const uint32_t count = model->node_count;
    uint32_t *places = KEI_NEW(model->arena, uint32_t, count);
    uint32_t *next_sibling = KEI_NEW(model->arena, uint32_t, count);
    uint32_t *first_child = KEI_NEW(model->arena, uint32_t, count);
    memset(places, 0xff, count * sizeof *places);
    memset(first_child, 0xff, count * sizeof *first_child);
    uint32_t node = KE_NO_INDEX;
    for (uint32_t i = count; i-- > 0;) {
        const uint32_t parent = model->nodes[i].parent;
        uint32_t *first = parent == KE_NO_INDEX ? &node : &first_child[parent];
        next_sibling[i] = *first;
        *first = i;
    }
    for (uint32_t place = 0; node != KE_NO_INDEX; place++) {
        places[node] = place;
        uint32_t next = first_child[node];
        for (; next == KE_NO_INDEX && node != KE_NO_INDEX; node = model->nodes[node].parent)
            next = next_sibling[node];
        node = next;
    }
    return places;
}

static void renumber(uint32_t *nodes, size_t count, const uint32_t *places)
{
    for (size_t i = 0; i < count; i++)
        nodes[i] = nodes[i] == KE_NO_INDEX ? KE_NO_INDEX : places[nodes[i]];
}

static void renumber_clip(kei_source_animation *clip, const uint32_t *places)
{
    for (uint32_t t = 0; t < clip->track_count; t++)
        renumber(&clip->tracks[t].node, 1, places);
    for (uint32_t p = 0; p < clip->property_count; p++) {
        kei_source_property *property = &clip->properties[p];
        if (property->kind == KE_PROPERTY_VISIBLE || property->kind == KE_PROPERTY_WEIGHT)
            renumber(&property->index, 1, places);
    }
}

static void put_parents_first(kei_model_source *model)
{
    const uint32_t *places = depth_first_places(model);
    kei_source_node *sorted = KEI_NEW(model->arena, kei_source_node, model->node_count);
    for (uint32_t i = 0; i < model->node_count; i++) {
        if (places[i] == KE_NO_INDEX) {
            kei_model_error(model, NULL, "the parents of node %u (\"%s\") form a cycle", i,
                            model->nodes[i].name);
            return;
        }
        sorted[places[i]] = model->nodes[i];
        renumber(&sorted[places[i]].parent, 1, places);
    }
    model->nodes = sorted;
    for (uint32_t i = 0; i < model->skin_count; i++)
        renumber(model->skins[i].joints, model->skins[i].joint_count, places);
    for (uint32_t i = 0; i < model->stage_count; i++)
        renumber(model->stages[i].roots, model->stages[i].root_count, places);
    for (uint32_t a = 0; a < model->animation_count; a++)
        renumber_clip(&model->animations[a], places);
}

/* In FBX a node may be hidden without its children, so only glTF's flag is passed down. */
static void inherit_hiding(kei_model_source *model)
{
    bool *hides = KEI_NEW(model->arena, bool, model->node_count);
    for (uint32_t i = 0; i < model->node_count; i++) {
        kei_source_node *node = &model->nodes[i];
        hides[i] = node->flags & KE_NODE_HIDDEN_ITSELF ||
                   (node->parent != KE_NO_INDEX && hides[node->parent]);
        node->flags |= hides[i] ? KE_NODE_HIDDEN : 0;
    }
}

static void normalise_stages(kei_model_source *model)
{
    if (model->stage_count == 0) {
        kei_source_stage *all = model->stages = KEI_NEW(model->arena, kei_source_stage, 1);
        *all = (kei_source_stage){ "", KEI_NEW(model->arena, uint32_t, model->node_count), 0 };
        for (uint32_t i = 0; i < model->node_count; i++) {
            if (model->nodes[i].parent == KE_NO_INDEX)
                all->roots[all->root_count++] = i;
        }
        model->stage_count = 1;
    }
    /* A stage that lists a child gets the whole of its tree. */
    uint32_t *roots = KEI_NEW(model->arena, uint32_t, model->node_count);
    for (uint32_t i = 0; i < model->node_count; i++)
        roots[i] = model->nodes[i].parent == KE_NO_INDEX ? i : roots[model->nodes[i].parent];
    for (uint32_t i = 0; i < model->stage_count; i++)
        renumber(model->stages[i].roots, model->stages[i].root_count, roots);
}

static bool has_influences(const kei_source_primitive *primitive)
{
    return kei_find_source_stream(primitive, KE_VERTEX_JOINTS, 0, KE_NO_INDEX) &&
           kei_find_source_stream(primitive, KE_VERTEX_WEIGHTS, 0, KE_NO_INDEX);
}

static void check_skin(kei_model_source *model, kei_source_node *node)
{
    if (node->mesh == KE_NO_INDEX)
        node->skin = KE_NO_INDEX;
    if (node->skin == KE_NO_INDEX)
        return;
    const kei_source_mesh *mesh = &model->meshes[node->mesh];
    uint32_t skinned = 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        skinned += has_influences(&mesh->primitives[i]);
    if (skinned == 0) {
        kei_model_warning(model, NULL, "node \"%s\" has a skin, but its mesh has no joints",
                          node->name);
        node->skin = KE_NO_INDEX;
    } else if (skinned < mesh->primitive_count) {
        kei_model_error(model, NULL, "a primitive of the skinned mesh \"%s\" has no joints",
                        mesh->item.name);
    }
}

static void measure(kei_model_source *model)
{
    model->world = KEI_NEW(model->arena, ke_matrix, model->node_count);
    for (uint32_t i = 0; i < model->node_count; i++) {
        const kei_source_node *node = &model->nodes[i];
        model->world[i] = ke_matrix_of(&node->rest);
        if (node->parent != KE_NO_INDEX)
            model->world[i] = ke_matrix_multiply(&model->world[node->parent], &model->world[i]);
        if (kei_first_non_finite(model->world[i].m, 16) < 16)
            kei_model_error(model, NULL, "the transform of node \"%s\" has NaN or infinity",
                            node->name);
    }
    for (uint32_t i = 0; i < model->node_count; i++) {
        if (model->nodes[i].mesh == KE_NO_INDEX)
            continue;
        const ke_matrix matrix = kei_model_drawing_matrix(model, i);
        float *largest = &model->meshes[model->nodes[i].mesh].metres_per_unit;
        *largest = fmaxf(*largest, kei_matrix_stretch(&matrix));
    }
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        if (model->meshes[i].metres_per_unit == 0)
            model->meshes[i].metres_per_unit = 1;
    }
}

static void describe_spaces(kei_model_source *model, bool rescaled)
{
    for (uint32_t s = 0; s < model->skin_count; s++) {
        for (uint32_t j = 0; j < model->skins[s].joint_count; j++) {
            kei_source_node *node = &model->nodes[model->skins[s].joints[j]];
            node->flags |= node->skin == s ? 0 : KE_NODE_JOINT;
        }
    }
    model->spaces = KEI_NEW(model->arena, kei_node_space, model->node_count);
    for (uint32_t i = 0; i < model->node_count; i++) {
        kei_source_node *node = &model->nodes[i];
        kei_node_space *space = &model->spaces[i];
        node->flags |= rescaled ? KE_NODE_RESCALED : 0;
        space->flags = node->flags;
        space->unit = fminf(fmaxf(kei_matrix_stretch(&model->world[i]), 1e-12f), 1e12f);
        memcpy(space->rotation, node->rest.rotation, sizeof space->rotation);
        if (node->parent != KE_NO_INDEX)
            kei_quaternion_multiply(model->spaces[node->parent].rotation, space->rotation,
                                    space->rotation);
    }
}

void kei_model_arrange(kei_model_source *model, bool bake_scale)
{
    for (uint32_t i = 0; i < model->node_count; i++) {
        kei_quaternion_normalise(model->nodes[i].rest.rotation);
        check_skin(model, &model->nodes[i]);
    }
    apply_correction(model);
    put_parents_first(model);
    if (model->failed)
        return;
    normalise_stages(model);
    inherit_hiding(model);
    if (bake_scale)
        kei_model_bake_scale(model);
    measure(model);
    describe_spaces(model, bake_scale);
}
