/* Sampling is quick only where all of a track's reading is inlined into one function. */
#include "runtime/model/packed.h"

#include "formats/key_runs.h"
#include "runtime/bytes.h"
#include "runtime/model/animation.h"
#include "runtime/model/spaces.h"

kei_packed_clip kei_packed_clip_of(const ke_animation *animation)
{
    uint32_t size = 0;
    uint32_t time_size = 0;
    const uint8_t *start = kei_animation_section(animation, KEI_ANIMATION_PACKED, &size);
    const float *times = kei_animation_section(animation, KEI_ANIMATION_FRAMES, &time_size);
    return (kei_packed_clip){ start, start + size - KEI_PACKED_PADDING, times,
                              time_size / (uint32_t)sizeof(float) };
}

/* Headers -------------------------------------------------------------------------------------- */

KEI_SPECIALISED uint32_t read_number(const uint8_t **at)
{
    uint8_t byte = *(*at)++;
    uint32_t number = byte & 0x7f;
    for (unsigned shift = 7; byte >= 0x80 && shift < 32; shift += 7) {
        byte = *(*at)++;
        number |= (uint32_t)(byte & 0x7f) << shift;
    }
    return number;
}

KEI_SPECIALISED unsigned bit_count(unsigned nibble)
{
    return (unsigned)(UINT64_C(0x4332322132212110) >> 4 * nibble & 15);
}

KEI_SPECIALISED bool is_constant(const kei_packed_track *track)
{
    return (track->form & KEI_PACKED_SHAPE) == KEI_PACKED_CONSTANT;
}

KEI_SPECIALISED uint32_t implied_of(const kei_packed_track *track)
{
    return track->form & KEI_PACKED_IMPLIES ? track->form >> 4 & 3u : KEI_NONE_IMPLIED;
}

/* Reads the rest of the header of a track that has keys, from `at`. */
KEI_SPECIALISED void read_moving(const uint8_t *at, kei_packed_track *track)
{
    if (track->path == KE_TRACK_WEIGHTS)
        track->components = read_number(&at) & 0xffff;
    track->interpolation = (ke_interpolation)(track->form & KEI_PACKED_SHAPE);
    track->key_count = read_number(&at);
    track->frame_bits = *at++ & 31;
    const uint32_t rows = track->interpolation == KE_INTERPOLATION_CUBIC ? 3 : 1;
    track->column_count = rows * track->components - (implied_of(track) != KEI_NONE_IMPLIED);
    if (!(track->form & KEI_PACKED_FLOATS)) {
        track->exponents[0] = (int8_t)*at++;
        track->exponents[1] = (int8_t)(rows == 3 ? *at++ : 0);
    }
    track->columns = at;
}

/* Reads the header at `track->next`, which the padding keeps within the clip. */
KEI_SPECIALISED void read_header(kei_packed_track *track)
{
    const uint8_t *at = track->next;
    track->starts_node = track->paths_left == 0;
    if (track->starts_node) {
        track->node += read_number(&at);
        const uint32_t both = read_number(&at);
        track->spaces = both >> 4;
        track->paths_left = both & 15;
    }
    static const uint8_t lowest_bits[16] = { 3, 0, 1, 0, 2, 0, 1, 0, 3, 0, 1, 0, 2, 0, 1, 0 };
    const unsigned paths = track->paths_left;
    track->paths_left = (uint8_t)(paths & (paths - 1));
    track->path = (ke_track_path)lowest_bits[paths];
    track->components = track->path == KE_TRACK_ROTATION ? 4 : 3;
    track->form = *at++;
    track->columns = at;
    if (!is_constant(track))
        read_moving(at, track);
}

KEI_SPECIALISED size_t columns_size(const kei_packed_track *track)
{
    return track->form & KEI_PACKED_FLOATS ? 0 : sizeof(uint32_t) * track->column_count;
}

static uint64_t count_bits(const kei_packed_track *track)
{
    const uint64_t anchors = kei_anchor_count(track->key_count);
    uint64_t bits = (uint64_t)track->key_count * track->frame_bits;
    if (track->form & KEI_PACKED_FLOATS)
        return bits + (uint64_t)track->key_count * track->column_count * 32;
    for (size_t i = 0; i < track->column_count; i++) {
        const uint32_t column = kei_load_u32(track->columns + sizeof column * i);
        bits += anchors * (column & 31) + (track->key_count - anchors) * (column >> 5 & 31);
    }
    return bits;
}

