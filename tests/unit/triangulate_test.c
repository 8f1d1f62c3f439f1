/* The triangulator. The signed areas of any triangulation add up to the face's, so the triangles
 * cover it exactly if their unsigned areas do too. */
#include "cookers/model/scene/triangulate.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static float positions[3 * KEI_FACE_CORNER_LIMIT];
static uint32_t triangles[3 * KEI_FACE_CORNER_LIMIT];
static uint32_t count;
static uint64_t seed = 1;

static double random_unit(void)
{
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (double)(seed >> 11) / 0x1p53;
}

static void add(double x, double y)
{
    kei_vec3_store(positions + 3 * count++, (kei_vec3){ (float)x, (float)y, 0 });
}

static void add_polar(double radius, double turns)
{
    add(radius * cos(2 * KEI_PI * turns), radius * sin(2 * KEI_PI * turns));
}

static void add_all(const int *coordinates, size_t size)
{
    count = 0;
    for (size_t i = 0; i < size / sizeof *coordinates; i += 2)
        add(coordinates[i], coordinates[i + 1]);
}

#define OUTLINE(...) add_all((int[]){ __VA_ARGS__ }, sizeof(int[]){ __VA_ARGS__ })

static double area_of(uint32_t a, uint32_t b, uint32_t c)
{
    const float *p = positions + 3 * a;
    const float *q = positions + 3 * b;
    const float *r = positions + 3 * c;
    return (((double)q[0] - p[0]) * ((double)r[1] - p[1]) -
            ((double)q[1] - p[1]) * ((double)r[0] - p[0])) /
           2;
}

/* Starts the outline at `first`, and leaves `triangles` as points. */
static bool triangulate(const float *placed, uint32_t first, bool reversed)
{
    static uint32_t points[KEI_FACE_CORNER_LIMIT];
    for (uint32_t i = 0; i < count; i++)
        points[i] = (first + (reversed ? count - i : i)) % count;
    kei_arena arena = { 0 };
    kei_triangulator triangulator = { .arena = &arena };
    const bool finished =
        kei_triangulate(&triangulator, (kei_polygon){ placed, points, count }, triangles);
    kei_arena_free(&arena);
    for (uint32_t i = 0; i < 3 * (count - 2); i++) {
        assert_true(triangles[i] < count);
        triangles[i] = points[triangles[i]];
    }
    return finished;
}

static void assert_covered(const float *placed, uint32_t first, bool reversed)
{
    assert_true(triangulate(placed, first, reversed));
    double expected = 0;
    double covered = 0;
    double signed_area = 0;
    for (uint32_t i = 0; i + 2 < count; i++) {
        const double area = area_of(triangles[3 * i], triangles[3 * i + 1], triangles[3 * i + 2]);
        expected += area_of(0, i + 1, i + 2);
        covered += fabs(area);
        signed_area += reversed ? -area : area;
    }
    if (fabs(covered - expected) > 1e-5 * expected ||
        fabs(signed_area - expected) > 1e-5 * expected)
        fail_msg("%u corners from %u: the area is %g, not %g", count, first, covered, expected);
}

/* Flat, and then turned any way in space. */
static void assert_covered_anywhere(void)
{
    static float placed[3 * KEI_FACE_CORNER_LIMIT];
    for (uint32_t round = 0; round < (count < 30 ? 2 * count : 2); round++) {
        kei_vec3 axes[2];
        for (int i = 0; i < 2; i++)
            axes[i] =
                kei_vec3_unit((kei_vec3){ (float)random_unit() - 0.5f, (float)random_unit() - 0.5f,
                                          (float)random_unit() - 0.5f });
        axes[1] = kei_vec3_unit(kei_vec3_cross(axes[0], axes[1]));
        for (uint32_t i = 0; i < count; i++)
            kei_vec3_store(placed + 3 * i,
                           kei_vec3_add(kei_vec3_scale(axes[0], positions[3 * i]),
                                        kei_vec3_scale(axes[1], positions[3 * i + 1])));
        assert_covered(positions, round / 2, round % 2);
        assert_covered(placed, round / 2, round % 2);
    }
}

static void covers_concave_faces(void **state)
{
    (void)state;
    OUTLINE(0, 0, 2, 0, 2, 1, 1, 1, 1, 2, 0, 2);
    assert_covered_anywhere();
    OUTLINE(0, 0, 4, 0, 1, 1, 0, 4);
    assert_covered_anywhere();
    for (int round = 0; round < 300; round++) {
        const int corners = 4 + round % 60;
        count = 0;
        for (int i = 0; i < corners; i++)
            add_polar(0.1 + random_unit(), (i + 0.9 * random_unit()) / corners);
        assert_covered_anywhere();
    }
}

