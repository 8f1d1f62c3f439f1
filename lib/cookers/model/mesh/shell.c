#include "cookers/model/mesh/shell.h"

#include "cookers/model/mesh/primitive.h"
#include "cookers/model/scene/disjoint_sets.h"

kei_shell kei_shell_from(kei_arena *arena, const kei_vec3 *points, uint32_t point_count,
                         const uint32_t *indices, uint32_t index_count)
{
    kei_shell shell = { KEI_NEW(arena, kei_vec3, KEI_MIN(point_count, index_count)),
                        KEI_NEW(arena, uint32_t, index_count), .index_count = index_count };
    kei_arena scratch = kei_arena_like(arena);
    uint32_t *numbers = KEI_NEW(&scratch, uint32_t, point_count); /* from 1 */
    for (uint32_t i = 0; i < index_count; i++) {
        if (numbers[indices[i]] == 0) {
            shell.points[shell.point_count++] = points[indices[i]];
            numbers[indices[i]] = shell.point_count;
        }
        shell.indices[i] = numbers[indices[i]] - 1;
    }
    kei_arena_free(&scratch);
    return shell;
}

static bool has_area(const kei_vec3 at[3])
{
    return !kei_vec3_is_zero(kei_triangle_normal(at));
}

static uint32_t add_corners(const kei_source_primitive *primitive, kei_vec3 *corners)
{
    const float *positions = primitive->streams[0].values;
    uint32_t count = 0;
    for (size_t i = 0; i < primitive->index_count; i += 3) {
        for (size_t c = 0; c < 3; c++)
            corners[count + c] = kei_vec3_at(positions + 3 * (size_t)primitive->indices[i + c]);
        count += has_area(corners + count) ? 3 : 0;
    }
    return count;
}

kei_shell kei_shell_of(kei_arena *arena, const kei_source_mesh *mesh)
{
    size_t room = 0;
    for (uint32_t p = 0; p < mesh->primitive_count; p++)
        room += mesh->primitives[p].index_count;
    kei_arena scratch = kei_arena_like(arena);
    /* More than an index can count is more than memory can hold. */
    kei_vec3 *corners = KEI_NEW(&scratch, kei_vec3, room < UINT32_MAX ? room : SIZE_MAX);
    uint32_t count = 0;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        if (mesh->primitives[p].topology == KE_TOPOLOGY_TRIANGLES)
            count += add_corners(&mesh->primitives[p], corners + count);
    }
    const kei_column column = { corners, sizeof *corners, true };
    kei_shell shell = { .index_count = count };
    shell.indices = kei_classify_vertices(arena, &column, 1, count, &shell.point_count);
    shell.points = KEI_NEW(arena, kei_vec3, shell.point_count);
    for (uint32_t i = 0; i < count; i++)
        shell.points[shell.indices[i]] = corners[i];
    kei_arena_free(&scratch);
    return shell;
}

kei_shell *kei_shell_islands(kei_arena *arena, const kei_shell *shell, uint32_t *count)
{
    uint32_t *island_of = kei_sets_new(arena, shell->point_count);
    for (uint32_t i = 0; i < shell->index_count; i++)
        kei_sets_join(island_of, shell->indices[i], shell->indices[i - i % 3]);
    *count = kei_sets_number(island_of, shell->point_count);

    kei_shell *islands = KEI_NEW(arena, kei_shell, *count);
    uint32_t *places = KEI_NEW(arena, uint32_t, shell->point_count);
    for (uint32_t i = 0; i < shell->point_count; i++) {
        kei_shell *island = &islands[island_of[i]];
        island->points =
            kei_arena_grow(arena, island->points, island->point_count, sizeof(kei_vec3));
        places[i] = island->point_count++;
        island->points[places[i]] = shell->points[i];
    }
    for (uint32_t i = 0; i < shell->index_count; i++) {
        kei_shell *island = &islands[island_of[shell->indices[i]]];
        island->indices =
            kei_arena_grow(arena, island->indices, island->index_count, sizeof(uint32_t));
        island->indices[island->index_count++] = places[shell->indices[i]];
    }
    return islands;
}

ke_bounds kei_shell_bounds(const kei_shell *shell)
{
    ke_bounds bounds = KEI_EMPTY_BOUNDS;
    for (const kei_vec3 *at = shell->points; at < shell->points + shell->point_count; at++)
        kei_bounds_add(&bounds, (float[]){ at->x, at->y, at->z });
    return bounds;
}

kei_vec3 *kei_shell_unit_points(kei_arena *arena, const kei_shell *shell, const kei_unit_box *box)
{
    kei_vec3 *points = KEI_NEW(arena, kei_vec3, shell->point_count);
    for (uint32_t i = 0; i < shell->point_count; i++) {
        const kei_vec3 at = shell->points[i];
        points[i] = kei_into_unit_box(box, (float[]){ at.x, at.y, at.z });
    }
    return points;
}

static kei_surface surface_in(kei_arena *arena, const kei_shell *shell, const kei_unit_box *box)
{
    return kei_surface_of(arena, kei_shell_unit_points(arena, shell, box), shell->point_count,
                          shell->indices, shell->index_count);
}

float kei_shell_distance(kei_arena *arena, const kei_shell *a, const kei_shell *b, float limit)
{
    ke_bounds bounds = kei_shell_bounds(a);
    const ke_bounds other = kei_shell_bounds(b);
    kei_bounds_join(&bounds, &other);
    const kei_unit_box box = kei_unit_box_of(&bounds);
    kei_arena scratch = kei_arena_like(arena);
    kei_surface first = surface_in(&scratch, a, &box);
    kei_surface second = surface_in(&scratch, b, &box);
    const float distance = kei_surface_distance(&scratch, &first, &second, 0, limit / box.size);
    kei_arena_free(&scratch);
    /* No two points of the box are further apart than its diagonal. */
    return fminf(distance, sqrtf(3)) * box.size;
}
