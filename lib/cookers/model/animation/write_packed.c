/* Tracks as columns of bits, which only the runtime's sampler reads. */
#include "base/hash.h"
#include "cookers/model/animation/timeline.h"
#include "cookers/model/animation/write.h"
#include "formats/packed_clip.h"

typedef struct packer {
    kei_clip_writer *writer;
    kei_buffer *out;
    kei_timeline timeline;
    kei_table known_spaces;
    uint64_t pending; /* bits that do not yet fill a byte */
    unsigned pending_count;
} packer;

static void put_number(packer *p, uint32_t number)
{
    for (; number >= 0x80; number >>= 7)
        kei_buffer_u8(p->out, (uint8_t)(number | 0x80));
    kei_buffer_u8(p->out, (uint8_t)number);
}

static void put_bits(packer *p, uint32_t value, unsigned count)
{
    p->pending |= (uint64_t)value << p->pending_count;
    for (p->pending_count += count; p->pending_count >= 8; p->pending_count -= 8) {
        kei_buffer_u8(p->out, (uint8_t)p->pending);
        p->pending >>= 8;
    }
}

static unsigned bits_for(uint64_t most)
{
    unsigned bits = 0;
    while (most >> bits)
        bits++;
    return bits;
}

/* Columns -------------------------------------------------------------------------------------- */

/* One component, or one of its tangents, through all the keys. */
typedef struct column {
    const float *first;
    size_t stride;
    uint32_t key_count;
    float step;
    int64_t base;
    unsigned anchor_bits;
    unsigned residual_bits;
} column;

static int64_t code_at(const column *c, uint32_t key)
{
    return (int64_t)(c->first[key * c->stride] / c->step) - c->base;
}

static bool is_anchor(const column *c, uint32_t key)
{
    return key % KEI_ANCHOR_SPACING == 0 || key + 1 == c->key_count;
}

static int64_t residual_at(const column *c, uint32_t key)
{
    const uint32_t from = key - key % KEI_ANCHOR_SPACING;
    const uint32_t to = KEI_MIN(from + KEI_ANCHOR_SPACING, c->key_count - 1);
    const int32_t share = kei_anchor_share(from, key - from, c->key_count);
    return code_at(c, key) - kei_between_anchors(code_at(c, from), code_at(c, to), share);
}

static void fit_column(column *c)
{
    int64_t least = INT64_MAX;
    for (uint32_t key = 0; key < c->key_count; key++)
        least = is_anchor(c, key) ? KEI_MIN(least, code_at(c, key)) : least;
    c->base =
        ((least + KEI_BASE_BIAS * KEI_BASE_UNIT) / KEI_BASE_UNIT - KEI_BASE_BIAS) * KEI_BASE_UNIT;
    uint64_t anchors = 0;
    uint64_t residuals = 0;
    for (uint32_t key = 0; key < c->key_count; key++) {
        const int64_t residual = is_anchor(c, key) ? 0 : residual_at(c, key);
        anchors |= is_anchor(c, key) ? (uint64_t)code_at(c, key) : 0;
        residuals |= (uint64_t)(residual < 0 ? -2 * residual - 1 : 2 * residual);
    }
    c->anchor_bits = bits_for(anchors);
    c->residual_bits = bits_for(residuals);
}

static void put_column(packer *p, const column *c)
{
    for (uint32_t key = 0; key < c->key_count; key++) {
        uint32_t bits;
        memcpy(&bits, &c->first[key * c->stride], sizeof bits);
        if (c->step == 0)
            put_bits(p, bits, 32);
        else if (is_anchor(c, key))
            put_bits(p, (uint32_t)code_at(c, key), c->anchor_bits);
    }
    const int64_t bias = (INT64_C(1) << c->residual_bits) / 2;
    for (uint32_t key = 0; key < c->key_count && c->residual_bits > 0; key++) {
        if (!is_anchor(c, key))
            put_bits(p, (uint32_t)(residual_at(c, key) + bias), c->residual_bits);
    }
}

/* By component, and within one by in-tangent, value and out-tangent. Gives how many there are. */
static size_t list_columns(const kei_reduced_track *reduced, column *columns)
{
    const kei_source_track *track = &reduced->track;
    const size_t rows = track->interpolation == KE_INTERPOLATION_CUBIC ? 3 : 1;
    const bool implies = reduced->grid.implied != KEI_NONE_IMPLIED;
    size_t count = 0;
    for (size_t i = 0; i < rows * track->components; i++) {
        if (implies && i == reduced->grid.implied)
            continue;
        columns[count] = (column){
            .first = track->values + i % rows * track->components + i / rows,
            .stride = rows * track->components,
            .key_count = track->key_count,
            .step = rows == 3 && i % 3 != 1 ? reduced->grid.tangent_step : reduced->grid.step,
        };
        if (reduced->grid.step > 0)
            fit_column(&columns[count]);
        count++;
    }
    return count;
}

/* Tracks --------------------------------------------------------------------------------------- */

static bool is_constant(const kei_source_track *track)
{
    return track->key_count == 1 && track->path != KE_TRACK_WEIGHTS;
}

