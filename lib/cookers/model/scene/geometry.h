/* Vectors, boxes and matrices. Angles come from series, because libm's vary with the processor. */
#ifndef KE_COOKERS_MODEL_SCENE_GEOMETRY_H
#define KE_COOKERS_MODEL_SCENE_GEOMETRY_H

#include <ke/model.h>

#include <float.h>
#include <math.h>

#define KEI_PI 3.14159265358979323846

#define KEI_NO_TRANSFORM ((ke_transform){ .rotation = { 0, 0, 0, 1 }, .scale = { 1, 1, 1 } })
#define KEI_IDENTITY ((ke_matrix){ { [0] = 1, [5] = 1, [10] = 1, [15] = 1 } })
#define KEI_EMPTY_BOUNDS \
    ((ke_bounds){ .min = { FLT_MAX, FLT_MAX, FLT_MAX }, .max = { -FLT_MAX, -FLT_MAX, -FLT_MAX } })

typedef struct kei_vec3 {
    float x, y, z;
} kei_vec3;

static inline kei_vec3 kei_vec3_at(const float *at)
{
    return (kei_vec3){ at[0], at[1], at[2] };
}

static inline void kei_vec3_store(float *at, kei_vec3 v)
{
    at[0] = v.x;
    at[1] = v.y;
    at[2] = v.z;
}

static inline kei_vec3 kei_vec3_add(kei_vec3 a, kei_vec3 b)
{
    return (kei_vec3){ a.x + b.x, a.y + b.y, a.z + b.z };
}

static inline kei_vec3 kei_vec3_subtract(kei_vec3 a, kei_vec3 b)
{
    return (kei_vec3){ a.x - b.x, a.y - b.y, a.z - b.z };
}

static inline kei_vec3 kei_vec3_scale(kei_vec3 v, float factor)
{
    return (kei_vec3){ v.x * factor, v.y * factor, v.z * factor };
}

static inline float kei_vec3_dot(kei_vec3 a, kei_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline kei_vec3 kei_vec3_cross(kei_vec3 a, kei_vec3 b)
{
    return (kei_vec3){ a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x };
}

/* Squares in double precision, where the tiniest and hugest floats still have room. */
static inline float kei_vec3_length(kei_vec3 v)
{
    return (float)sqrt((double)v.x * v.x + (double)v.y * v.y + (double)v.z * v.z);
}

static inline float kei_largest_magnitude(const float values[3])
{
    return fmaxf(fabsf(values[0]), fmaxf(fabsf(values[1]), fabsf(values[2])));
}

/* Zero where `v` has no direction. */
static inline kei_vec3 kei_vec3_unit(kei_vec3 v)
{
    const float length = kei_vec3_length(v);
    return length > FLT_MIN && length < FLT_MAX ? kei_vec3_scale(v, 1 / length) : (kei_vec3){ 0 };
}

static inline bool kei_vec3_is_zero(kei_vec3 v)
{
    return v.x == 0 && v.y == 0 && v.z == 0;
}

/* Files give zeros or NaNs for normals that they do not have. `normal` may be NULL. */
static inline bool kei_normal_is_usable(const float *normal)
{
    if (!normal)
        return false;
    const float size = fabsf(normal[0]) + fabsf(normal[1]) + fabsf(normal[2]);
    return size > 2 * FLT_MIN && size < FLT_MAX;
}

static inline void kei_bounds_add(ke_bounds *bounds, const float point[3])
{
    for (int c = 0; c < 3; c++) {
        bounds->min[c] = point[c] < bounds->min[c] ? point[c] : bounds->min[c];
        bounds->max[c] = point[c] > bounds->max[c] ? point[c] : bounds->max[c];
    }
}

/* `other` may be empty. */
static inline void kei_bounds_join(ke_bounds *bounds, const ke_bounds *other)
{
    for (int c = 0; c < 3; c++) {
        bounds->min[c] = other->min[c] < bounds->min[c] ? other->min[c] : bounds->min[c];
        bounds->max[c] = other->max[c] > bounds->max[c] ? other->max[c] : bounds->max[c];
    }
}

kei_vec3 kei_bounds_centre(const ke_bounds *bounds);

/* Between two unit vectors, in radians. */
float kei_angle_between(kei_vec3 a, kei_vec3 b);

void kei_sine_cosine_degrees(double degrees, double *sine, double *cosine);

/* The least power of two that is at least `value`, which is positive. */
double kei_power_of_two_above(double value);

bool kei_matrix_is_identity(const ke_matrix *matrix);

kei_vec3 kei_matrix_apply(const ke_matrix *matrix, kei_vec3 point);

/* Grows `bounds` to hold `box` where `matrix` puts it. */
void kei_bounds_add_box(ke_bounds *bounds, const ke_bounds *box, const ke_matrix *matrix);

/* Of one without a projection. The identity where there is none. */
ke_matrix kei_matrix_inverse(const ke_matrix *matrix);

/* The length of its longest axis. */
float kei_matrix_stretch(const ke_matrix *matrix);

/* False where the matrix has a shear or a projection, which `out` leaves out. */
bool kei_matrix_decompose(const ke_matrix *matrix, ke_transform *out);

#endif
