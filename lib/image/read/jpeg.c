/* JPEG, through libjpeg-turbo. It would paint over damage with a warning; here that is an error. */
#include "image/jpeg_waves.h"
#include "image/read/format.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

#include <jerror.h>

typedef struct session {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    const uint8_t *start; /* of the file */
    jmp_buf escape;
    JOCTET *profile; /* from malloc */
    unsigned profile_size;
    bool has_damaged_profile;
    kei_converter inks;
} session;

static void give_up(j_common_ptr jpeg)
{
    session *s = jpeg->client_data;
    longjmp(s->escape, 1);
}

/* Some cameras pad the last scan with zeros. Other bytes there mean that decoding lost its step. */
static bool skipped_only_padding(const session *s)
{
    const size_t count = (size_t)s->errors.msg_parm.i[0];
    const uint8_t *marker = s->jpeg.src->next_input_byte;
    if (s->errors.msg_parm.i[1] != JPEG_EOI || count > (size_t)(marker - s->start))
        return false;
    for (const uint8_t *at = marker - count; at < marker; at++)
        if (*at != 0)
            return false;
    return true;
}

static void on_message(j_common_ptr jpeg, int level)
{
    session *s = jpeg->client_data;
    const int code = jpeg->err->msg_code;
    const bool is_harmless = code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL ||
                             (code == JWRN_EXTRANEOUS_DATA &&
                              (s->jpeg.input_scan_number == 0 || skipped_only_padding(s)));
    if (code == JWRN_BOGUS_ICC)
        s->has_damaged_profile = true;
    else if (level < 0 && !is_harmless)
        give_up(jpeg);
}

static ke_status explain(session *s, ke_error *err)
{
    char text[JMSG_LENGTH_MAX];
    s->errors.format_message((j_common_ptr)&s->jpeg, text);
    switch (s->errors.msg_code) {
    case JWRN_JPEG_EOF:
        return kei_fail_cut(err);
    case JERR_OUT_OF_MEMORY:
        return kei_fail_memory(err);
    case JERR_BAD_PRECISION:
    case JERR_SOF_UNSUPPORTED:
        return kei_fail(err, KE_ERR_UNSUPPORTED, "%s", text);
    default:
        return kei_fail(err, KE_ERR_CORRUPT, "%s", text);
    }
}

static ke_status read_header(session *s, ke_bytes file, ke_error *err)
{
    s->jpeg.err = jpeg_std_error(&s->errors);
    s->jpeg.client_data = s;
    s->start = file.data;
    s->errors.error_exit = give_up;
    s->errors.emit_message = on_message;
    if (setjmp(s->escape) != 0)
        return explain(s, err);

    jpeg_create_decompress(&s->jpeg);
    jpeg_mem_src(&s->jpeg, file.data, (unsigned long)file.size);
    jpeg_save_markers(&s->jpeg, JPEG_APP0 + 1, UINT16_MAX);
    jpeg_save_markers(&s->jpeg, JPEG_APP0 + 2, UINT16_MAX);
    jpeg_read_header(&s->jpeg, TRUE);
    jpeg_read_icc_profile(&s->jpeg, &s->profile, &s->profile_size);
    s->jpeg.out_color_space = s->jpeg.num_components == 4 ? JCS_CMYK : JCS_EXT_RGBA;
    s->jpeg.dct_method = JDCT_ISLOW;
    return KE_OK;
}

/* Huffman coding spends at least a bit on each block of the first scan. */
static uint64_t least_size(j_decompress_ptr jpeg)
{
    const jpeg_component_info *first = jpeg->cur_comp_info[0];
    return jpeg->arith_code ? 0 : (uint64_t)first->width_in_blocks * first->height_in_blocks / 8;
}

static void describe(j_decompress_ptr jpeg, kei_image_header *header)
{
    header->has_row_reader = true;
    header->width = jpeg->image_width;
    header->height = jpeg->image_height;
    header->grey = jpeg->num_components == 1;
    header->least_size = least_size(jpeg);
    for (jpeg_saved_marker_ptr it = jpeg->marker_list; it && header->orientation == 1;
         it = it->next)
        header->orientation = kei_exif_orientation((ke_bytes){ it->data, it->data_length });
}

/* Adobe's files hold the light that each ink lets through; others hold the ink. */
static void rgba_from_cmyk(session *s, uint8_t *row, size_t width)
{
    if (!s->inks.needed)
        s->inks = kei_open_cmyk_converter((ke_bytes){ s->profile, s->profile_size }, KEI_RGBA8);
    for (size_t i = 0; i < 4 * width && !s->jpeg.saw_Adobe_marker; i++)
        row[i] ^= 255;
    kei_convert_cmyk(&s->inks, KEI_RGBA8, row, width);
}

