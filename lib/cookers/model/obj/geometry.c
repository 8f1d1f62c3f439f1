/* The vertices and faces of an OBJ file, which are nearly all of its bytes. */
#include "base/hash.h"
#include "cookers/model/obj/parser.h"
#include "cookers/model/reading/srgb.h"

#include <inttypes.h>

enum {
    WITH_WEIGHT = 4, /* which only curves use */
    WITH_COLOR = 6,
    WITH_ALPHA = 7,
};

static const char *const vector_names[KEI_OBJ_VECTOR_COUNT] = { "vertex", "UV", "normal" };

typedef struct corner {
    uint32_t indices[KEI_OBJ_VECTOR_COUNT]; /* from 0, or KE_NO_INDEX */
} corner;

static void add_color(kei_obj_geometry *geometry, const float color[4])
{
    /* Until all are read it is not known whether white is 1 or 255, so this stands for it. */
    const float unset[4] = { -1, -1, -1, -1 };
    kei_buffer *colors = &geometry->colors;
    while (!colors->failed &&
           (int64_t)KEI_LENGTH(colors, float[4]) < geometry->pools[KEI_OBJ_POSITION].count)
        kei_append(colors, unset, sizeof unset);
    kei_append(colors, color, sizeof(float[4]));
}

static bool check_count(kei_lexer *lexer, kei_obj_vector kind, size_t count)
{
    const bool has_extras = count == WITH_WEIGHT || count == WITH_COLOR || count == WITH_ALPHA;
    if (count < (kind == KEI_OBJ_UV ? 1 : 3))
        kei_lexer_error(lexer, "a %s has too few numbers; is the file cut short?",
                        vector_names[kind]);
    else if (count > 3 && !(kind == KEI_OBJ_POSITION && has_extras))
        kei_lexer_error(lexer, "a %s cannot have %zu numbers", vector_names[kind], count);
    return !lexer->model->failed;
}

void kei_obj_read_vector(kei_lexer *lexer, kei_obj_geometry *geometry, kei_obj_vector kind)
{
    float values[WITH_ALPHA + 1] = { [WITH_COLOR] = -1 };
    size_t count = 0;
    for (; kei_lexer_more(lexer); count++)
        values[KEI_MIN(count, (size_t)WITH_ALPHA)] = (float)kei_lexer_number(lexer);
    if (!check_count(lexer, kind, count))
        return;
    if (count >= WITH_COLOR)
        add_color(geometry, values + 3);
    kei_obj_pool *pool = &geometry->pools[kind];
    if (kind == KEI_OBJ_UV)
        kei_append(&pool->values, (float[]){ values[0], 1 - values[1] }, sizeof(float[2]));
    else
        kei_append(&pool->values, values, sizeof(float[3]));
    pool->count++;
}

/* ZBrush's comments after the vertices: for each, bytes of mask, red, green and blue, in hex. */
void kei_obj_read_polypaint(kei_lexer *lexer, kei_obj_geometry *geometry)
{
    const kei_word digits = kei_lexer_word(lexer);
    for (size_t at = 0; at + 8 <= digits.length; at += 8) {
        uint8_t rgb[3];
        if (!kei_hex_parse(digits.start + at + 2, rgb, sizeof rgb))
            return;
        float color[4] = { 1, 1, 1, 1 };
        for (size_t c = 0; c < 3; c++)
            color[c] = (float)rgb[c] / UINT8_MAX;
        kei_append(&geometry->colors, color, sizeof color);
    }
}

static uint32_t resolve(kei_lexer *lexer, kei_obj_pool *pool, kei_obj_vector kind, int64_t index)
{
    if (index > pool->highest) {
        pool->highest = index;
        pool->highest_line = lexer->line;
    }
    if (index > 0)
        return (uint32_t)(index - 1);
    if (index < 0 && -index <= pool->count)
        return (uint32_t)(pool->count + index);
    /* Some exporters write 0 or -1 for a UV or a normal that a corner lacks. */
    if (kind == KEI_OBJ_POSITION || (index < 0 && pool->count > 0))
        kei_lexer_error(lexer, "%s index %" PRId64 " is out of range", vector_names[kind], index);
    return KE_NO_INDEX;
}

static corner read_corner(kei_lexer *lexer, kei_obj_geometry *geometry)
{
    corner result = { { KE_NO_INDEX, KE_NO_INDEX, KE_NO_INDEX } };
    const char *at = lexer->at;
    for (kei_obj_vector kind = 0; kind < KEI_OBJ_VECTOR_COUNT; kind++) {
        int64_t index;
        const char *after = kei_scan_integer(at, lexer->end, &index);
        if (after) {
            result.indices[kind] = resolve(lexer, &geometry->pools[kind], kind, index);
            at = after;
        }
        if (*at != '/' || (!after && kind == KEI_OBJ_POSITION))
            break;
        at++;
    }
    if (at == lexer->at || !kei_is_separator(*at))
        kei_lexer_error(lexer, "a face has a corner that is not like 1, 1/2, 1//3 or 1/2/3");
    lexer->at = at;
    return result;
}

static void pad_indices(kei_buffer *indices, size_t size)
{
    while (indices->size < size && !indices->failed)
        kei_append_index(indices, KE_NO_INDEX);
}

static inline void add_optional_index(kei_buffer *indices, size_t offset, uint32_t index)
{
    if (index == KE_NO_INDEX)
        return;
    if (indices->size < offset)
        pad_indices(indices, offset);
    kei_append_index(indices, index);
}

