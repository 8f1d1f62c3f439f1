#include "cookers/model/fbx/algebra.h"

#include "cookers/model/scene/geometry.h"

static const uint8_t euler_axes[][3] = {
    [KEI_EULER_XYZ] = { 0, 1, 2 }, [KEI_EULER_XZY] = { 0, 2, 1 }, [KEI_EULER_YZX] = { 1, 2, 0 },
    [KEI_EULER_YXZ] = { 1, 0, 2 }, [KEI_EULER_ZXY] = { 2, 0, 1 }, [KEI_EULER_ZYX] = { 2, 1, 0 },
};

/* Halves the angle until its tangent is small enough for the series. */
double kei_arc_tangent_degrees(double y, double x)
{
    const int halvings = 5;
    if (x < 0)
        return (y < 0 ? -180 : 180) - kei_arc_tangent_degrees(y, -x);
    for (int i = 0; i < halvings; i++)
        x += sqrt(x * x + y * y);
    const double tangent = x > 0 ? y / x : 0;
    double sum = 0;
    for (int power = 11; power > 0; power -= 2)
        sum = 1.0 / power - tangent * tangent * sum;
    return tangent * sum * (1 << halvings) * (180 / KEI_PI);
}

/* Each binary digit of the exponent stands for one more square root. */
double kei_signed_power(double base, double exponent)
{
    if (exponent <= 0 || exponent >= 1)
        return exponent <= 0 ? 1 : base;
    double result = 1;
    double root = fabs(base);
    for (int digit = 0; digit < 40; digit++) {
        root = sqrt(root);
        exponent *= 2;
        if (exponent >= 1) {
            result *= root;
            exponent -= 1;
        }
    }
    return copysign(result, base);
}

kei_dquat kei_dquat_multiply(kei_dquat a, kei_dquat b)
{
    const double *p = a.v;
    const double *q = b.v;
    return (kei_dquat){ {
        p[3] * q[0] + p[0] * q[3] + p[1] * q[2] - p[2] * q[1],
        p[3] * q[1] + p[1] * q[3] + p[2] * q[0] - p[0] * q[2],
        p[3] * q[2] + p[2] * q[3] + p[0] * q[1] - p[1] * q[0],
        p[3] * q[3] - p[0] * q[0] - p[1] * q[1] - p[2] * q[2],
    } };
}

kei_dvec kei_dquat_rotate(kei_dquat q, kei_dvec v)
{
    if (v.v[0] == 0 && v.v[1] == 0 && v.v[2] == 0)
        return v;
    const kei_dquat half = kei_dquat_multiply(q, (kei_dquat){ { v.v[0], v.v[1], v.v[2], 0 } });
    const kei_dquat whole = kei_dquat_multiply(half, kei_dquat_inverse(q));
    return (kei_dvec){ { whole.v[0], whole.v[1], whole.v[2] } };
}

kei_dquat kei_dquat_share(kei_dquat q, double share)
{
    const double length = sqrt(q.v[0] * q.v[0] + q.v[1] * q.v[1] + q.v[2] * q.v[2]);
    if (length == 0)
        return KEI_DQUAT_IDENTITY;
    double sine;
    double cosine;
    kei_sine_cosine_degrees(share * kei_arc_tangent_degrees(length, fabs(q.v[3])), &sine, &cosine);
    const double factor = (q.v[3] < 0 ? -sine : sine) / length;
    return (kei_dquat){ { q.v[0] * factor, q.v[1] * factor, q.v[2] * factor, cosine } };
}

kei_dquat kei_dquat_from_euler(kei_dvec degrees, kei_euler_order order)
{
    kei_dquat result = KEI_DQUAT_IDENTITY;
    for (int i = 0; i < 3; i++) {
        const int axis = euler_axes[order][i];
        if (degrees.v[axis] == 0)
            continue;
        kei_dquat turn = { 0 };
        kei_sine_cosine_degrees(degrees.v[axis] / 2, &turn.v[axis], &turn.v[3]);
        result = kei_dquat_multiply(turn, result);
    }
    return result;
}

/* The last two angles are where the first axis has gone, and the first is the turn that is left. */
kei_dvec kei_dquat_to_euler(kei_dquat q, kei_euler_order order)
{
    const int i = euler_axes[order][0];
    const int j = euler_axes[order][1];
    const int k = euler_axes[order][2];
    const double sign = j == (i + 1) % 3 ? 1 : -1;
    kei_dvec axis = { 0 };
    axis.v[i] = 1;
    axis = kei_dquat_rotate(q, axis);
    kei_dvec degrees = { 0 };
    degrees.v[k] = kei_arc_tangent_degrees(sign * axis.v[j], axis.v[i]);
    degrees.v[j] = kei_arc_tangent_degrees(-sign * axis.v[k],
                                           sqrt(axis.v[i] * axis.v[i] + axis.v[j] * axis.v[j]));
    const kei_dquat left =
        kei_dquat_multiply(kei_dquat_inverse(kei_dquat_from_euler(degrees, order)), q);
    degrees.v[i] =
        2 * kei_arc_tangent_degrees(left.v[3] < 0 ? -left.v[i] : left.v[i], fabs(left.v[3]));
    return degrees;
}

ke_transform kei_dtransform_round(const kei_dtransform *transform)
{
    ke_transform rounded;
    for (int c = 0; c < 3; c++) {
        rounded.translation[c] = (float)transform->translation.v[c];
        rounded.scale[c] = (float)transform->scale.v[c];
    }
    for (int c = 0; c < 4; c++)
        rounded.rotation[c] = (float)transform->rotation.v[c];
    return rounded;
}