static void put_constant(packer *p, const kei_source_track *track)
{
    unsigned stored = 0;
    for (uint32_t c = 0; c < track->components; c++)
        stored |= (unsigned)(track->values[c] != kei_default_component(track->path, c)) << c;
    kei_buffer_u8(p->out, (uint8_t)(KEI_PACKED_CONSTANT | stored << 4));
    for (uint32_t c = 0; c < track->components; c++) {
        if (stored >> c & 1)
            kei_buffer_f32(p->out, track->values[c]);
    }
}

static uint32_t frame_of(const packer *p, float time)
{
    return kei_find_key(p->timeline.times, (uint32_t)p->timeline.count, time);
}

static uint8_t form_of(const kei_reduced_track *reduced)
{
    unsigned form = reduced->track.interpolation;
    if (reduced->grid.step == 0)
        form |= KEI_PACKED_FLOATS;
    if (reduced->grid.implied != KEI_NONE_IMPLIED)
        form |= KEI_PACKED_IMPLIES | reduced->grid.implied << 4;
    return (uint8_t)form;
}

static void put_grid(packer *p, const kei_reduced_track *reduced, const column *columns,
                     size_t count)
{
    kei_buffer_u8(p->out, (uint8_t)ilogbf(reduced->grid.step));
    if (reduced->track.interpolation == KE_INTERPOLATION_CUBIC)
        kei_buffer_u8(p->out, (uint8_t)ilogbf(reduced->grid.tangent_step));
    for (const column *c = columns; c < columns + count; c++) {
        const uint32_t base = (uint32_t)(c->base / KEI_BASE_UNIT + KEI_BASE_BIAS);
        kei_buffer_u32(p->out, c->anchor_bits | c->residual_bits << 5 | base << 10);
    }
}

static void put_moving(packer *p, const kei_reduced_track *reduced)
{
    const kei_source_track *track = &reduced->track;
    column *columns = KEI_NEW(p->writer->arena, column, 3 * (size_t)track->components);
    const size_t column_count = list_columns(reduced, columns);
    const uint32_t last_frame = frame_of(p, track->times[track->key_count - 1]);
    const unsigned frame_bits = last_frame < track->key_count ? 0 : bits_for(last_frame);

    kei_buffer_u8(p->out, form_of(reduced));
    if (track->path == KE_TRACK_WEIGHTS)
        put_number(p, track->components);
    put_number(p, track->key_count);
    kei_buffer_u8(p->out, (uint8_t)frame_bits);
    if (reduced->grid.step > 0)
        put_grid(p, reduced, columns, column_count);
    for (uint32_t key = 0; key < track->key_count && frame_bits > 0; key++)
        put_bits(p, frame_of(p, track->times[key]), frame_bits);
    for (size_t i = 0; i < column_count; i++)
        put_column(p, &columns[i]);
    put_bits(p, 0, (8 - p->pending_count) % 8);
}

/* Most joints have the same. */
static uint32_t find_spaces(packer *p, uint32_t node)
{
    kei_buffer *all = &p->writer->product.sections[KEI_ANIMATION_SPACES];
    const kei_track_spaces spaces = kei_track_spaces_of(p->writer->product.model, node);
    const uint32_t count = (uint32_t)KEI_LENGTH(all, kei_track_spaces);
    const uint32_t known =
        kei_table_add(&p->known_spaces, XXH3_64bits(&spaces, sizeof spaces), count);
    if (known != KEI_ABSENT)
        return known;
    KEI_PUSH(all, spaces);
    return count;
}

/* `tracks` starts with those of the node. */
static void put_node(packer *p, const kei_reduced_track *tracks, size_t count, uint32_t last_node)
{
    const uint32_t node = tracks->track.node;
    uint32_t paths = 0;
    for (size_t i = 0; i < count && tracks[i].track.node == node; i++)
        paths |= 1u << tracks[i].track.path;
    put_number(p, node - last_node);
    put_number(p, find_spaces(p, node) << 4 | paths);

    kei_model_writer *product = &p->writer->product;
    const char *name = product->model->nodes[node].name;
    kei_buffer_terminated(&product->sections[KEI_MODEL_TEXT], name);
}

void kei_write_packed_tracks(kei_clip_writer *writer, const kei_reduced_track *tracks, size_t count)
{
    kei_model_writer *product = &writer->product;
    packer p = { .writer = writer, .out = &product->sections[KEI_ANIMATION_PACKED] };
    for (size_t i = 0; i < count; i++) {
        if (!is_constant(&tracks[i].track))
            kei_timeline_add(writer->arena, &p.timeline, &tracks[i].track);
    }
    kei_timeline_finish(&p.timeline);
    kei_buffer_append(&product->sections[KEI_ANIMATION_FRAMES], p.timeline.times,
                      p.timeline.count * sizeof(float));
    kei_writer_text(product, "");
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || tracks[i].track.node != tracks[i - 1].track.node)
            put_node(&p, tracks + i, count - i, i ? tracks[i - 1].track.node : 0);
        if (is_constant(&tracks[i].track))
            put_constant(&p, &tracks[i].track);
        else
            put_moving(&p, &tracks[i]);
    }
    kei_buffer_extend(p.out, KEI_PACKED_PADDING);
    kei_table_free(&p.known_spaces);
}
