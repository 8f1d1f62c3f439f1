/* Qhull adds the furthest point first, so stopping it early leaves the points that matter most. */
#include "cookers/model/collision/hull.h"
#include "os/system.h"

#include <libqhull_r/libqhull_r.h>
#include <stdio.h>

/* A point that is less than this share of the size outside a face is rounding, and no corner. */
#define FLATNESS 1e-5f
#define FLATNESS_TEXT "1e-5"

const char *kei_hull_library_version(void)
{
    return qh_version;
}

static void add_triangle(qhT *qh, const facetT *facet, const kei_vec3 *points, uint32_t *out)
{
    kei_vec3 at[3];
    for (int i = 0; i < 3; i++) {
        const vertexT *vertex = SETelem_(facet->vertices, i);
        out[i] = (uint32_t)qh_pointid(qh, vertex->point);
        at[i] = points[out[i]];
    }
    const kei_vec3 normal = kei_triangle_normal(at);
    const double *outward = facet->normal;
    if (normal.x * outward[0] + normal.y * outward[1] + normal.z * outward[2] < 0) {
        const uint32_t second = out[1];
        out[1] = out[2];
        out[2] = second;
    }
}

/* Gives how many indices it wrote, which is 0 where the points have no volume. */
static uint32_t run_qhull(kei_arena *arena, const kei_vec3 *points, uint32_t count,
                          uint32_t vertex_limit, uint32_t **indices)
{
    coordT *coordinates = KEI_NEW(arena, coordT, 3 * (size_t)count);
    for (size_t i = 0; i < count; i++)
        memcpy(coordinates + 3 * i, (coordT[]){ points[i].x, points[i].y, points[i].z },
               sizeof(coordT[3]));
    /* Triangles; the furthest point of all first; and a stop after so many past the first four. */
    char *options =
        kei_arena_format(arena, "qhull Qt Qs Q9 W" FLATNESS_TEXT " TA%u", vertex_limit - 4);
    const size_t room = 6 * (size_t)vertex_limit;
    *indices = KEI_NEW(arena, uint32_t, room);
    qhT *qh = KEI_NEW(arena, qhT, 1);
    FILE *messages = kei_open_null_stream();
    qh_zero(qh, messages);
    int status = qh_new_qhull(qh, 3, (int)count, coordinates, False, options, NULL, messages);
    uint32_t written = 0;
    for (const facetT *facet = qh->facet_list; !status && facet->next; facet = facet->next) {
        status = written == room || !facet->simplicial;
        if (!status)
            add_triangle(qh, facet, points, *indices + written);
        written += 3;
    }
    int unfreed[2];
    qh_freeqhull(qh, !qh_ALL);
    qh_memfreeshort(qh, &unfreed[0], &unfreed[1]);
    if (messages)
        fclose(messages);
    return status ? 0 : written;
}

/* A corner that lies on the line between the other two of its triangle, or KE_NO_INDEX. */
static uint32_t find_collinear(const kei_vec3 *points, const uint32_t *indices, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *triangle = indices + i - i % 3;
        const kei_vec3 a = kei_vec3_subtract(points[triangle[(i + 1) % 3]], points[indices[i]]);
        const kei_vec3 b = kei_vec3_subtract(points[triangle[(i + 2) % 3]], points[indices[i]]);
        const float base = kei_vec3_length(kei_vec3_subtract(a, b));
        if (kei_vec3_dot(a, b) <= 0 && kei_vec3_length(kei_vec3_cross(a, b)) <= FLATNESS * base)
            return indices[i];
    }
    return KE_NO_INDEX;
}

/* A corner that Qhull took early may end up on an edge, in a triangle with no area and so no plane.
 * The hull of the other corners has the same shape. Gives the new count of indices. */