static void decode(session *s, const kei_image *rows)
{
    j_decompress_ptr jpeg = &s->jpeg;
    if (jpeg->output_scanline == 0)
        jpeg_start_decompress(jpeg);
    for (uint32_t y = 0; y < rows->height; y++) {
        uint8_t *row = kei_image_row(rows, y);
        jpeg_read_scanlines(jpeg, &row, 1);
        if (jpeg->out_color_space == JCS_CMYK)
            rgba_from_cmyk(s, row, rows->width);
    }
    if (jpeg->output_scanline == jpeg->output_height)
        jpeg_finish_decompress(jpeg);
}

static ke_status open_rows(kei_row_reader *reader, ke_error *err)
{
    reader->state = KEI_NEW(&reader->scratch, session, 1);
    return reader->state ? read_header(reader->state, reader->file, err) : kei_fail_memory(err);
}

static ke_status read_rows(void *state, const kei_image *rows, ke_error *err)
{
    session *s = state;
    if (setjmp(s->escape) != 0)
        return explain(s, err);
    decode(s, rows);
    return KE_OK;
}

static void close_rows(void *state)
{
    session *s = state;
    jpeg_destroy_decompress(&s->jpeg);
    free(s->profile);
    kei_close_converter(&s->inks);
}

static ke_status probe_jpeg(ke_bytes file, kei_image_header *header, ke_error *err)
{
    session s = { 0 };
    const ke_status status = read_header(&s, file, err);
    if (status == KE_OK)
        describe(&s.jpeg, header);
    close_rows(&s);
    return status;
}

static kei_colour_space colour_space_of_jpeg(kei_arena *arena, ke_bytes file)
{
    session s = { 0 };
    kei_colour_space space = { 0 };
    if (read_header(&s, file, NULL) != KE_OK || s.has_damaged_profile)
        space.warning = KEI_DAMAGED_PROFILE;
    else if (s.profile)
        space.icc = (ke_bytes){ kei_arena_copy(arena, s.profile, s.profile_size), s.profile_size };
    close_rows(&s);
    return space;
}

static bool copy_component(session *s, kei_arena *arena, int index, jvirt_barray_ptr blocks,
                           kei_jpeg_component *out)
{
    const jpeg_component_info *info = &s->jpeg.comp_info[index];
    *out = (kei_jpeg_component){
        .across = (unsigned)info->h_samp_factor,
        .down = (unsigned)info->v_samp_factor,
        .columns = info->width_in_blocks,
        .rows = info->height_in_blocks,
    };
    out->blocks = kei_arena_alloc(arena, (size_t)out->columns * out->rows, sizeof *out->blocks);
    if (!out->blocks || !info->quant_table)
        return false;
    memcpy(out->steps, info->quant_table->quantval, sizeof out->steps);
    for (uint32_t row = 0; row < out->rows; row++)
        memcpy(out->blocks + (size_t)row * out->columns,
               *s->jpeg.mem->access_virt_barray((j_common_ptr)&s->jpeg, blocks, row, 1, FALSE),
               out->columns * sizeof *out->blocks);
    return true;
}

static bool read_waves(session *s, kei_arena *arena, kei_jpeg_waves *out)
{
    if (s->jpeg.num_components != 1 && s->jpeg.num_components != 3)
        return false;
    if (setjmp(s->escape) != 0)
        return false;
    jvirt_barray_ptr *blocks = jpeg_read_coefficients(&s->jpeg);
    out->count = (unsigned)s->jpeg.num_components;
    out->is_ycbcr = s->jpeg.jpeg_color_space == JCS_YCbCr;
    for (int i = 0; i < s->jpeg.num_components; i++)
        if (!copy_component(s, arena, i, blocks[i], &out->components[i]))
            return false;
    return true;
}

bool kei_jpeg_read_waves(kei_arena *arena, ke_bytes file, kei_jpeg_waves *out)
{
    session s = { 0 };
    const bool is_read = read_header(&s, file, NULL) == KE_OK && read_waves(&s, arena, out);
    close_rows(&s);
    return is_read;
}

const kei_image_format kei_jpeg_format = {
    .probe = probe_jpeg,
    .colour_space = colour_space_of_jpeg,
    .open_rows = open_rows,
    .read_rows = read_rows,
    .close_rows = close_rows,
};
