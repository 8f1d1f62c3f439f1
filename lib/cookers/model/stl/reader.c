#include "cookers/model/stl/reader.h"

#include "cookers/model/reading/lexer.h"
#include "cookers/model/reading/materials.h"
#include "cookers/model/reading/srgb.h"
#include "cookers/model/reading/static_mesh.h"

#include <inttypes.h>

enum {
    COMMENT_SIZE = 80,
    HEADER_SIZE = 84,
    FACET_SIZE = 50, /* a normal, three positions, and 16 bits that may be a colour */
    COLOR_OFFSET = 48,
    COLOR_FLAG = 1 << 15,
};

typedef struct solid {
    kei_buffer positions;
    kei_face_list facets;
    kei_buffer normals; /* for each facet, as is the next where it has any */
    kei_buffer colors;
} solid;

static void add_corner(solid *s, const float position[3])
{
    kei_append_index(&s->facets.points, (uint32_t)KEI_LENGTH(&s->positions, float[3]));
    kei_append(&s->positions, position, sizeof(float[3]));
}

/* Many exporters write any normal at all, since slicers go by the winding. */
static void drop_wrong_normals(const kei_polygon_mesh *polygons, float *normals)
{
    const float least_cosine = 0.9f;
    for (uint32_t f = 0; f < polygons->face_count; f++) {
        float *stored = normals + 3 * (size_t)f;
        const kei_vec3 actual = kei_polygon_normal(kei_polygons_face(polygons, f));
        if (kei_vec3_dot(actual, kei_vec3_unit(kei_vec3_at(stored))) < least_cosine)
            kei_vec3_store(stored, (kei_vec3){ 0 });
    }
}

static void free_solid(solid *s)
{
    kei_buffer_free(&s->positions);
    kei_face_list_free(&s->facets);
    kei_buffer_free(&s->normals);
    kei_buffer_free(&s->colors);
}

static void add_solid(kei_model_source *model, const char *name, solid *s)
{
    kei_polygon_mesh polygons = kei_polygons_of(model, &s->positions, &s->facets);
    polygons.material = 0;
    kei_polygons_add_values(model, &polygons, KE_VERTEX_NORMAL, KEI_PER_FACE, &s->normals, NULL);
    kei_polygons_add_values(model, &polygons, KE_VERTEX_COLOR, KEI_PER_FACE, &s->colors, NULL);
    if (!model->failed && s->normals.data)
        drop_wrong_normals(&polygons, KEI_ITEMS(&s->normals, float));
    kei_warn_if_far_away(model, &s->positions);
    kei_model_add_static_mesh(model, name, 0, &polygons);
}

/* Materialise's files have "COLOR=" and the solid's colour in their comment. A facet has its own
 * where the flag is clear, red lowest. VisCAM's have one where it is set, blue lowest. */
static void read_colors(kei_model_source *model, ke_bytes file, uint32_t count, solid *s)
{
    const uint8_t *stated = memmem(file.data, COMMENT_SIZE - 4, "COLOR=", strlen("COLOR="));
    float overall[4] = { 1, 1, 1, 1 };
    for (size_t c = 0; stated && c < 3; c++)
        overall[c] = kei_linear_from_srgb((float)stated[strlen("COLOR=") + c] / UINT8_MAX);
    const uint8_t *codes = file.data + HEADER_SIZE + COLOR_OFFSET;
    const unsigned own = stated ? 0 : COLOR_FLAG;
    bool any = false;
    for (size_t i = 0; i < count && !any; i++) {
        const unsigned code = kei_load_u16(codes + i * FACET_SIZE);
        any = code != 0 && (code & COLOR_FLAG) == own;
    }
    if (!any)
        memcpy(model->materials[0].factors.base_color, overall, sizeof overall);
    for (size_t i = 0; any && i < count; i++) {
        const unsigned code = kei_load_u16(codes + i * FACET_SIZE);
        float color[4] = { 1, 1, 1, 1 };
        for (unsigned c = 0; c < 3; c++)
            color[stated ? c : 2 - c] = kei_linear_from_srgb((float)(code >> 5 * c & 31) / 31);
        kei_append(&s->colors, (code & COLOR_FLAG) == own ? color : overall, sizeof color);
    }
}

static void read_binary(kei_model_source *model, ke_bytes file, uint32_t count)
{
    model->nodes[0].name = "<STL_BINARY>";
    solid s = { 0 };
    for (size_t i = 0; i < count; i++) {
        float values[12];
        for (size_t v = 0; v < KEI_COUNT(values); v++)
            values[v] = kei_load_f32(file.data + HEADER_SIZE + i * FACET_SIZE + 4 * v);
        kei_append(&s.normals, values, sizeof(float[3]));
        for (size_t corner = 1; corner <= 3; corner++)
            add_corner(&s, values + 3 * corner);
        kei_face_list_end_face(&s.facets);
    }
    if (count > 0)
        read_colors(model, file, count, &s);
    add_solid(model, "", &s);
    free_solid(&s);
}