static uint32_t drop_corner(kei_arena *arena, const kei_vec3 *points, uint32_t unwanted,
                            uint32_t **indices, uint32_t count)
{
    uint32_t *kept = KEI_NEW(arena, uint32_t, count);
    kei_vec3 *corners = KEI_NEW(arena, kei_vec3, count);
    uint32_t kept_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t point = (*indices)[i];
        bool skip = point == unwanted;
        for (uint32_t k = 0; k < kept_count; k++)
            skip |= kept[k] == point;
        if (!skip) {
            corners[kept_count] = points[point];
            kept[kept_count++] = point;
        }
    }
    count = kept_count < 4 ? 0 : run_qhull(arena, corners, kept_count, kept_count, indices);
    for (uint32_t i = 0; i < count; i++)
        (*indices)[i] = kept[(*indices)[i]];
    return count;
}

typedef struct plane {
    kei_vec3 normal;
    float offset;
} plane;

/* Above the highest of the planes; negative within them all. */
static float height_of(kei_vec3 point, const plane *planes, size_t count)
{
    float height = -FLT_MAX;
    for (size_t i = 0; i < count; i++)
        height = KEI_MAX(height, kei_vec3_dot(planes[i].normal, point) - planes[i].offset);
    return height;
}

/* In the unit box, where `surface` is the hull's. */
static void measure(kei_arena *arena, const kei_shell *source, kei_surface *surface, kei_hull *hull)
{
    plane *planes = KEI_NEW(arena, plane, surface->triangle_count);
    size_t count = 0;
    for (uint32_t i = 0; i < surface->triangle_count; i++) {
        kei_vec3 at[3];
        kei_surface_corners(surface, i, at);
        const kei_vec3 normal = kei_vec3_unit(kei_triangle_normal(at));
        planes[count] = (plane){ normal, kei_vec3_dot(normal, at[0]) };
        count += !kei_vec3_is_zero(normal);
    }
    for (uint32_t i = 0; i < source->point_count; i++) {
        const kei_search search = { source->points[i], .enough = hull->error };
        if (height_of(search.point, planes, count) > 0)
            hull->error = fmaxf(hull->error, kei_surface_nearest(surface, &search).distance);
    }
    for (const uint32_t *at = source->indices; at < source->indices + source->index_count;
         at += 3) {
        const kei_vec3 corners[] = { source->points[at[0]], source->points[at[1]],
                                     source->points[at[2]] };
        const kei_vec3 centre = kei_triangle_point(corners, (float[]){ 0, 0.33f, 0.34f });
        hull->hollow = fmaxf(hull->hollow, -height_of(centre, planes, count));
    }
}

static float thickness_of(const kei_surface *surface)
{
    float volume = 0;
    float area = 0;
    for (uint32_t i = 0; i < surface->triangle_count; i++) {
        kei_vec3 at[3];
        kei_surface_corners(surface, i, at);
        volume += kei_vec3_dot(kei_triangle_normal(at), at[0]) / 6;
        area += kei_vec3_length(kei_triangle_normal(at)) / 2;
    }
    return 2 * volume / area;
}

kei_hull kei_hull_of(kei_arena *arena, const kei_shell *source, uint32_t vertex_limit)
{
    kei_hull hull = { 0 };
    kei_arena scratch = kei_arena_like(arena);
    const ke_bounds bounds = kei_shell_bounds(source);
    const kei_unit_box box = kei_unit_box_of(&bounds);
    kei_shell unit = *source;
    unit.points = kei_shell_unit_points(&scratch, source, &box);
    uint32_t *indices;
    uint32_t count = run_qhull(&scratch, unit.points, unit.point_count, vertex_limit, &indices);
    for (uint32_t corner; (corner = find_collinear(unit.points, indices, count)) != KE_NO_INDEX;)
        count = drop_corner(&scratch, unit.points, corner, &indices, count);
    if (count > 0) {
        kei_surface surface =
            kei_surface_of(&scratch, unit.points, unit.point_count, indices, count);
        /* Rounding gives a slanted plane a little volume. */
        if (thickness_of(&surface) > FLATNESS) {
            measure(&scratch, &unit, &surface, &hull);
            hull.error *= box.size;
            hull.shell = kei_shell_from(arena, source->points, source->point_count, indices, count);
        }
    }
    kei_arena_free(&scratch);
    return hull;
}
