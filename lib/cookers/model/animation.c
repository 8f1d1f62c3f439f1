/* Drops the keys that interpolation brings back within a tolerance, and writes what is left. */
#include "cookers/model/geometry.h"
#include "cookers/model/steps.h"
#include "cookers/model/writer.h"
#include "runtime/model/quaternion.h"

typedef struct reducer {
    kei_source_track track;
    float tolerance;
    float error; /* the most among the spans that were accepted */
    kei_buffer *times;
    kei_buffer *values;
} reducer;

/* The largest errors of one animation, in the units of their settings. */
typedef struct totals {
    float errors[KE_TRACK_WEIGHTS + 1];
    size_t source_keys;
} totals;

static const float *value_at(const reducer *r, size_t key)
{
    return r->track.values + key * r->track.components;
}

/* The angle is four times the arc sine of half the chord; this is never below it. */
static float angle_between(const float a[4], const float b[4])
{
    const float sign = kei_quaternion_dot(a, b) < 0 ? -1.0f : 1.0f;
    float square = 0;
    for (int i = 0; i < 4; i++)
        square += (a[i] - sign * b[i]) * (a[i] - sign * b[i]);
    return 2 * sqrtf(square) * (1 + square / 12);
}

/* How far `key` is from the point `t` of the way between two others. */
static float error_at(const reducer *r, size_t from, size_t to, float t, size_t key)
{
    const float *a = value_at(r, from);
    const float *b = value_at(r, to);
    const float *wanted = value_at(r, key);
    if (r->track.path == KE_TRACK_ROTATION) {
        float between[4];
        kei_quaternion_slerp(a, b, t, between);
        return angle_between(between, wanted);
    }
    float square = 0;
    for (uint32_t i = 0; i < r->track.components; i++) {
        const float difference = a[i] + (b[i] - a[i]) * t - wanted[i];
        square += difference * difference;
    }
    return sqrtf(square);
}

/* The error of going straight from one key to another. It stops once past the tolerance. */
static float span_error(const reducer *r, size_t from, size_t to)
{
    const float *times = r->track.times;
    const bool steps = r->track.interpolation == KE_INTERPOLATION_STEP;
    float worst = 0;
    for (size_t key = from + 1; key < to && worst <= r->tolerance; key++) {
        const float t = steps ? 0 : (times[key] - times[from]) / (times[to] - times[from]);
        worst = fmaxf(worst, error_at(r, from, to, t, key));
    }
    return worst;
}

/* Doubles the span while it fits and then bisects, so a long straight run is not quadratic. */
static size_t farthest_key(reducer *r, size_t from)
{
    size_t good = from + 1;
    size_t bad = r->track.key_count;
    float error = 0;
    while (good + 1 < bad) {
        const size_t trial = KEI_MIN(good + (good - from), good + (bad - good) / 2);
        const float trial_error = span_error(r, from, trial);
        if (trial_error <= r->tolerance) {
            good = trial;
            error = trial_error;
        } else {
            bad = trial;
        }
    }
    r->error = fmaxf(r->error, error);
    return good;
}

static void keep_key(reducer *r, size_t key)
{
    kei_buffer_f32(r->times, r->track.times[key]);
    kei_buffer_append(r->values, value_at(r, key), r->track.components * sizeof(float));
}

static bool is_constant(reducer *r)
{
    const size_t size = r->track.components * sizeof(float);
    float worst = 0;
    for (size_t key = 1; key < r->track.key_count && worst <= r->tolerance; key++) {
        if (memcmp(value_at(r, key), value_at(r, 0), size) != 0)
            worst = fmaxf(worst, error_at(r, 0, 0, 0, key));
    }
    if (worst <= r->tolerance)
        r->error = worst;
    return worst <= r->tolerance;
}

static void reduce(reducer *r)
{
    const size_t count = r->track.key_count;
    if (r->track.interpolation == KE_INTERPOLATION_CUBIC && count > 1) {
        kei_buffer_append(r->times, r->track.times, count * sizeof(float));
        kei_buffer_append(r->values, r->track.values,
                          kei_track_value_count(&r->track) * sizeof(float));
        return;
    }
    keep_key(r, 0);
    if (is_constant(r))
        return;
    for (size_t key = 0; key + 1 < count;) {
        key = farthest_key(r, key);
        keep_key(r, key);
    }
}

/* Makes times rise strictly and rotations unit length, and a spline of one key a constant. */
static kei_source_track tidy(kei_arena *arena, kei_source_track track)
{
    float *times = kei_arena_copy(arena, track.times, track.key_count * sizeof(float));
    for (uint32_t i = 1; i < track.key_count; i++) {
        if (times[i] <= times[i - 1])
            times[i] = nextafterf(times[i - 1], FLT_MAX);
    }
    track.times = times;
    if (track.interpolation == KE_INTERPOLATION_CUBIC && track.key_count == 1) {
        track.interpolation = KE_INTERPOLATION_LINEAR;
        track.values += track.components;
    }
    if (track.path == KE_TRACK_ROTATION && track.interpolation != KE_INTERPOLATION_CUBIC) {
        float *values = kei_arena_copy(arena, track.values, track.key_count * sizeof(float[4]));
        for (size_t i = 0; i < track.key_count; i++)
            kei_quaternion_normalise(values + 4 * i);
        track.values = values;
    }
    return track;
}

