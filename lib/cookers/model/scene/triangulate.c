/* Ear clipping (Meisters, "Polygons have ears", 1975) in the face's mean plane. Clipping an ear
 * changes only its two neighbours, so a queue holds the corners that are worth a test, and a tree
 * of boxes finds the corners that might lie in an ear. */
#include "cookers/model/scene/triangulate.h"

#include "base/buffer.h"
#include "runtime/bytes.h"

enum {
    GRID_BITS = 26,
    LEAF_SIZE = 8,
    /* At the limit of corners, a star with rays of random length needs a tenth of this. */
    STEPS_PER_CORNER = 2000,
};

typedef struct vec2 {
    double x, y;
} vec2;

typedef struct box {
    vec2 min, max;
} box;

#define NO_BOX ((box){ { DBL_MAX, DBL_MAX }, { -DBL_MAX, -DBL_MAX } })

typedef struct corner {
    vec2 at;
    uint32_t previous;
    uint32_t next;
    uint32_t ticket; /* its latest place in the queue */
    bool clipped;
} corner;

typedef struct ear {
    vec2 a, tip, c;
    box bounds;
} ear;

typedef struct clipper {
    corner *corners;
    uint64_t *sorted; /* a Morton code above a corner's number */
    box *boxes;       /* a heap from 1, whose leaves each bound LEAF_SIZE of `sorted` */
    uint32_t *queue;
    uint32_t count;
    uint32_t first_leaf;
    uint32_t queued;
    uint32_t remaining;
    uint32_t start; /* any corner that remains */
    int64_t steps_left;
    uint32_t *out;
} clipper;

static const float *position_of(kei_polygon face, uint32_t index)
{
    return face.positions + 3 * (size_t)face.points[index];
}

/* Adds twice the area of a triangle of corners, along its normal. */
static void add_area(kei_polygon face, uint32_t a, uint32_t b, uint32_t c, double sum[3])
{
    double u[3];
    double v[3];
    for (int i = 0; i < 3; i++) {
        u[i] = (double)position_of(face, b)[i] - position_of(face, a)[i];
        v[i] = (double)position_of(face, c)[i] - position_of(face, a)[i];
    }
    sum[0] += u[1] * v[2] - u[2] * v[1];
    sum[1] += u[2] * v[0] - u[0] * v[2];
    sum[2] += u[0] * v[1] - u[1] * v[0];
}

static void add_face_area(kei_polygon face, double sum[3])
{
    for (uint32_t i = 2; i < face.corner_count; i++)
        add_area(face, 0, i - 1, i, sum);
}

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

kei_vec3 kei_polygon_normal(kei_polygon face)
{
    double area[3] = { 0 };
    add_face_area(face, area);
    const double length = sqrt(dot(area, area));
    if (!(length > 0 && length < DBL_MAX))
        return (kei_vec3){ 0 };
    return (kei_vec3){ (float)(area[0] / length), (float)(area[1] / length),
                       (float)(area[2] / length) };
}

/* Positive where the two halves of a quad that is cut from corner `from` face the same way. */
static double agreement(kei_polygon quad, uint32_t from)
{
    double first[3] = { 0 };
    double second[3] = { 0 };
    add_area(quad, from, from + 1, from + 2, first);
    add_area(quad, from, from + 2, (from + 3) % 4, second);
    return dot(first, second);
}

/* From the first corner where that works, as authoring tools cut it when they bake normal maps. */
static void split_quad(kei_polygon quad, uint32_t *triangles)
{
    static const uint32_t splits[2][6] = { { 0, 1, 2, 0, 2, 3 }, { 1, 2, 3, 1, 3, 0 } };
    const double usual = agreement(quad, 0);
    memcpy(triangles, splits[usual <= 0 && agreement(quad, 1) > usual], sizeof splits[0]);
}

/* Along the normal onto the nearest plane of two axes, which is exact for a face that lies in one.
 * The outline then runs anticlockwise. */
