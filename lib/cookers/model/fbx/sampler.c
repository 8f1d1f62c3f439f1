#include "cookers/model/fbx/sampler.h"

#include "base/buffer.h"
#include "cookers/model/scene/limits.h"
#include "cookers/model/scene/tracks.h"
#include "runtime/model/hermite.h"
#include "runtime/model/quaternion.h"

#include <math.h>

/* Of a value's size: floats cannot follow a curve more closely. */
#define NOISE 2e-6f

#define LONGEST_FRAME 0.09 /* seconds */

enum {
    DEPTH_LIMIT = 40
};

/* A row has a value, or a tangent, for every channel. */
typedef struct sampler {
    kei_model_source *model;
    const kei_fbx_signal *signal;
    double start;
    size_t width;
    kei_buffer times;
    kei_buffer keys; /* three rows each */

    double time;    /* of the last key */
    float *pair;    /* that key and the one that is being tried */
    float *probes;  /* two rows */
    float *targets; /* a row for each depth */
} sampler;

/* The rows of `pair`. */
enum {
    FROM_IN,
    FROM,
    FROM_OUT,
    TO_IN,
    TO,
    TO_OUT
};

static float *row(const sampler *s, int which)
{
    return s->pair + which * s->width;
}

static bool is_same(const sampler *s, const float *a, const float *b)
{
    return memcmp(a, b, s->width * sizeof *a) == 0;
}

/* A spline blends a quaternion's components, so each takes the sign that is nearer the last key. */
static void align(const sampler *s, float *values)
{
    const float *last = row(s, FROM);
    for (uint32_t i = 0; i < s->signal->channel_count; i++) {
        const kei_fbx_channel *channel = &s->signal->channels[i];
        const bool flips =
            channel->path == KE_TRACK_ROTATION && kei_quaternion_dot(last, values) < 0;
        for (int c = 0; flips && c < 4; c++)
            values[c] = -values[c];
        last += channel->components;
        values += channel->components;
    }
}

static void evaluate(const sampler *s, double time, float *values)
{
    s->signal->evaluate(s->signal->user, time, values);
    align(s, values);
}

static void write_key(sampler *s)
{
    if (KEI_LENGTH(&s->times, float) == KEI_FBX_SAMPLE_LIMIT)
        kei_model_error(s->model, NULL, "a take needs more keys for one node than the limit of %u",
                        KEI_FBX_SAMPLE_LIMIT);
    if (!kei_model_spend(s->model, 3 * s->width + s->signal->curve_count, sizeof(float)))
        return;
    kei_buffer_f32(&s->times, (float)(s->time - s->start));
    kei_buffer_append(&s->keys, s->pair, 3 * s->width * sizeof(float));
}

/* The key that was tried becomes the last. */
static void take_key(sampler *s, double time)
{
    write_key(s);
    memcpy(row(s, FROM_IN), row(s, TO_IN), 3 * s->width * sizeof(float));
    s->time = time;
}

/* Goes on in a straight line, or with a `pace` of 0 starting and ending at rest. */
static void take_straight(sampler *s, double time, double pace)
{
    for (size_t i = 0; i < s->width; i++) {
        const double rise = (double)row(s, TO)[i] - row(s, FROM)[i];
        row(s, FROM_OUT)[i] = row(s, TO_IN)[i] = (float)(pace * rise / (time - s->time));
    }
    take_key(s, time);
}

/* Sets the tangents of the cubic that also passes through the points at each third. */
static void fit(sampler *s, double span)
{
    const float *thirds[] = { s->probes, s->probes + s->width };
    evaluate(s, s->time + span / 3, s->probes);
    evaluate(s, s->time + span * 2 / 3, s->probes + s->width);
    for (size_t i = 0; i < s->width; i++) {
        const double from = row(s, FROM)[i];
        const double first = thirds[0][i] - from;
        const double second = thirds[1][i] - from;
        const double whole = row(s, TO)[i] - from;
        row(s, FROM_OUT)[i] = (float)((9 * first - 4.5 * second + whole) / span);
        row(s, TO_IN)[i] = (float)((4.5 * first - 9 * second + 5.5 * whole) / span);
    }
}

/* `margin` is the share of the tolerance that this point may use. */
static bool is_near(const sampler *s, const float *wanted, float *fitted, float margin)
{
    for (uint32_t i = 0; i < s->signal->channel_count; i++) {
        const kei_fbx_channel *channel = &s->signal->channels[i];
        if (channel->path == KE_TRACK_ROTATION)
            kei_quaternion_normalise(fitted);
        float size = 0;
        for (uint32_t c = 0; c < channel->components; c++)
            size += fabsf(wanted[c]);
        if (kei_track_distance(channel->path == KE_TRACK_ROTATION, wanted, fitted,
                               channel->components) >
            KEI_MAX(margin * channel->tolerance, NOISE * size))
            return false;
        wanted += channel->components;
        fitted += channel->components;
    }
    return true;
}

/* Such a cubic strays most near its ends, and a little over half as far in the middle, which is
 * test enough within one frame. No whole number of turns is back at its start at all three. */