/* What one of the track's units is in those of its setting. */
static float unit_of(const kei_model_source *model, const kei_source_track *track)
{
    const kei_source_node *node = &model->nodes[track->node];
    float unit = 1;
    if (track->path == KE_TRACK_TRANSLATION && node->parent != KE_NO_INDEX)
        unit = kei_matrix_stretch(&model->world[node->parent]);
    if (track->path == KE_TRACK_SCALE) {
        const float *scale = node->rest.scale;
        unit = 1 / fmaxf(fabsf(scale[0]), fmaxf(fabsf(scale[1]), fabsf(scale[2])));
    }
    return unit > 1e-6f && unit < 1e6f ? unit : 1;
}

static void write_track(kei_model_writer *writer, const kei_source_track *source,
                        const kei_model_settings *settings, totals *total)
{
    const float tolerances[] = { settings->translation_error, settings->rotation_error,
                                 settings->scale_error, settings->scale_error };
    const float unit = unit_of(writer->model, source);
    reducer r = {
        .track = tidy(writer->model->arena, *source),
        .tolerance = tolerances[source->path] / unit,
        .times = &writer->sections[KEI_ANIMATION_TIMES],
        .values = &writer->sections[KEI_ANIMATION_VALUES],
    };
    ke_animation_track track = {
        .node = source->node,
        .name = kei_writer_text(writer, writer->model->nodes[source->node].name),
        .path = (uint16_t)source->path,
        .interpolation = (uint16_t)r.track.interpolation,
        .components = source->components,
        .first_time = (uint32_t)KEI_LENGTH(r.times, float),
        .first_value = (uint32_t)KEI_LENGTH(r.values, float),
    };
    reduce(&r);
    track.key_count = (uint32_t)KEI_LENGTH(r.times, float) - track.first_time;
    track.error = r.error;
    KEI_PUSH(&writer->sections[KEI_ANIMATION_TRACKS], track);
    total->errors[source->path] = fmaxf(total->errors[source->path], r.error * unit);
    total->source_keys += source->key_count;
}

static void describe(kei_model_writer *writer, const totals *total, float duration)
{
    static const char *const keys[] = { "translationError", "rotationError", "scaleError",
                                        "weightError" };
    kei_buffer_format(&writer->info, "{\"keys\":%zu,\"sourceKeys\":%zu,\"duration\":",
                      KEI_LENGTH(&writer->sections[KEI_ANIMATION_TIMES], float),
                      total->source_keys);
    kei_buffer_json_float(&writer->info, duration, 6);
    for (size_t path = 0; path < KEI_COUNT(keys); path++) {
        const double factor = path == KE_TRACK_ROTATION ? 180 / KEI_PI : 1;
        kei_buffer_format(&writer->info, ",\"%s\":", keys[path]);
        kei_buffer_json_float(&writer->info, total->errors[path] * factor, 4);
    }
    kei_buffer_u8(&writer->info, '}');
}

/* Tracks are written in the order of their nodes, and the last of two for one property wins. */
static void emit_animation(kei_model_source *model, const kei_source_animation *animation,
                           const kei_model_settings *settings, const kei_source_track **slots)
{
    const size_t paths = KE_TRACK_WEIGHTS + 1;
    kei_model_writer writer = { model, "animation", KEI_ANIMATION_MAGIC,
                                .section_count = KEI_ANIMATION_SECTIONS };
    kei_animation_summary summary = { 0 };
    totals total = { 0 };
    for (uint32_t i = 0; i < animation->track_count; i++) {
        const kei_source_track *track = &animation->tracks[i];
        slots[track->node * paths + track->path] = track;
        summary.duration = fmaxf(summary.duration, track->times[track->key_count - 1]);
    }
    for (size_t i = 0; i < model->node_count * paths; i++) {
        if (slots[i])
            write_track(&writer, slots[i], settings, &total);
        slots[i] = NULL;
    }
    KEI_PUSH(&writer.sections[KEI_ANIMATION_SUMMARY], summary);
    describe(&writer, &total, summary.duration);
    kei_writer_emit(&writer, animation->item.label);
}

void kei_model_emit_animations(kei_model_source *model, const kei_model_settings *settings)
{
    const kei_source_track **slots =
        KEI_NEW(model->arena, const kei_source_track *, (KE_TRACK_WEIGHTS + 1) * model->node_count);
    for (uint32_t i = 0; i < model->animation_count; i++)
        emit_animation(model, &model->animations[i], settings, slots);
}
