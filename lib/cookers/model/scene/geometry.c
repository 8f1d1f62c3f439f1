#include "cookers/model/scene/geometry.h"

#include "runtime/bytes.h"
#include "runtime/model/quaternion.h"

kei_vec3 kei_bounds_centre(const ke_bounds *bounds)
{
    return kei_vec3_add(kei_vec3_scale(kei_vec3_at(bounds->min), 0.5f),
                        kei_vec3_scale(kei_vec3_at(bounds->max), 0.5f));
}

/* Abramowitz and Stegun, "Handbook of Mathematical Functions", 4.4.46. */
float kei_angle_between(kei_vec3 a, kei_vec3 b)
{
    static const float terms[] = { -0.0012624911f, 0.0066700901f, -0.0170881256f, 0.0308918810f,
                                   -0.0501743046f, 0.0889789874f, -0.2145988016f, 1.5707963050f };
    const float cosine = kei_vec3_dot(a, b);
    const float x = KEI_MIN(fabsf(cosine), 1.0f);
    float sum = 0;
    for (size_t i = 0; i < KEI_COUNT(terms); i++)
        sum = sum * x + terms[i];
    const float acute = sum * sqrtf(1 - x);
    return cosine < 0 ? (float)KEI_PI - acute : acute;
}

/* Whole quarter turns are taken out first, so they are exact and the series are short. */
void kei_sine_cosine_degrees(double degrees, double *sine, double *cosine)
{
    static const double factors[][2] = {
        { 1.0 / (12 * 13), 1.0 / (11 * 12) }, { 1.0 / (10 * 11), 1.0 / (9 * 10) },
        { 1.0 / (8 * 9), 1.0 / (7 * 8) },     { 1.0 / (6 * 7), 1.0 / (5 * 6) },
        { 1.0 / (4 * 5), 1.0 / (3 * 4) },     { 1.0 / (2 * 3), 1.0 / (1 * 2) },
    };
    if (!(fabs(degrees) < 1e15)) {
        *sine = *cosine = NAN;
        return;
    }
    const int64_t quarters = (int64_t)(degrees / 90 + (degrees < 0 ? -0.5 : 0.5));
    const double x = (degrees - (double)quarters * 90) * (KEI_PI / 180);
    double s = 1;
    double c = 1;
    for (size_t i = 0; i < sizeof factors / sizeof *factors; i++) {
        s = 1 - x * x * factors[i][0] * s;
        c = 1 - x * x * factors[i][1] * c;
    }
    const double cycle[] = { x * s, c, 0 - x * s, -c };
    *sine = cycle[quarters & 3];
    *cosine = cycle[(quarters + 1) & 3];
}

double kei_power_of_two_above(double value)
{
    int exponent;
    const double fraction = frexp(value, &exponent);
    return fraction == 0.5 ? value : ldexp(1, exponent);
}

bool kei_matrix_is_identity(const ke_matrix *matrix)
{
    bool same = true;
    for (int i = 0; i < 16; i++)
        same &= matrix->m[i] == KEI_IDENTITY.m[i];
    return same;
}

kei_vec3 kei_matrix_apply(const ke_matrix *matrix, kei_vec3 point)
{
    const float *m = matrix->m;
    return (kei_vec3){
        m[0] * point.x + m[4] * point.y + m[8] * point.z + m[12],
        m[1] * point.x + m[5] * point.y + m[9] * point.z + m[13],
        m[2] * point.x + m[6] * point.y + m[10] * point.z + m[14],
    };
}

void kei_bounds_add_box(ke_bounds *bounds, const ke_bounds *box, const ke_matrix *matrix)
{
    for (int i = 0; i < 8; i++) {
        const kei_vec3 corner = { (i & 1 ? box->max : box->min)[0],
                                  (i & 2 ? box->max : box->min)[1],
                                  (i & 4 ? box->max : box->min)[2] };
        float point[3];
        kei_vec3_store(point, kei_matrix_apply(matrix, corner));
        kei_bounds_add(bounds, point);
    }
}

ke_matrix kei_matrix_inverse(const ke_matrix *matrix)
{
    const float *m = matrix->m;
    kei_vec3 rows[3];
    for (size_t r = 0; r < 3; r++)
        rows[r] =
            kei_vec3_cross(kei_vec3_at(m + (r + 1) % 3 * 4), kei_vec3_at(m + (r + 2) % 3 * 4));
    const float determinant = kei_vec3_dot(rows[0], kei_vec3_at(m));
    ke_matrix inverse = KEI_IDENTITY;
    for (size_t r = 0; r < 3 && isnormal(determinant); r++) {
        const kei_vec3 row = kei_vec3_scale(rows[r], 1 / determinant);
        inverse.m[r] = row.x;
        inverse.m[4 + r] = row.y;
        inverse.m[8 + r] = row.z;
        inverse.m[12 + r] = -kei_vec3_dot(row, kei_vec3_at(m + 12));
    }
    return inverse;
}

float kei_matrix_stretch(const ke_matrix *matrix)
{
    float longest = 0;
    for (int axis = 0; axis < 3; axis++)
        longest = fmaxf(longest, kei_vec3_length(kei_vec3_at(&matrix->m[4 * axis])));
    return longest;
}

/* Row i of `products` is the quaternion times four of its own component i. The row with the
 * largest diagonal is the most exact. */
static void rotation_of(const kei_vec3 axes[3], float out[4])
{
    const kei_vec3 x = axes[0];
    const kei_vec3 y = axes[1];
    const kei_vec3 z = axes[2];
    const float products[4][4] = {
        { 1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y },
        { x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z },
        { x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x },
        { y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z },
    };
    int best = 3;
    for (int i = 0; i < 3; i++)
        best = products[i][i] > products[best][best] ? i : best;
    memcpy(out, products[best], sizeof products[best]);
    kei_quaternion_normalise(out);
}

bool kei_matrix_decompose(const ke_matrix *matrix, ke_transform *out)
{
    kei_vec3 axes[3];
    for (int axis = 0; axis < 3; axis++) {
        const kei_vec3 column = kei_vec3_at(&matrix->m[4 * axis]);
        out->translation[axis] = matrix->m[12 + axis];
        out->scale[axis] = kei_vec3_length(column);
        axes[axis] = kei_vec3_unit(column);
    }
    if (ke_matrix_mirrors(matrix)) {
        out->scale[0] = -out->scale[0];
        axes[0] = kei_vec3_scale(axes[0], -1);
    }
    for (int axis = 0; axis < 3; axis++) {
        if (kei_vec3_is_zero(axes[axis]))
            axes[axis] = kei_vec3_cross(axes[(axis + 1) % 3], axes[(axis + 2) % 3]);
    }
    rotation_of(axes, out->rotation);

    const ke_matrix again = ke_matrix_of(out);
    const float tolerance = 1e-3f * kei_matrix_stretch(matrix);
    bool faithful = true;
    for (int i = 0; i < 16; i++)
        faithful &= fabsf(again.m[i] - matrix->m[i]) <= (i % 4 == 3 ? 1e-3f : tolerance);
    return faithful;
}
