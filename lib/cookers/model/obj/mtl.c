/* The statements of an MTL file. */
#include "cookers/model/obj/mtl.h"

#include "base/name.h"
#include "cookers/model/reading/lexer.h"
#include "cookers/model/reading/materials.h"
#include "cookers/model/scene/images.h"

#include <math.h>

enum {
    MAP_LIMIT = 64, /* of one material; there are far fewer kinds */
    PATH_LIMIT = 4096,
};

/* Takes up to `most`, keeps the first `room` of them, and gives how many it took. */
static size_t read_numbers(kei_lexer *lexer, size_t most, float *out, size_t room)
{
    const double largest = 1e18;
    size_t count = 0;
    for (double value; count < most; count++) {
        const kei_lexer before = *lexer;
        if (!kei_lexer_try_number(lexer, &value) || isnan(value) || *lexer->at == '\\') {
            *lexer = before;
            break;
        }
        if (count < room)
            out[count] = (float)fmin(fmax(value, -largest), largest);
    }
    return count;
}

static bool read_option(kei_lexer *lexer, kei_mtl_map *map)
{
    const kei_lexer before = *lexer;
    const kei_word option = kei_lexer_word(lexer);
    if (kei_word_is(option, "-s"))
        read_numbers(lexer, 3, map->scale, 2);
    else if (kei_word_is(option, "-o"))
        read_numbers(lexer, 3, map->offset, 2);
    else if (kei_word_is(option, "-bm"))
        read_numbers(lexer, 1, &map->strength, 1);
    else if (kei_word_is(option, "-mm"))
        read_numbers(lexer, 2, map->range, 2);
    else if (kei_word_is(option, "-clamp"))
        map->clamps = kei_word_is(kei_lexer_word(lexer), "on");
    else if (kei_word_is(option, "-imfchan"))
        map->channel = kei_ascii_lower(*kei_lexer_word(lexer).start);
    else if (kei_word_among(option, "-boost -t -texres") >= 0)
        read_numbers(lexer, 3, NULL, 0);
    else if (kei_word_among(option, "-blendu -blendv -cc -type -colorspace") >= 0)
        kei_lexer_word(lexer);
    else
        *lexer = before;
    return lexer->at != before.at;
}

/* A path may have spaces. After its extension, options or a comment may follow. */
static const char *read_path(kei_lexer *lexer)
{
    kei_lexer_more(lexer);
    const char *start = lexer->at;
    const char *end = start;
    bool has_extension = false;
    while (!kei_is_line_end(*lexer->at) && end - start < PATH_LIMIT) {
        for (; (uint8_t)*lexer->at > ' '; lexer->at++)
            has_extension |= *lexer->at == '.';
        end = lexer->at;
        const bool more = kei_lexer_more(lexer);
        kei_lexer ahead = *lexer;
        if (has_extension && (!more || read_option(&ahead, &(kei_mtl_map){ 0 })))
            break;
    }
    const bool quoted = end - start > 1 && start[0] == '"' && end[-1] == '"';
    return kei_name_from_legacy_text(lexer->model->arena, start + quoted,
                                     (size_t)(end - start) - 2 * (size_t)quoted);
}

static void read_map(kei_lexer *lexer, kei_mtl_material *material, kei_word keyword)
{
    kei_arena *arena = lexer->model->arena;
    char *lower = kei_name_from_legacy_text(arena, keyword.start, keyword.length);
    for (char *c = lower; *c; c++)
        *c = kei_ascii_lower(*c);
    kei_mtl_map map = {
        .keyword = kei_starts_with(lower, "map_") ? lower + strlen("map_") : lower,
        .place = kei_lexer_place(lexer),
        .scale = { 1, 1 },
        .strength = 1,
        .range = { 0, 1 },
    };
    while (read_option(lexer, &map))
        continue;
    map.path = read_path(lexer);
    while (read_option(lexer, &map))
        continue;
    if (!*map.path)
        return;
    /* The later of two wins. */
    uint32_t at = 0;
    while (at < material->map_count && strcmp(material->maps[at].keyword, map.keyword) != 0)
        at++;
    if (at == MAP_LIMIT) {
        kei_lexer_error(lexer, "a material has more maps than the limit of %d", MAP_LIMIT);
        return;
    }
    if (at == material->map_count)
        material->maps = kei_arena_grow(arena, material->maps, material->map_count++, sizeof map);
    material->maps[at] = map;
}