/* Of all that follows its header. The headers of its columns must lie within the clip. */
static uint64_t size_of(kei_packed_track track)
{
    if (is_constant(&track))
        return sizeof(float) * bit_count(track.form >> 4);
    return columns_size(&track) + (count_bits(&track) + 7) / 8;
}

bool kei_packed_next(const kei_packed_clip *clip, kei_packed_track *track)
{
    if (track->next >= clip->end)
        return false;
    track->interpolation = KE_INTERPOLATION_LINEAR;
    track->key_count = 1;
    track->column_count = 0;
    read_header(track);
    const size_t left = (size_t)(clip->end - track->columns);
    if (track->columns > clip->end || columns_size(track) > left || size_of(*track) > left)
        return false;
    track->next = track->columns + size_of(*track);
    return true;
}

/* Keys ----------------------------------------------------------------------------------------- */

/* A key and the next, which are read together, column by column. */
typedef struct span {
    const uint8_t *data;   /* the track's bits */
    uint64_t bit;          /* where the next column starts */
    const uint8_t *column; /* and its header */
    uint32_t key;
    uint64_t anchor; /* the one at or before them */
    uint64_t anchor_count;
    uint64_t residual; /* the first that either has */
    uint64_t residual_count;
    int32_t shares[2];  /* of the next anchor in each, from 0 to 256 */
    int32_t between[2]; /* all ones for a key that is no anchor */
} span;

KEI_SPECIALISED const uint8_t *data_of(const kei_packed_track *track)
{
    return track->columns + columns_size(track);
}

/* At least 57 bits. */
KEI_SPECIALISED uint64_t bits_at(const uint8_t *data, uint64_t bit)
{
    return kei_load_u64(data + bit / 8) >> bit % 8;
}

KEI_SPECIALISED uint32_t mask_of(unsigned bit_count)
{
    return (1u << bit_count) - 1;
}

KEI_SPECIALISED uint32_t frame_of(const kei_packed_track *track, uint32_t key)
{
    const unsigned width = track->frame_bits;
    return width ? (uint32_t)bits_at(data_of(track), (uint64_t)key * width) & mask_of(width) : key;
}

KEI_SPECIALISED float time_of(const kei_packed_clip *clip, const kei_packed_track *track,
                              uint32_t key)
{
    const uint32_t frame = frame_of(track, key);
    return clip->times[KEI_MIN(frame, clip->time_count - 1)];
}

/* The last key at or before a frame, or else the first; but never the last of several. */
KEI_SPECIALISED uint32_t find_span(const kei_packed_track *track, uint32_t frame)
{
    uint32_t count = KEI_MAX(track->key_count, 2) - 1;
    if (track->frame_bits == 0)
        return KEI_MIN(frame, count - 1);
    uint32_t key = 0;
    while (count > 1) {
        const uint32_t half = count / 2;
        key += frame_of(track, key + half) <= frame ? half : 0;
        count -= half;
    }
    return key;
}

KEI_SPECIALISED span span_at(const kei_packed_track *track, uint32_t key)
{
    const uint32_t place = key % KEI_ANCHOR_SPACING;
    const int32_t next_share = kei_anchor_share(key - place, place + 1, track->key_count);
    return (span){
        .data = data_of(track),
        .bit = (uint64_t)track->key_count * track->frame_bits,
        .column = track->columns,
        .key = key,
        .anchor = key / KEI_ANCHOR_SPACING,
        .anchor_count = kei_anchor_count(track->key_count),
        .residual = key - key / KEI_ANCHOR_SPACING - (place > 0),
        .residual_count = track->key_count - kei_anchor_count(track->key_count),
        .shares = { kei_anchor_share(key - place, place, track->key_count), next_share },
        .between = { place > 0 ? -1 : 0, next_share & 255 ? -1 : 0 },
    };
}

KEI_SPECIALISED float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