static void project(clipper *clip, kei_polygon face)
{
    double normal[3] = { 0 };
    add_face_area(face, normal);
    int z = fabs(normal[0]) > fabs(normal[1]) ? 0 : 1;
    z = fabs(normal[z]) > fabs(normal[2]) ? z : 2;
    const int x = (z + (normal[z] < 0 ? 2 : 1)) % 3;
    const int y = 3 - x - z;
    const vec2 slope =
        normal[z] != 0 ? (vec2){ normal[x] / normal[z], normal[y] / normal[z] } : (vec2){ 0 };
    for (uint32_t i = 0; i < clip->count; i++) {
        const float *p = position_of(face, i);
        const double height = (double)p[z] - position_of(face, 0)[z];
        clip->corners[i] = (corner){
            .at = { p[x] - height * slope.x, p[y] - height * slope.y },
            .previous = (i > 0 ? i : clip->count) - 1,
            .next = i + 1 < clip->count ? i + 1 : 0,
        };
    }
}

/* Twice the triangle's area; positive where `c` is left of the way from `a` to `b`. */
static double turn(vec2 a, vec2 b, vec2 c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static bool coincide(vec2 a, vec2 b)
{
    return a.x == b.x && a.y == b.y;
}

static box join(box a, box b)
{
    return (box){ { KEI_MIN(a.min.x, b.min.x), KEI_MIN(a.min.y, b.min.y) },
                  { KEI_MAX(a.max.x, b.max.x), KEI_MAX(a.max.y, b.max.y) } };
}

static box include(box bounds, vec2 point)
{
    return join(bounds, (box){ point, point });
}

/* With whole coordinates of up to GRID_BITS, `turn` is exact, so no two tests contradict each
 * other. */
static void snap_to_grid(clipper *clip)
{
    box all = NO_BOX;
    for (uint32_t i = 0; i < clip->count; i++)
        all = include(all, clip->corners[i].at);
    int exponent = 0;
    const double extent = fmax(all.max.x - all.min.x, all.max.y - all.min.y);
    if (isfinite(extent))
        frexp(extent, &exponent);
    const double scale = ldexp(1, GRID_BITS - exponent);
    for (uint32_t i = 0; i < clip->count; i++) {
        vec2 *at = &clip->corners[i].at;
        const vec2 scaled = { (at->x - all.min.x) * scale, (at->y - all.min.y) * scale };
        const bool real = scaled.x < 1 << GRID_BITS && scaled.y < 1 << GRID_BITS;
        *at = real ? (vec2){ (int32_t)scaled.x, (int32_t)scaled.y } : (vec2){ 0 };
    }
}

/* The highest 16 bits of a coordinate, in the even bits of 32. */
static uint64_t morton_bits(double coordinate)
{
    uint32_t bits = (uint32_t)coordinate >> (GRID_BITS - 16);
    bits = (bits | bits << 8) & 0x00ff00ff;
    bits = (bits | bits << 4) & 0x0f0f0f0f;
    bits = (bits | bits << 2) & 0x33333333;
    return (bits | bits << 1) & 0x55555555;
}

static int compare_keys(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void build_tree(clipper *clip)
{
    for (uint32_t i = 0; i < clip->count; i++) {
        const vec2 at = clip->corners[i].at;
        clip->sorted[i] = morton_bits(at.x) << 33 | morton_bits(at.y) << 32 | i;
    }
    clip->first_leaf = 1;
    while (clip->first_leaf * LEAF_SIZE < clip->count)
        clip->first_leaf *= 2;
    if (clip->first_leaf > 1)
        kei_sort(clip->sorted, clip->count, sizeof *clip->sorted, compare_keys);
    box *leaves = clip->boxes + clip->first_leaf;
    for (uint32_t i = 0; i < clip->first_leaf; i++)
        leaves[i] = NO_BOX;
    for (uint32_t i = 0; i < clip->count; i++)
        leaves[i / LEAF_SIZE] =
            include(leaves[i / LEAF_SIZE], clip->corners[(uint32_t)clip->sorted[i]].at);
    for (size_t node = clip->first_leaf - 1; node > 0; node--)
        clip->boxes[node] = join(clip->boxes[2 * node], clip->boxes[2 * node + 1]);
}

static ear ear_at(const clipper *clip, const corner *tip)
{
    ear e = { clip->corners[tip->previous].at, tip->at, clip->corners[tip->next].at,
              .bounds = { tip->at, tip->at } };
    e.bounds = include(include(e.bounds, e.a), e.c);
    return e;
}

static bool is_right_of(const box *bounds, vec2 from, vec2 to)
{
    const vec2 leftmost = { to.y > from.y ? bounds->min.x : bounds->max.x,
                            to.x > from.x ? bounds->max.y : bounds->min.y };
    return turn(from, to, leftmost) < 0;
}

static bool touches(const ear *e, const box *b)
{
    return b->min.x <= e->bounds.max.x && b->max.x >= e->bounds.min.x &&
           b->min.y <= e->bounds.max.y && b->max.y >= e->bounds.min.y &&
           !is_right_of(b, e->c, e->a) && !is_right_of(b, e->a, e->tip) &&
           !is_right_of(b, e->tip, e->c);
}

static bool is_in_wedge(const ear *e, vec2 point)
{
    return turn(e->a, e->tip, point) >= 0 && turn(e->tip, e->c, point) >= 0;
}

/* If the outline enters an ear, a corner that is not convex lies in it. A seam repeats corners, and
 * those are not in the way, unless the outline doubles back round the tip. */
static bool blocks(const clipper *clip, const ear *e, const corner *other)
{
    const vec2 at = other->at;
    if (other->clipped || turn(e->c, e->a, at) < 0 || !is_in_wedge(e, at) || coincide(at, e->a) ||
        coincide(at, e->c))
        return false;
    const vec2 before = clip->corners[other->previous].at;
    const vec2 after = clip->corners[other->next].at;
    if (turn(before, at, after) > 0)
        return false;
    return !coincide(at, e->tip) || (is_in_wedge(e, before) && is_in_wedge(e, after));
}

static bool is_blocked(clipper *clip, const ear *e, uint32_t node)
{
    clip->steps_left--;
    if (!touches(e, &clip->boxes[node]))
        return false;
    if (node < clip->first_leaf)
        return is_blocked(clip, e, 2 * node) || is_blocked(clip, e, 2 * node + 1);
    const uint32_t first = (node - clip->first_leaf) * LEAF_SIZE;
    for (uint32_t i = first; i < first + LEAF_SIZE && i < clip->count; i++) {
        if (blocks(clip, e, &clip->corners[(uint32_t)clip->sorted[i]]))
            return true;
    }
    return false;
}

/* A repeated corner, or the end of a spike with no width. One on a straight edge is not, since
 * clipping that would leave a T-junction. */
static bool is_needless(const ear *e)
{
    return turn(e->a, e->tip, e->c) == 0 &&
           (e->a.x - e->tip.x) * (e->c.x - e->tip.x) + (e->a.y - e->tip.y) * (e->c.y - e->tip.y) >=
               0;
}

static void enqueue(clipper *clip, uint32_t index)
{
    clip->corners[index].ticket = clip->queued;
    clip->queue[clip->queued++] = index;
}

static void cut_off(clipper *clip, uint32_t index)
{
    corner *tip = &clip->corners[index];
    *clip->out++ = tip->previous;
    *clip->out++ = index;
    *clip->out++ = tip->next;
    tip->clipped = true;
    clip->corners[tip->previous].next = tip->next;
    clip->corners[tip->next].previous = tip->previous;
    clip->start = tip->next;
    clip->remaining--;
}

/* Needless corners hide which way the outline turns, so they go as soon as they appear. Looks at
 * `count` corners from `index` on, and at the neighbours of those that go. */
static void cut_needless(clipper *clip, uint32_t index, uint32_t count)
{
    while (count > 0 && clip->remaining > 2) {
        const corner *tip = &clip->corners[index];
        const ear e = ear_at(clip, tip);
        if (is_needless(&e)) {
            cut_off(clip, index);
            index = tip->previous;
            count = KEI_MAX(count, 2u);
        } else {
            enqueue(clip, index);
            index = tip->next;
            count--;
        }
    }
}

static void clip_ear(clipper *clip, uint32_t index)
{
    cut_off(clip, index);
    cut_needless(clip, clip->corners[index].previous, 2);
}

/* Neighbours of a clipped ear go to the back of the queue, which makes small triangles, not fans.
 */
static void clip_queued_ears(clipper *clip)
{
    for (uint32_t i = 0; i < clip->queued && clip->remaining > 2 && clip->steps_left > 0; i++) {
        const corner *tip = &clip->corners[clip->queue[i]];
        if (tip->clipped || tip->ticket != i)
            continue;
        const ear e = ear_at(clip, tip);
        if (turn(e.a, e.tip, e.c) > 0 && !is_blocked(clip, &e, 1))
            clip_ear(clip, clip->queue[i]);
    }
}

/* An outline that crosses itself, if only by rounding, may have no ear. This does the least harm.
 */
static uint32_t smallest_ear(const clipper *clip)
{
    uint32_t best = clip->start;
    double least = DBL_MAX;
    uint32_t index = clip->start;
    for (uint32_t i = 0; i < clip->remaining; i++) {
        const ear e = ear_at(clip, &clip->corners[index]);
        const double area = fabs(turn(e.a, e.tip, e.c));
        if (area < least) {
            least = area;
            best = index;
        }
        index = clip->corners[index].next;
    }
    return best;
}

static bool clip_ears(clipper *clip)
{
    while (clip->remaining > 2 && clip->steps_left > 0) {
        const uint32_t before = clip->remaining;
        clip->steps_left -= before;
        clip->queued = 0;
        cut_needless(clip, clip->start, before);
        clip_queued_ears(clip);
        if (clip->remaining == before)
            cut_off(clip, smallest_ear(clip));
    }
    const bool finished = clip->remaining <= 3;
    while (clip->remaining > 2)
        cut_off(clip, clip->start);
    return finished;
}

static clipper start_clipper(kei_triangulator *triangulator, uint32_t count)
{
    /* A round queues each corner once, and at most two more for each that it clips. */
    const size_t queue_size = 3 * (size_t)count;
    const size_t box_count = 4 * ((size_t)count / LEAF_SIZE + 1);
    const size_t size = count * (sizeof(corner) + sizeof(uint64_t)) + box_count * sizeof(box) +
                        queue_size * sizeof(uint32_t);
    if (size > triangulator->capacity) {
        triangulator->capacity = 2 * size;
        triangulator->memory = kei_arena_alloc(triangulator->arena, 2, size);
    }
    clipper clip = { .corners = triangulator->memory,
                     .count = count,
                     .remaining = count,
                     .steps_left = (int64_t)STEPS_PER_CORNER * count };
    clip.sorted = (uint64_t *)(clip.corners + count);
    clip.boxes = (box *)(clip.sorted + count);
    clip.queue = (uint32_t *)(clip.boxes + box_count);
    return clip;
}

bool kei_triangulate(kei_triangulator *triangulator, kei_polygon face, uint32_t *triangles)
{
    if (face.corner_count == 3) {
        memcpy(triangles, (uint32_t[]){ 0, 1, 2 }, sizeof(uint32_t[3]));
        return true;
    }
    if (face.corner_count == 4) {
        split_quad(face, triangles);
        return true;
    }
    clipper clip = start_clipper(triangulator, face.corner_count);
    clip.out = triangles;
    project(&clip, face);
    snap_to_grid(&clip);
    build_tree(&clip);
    return clip_ears(&clip);
}
