/* The statements of an OBJ file, and how they divide it into parts and materials. */
#include "cookers/model/obj/reader.h"

#include "base/hash.h"
#include "base/name.h"
#include "cookers/model/obj/parser.h"
#include "cookers/model/reading/materials.h"

#define DEFAULT_OBJECT "defaultobject"

enum {
    DISCARD_STEP = 64 << 20
};

/* A material that some face has. */
typedef struct material_use {
    const char *name; /* NULL for the faces before the first usemtl */
    ke_place place;
} material_use;

typedef struct reader {
    kei_model_source *model;
    kei_lexer lexer;
    kei_obj_geometry geometry;
    bool has_elements;
    ke_place free_form; /* of the first curve or surface */

    kei_obj_part *parts;
    uint32_t part_count;
    uint32_t part; /* KE_NO_INDEX before the first */
    kei_table parts_by_key;
    kei_table short_names; /* that objects have taken */
    uint64_t object_key;
    const char *group;

    kei_mtl_library library;
    kei_table library_lines;
    bool misses_library;
    material_use chosen; /* by the latest usemtl */
    bool chosen_is_used;
    material_use *uses; /* in the order of the model's materials */
    uint32_t use_count;
    kei_table uses_by_name;
} reader;

static void enter_part(reader *r, uint64_t key, const char *name)
{
    r->part = kei_table_add(&r->parts_by_key, key, r->part_count);
    if (r->part != KEI_ABSENT)
        return;
    r->parts = kei_arena_grow(r->model->arena, r->parts, r->part_count, sizeof *r->parts);
    r->parts[r->part_count] = (kei_obj_part){ .name = name };
    r->part = r->part_count++;
}

/* An object is known by its first word, unless an earlier one has that. */
static void read_object(reader *r)
{
    const char *name = kei_lexer_rest_of_line(&r->lexer);
    if (!*name)
        return;
    const char *word = kei_arena_copy(r->model->arena, name, strcspn(name, " "));
    const bool is_first = kei_table_add(&r->short_names, kei_name_id(word), 0) == KEI_ABSENT;
    r->object_key = kei_name_id(name);
    enter_part(r, r->object_key, is_first ? word : name);
}

/* Faces that come back to a group of the same object join its mesh. */
static void read_group(reader *r)
{
    const char *name = kei_lexer_rest_of_line(&r->lexer);
    if (strcmp(name, r->group) == 0)
        return;
    r->group = name;
    enter_part(r, XXH3_64bits_withSeed(name, strlen(name), ~r->object_key), name);
}

static void read_smoothing_group(reader *r)
{
    const kei_word word = kei_lexer_word(&r->lexer);
    int64_t number;
    if (!kei_scan_integer(word.start, word.start + word.length, &number))
        number = word.length > 0 && kei_word_among(word, "off null") < 0;
    r->geometry.smoothing_group = (uint32_t)number;
    r->geometry.has_smoothing_groups = true;
}

static void read_material_choice(reader *r)
{
    const material_use use = { kei_lexer_rest_of_line(&r->lexer), kei_lexer_place(&r->lexer) };
    if (!*use.name)
        return;
    r->chosen = use;
    r->chosen_is_used = false;
}

static void use_chosen_material(reader *r)
{
    const uint64_t key = kei_name_id(r->chosen.name ? r->chosen.name : KEI_DEFAULT_MATERIAL);
    r->chosen_is_used = true;
    r->geometry.material = kei_table_add(&r->uses_by_name, key, r->use_count);
    if (r->geometry.material != KEI_ABSENT)
        return;
    r->uses = kei_arena_grow(r->model->arena, r->uses, r->use_count, sizeof *r->uses);
    r->uses[r->use_count] = r->chosen;
    r->geometry.material = r->use_count++;
}

/* The MTL file that is called as the source is. */
static bool load_twin_library(reader *r)
{
    ke_job *job = r->model->job;
    const char *own = kei_path_file_name(ke_job_source_name(job));
    const int stem = (int)(strlen(own) - strlen(kei_path_extension(own)));
    const char *twin = kei_arena_format(r->model->arena, "%.*smtl", stem, own);
    return ke_job_exists(job, ke_job_beside(job, NULL, twin)) && kei_mtl_load(&r->library, twin);
}

