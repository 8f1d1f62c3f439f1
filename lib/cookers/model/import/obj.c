/* A pass over an OBJ file before assimp's. It finds the MTL files, and gives the errors that assimp
 * would not give or not place. For the analysis it makes a stand-in with a triangle per material.
 */
#include "cookers/model/import/obj.h"

#include "base/text.h"
#include "cookers/model/images.h"
#include "project/name.h"

#include <stdlib.h>

#define BLANKS " \t"

typedef struct material_use {
    const char *name;
    uint32_t line;
} material_use;

typedef struct scanner {
    kei_model_source *model;
    kei_assimp_input *input;
    ke_place place;
    kei_obj_library library;
    kei_buffer stand_in;
    material_use pending; /* a usemtl line that no face has followed yet */
    material_use *uses;
    size_t use_count;
    long long counts[3];  /* of positions, UVs and normals so far */
    long long highest[3]; /* that a face refers to */
    uint32_t highest_lines[3];
    size_t elements;
    bool names_library;
    bool misses_library;
} scanner;

/* assimp skips an indented line without a word, and reads a comment after numbers as more. */
static ke_bytes tidy_text(kei_arena *arena, ke_bytes file)
{
    const ke_bytes text = kei_assimp_text(arena, file);
    uint8_t *out = (uint8_t *)text.data;
    size_t size = 0;
    size_t line = 0;
    bool in_comment = false;
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t c = text.data[i] == '\t' ? ' ' : text.data[i];
        const bool continues = c == '\n' && size > line && out[size - 1] == '\\';
        if (c == '#' && size > line && out[size - 1] == ' ' && strchr("vflp", out[line]))
            in_comment = true;
        if (c == '\n' || !(in_comment || (c == ' ' && size == line)))
            out[size++] = c;
        if (c == '\n' && !continues) {
            line = size;
            in_comment = false;
        }
    }
    out[size] = 0;
    return (ke_bytes){ out, size };
}

static bool add_library(scanner *s, const char *path)
{
    kei_model_source *model = s->model;
    const char *name = kei_model_find_file(model, NULL, path);
    ke_bytes file;
    if (!ke_job_read(model->job, name, &file))
        return false;
    if (model->analysing)
        ke_job_absorb(model->job, name);
    kei_obj_add_materials(model->arena, s->input, name, tidy_text(model->arena, file), &s->library);
    return true;
}

char *kei_obj_unquote(kei_arena *arena, const char *text, size_t length)
{
    const bool quoted = length > 1 && text[0] == '"' && text[length - 1] == '"';
    return kei_arena_copy(arena, text + quoted, length - 2 * (size_t)quoted);
}

/* The MTL file that is called as the source is. */
static bool add_twin_library(scanner *s)
{
    ke_job *job = s->model->job;
    const char *own = kei_path_file_name(ke_job_source_name(job));
    const int stem = (int)(strlen(own) - strlen(kei_path_extension(own)));
    const char *twin = kei_arena_format(s->model->arena, "%.*smtl", stem, own);
    return ke_job_exists(job, ke_job_beside(job, NULL, twin)) && add_library(s, twin);
}

/* The line is one name with spaces, or several names. A renamed pair of files also works. */
static void add_libraries(scanner *s, char *names)
{
    s->names_library = true;
    const char *whole = kei_obj_unquote(s->model->arena, names, strlen(names));
    if (!strcasestr(whole, ".mtl ") && add_library(s, whole))
        return;
    bool found = false;
    for (char *name = strtok_r(names, BLANKS, &names); name; name = strtok_r(NULL, BLANKS, &names))
        found |= add_library(s, name);
    if (found || add_twin_library(s))
        return;
    s->misses_library = true;
    kei_model_warning(s->model, &s->place,
                      "the material file \"%s\" is missing, so its materials are plain grey",
                      whole);
}

static void use_pending_material(scanner *s)
{
    kei_buffer_format(&s->stand_in, "usemtl %s\nf 1 2 3\n", s->pending.name);
    s->uses = kei_arena_grow(s->model->arena, s->uses, s->use_count, sizeof *s->uses);
    s->uses[s->use_count++] = s->pending;
    s->pending.name = NULL;
}

/* Once for each name. Blender writes "(null)" for faces that have no material. */
static void warn_of_missing_materials(scanner *s)
{
    for (size_t i = 0; i < s->use_count && !s->misses_library; i++) {
        const material_use *use = &s->uses[i];
        if (*use->name && strcmp(use->name, "(null)") != 0 &&
            kei_table_add(&s->library.names, kei_name_id(use->name), 0) == KEI_ABSENT)
            kei_model_warning(
                s->model, &(ke_place){ .line = use->line },
                "the material \"%s\" is in none of its MTL files, so it is plain grey", use->name);
    }
}