static bool fits(sampler *s, double span, bool between_frames)
{
    static const struct {
        float share;
        float margin;
    } probes[] = { { 0.5f, 0.5f }, { 0.127f, 0.9f }, { 0.873f, 0.9f } };
    float *fitted = s->probes + s->width;
    fit(s, span);
    const size_t count = between_frames ? 1 : KEI_COUNT(probes);
    for (size_t i = 0; i < count; i++) {
        evaluate(s, s->time + probes[i].share * span, s->probes);
        kei_hermite(row(s, FROM), row(s, TO), s->width, probes[i].share, (float)span, fitted);
        if (!is_near(s, s->probes, fitted, probes[i].margin))
            return false;
    }
    return true;
}

/* A stepped key, for which halving would take twenty rounds. */
static bool holds_until(sampler *s, double time)
{
    evaluate(s, time, s->probes);
    if (!is_same(s, s->probes, row(s, FROM)))
        return false;
    evaluate(s, s->time + 0.4321 * (time - s->time), s->probes);
    return is_same(s, s->probes, row(s, FROM));
}

/* Adds keys up to `time`, whose value is in the row of `depth`. Halving also closes in on a jump.
 */
static void advance(sampler *s, double time, unsigned depth)
{
    const kei_fbx_signal *signal = s->signal;
    const double span = time - s->time;
    const double instant = kei_instant_at(time - s->start);
    const bool between_frames = depth == 0 && span <= LONGEST_FRAME;
    float *target = s->targets + depth * s->width;
    align(s, target);
    memcpy(row(s, TO), target, s->width * sizeof *target);
    if (span < 2 * instant || depth == DEPTH_LIMIT || s->model->failed) {
        take_straight(s, time, 0);
    } else if (fits(s, span, between_frames)) {
        take_key(s, time);
    } else if (holds_until(s, time - instant)) {
        memcpy(row(s, TO), row(s, FROM), s->width * sizeof *target);
        take_straight(s, time - instant, 0);
        advance(s, time, depth);
    } else if (between_frames && signal->cuts_across &&
               signal->cuts_across(signal->user, s->time, time)) {
        take_straight(s, time, 1);
    } else {
        evaluate(s, time - span / 2, target + s->width);
        advance(s, time - span / 2, depth + 1);
        memcpy(target + s->width, target, s->width * sizeof *target);
        advance(s, time, depth + 1);
    }
}

double kei_fbx_signal_next_key(const kei_fbx_signal *signal, double time, double stop)
{
    double next = stop;
    for (uint32_t i = 0; i < signal->curve_count; i++) {
        const double key = kei_fbx_curve_next_key(signal->curves[i], time);
        next = key > time && key < next ? key : next;
    }
    return next;
}

static void add_tracks(const sampler *s, kei_source_animation *animation)
{
    kei_arena *arena = s->model->arena;
    const size_t count = KEI_LENGTH(&s->times, float);
    const float *times = kei_arena_copy(arena, s->times.data, s->times.size);
    const float *column = KEI_ITEMS(&s->keys, float);
    for (uint32_t i = 0; i < s->signal->channel_count; i++) {
        const kei_fbx_channel *channel = &s->signal->channels[i];
        const size_t width = channel->components;
        float *values = kei_arena_alloc(arena, 3 * count, width * sizeof(float));
        for (size_t at = 0; at < 3 * count; at++)
            memcpy(values + at * width, column + at * s->width, width * sizeof(float));
        column += width;
        if (kei_first_non_finite(values, 3 * count * width) < 3 * count * width)
            kei_model_error(s->model, NULL, "animation \"%s\" has NaN or infinity",
                            animation->item.name);
        const kei_source_track track = {
            .node = channel->node,
            .path = channel->path,
            .interpolation = KE_INTERPOLATION_CUBIC,
            .components = channel->components,
            .key_count = (uint32_t)count,
            .times = times,
            .values = values,
        };
        kei_clip_append_track(arena, animation, track);
    }
}

void kei_fbx_sample(kei_model_source *model, const kei_fbx_signal *signal, double start,
                    double stop, kei_source_animation *animation)
{
    sampler s = { .model = model, .signal = signal, .start = start, .time = start };
    for (uint32_t i = 0; i < signal->channel_count; i++)
        s.width += signal->channels[i].components;
    kei_arena scratch = kei_arena_like(model->arena);
    s.pair = KEI_NEW(&scratch, float, (TO_OUT + 1) * s.width);
    s.probes = KEI_NEW(&scratch, float, 2 * s.width);
    s.targets = KEI_NEW(&scratch, float, (DEPTH_LIMIT + 1) * s.width);
    signal->evaluate(signal->user, start, row(&s, FROM));
    while (s.time < stop && !model->failed) {
        const double time = kei_fbx_signal_next_key(signal, s.time, stop);
        evaluate(&s, time, s.targets);
        advance(&s, time, 0);
    }
    write_key(&s);
    if (s.times.failed || s.keys.failed)
        kei_model_error(model, NULL, "out of memory");
    if (!model->failed)
        add_tracks(&s, animation);
    kei_buffer_free(&s.times);
    kei_buffer_free(&s.keys);
    kei_arena_free(&scratch);
}