/* The line is one name with spaces, or several names. A renamed pair of files also works. */
static void read_libraries(reader *r)
{
    char *names = kei_lexer_rest_of_line(&r->lexer);
    const size_t length = strlen(names);
    if (kei_table_add(&r->library_lines, kei_name_id(names), 0) != KEI_ABSENT || length == 0)
        return;
    const bool quoted = length > 1 && names[0] == '"' && names[length - 1] == '"';
    const char *whole =
        kei_arena_copy(r->model->arena, names + quoted, length - 2 * (size_t)quoted);
    const bool is_list = strcasestr(whole, ".mtl ") != NULL;
    if (!is_list && kei_mtl_load(&r->library, whole))
        return;
    bool found = false;
    for (char *name = strtok_r(names, " ", &names); name; name = strtok_r(NULL, " ", &names))
        found |= kei_mtl_load(&r->library, name);
    if (found || load_twin_library(r))
        return;
    r->misses_library = true;
    const ke_place place = kei_lexer_place(&r->lexer);
    kei_model_warning(r->model, &place,
                      "the material file \"%s\" is missing, so its materials are plain grey",
                      whole);
}

/* "# Blender v2.93.1 OBJ File" or "# Blender 3.4.1". */
static unsigned blender_version_of(const char *at, const char *end)
{
    int64_t major;
    int64_t minor;
    at = kei_scan_integer(at + (*at == 'v'), end, &major);
    if (!at || *at != '.' || !kei_scan_integer(at + 1, end, &minor))
        return 0;
    return (unsigned)major * 100 + (unsigned)minor;
}

static void read_comment(reader *r)
{
    kei_lexer *lexer = &r->lexer;
    if (kei_starts_with(lexer->at, "# Blender ")) {
        r->library.blender_version =
            blender_version_of(lexer->at + strlen("# Blender "), lexer->end);
    } else if (kei_starts_with(lexer->at, "# This file uses centimeters as units")) {
        r->library.by_maya = true;
    } else if (kei_starts_with(lexer->at, "#MRGB ") && !r->model->analysing) {
        lexer->at += strlen("#MRGB ");
        kei_obj_read_polypaint(lexer, &r->geometry);
    }
}

static void read_element(reader *r, char keyword)
{
    r->has_elements = true;
    if (!r->chosen_is_used)
        use_chosen_material(r);
    if (r->model->analysing)
        return;
    if (r->part == KE_NO_INDEX)
        enter_part(r, kei_name_id(DEFAULT_OBJECT), DEFAULT_OBJECT);
    kei_obj_read_element(&r->lexer, &r->geometry, &r->parts[r->part], keyword);
}

static void read_geometry_statement(reader *r, kei_word keyword)
{
    if (kei_word_is(keyword, "v"))
        kei_obj_read_vector(&r->lexer, &r->geometry, KEI_OBJ_POSITION);
    else if (kei_word_is(keyword, "vt"))
        kei_obj_read_vector(&r->lexer, &r->geometry, KEI_OBJ_UV);
    else if (kei_word_is(keyword, "vn"))
        kei_obj_read_vector(&r->lexer, &r->geometry, KEI_OBJ_NORMAL);
    else if (kei_word_is(keyword, "s"))
        read_smoothing_group(r);
    else if (kei_word_is(keyword, "g"))
        read_group(r);
    else if (kei_word_is(keyword, "o"))
        read_object(r);
    else if (!r->free_form.line && kei_word_among(keyword, "curv surf call") >= 0)
        r->free_form = kei_lexer_place(&r->lexer);
}

static void read_statement(reader *r)
{
    const kei_word keyword = kei_lexer_word(&r->lexer);
    if (keyword.length == 0)
        read_comment(r);
    else if (kei_word_is(keyword, "f") || kei_word_is(keyword, "l") || kei_word_is(keyword, "p"))
        read_element(r, kei_ascii_lower(keyword.start[0]));
    else if (kei_word_is(keyword, "usemtl"))
        read_material_choice(r);
    else if (kei_word_is(keyword, "mtllib"))
        read_libraries(r);
    else if (!r->model->analysing)
        read_geometry_statement(r, keyword);
}

/* The text is larger than all that is made of it, so what has been read is let go. Its first bytes
 * stay, since they tell the format. An analysis may read it twice. */
static void read_statements(reader *r)
{
    const char *start = r->lexer.at + 16;
    const char *discarded = start;
    for (bool more = true; more && !r->model->failed;) {
        read_statement(r);
        more = kei_lexer_next_line(&r->lexer);
        if (!r->model->analysing && r->lexer.at - discarded > (more ? DISCARD_STEP : 0)) {
            kei_arena_discard(start, (size_t)(r->lexer.at - start));
            discarded = r->lexer.at;
        }
    }
}