KEI_SPECIALISED void read_floats(const kei_packed_track *track, span *at, float pair[2])
{
    const uint64_t first = at->bit + UINT64_C(32) * at->key;
    pair[0] = float_of((uint32_t)bits_at(at->data, first));
    pair[1] = track->key_count > 1 ? float_of((uint32_t)bits_at(at->data, first + 32)) : pair[0];
    at->bit += UINT64_C(32) * track->key_count;
}

KEI_SPECIALISED void read_steps(span *at, int exponent, float pair[2])
{
    const uint32_t column = kei_load_u32(at->column);
    const unsigned anchor_bits = column & 31;
    const unsigned residual_bits = column >> 5 & 31;
    const uint64_t residuals_start = at->bit + at->anchor_count * anchor_bits;
    const uint64_t anchors = bits_at(at->data, at->bit + at->anchor * anchor_bits);
    uint64_t residuals = bits_at(at->data, residuals_start + at->residual * residual_bits);
    const int64_t base = ((int64_t)(column >> 10) - KEI_BASE_BIAS) * KEI_BASE_UNIT;
    const int64_t from = base + (int64_t)(anchors & mask_of(anchor_bits));
    const int64_t to = base + (int64_t)(anchors >> anchor_bits & mask_of(anchor_bits));
    const uint32_t mask = mask_of(residual_bits);
    KEI_UNROLLED
    for (int i = 0; i < 2; i++) {
        const int64_t residual = ((int64_t)(residuals & mask) - (mask + 1) / 2) & at->between[i];
        const int64_t steps = kei_between_anchors(from, to, at->shares[i]) + residual;
        pair[i] = (float)steps * float_of((uint32_t)(127 + exponent) << 23);
        residuals >>= residual_bits & (unsigned)at->between[i];
    }
    at->bit = residuals_start + at->residual_count * residual_bits;
    at->column += sizeof column;
}

KEI_SPECIALISED void read_column(const kei_packed_track *track, span *at, bool is_tangent,
                                 float pair[2])
{
    if (track->form & KEI_PACKED_FLOATS)
        read_floats(track, at, pair);
    else
        read_steps(at, is_tangent ? track->exponents[1] : track->exponents[0], pair);
}

/* Of a number from 1/64 to 1, with no libm. Halving the exponent guesses 1 / sqrt to 4%. */
KEI_SPECIALISED float square_root(float square)
{
    uint32_t bits;
    memcpy(&bits, &square, sizeof bits);
    float inverse = float_of(0x5f375a86 - bits / 2);
    inverse *= 1.5f - 0.5f * square * inverse * inverse;
    inverse *= 1.5f - 0.5f * square * inverse * inverse;
    const float root = square * inverse;
    return root + 0.5f * inverse * (square - root * root);
}

KEI_SPECIALISED void read_rotations(const kei_packed_track *track, span *at, float both[2][4])
{
    const uint32_t implied = implied_of(track);
    float rests[2] = { 1, 1 };
    for (uint32_t i = 0; i < track->column_count; i++) {
        float pair[2];
        read_column(track, at, false, pair);
        KEI_UNROLLED
        for (int key = 0; key < 2; key++) {
            both[key][i + (i >= implied)] = pair[key];
            rests[key] -= pair[key] * pair[key];
        }
    }
    if (implied == KEI_NONE_IMPLIED)
        return;
    for (int key = 0; key < 2; key++)
        rests[key] = square_root(KEI_MAX(rests[key], 0x1p-12f));
    both[0][implied] = rests[0];
    both[1][implied] = rests[1];
}

/* A component's in-tangent, value and out-tangent at one key, and then at the next. */
KEI_SPECIALISED void read_spline(const kei_packed_track *track, span *at, float keys[6])
{
    for (int row = 0; row < 3; row++) {
        float pair[2];
        read_column(track, at, row != 1, pair);
        keys[row] = pair[0];
        keys[3 + row] = pair[1];
    }
}

