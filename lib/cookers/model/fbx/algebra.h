/* Vectors and rotations in double precision, since pivots far from the origin cancel. Angles are in
 * degrees, and come from series, because libm's vary with the processor. */
#ifndef KE_COOKERS_MODEL_FBX_ALGEBRA_H
#define KE_COOKERS_MODEL_FBX_ALGEBRA_H

#include <ke/model.h>

typedef struct kei_dvec {
    double v[3];
} kei_dvec;

typedef struct kei_dquat {
    double v[4]; /* x, y, z, w */
} kei_dquat;

typedef struct kei_dtransform {
    kei_dvec translation;
    kei_dquat rotation;
    kei_dvec scale;
} kei_dtransform;

#define KEI_DVEC_ONE ((kei_dvec){ { 1, 1, 1 } })
#define KEI_DQUAT_IDENTITY ((kei_dquat){ { 0, 0, 0, 1 } })

/* FBX's numbering. The first axis is turned about first. */
typedef enum kei_euler_order {
    KEI_EULER_XYZ,
    KEI_EULER_XZY,
    KEI_EULER_YZX,
    KEI_EULER_YXZ,
    KEI_EULER_ZXY,
    KEI_EULER_ZYX
} kei_euler_order;

static inline kei_dvec kei_dvec_add(kei_dvec a, kei_dvec b)
{
    return (kei_dvec){ { a.v[0] + b.v[0], a.v[1] + b.v[1], a.v[2] + b.v[2] } };
}

static inline kei_dvec kei_dvec_subtract(kei_dvec a, kei_dvec b)
{
    return (kei_dvec){ { a.v[0] - b.v[0], a.v[1] - b.v[1], a.v[2] - b.v[2] } };
}

static inline kei_dvec kei_dvec_multiply(kei_dvec a, kei_dvec b)
{
    return (kei_dvec){ { a.v[0] * b.v[0], a.v[1] * b.v[1], a.v[2] * b.v[2] } };
}

static inline kei_dvec kei_dvec_divide(kei_dvec a, kei_dvec b)
{
    return (kei_dvec){ { a.v[0] / b.v[0], a.v[1] / b.v[1], a.v[2] / b.v[2] } };
}

static inline kei_dquat kei_dquat_inverse(kei_dquat q)
{
    return (kei_dquat){ { -q.v[0], -q.v[1], -q.v[2], q.v[3] } };
}

/* Turns by `b` and then by `a`. */
kei_dquat kei_dquat_multiply(kei_dquat a, kei_dquat b);
kei_dvec kei_dquat_rotate(kei_dquat q, kei_dvec v);

/* That share of the turn, along the shorter arc. */
kei_dquat kei_dquat_share(kei_dquat q, double share);

kei_dquat kei_dquat_from_euler(kei_dvec degrees, kei_euler_order order);
kei_dvec kei_dquat_to_euler(kei_dquat q, kei_euler_order order);

ke_transform kei_dtransform_round(const kei_dtransform *transform);

/* The direction of (x, y), from -180 to 180. */
double kei_arc_tangent_degrees(double y, double x);

/* |base| to a power from 0 to 1, with the sign of `base` unless that power is 0. */
double kei_signed_power(double base, double exponent);

#endif
