/* Band-limited interpolation with a Kaiser-windowed sinc (J. O. Smith, "Digital Audio Resampling
 * Home Page"). It is ours for two reasons: the sums have one order on every processor, and a loop
 * must be resampled as the periodic signal that it is, to a whole number of frames. */
#include "cookers/audio/sound.h"
#include "runtime/bytes.h"

#include <math.h>

enum {
    HALF_WIDTH = 64, /* of the filter, in frames of the lower rate */
    PHASES = 256,    /* between two input frames; the filter is interpolated between them */
    LANES = 8,       /* independent sums, which the compiler keeps in vectors */
    WINDOW = 16384,  /* input frames that one task looks at */
};

/* Flat up to 0.9 of the lower Nyquist frequency, and 100 dB down from that frequency on. */
static const double cutoff = 0.95;
static const double kaiser_beta = 10;

typedef struct filter {
    size_t taps;    /* a multiple of LANES */
    float *weights; /* PHASES + 1 rows of them */
} filter;

/* sin(pi x) / (pi x), by a series, since libm's last bits vary with the processor. */
static double sinc(double x)
{
    if (x == 0)
        return 1;
    const double angle = M_PI * (x - 2 * floor(x / 2 + 0.5));
    double term = angle;
    double sine = angle;
    for (int n = 2; n < 26; n += 2) {
        term *= -angle * angle / (n * (n + 1));
        sine += term;
    }
    return sine / (M_PI * x);
}

static double bessel_i0(double x)
{
    double term = 1;
    double sum = 1;
    for (int n = 1; n < 24; n++) {
        term *= x * x / (4 * n * n);
        sum += term;
    }
    return sum;
}

/* `step` is input frames for each output frame. */
static filter design_filter(ke_job *job, double step)
{
    const double stretch = KEI_MAX(step, 1);
    const double reach = HALF_WIDTH * stretch;
    const size_t half = (size_t)ceil(reach / LANES) * LANES;
    const double scale = cutoff / stretch / bessel_i0(kaiser_beta);
    const filter made = { 2 * half, ke_job_alloc(job, (PHASES + 1) * 2 * half, sizeof(float)) };
    for (size_t phase = 0; phase <= PHASES; phase++) {
        for (size_t tap = 0; tap < made.taps; tap++) {
            const double distance = (double)tap + 1 - (double)half - (double)phase / PHASES;
            const double inside = 1 - distance * distance / (reach * reach);
            const double window = inside > 0 ? bessel_i0(kaiser_beta * sqrt(inside)) : 0;
            made.weights[phase * made.taps + tap] =
                (float)(scale * window * sinc(distance * cutoff / stretch));
        }
    }
    return made;
}

static float dot(const float *a, const float *b, size_t count)
{
    float sums[LANES] = { 0 };
    for (size_t i = 0; i < count; i += LANES) {
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    }
    return (sums[0] + sums[4]) + (sums[1] + sums[5]) + (sums[2] + sums[6]) + (sums[3] + sums[7]);
}

/* The signal at `fraction` past the last of the first half of `frames`. */
static float interpolate(const filter *with, const float *frames, double fraction)
{
    const size_t phase = (size_t)(fraction * PHASES);
    const float between = (float)(fraction * PHASES - (double)phase);
    const float *weights = with->weights + phase * with->taps;
    const float early = dot(frames, weights, with->taps);
    if (between == 0)
        return early;
    return early + between * (dot(frames, weights + with->taps, with->taps) - early);
}

/* A run of output frames that are evenly spaced in the input. */
typedef struct stretch {
    const kei_sound *input;
    const filter *filter;
    float *output;
    size_t count;
    double position; /* of the first, in the input */
    double step;
    bool periodic; /* the input is its loop, repeated for ever both ways */
    size_t task_frames;
} stretch;

static float input_sample(const stretch *part, int64_t frame, uint32_t channel)
{
    const ke_audio_info *info = &part->input->info;
    if (part->periodic) {
        const int64_t start = (int64_t)info->loop_start;
        const int64_t length = (int64_t)info->loop_end - start;
        frame = start + ((frame - start) % length + length) % length;
    }
    const bool inside = frame >= 0 && frame < (int64_t)info->frames;
    return inside ? part->input->samples[(size_t)frame * info->channels + channel] : 0;
}

static void resample_task(void *context, size_t index)
{
    const stretch *part = context;
    const uint32_t channels = part->input->info.channels;
    const size_t first = index * part->task_frames;
    const size_t end = KEI_MIN(first + part->task_frames, part->count);
    const double origin = floor(part->position + (double)first * part->step);
    const double last = floor(part->position + (double)(end - 1) * part->step);
    const size_t span = (size_t)(last - origin) + part->filter->taps;
    const int64_t window_start = (int64_t)origin + 1 - (int64_t)(part->filter->taps / 2);
    float window[WINDOW] = { 0 };
    for (uint32_t channel = 0; channel < channels; channel++) {
        for (size_t i = 0; i < span; i++)
            window[i] = input_sample(part, window_start + (int64_t)i, channel);
        for (size_t frame = first; frame < end; frame++) {
            const double position = part->position + (double)frame * part->step;
            const double whole = floor(position);
            part->output[frame * channels + channel] =
                interpolate(part->filter, window + (size_t)(whole - origin), position - whole);
        }
    }
}

static void resample_stretch(ke_job *job, stretch part, const kei_sound *output, uint64_t first,
                             uint64_t end)
{
    part.output = output->samples + first * output->info.channels;
    part.count = (size_t)(end - first);
    part.task_frames = 1 + (size_t)((double)(WINDOW - part.filter->taps - 2) / part.step);
    ke_job_parallel(job, (part.count + part.task_frames - 1) / part.task_frames, resample_task,
                    &part);
}

static uint64_t scale_frames(uint64_t frames, double step)
{
    return (uint64_t)floor((double)frames / step + 0.5);
}

ke_status kei_sound_resample(ke_job *job, kei_sound *sound, uint32_t rate, ke_error *err)
{
    const kei_sound input = *sound;
    const ke_audio_info *old = &input.info;
    const double step = (double)old->rate / rate;
    const uint64_t old_loop = old->loop_end - old->loop_start;
    const uint64_t loop = old_loop ? KEI_MAX(scale_frames(old_loop, step), 1) : 0;

    ke_audio_info *info = &sound->info;
    info->rate = rate;
    info->loop_start = scale_frames(old->loop_start, step);
    info->loop_end = info->loop_start + loop;
    info->frames = info->loop_end + scale_frames(old->frames - old->loop_end, step);
    const ke_status status = kei_sound_allocate(job, sound, err);
    if (status != KE_OK)
        return status;

    const filter made = design_filter(job, step);
    stretch part = { .input = &input, .filter = &made, .step = step };
    part.position = (double)old->loop_start - (double)info->loop_start * step;
    resample_stretch(job, part, sound, 0, info->loop_start);
    part.position = (double)old->loop_end;
    resample_stretch(job, part, sound, info->loop_end, info->frames);
    if (loop == 0)
        return KE_OK;
    /* Rounding the loop's length changes its pitch by up to half a frame in each period. */
    part.position = (double)old->loop_start;
    part.step = (double)old_loop / (double)loop;
    part.periodic = true;
    resample_stretch(job, part, sound, info->loop_start, info->loop_end);
    return KE_OK;
}