/* Gives where the track ends. */
KEI_SPECIALISED const uint8_t *read_constant(const kei_packed_track *track, float *out)
{
    const uint8_t *at = track->columns;
    const unsigned stored = track->form >> 4;
    const float otherwise = kei_default_component(track->path, 0);
    KEI_UNROLLED
    for (unsigned c = 0; c < 3; c++) {
        out[c] = stored >> c & 1 ? kei_load_f32(at) : otherwise;
        at += sizeof(float) * (stored >> c & 1);
    }
    if (track->path == KE_TRACK_ROTATION) {
        out[3] = stored >> 3 ? kei_load_f32(at) : kei_default_component(track->path, 3);
        at += sizeof(float) * (stored >> 3);
    }
    return at;
}

float kei_packed_key(const kei_packed_clip *clip, const kei_packed_track *track, uint32_t key,
                     float *out)
{
    if (is_constant(track)) {
        read_constant(track, out);
        return 0;
    }
    const uint32_t first = KEI_MIN(key, KEI_MAX(track->key_count, 2) - 2);
    const size_t which = key - first;
    const size_t rows = track->interpolation == KE_INTERPOLATION_CUBIC ? 3 : 1;
    span at = span_at(track, first);
    if (implied_of(track) != KEI_NONE_IMPLIED) {
        float both[2][4];
        read_rotations(track, &at, both);
        memcpy(out, both[which], sizeof *both);
        return time_of(clip, track, key);
    }
    for (size_t i = 0; i < track->column_count; i++) {
        float pair[2];
        read_column(track, &at, rows == 3 && i % 3 != 1, pair);
        out[i % rows * track->components + i / rows] = pair[which];
    }
    return time_of(clip, track, key);
}

/* Sampling ------------------------------------------------------------------------------------- */

/* Gives where the track ends, which reading its columns has found. */
KEI_SPECIALISED const uint8_t *sample_moving(const kei_packed_clip *clip,
                                             const kei_packed_track *track, uint32_t frame,
                                             float seconds, float *out)
{
    span at = span_at(track, find_span(track, frame));
    const float start = time_of(clip, track, at.key);
    const float end = time_of(clip, track, at.key + (track->key_count > 1));
    float t = seconds >= end ? 1 : 0;
    if (seconds > start && seconds < end && track->interpolation != KE_INTERPOLATION_STEP)
        t = (seconds - start) / (end - start);

    if (track->interpolation == KE_INTERPOLATION_CUBIC) {
        for (uint32_t c = 0; c < track->components; c++) {
            float keys[6];
            read_spline(track, &at, keys);
            kei_hermite(keys + 1, keys + 4, 1, t, end - start, &out[c]);
        }
        if (track->path == KE_TRACK_ROTATION)
            kei_quaternion_normalise(out);
    } else if (track->path == KE_TRACK_ROTATION) {
        float both[2][4] = { 0 };
        read_rotations(track, &at, both);
        kei_quaternion_slerp(both[0], both[1], t, out);
    } else {
        for (uint32_t c = 0; c < track->components; c++) {
            float pair[2];
            read_column(track, &at, false, pair);
            out[c] = t < 1 ? pair[0] + (pair[1] - pair[0]) * t : pair[1];
        }
    }
    return at.data + (at.bit + 7) / 8;
}

void kei_packed_sample(const ke_animation *animation, const ke_model *model,
                       const uint32_t *binding, float seconds, ke_transform *pose, float *weights)
{
    const kei_packed_clip clip = kei_packed_clip_of(animation);
    const kei_track_spaces *spaces = kei_animation_section(animation, KEI_ANIMATION_SPACES, NULL);
    const uint32_t frame = kei_find_key(clip.times, clip.time_count, seconds);
    kei_packed_track track = kei_packed_start(&clip);
    for (uint32_t i = 0; track.next && i < animation->track_count; i++) {
        read_header(&track);
        const uint32_t node = binding ? binding[i] : track.node;
        float *out = kei_driven_by(model, node, track.path, track.components, pose, weights);
        if (!out) {
            track.next = track.columns + size_of(track);
            continue;
        }
        track.next = is_constant(&track) ? read_constant(&track, out)
                                         : sample_moving(&clip, &track, frame, seconds, out);
        if (binding)
            kei_convert_track(&spaces[track.spaces], track.path, model, node, &pose[node]);
    }
}