static void read_value(kei_lexer *lexer, kei_mtl_material *material, kei_mtl_value which,
                       kei_word keyword)
{
    float values[3];
    const size_t count = read_numbers(lexer, 3, values, 3);
    if (count == 0) {
        const ke_place place = kei_lexer_place(lexer);
        kei_model_warning(lexer->model, &place,
                          "the %.*s of material \"%s\" is not a plain number, and is left out",
                          (int)keyword.length, keyword.start, material->name);
        return;
    }
    for (size_t i = 0; i < 3; i++)
        material->values[which][i] = values[i < count ? i : 0];
    material->given[which] = true;
}

/* A name that comes again adds to the first. */
static kei_mtl_material *open_material(kei_mtl_library *library, const char *name)
{
    name = *name ? name : KEI_DEFAULT_MATERIAL;
    const uint32_t found =
        kei_table_add(&library->by_name, kei_name_id(name), library->material_count);
    if (found != KEI_ABSENT)
        return &library->materials[found];
    library->materials = kei_arena_grow(library->model->arena, library->materials,
                                        library->material_count, sizeof *library->materials);
    library->materials[library->material_count] = (kei_mtl_material){ .name = name };
    return &library->materials[library->material_count++];
}

static bool is_map(kei_word keyword)
{
    const kei_word prefix = { keyword.start, KEI_MIN(keyword.length, strlen("map_")) };
    return kei_word_is(prefix, "map_") || kei_word_among(keyword, "bump norm disp refl decal") >= 0;
}

static void read_statements(kei_mtl_library *library, kei_lexer *lexer)
{
    kei_mtl_material *material = NULL;
    bool by_blender = false;
    do {
        const kei_word keyword = kei_lexer_word(lexer);
        const int value = kei_word_among(keyword, KEI_MTL_VALUE_KEYWORDS);
        if (kei_word_is(keyword, "newmtl")) {
            material = open_material(library, kei_lexer_rest_of_line(lexer));
            material->by_blender = by_blender;
        } else if (!material) {
            by_blender |= kei_starts_with(lexer->at, "# Blender ");
        } else if (value >= 0) {
            read_value(lexer, material, (kei_mtl_value)value, keyword);
        } else if (is_map(keyword)) {
            read_map(lexer, material, keyword);
        }
    } while (!library->model->failed && kei_lexer_next_line(lexer));
}

bool kei_mtl_load(kei_mtl_library *library, const char *path)
{
    kei_model_source *model = library->model;
    const char *name = kei_model_find_file(model, NULL, path);
    if (name && kei_table_get(&library->files, kei_name_id(name)) != KEI_ABSENT)
        return true;
    ke_bytes file;
    if (!name || !ke_job_read(model->job, name, &file))
        return false;
    kei_table_add(&library->files, kei_name_id(name), 0);
    if (model->analysing)
        ke_job_absorb(model->job, name);
    kei_lexer lexer = kei_lexer_open(model, name, file);
    kei_lexer_require_text(&lexer, "an MTL file");
    read_statements(library, &lexer);
    return true;
}

void kei_mtl_free(kei_mtl_library *library)
{
    if (library->by_name.failed)
        kei_model_error(library->model, NULL, "out of memory");
    kei_table_free(&library->by_name);
    kei_table_free(&library->files);
    kei_table_free(&library->images);
}
