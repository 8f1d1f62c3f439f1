#include "cookers/model/reading/influences.h"

kei_influences kei_influences_of(kei_model_source *model, kei_arena *arena, const char *mesh,
                                 uint32_t vertex_count)
{
    return (kei_influences){ model, arena, mesh, vertex_count,
                             .counts = KEI_NEW(arena, uint8_t, vertex_count) };
}

void kei_add_influence(kei_influences *influences, uint32_t vertex, uint32_t joint, float weight)
{
    if (vertex >= influences->vertex_count || !(weight > 0))
        return;
    const size_t slot = influences->counts[vertex];
    if (slot == KEI_INFLUENCE_LIMIT) {
        kei_model_error(influences->model, NULL,
                        "more bones move one vertex of mesh \"%s\" than the limit of %d",
                        influences->mesh, KEI_INFLUENCE_LIMIT);
        return;
    }
    float **set = influences->values[slot / 4];
    if (slot / 4 == influences->set_count) {
        for (int i = 0; i < 2; i++)
            set[i] = KEI_NEW(influences->arena, float, 4 * (size_t)influences->vertex_count);
        influences->set_count++;
    }
    set[0][4 * (size_t)vertex + slot % 4] = (float)joint;
    set[1][4 * (size_t)vertex + slot % 4] = weight;
    influences->counts[vertex]++;
}

kei_source_stream kei_influence_stream(const kei_influences *influences, uint32_t index)
{
    return (kei_source_stream){ index % 2 ? KE_VERTEX_WEIGHTS : KE_VERTEX_JOINTS, index / 2,
                                KE_NO_INDEX, 4,
                                .values = influences->values[index / 2][index % 2] };
}