/* Lines mean nothing between the words of a solid. Empty at the end of the text. */
static kei_word next_word(kei_lexer *lexer)
{
    kei_lexer_find_word(lexer);
    return kei_lexer_word(lexer);
}

static void read_vector(kei_lexer *lexer, float out[3])
{
    for (int c = 0; c < 3; c++)
        out[c] = (float)kei_lexer_number(lexer);
}

static void read_facet(kei_lexer *lexer, solid *s)
{
    float normal[3] = { 0 };
    size_t corners = 0;
    kei_word word;
    while ((word = next_word(lexer)).length > 0 && !kei_word_is(word, "endfacet") &&
           !lexer->model->failed) {
        if (kei_word_is(word, "vertex")) {
            float position[3];
            read_vector(lexer, position);
            add_corner(s, position);
            corners++;
        } else if (kei_word_is(word, "normal")) {
            if (kei_lexer_more(lexer))
                read_vector(lexer, normal);
        } else if (kei_word_is(word, "facet") || kei_word_is(word, "endsolid")) {
            kei_lexer_error(lexer, "a facet has no \"endfacet\"");
        }
    }
    if (word.length > 0 && corners < 3)
        kei_lexer_error(lexer, "a facet has %zu vertices", corners);
    kei_append(&s->normals, normal, sizeof normal);
    kei_face_list_end_face(&s->facets);
}

/* A solid is known by the first word of its name. The rest of its line can hold anything, but some
 * files have no line ends. */
static void read_solid(kei_lexer *lexer)
{
    kei_model_source *model = lexer->model;
    kei_lexer_more(lexer);
    const char *name =
        kei_name_from_legacy_text(model->arena, lexer->at, strcspn(lexer->at, " \t\r\n"));
    if (!*name)
        model->nodes[0].name = "<STL_ASCII>";
    kei_lexer ahead = *lexer;
    if (kei_lexer_next_line(&ahead))
        *lexer = ahead;
    solid s = { 0 };
    kei_word word;
    while ((word = next_word(lexer)).length > 0 && !kei_word_is(word, "endsolid") &&
           !model->failed) {
        if (kei_word_is(word, "facet"))
            read_facet(lexer, &s);
        else if (kei_word_is(word, "vertex"))
            kei_lexer_error(lexer, "a vertex is outside any facet");
    }
    if (word.length == 0)
        kei_model_error(model, NULL, "the file is cut short: it has no \"endsolid\"");
    add_solid(model, name, &s);
    free_solid(&s);
}

static void read_text(kei_lexer *lexer)
{
    kei_lexer_require_text(lexer, "an STL file");
    do {
        const kei_word word = kei_lexer_word(lexer);
        if (kei_word_is(word, "solid"))
            read_solid(lexer);
        else if (kei_word_is(word, "facet"))
            kei_lexer_error(lexer, "a facet is outside any solid");
    } while (!lexer->model->failed && kei_lexer_next_line(lexer));
}

/* The comment of a binary file often starts with "solid" too, but its count has a zero byte. */
static bool is_text(const kei_lexer *lexer)
{
    kei_lexer ahead = *lexer;
    return kei_word_is(next_word(&ahead), "solid") &&
           (strcasestr(ahead.at, "endfacet") || strcasestr(ahead.at, "endsolid") ||
            lexer->end - lexer->at == (ptrdiff_t)lexer->text.size);
}

void kei_stl_read(kei_model_source *model)
{
    if (model->analysing)
        return;
    kei_model_add_node(model);
    kei_model_add_material(model, KEI_DEFAULT_MATERIAL);
    const ke_bytes file = ke_job_source(model->job);
    const uint32_t count = file.size < HEADER_SIZE ? 0 : kei_load_u32(file.data + COMMENT_SIZE);
    const uint64_t stated = HEADER_SIZE + (uint64_t)count * FACET_SIZE;
    if (stated != file.size) {
        kei_lexer lexer = kei_lexer_open(model, NULL, file);
        if (is_text(&lexer)) {
            read_text(&lexer);
            return;
        }
    }
    if (stated > file.size)
        kei_model_error(model, NULL,
                        "the file is cut short, or not STL: it has %zu of %" PRIu64 " bytes",
                        file.size, stated);
    else if (file.size - stated >= FACET_SIZE && (file.size - stated) % FACET_SIZE == 0)
        kei_model_error(model, NULL,
                        "its header counts %u facets, but it holds %zu; export it again", count,
                        (file.size - HEADER_SIZE) / FACET_SIZE);
    else
        read_binary(model, file, count);
}