/* Gives a bit for each kind of index that the corner has. */
static unsigned scan_corner(scanner *s, const char **cursor)
{
    const char *at = *cursor;
    unsigned shape = 0;
    for (kei_obj_vector kind = 0; kind < KEI_OBJ_NO_VECTOR; kind++) {
        const bool negative = *at == '-';
        at += negative || *at == '+';
        const char *digits = at;
        long long index = 0;
        for (; *at >= '0' && *at <= '9'; at++)
            index = KEI_MIN(index * 10 + (*at - '0'), INT64_C(1) << 40);
        shape |= (unsigned)(at > digits) << kind;
        if (at > digits && (index == 0 || (negative && index > s->counts[kind])))
            kei_model_error(s->model, &s->place, "%s index %lld is out of range",
                            kei_obj_vector_name(kind), negative ? -index : index);
        if (!negative && index > s->highest[kind]) {
            s->highest[kind] = index;
            s->highest_lines[kind] = s->place.line;
        }
        if (*at != '/')
            break;
        at++;
    }
    *cursor = kei_obj_skip_blanks(at > *cursor ? kei_obj_skip_word(at) : kei_obj_skip_word(at + 1));
    return shape;
}

static void scan_element(scanner *s, const char *at, size_t fewest)
{
    s->elements++;
    if (s->pending.name)
        use_pending_material(s);
    if (s->model->analysing)
        return;
    size_t count = 0;
    unsigned shapes[2] = { 0, 0 }; /* of the first corner and of the last */
    for (at = kei_obj_skip_blanks(at); !kei_obj_at_end(at); count++)
        shapes[count > 0] = scan_corner(s, &at);
    if (*at == '\0' && (count < fewest || (count > 1 && shapes[0] != shapes[1])))
        kei_model_error(s->model, &s->place, "the last face is incomplete: the file is cut short");
}

char *kei_obj_rest_of_line(kei_arena *arena, const char *at)
{
    at = kei_obj_skip_blanks(at);
    size_t length = strcspn(at, "\n");
    while (length > 0 && strchr(BLANKS, at[length - 1]))
        length--;
    return kei_arena_copy(arena, at, length);
}

static void scan_line(scanner *s, const char *line)
{
    const char *word = kei_obj_skip_blanks(line);
    const char *after = kei_obj_skip_word(word);
    const size_t length = (size_t)(after - word);
    const kei_obj_vector kind = kei_obj_vector_of(word);
    if (kind != KEI_OBJ_NO_VECTOR)
        s->counts[kind]++;
    else if (length == 1 && strchr("plf", word[0]))
        scan_element(s, after, word[0] == 'f' ? 3 : word[0] == 'l' ? 2 : 1);
    else if (length == 6 && memcmp(word, "usemtl", length) == 0)
        s->pending = (material_use){ kei_obj_rest_of_line(s->model->arena, after), s->place.line };
    else if (length == 6 && memcmp(word, "mtllib", length) == 0)
        add_libraries(s, kei_obj_rest_of_line(s->model->arena, after));
}

static void check_totals(scanner *s)
{
    for (kei_obj_vector kind = 0; kind < KEI_OBJ_NO_VECTOR; kind++) {
        const ke_place place = { .line = s->highest_lines[kind] };
        /* Exporters refer to UVs and normals that they do not write at all. */
        if (s->highest[kind] > s->counts[kind] && (kind == 0 || s->counts[kind] > 0))
            kei_model_error(s->model, &place, "%s index %lld is out of range: the file has %lld",
                            kei_obj_vector_name(kind), s->highest[kind], s->counts[kind]);
    }
    if (s->counts[0] == 0)
        kei_model_error(s->model, NULL, "this is not a Wavefront OBJ: it has no vertices");
    else if (s->elements == 0 && (s->counts[1] > 0 || s->names_library))
        kei_model_error(s->model, NULL, "the file has vertices but no faces: it is cut short");
    else if (s->elements == 0)
        kei_model_warning(s->model, NULL, "the file has no faces, so it is cooked as points");
}

ke_bytes kei_obj_keep(kei_model_source *model, kei_buffer *buffer)
{
    const ke_bytes kept = { kei_arena_copy(model->arena, buffer->data, buffer->size),
                            buffer->size };
    if (buffer->failed)
        kei_model_error(model, NULL, "out of memory");
    kei_buffer_free(buffer);
    return kept;
}

void kei_assimp_prepare_obj(kei_model_source *model, kei_assimp_input *input)
{
    scanner s = { .model = model, .input = input };
    input->source = tidy_text(model->arena, input->source);
    if (!model->analysing)
        input->source = kei_obj_mend_vectors(model, input->source);
    kei_buffer_text(&s.stand_in, "mtllib all.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    for (const char *line = (const char *)input->source.data; *line && !model->failed;) {
        s.place.line++;
        scan_line(&s, line);
        line = kei_obj_next_line(line);
    }
    check_totals(&s);
    if (strlen((const char *)input->source.data) < input->source.size)
        kei_model_error(model, NULL, "this is not a Wavefront OBJ: it has zero bytes");
    warn_of_missing_materials(&s);
    kei_table_free(&s.library.names);
    input->has_geometry = true;
    input->materials = kei_obj_keep(model, &s.library.text);
    input->has_textures = input->materials.size > 0;
    const ke_bytes stand_in = kei_obj_keep(model, &s.stand_in);
    if (model->analysing)
        input->source = stand_in;
}