static void leaves_holes_open(void **state)
{
    (void)state;
    OUTLINE(0, 0, 3, 0, 3, 3, 0, 3, 0, 0, 1, 1, 1, 2, 2, 2, 2, 1, 1, 1);
    assert_covered_anywhere();
    OUTLINE(0, 0, 4, 0, 4, 4, 0, 4, 0, 0, 1, 2, 2, 1); /* one that touches a corner */
    assert_covered_anywhere();
    OUTLINE(0, 0, 1, 0, 1, 1, 3, 1, 3, 3, 4, 3, 4, 4, 3, 4, 3, 3, 3, 1, 1, 1, 0, 1); /* islands */
    assert_covered_anywhere();
    for (int round = 0; round < 200; round++) {
        const int holes = 1 + round % 9;
        const int sides = 3 + round % 7;
        count = 0;
        for (int hole = 0; hole < holes; hole++) {
            const double x = 3 * hole + 1.5;
            const double radius = 0.2 + random_unit();
            add(x, 0);
            for (int i = 0; i <= sides; i++) {
                const double angle = 2 * KEI_PI * (i % sides) / sides;
                add(x - radius * sin(angle), 1.5 - radius * cos(angle));
            }
            add(x, 0);
        }
        add(3 * holes, 0);
        add(3 * holes, 3);
        add(0, 3);
        add(0, 0);
        assert_covered_anywhere();
    }
}

/* Columns on a grid have many corners in line, and some repeated. */
static void covers_faces_with_needless_corners(void **state)
{
    (void)state;
    OUTLINE(0, 0, 2, 0, 5, 0, 2, 0, 2, 2, 2, 2, 1, 1, 2, 2, 0, 2);
    assert_covered_anywhere();
    for (int round = 0; round < 300; round++) {
        const int columns = 1 + round % 12;
        count = 0;
        for (int side = 1; side >= -1; side -= 2) {
            for (int i = 0; i < columns; i++) {
                const int x = side > 0 ? i : columns - i;
                const double y = -side * (1 + floor(3 * random_unit()));
                add(x, y);
                add(x + side, y);
            }
        }
        assert_covered_anywhere();
    }
}

static void makes_no_t_junction_on_a_straight_edge(void **state)
{
    (void)state;
    OUTLINE(0, 0, 1, 0, 2, 0, 3, 0, 3, 1, 3, 2, 0, 2, 0, 1);
    for (uint32_t first = 0; first < count; first++) {
        assert_covered(positions, first, false);
        for (uint32_t i = 0; i < 3 * (count - 2); i += 3)
            assert_true(area_of(triangles[i], triangles[i + 1], triangles[i + 2]) > 0);
    }
}

static void covers_bent_faces(void **state)
{
    (void)state;
    for (int round = 0; round < 100; round++) {
        count = 0;
        for (int i = 0; i < 12; i++)
            add_polar(i % 2 ? 1 : 3, i / 12.0);
        for (uint32_t i = 0; i < count; i++)
            positions[3 * i + 2] = (float)(0.3 * random_unit());
        assert_covered(positions, 0, false);
    }
}

/* The search has a budget of steps for each corner, so finishing shows that it is not quadratic. */
static void covers_faces_at_the_limit(void **state)
{
    (void)state;
    const int half = KEI_FACE_CORNER_LIMIT / 2;
    count = 0;
    for (int i = 0; i < 2 * half; i++)
        add_polar(1 + random_unit(), i / (2.0 * half));
    assert_covered(positions, 0, false);
    count = 0;
    for (int i = 0; i < 2 * half; i++) {
        const double turns = (i < half ? i : 2 * half - 1 - i) / 500.0;
        add_polar(turns + (i < half ? 1.5 : 1), turns);
    }
    assert_covered(positions, 0, false);
}

static void ends_on_faces_that_have_no_inside(void **state)
{
    (void)state;
    const float values[] = { 0, 1, 2, 3, FLT_MAX, -FLT_MAX, INFINITY, NAN };
    for (int round = 0; round < 2000; round++) {
        const int kinds = 1 + round / 250;
        count = 3 + (uint32_t)round % 40;
        for (uint32_t i = 0; i < 3 * count; i++)
            positions[i] = values[(int)(random_unit() * kinds)];
        triangulate(positions, 0, false);
    }
    count = 0;
    for (int i = 0; i < 10000; i++)
        add(random_unit(), random_unit());
    assert_false(triangulate(positions, 0, false));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(covers_concave_faces),
        cmocka_unit_test(leaves_holes_open),
        cmocka_unit_test(covers_faces_with_needless_corners),
        cmocka_unit_test(makes_no_t_junction_on_a_straight_edge),
        cmocka_unit_test(covers_bent_faces),
        cmocka_unit_test(covers_faces_at_the_limit),
        cmocka_unit_test(ends_on_faces_that_have_no_inside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