/* A file that chooses no material, and whose library has just one, means that one. */
static const kei_mtl_material *find_material(const reader *r, const char *name)
{
    const kei_mtl_library *library = &r->library;
    if (!r->chosen.name && library->material_count == 1)
        return library->materials;
    const uint32_t index = kei_table_get(&library->by_name, kei_name_id(name));
    return index == KEI_ABSENT ? NULL : &library->materials[index];
}

static void add_materials(reader *r)
{
    if (r->chosen.name && r->library_lines.count == 0)
        load_twin_library(r);
    for (uint32_t i = 0; i < r->use_count; i++) {
        const material_use *use = &r->uses[i];
        const kei_mtl_material plain = { .name = use->name ? use->name : KEI_DEFAULT_MATERIAL };
        const kei_mtl_material *found = find_material(r, plain.name);
        kei_mtl_convert(&r->library, found ? found : &plain);
        /* Blender writes "(null)" for faces that have no material. */
        if (found || !use->name || r->misses_library || strcmp(use->name, "(null)") == 0)
            continue;
        kei_model_warning(r->model, &use->place,
                          "the material \"%s\" is in none of its MTL files, so it is plain grey",
                          use->name);
    }
}

static void check_contents(reader *r)
{
    const kei_obj_pool *pools = r->geometry.pools;
    if (pools[KEI_OBJ_POSITION].count == 0) {
        kei_model_error(r->model, NULL, "this is not a Wavefront OBJ: it has no vertices");
    } else if (r->free_form.line) {
        (r->has_elements ? kei_model_warning : kei_model_error)(
            r->model, &r->free_form,
            "its curves, curved surfaces and called files are left out; export them as polygons");
    } else if (!r->has_elements && (pools[KEI_OBJ_UV].count > 0 || r->library_lines.count > 0)) {
        kei_model_error(r->model, NULL, "the file has vertices but no faces: it is cut short");
    } else if (!r->has_elements) {
        kei_model_warning(r->model, NULL, "the file has no faces, so it is cooked as points");
    }
}

static void add_point_cloud(reader *r)
{
    const kei_obj_pool *pools = r->geometry.pools;
    kei_obj_part cloud = { 0 };
    kei_face_list_add_points(&cloud.faces, (size_t)pools[KEI_OBJ_POSITION].count);
    kei_polygon_mesh polygons = kei_obj_polygons(r->model, &r->geometry, &cloud);
    polygons.face_groups = NULL;
    if (pools[KEI_OBJ_NORMAL].count == pools[KEI_OBJ_POSITION].count)
        kei_polygons_add_values(r->model, &polygons, KE_VERTEX_NORMAL, KEI_PER_POINT,
                                &pools[KEI_OBJ_NORMAL].values, NULL);
    kei_model_add_static_mesh(r->model, "", KE_NO_INDEX, &polygons);
    kei_obj_free_part(&cloud);
}

static void add_parts(reader *r)
{
    kei_model_add_node(r->model);
    for (uint32_t i = 0; i < r->part_count && !r->model->failed; i++) {
        const kei_polygon_mesh polygons = kei_obj_polygons(r->model, &r->geometry, &r->parts[i]);
        kei_model_add_static_mesh(r->model, r->parts[i].name, 0, &polygons);
        kei_obj_free_part(&r->parts[i]);
    }
}

static void free_reader(reader *r)
{
    for (uint32_t i = 0; i < r->part_count; i++)
        kei_obj_free_part(&r->parts[i]);
    kei_obj_free_geometry(&r->geometry);
    kei_mtl_free(&r->library);
    kei_table_free(&r->parts_by_key);
    kei_table_free(&r->short_names);
    kei_table_free(&r->library_lines);
    kei_table_free(&r->uses_by_name);
}

void kei_obj_read(kei_model_source *model)
{
    reader r = {
        .model = model,
        .lexer = kei_lexer_open(model, NULL, ke_job_source(model->job)),
        .part = KE_NO_INDEX,
        .group = "",
        .library.model = model,
    };
    kei_lexer_require_text(&r.lexer, "a Wavefront OBJ");
    read_statements(&r);
    if (!model->analysing) {
        check_contents(&r);
        kei_obj_finish_geometry(&r.lexer, &r.geometry);
    }
    if (!r.has_elements)
        use_chosen_material(&r);
    add_materials(&r);
    if (!model->analysing && !model->failed)
        (r.has_elements ? add_parts : add_point_cloud)(&r);
    free_reader(&r);
}