static inline void add_corner(kei_obj_part *part, corner added)
{
    const size_t offset = part->faces.points.size;
    kei_append_index(&part->faces.points, added.indices[KEI_OBJ_POSITION]);
    add_optional_index(&part->uvs, offset, added.indices[KEI_OBJ_UV]);
    add_optional_index(&part->normals, offset, added.indices[KEI_OBJ_NORMAL]);
}

static void end_face(const kei_obj_geometry *geometry, kei_obj_part *part)
{
    kei_face_list_end_face(&part->faces);
    kei_append_index(&part->materials, geometry->material);
    kei_append_index(&part->groups, geometry->smoothing_group);
}

static bool have_same_kinds(corner a, corner b)
{
    return (a.indices[KEI_OBJ_UV] == KE_NO_INDEX) == (b.indices[KEI_OBJ_UV] == KE_NO_INDEX) &&
           (a.indices[KEI_OBJ_NORMAL] == KE_NO_INDEX) == (b.indices[KEI_OBJ_NORMAL] == KE_NO_INDEX);
}

void kei_obj_read_element(kei_lexer *lexer, kei_obj_geometry *geometry, kei_obj_part *part,
                          char keyword)
{
    corner previous = { 0 };
    corner latest = { 0 };
    size_t count = 0;
    for (; kei_lexer_more(lexer) && !lexer->model->failed; count++) {
        previous = latest;
        latest = read_corner(lexer, geometry);
        if (keyword == 'l' && count == 0)
            continue;
        if (keyword == 'l')
            add_corner(part, previous);
        add_corner(part, latest);
        if (keyword != 'f')
            end_face(geometry, part);
    }
    if (keyword == 'f' && count > 0)
        end_face(geometry, part);
    const size_t fewest = keyword == 'f' ? 3 : keyword == 'l' ? 2 : 1;
    if (lexer->at == lexer->end &&
        (count < fewest || (count > 1 && !have_same_kinds(previous, latest))))
        kei_lexer_error(lexer, "the last face is incomplete: the file is cut short");
}

void kei_obj_finish_geometry(kei_lexer *lexer, kei_obj_geometry *geometry)
{
    for (kei_obj_vector kind = 0; kind < KEI_OBJ_VECTOR_COUNT; kind++) {
        const kei_obj_pool *pool = &geometry->pools[kind];
        /* Exporters refer to UVs and normals that they do not write at all. */
        if (pool->highest <= pool->count || (kind != KEI_OBJ_POSITION && pool->count == 0))
            continue;
        lexer->line = pool->highest_line;
        kei_lexer_error(lexer, "%s index %" PRId64 " is out of range: the file has %" PRId64,
                        vector_names[kind], pool->highest, pool->count);
    }
    float *colors = KEI_ITEMS(&geometry->colors, float);
    kei_vertex_colors_to_linear(colors, KEI_LENGTH(&geometry->colors, float[4]), 4);
    for (size_t i = 0; i < KEI_LENGTH(&geometry->colors, float[4]); i++) {
        float *color = colors + 4 * i;
        const bool unset = color[0] < 0 && color[3] < 0;
        for (int c = unset ? 0 : 3; c < 4; c++)
            color[c] = color[c] < 0 ? 1 : color[c];
    }
    kei_warn_if_far_away(lexer->model, &geometry->pools[KEI_OBJ_POSITION].values);
}

static void add_indexed(kei_model_source *model, kei_polygon_mesh *polygons,
                        ke_vertex_semantic semantic, const kei_obj_pool *pool, kei_buffer *indices,
                        const kei_obj_part *part)
{
    if (indices->size == 0 && !indices->failed)
        return;
    pad_indices(indices, part->faces.points.size);
    kei_checked_count(model, indices, sizeof(uint32_t));
    kei_polygons_add_values(model, polygons, semantic, KEI_PER_CORNER, &pool->values,
                            KEI_ITEMS(indices, uint32_t));
}

kei_polygon_mesh kei_obj_polygons(kei_model_source *model, const kei_obj_geometry *geometry,
                                  kei_obj_part *part)
{
    const kei_obj_pool *pools = geometry->pools;
    kei_polygon_mesh polygons =
        kei_polygons_of(model, &pools[KEI_OBJ_POSITION].values, &part->faces);
    kei_checked_count(model, &part->materials, sizeof(uint32_t));
    kei_checked_count(model, &part->groups, sizeof(uint32_t));
    polygons.material = geometry->material;
    polygons.face_materials = KEI_ITEMS(&part->materials, uint32_t);
    if (geometry->has_smoothing_groups)
        polygons.face_groups = KEI_ITEMS(&part->groups, uint32_t);
    add_indexed(model, &polygons, KE_VERTEX_NORMAL, &pools[KEI_OBJ_NORMAL], &part->normals, part);
    add_indexed(model, &polygons, KE_VERTEX_UV, &pools[KEI_OBJ_UV], &part->uvs, part);
    kei_polygons_add_values(model, &polygons, KE_VERTEX_COLOR, KEI_PER_POINT, &geometry->colors,
                            NULL);
    return polygons;
}

void kei_obj_free_part(kei_obj_part *part)
{
    kei_face_list_free(&part->faces);
    kei_buffer_free(&part->uvs);
    kei_buffer_free(&part->normals);
    kei_buffer_free(&part->materials);
    kei_buffer_free(&part->groups);
}

void kei_obj_free_geometry(kei_obj_geometry *geometry)
{
    for (kei_obj_vector kind = 0; kind < KEI_OBJ_VECTOR_COUNT; kind++)
        kei_buffer_free(&geometry->pools[kind].values);
    kei_buffer_free(&geometry->colors);
}
