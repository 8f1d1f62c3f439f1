/* A pass over an MTL file before assimp's, which drops the options of a map or takes them for part
 * of its path, and reads a colour of one number as red. */
#include "base/text.h"
#include "cookers/model/import/obj.h"
#include "project/name.h"

#include <float.h>
#include <math.h>

static const char map_keywords[] = "bump norm disp refl decal";
static const char colour_keywords[] = "ka kd ks ke tf";
static const char word_options[] = "-blendu -blendv -cc -clamp -imfchan -type -colorspace";
static const char number_options[] = "-bm -boost -mm -o -s -t -texres";

static char *take_word(kei_arena *arena, const char **cursor)
{
    const size_t length = strcspn(*cursor, " ");
    char *word = kei_arena_copy(arena, *cursor, length);
    for (char *c = word; *c; c++)
        *c = kei_ascii_lower(*c);
    *cursor = kei_obj_skip_blanks(*cursor + length);
    return word;
}

/* Takes up to `most`, and keeps the first `room` of them. */
static void take_numbers(kei_arena *arena, const char **cursor, size_t most, float *out,
                         size_t room)
{
    for (size_t i = 0; i < most; i++) {
        const char *after = *cursor;
        double value;
        if (!kei_parse_number(take_word(arena, &after), &value))
            return;
        *cursor = after;
        if (i < room)
            out[i] = (float)fmin(fmax(value, -FLT_MAX), FLT_MAX);
    }
}

static bool take_option(kei_arena *arena, const char **cursor, kei_assimp_map *map)
{
    const char *at = *cursor;
    const char *option = take_word(arena, &at);
    if (strcmp(option, "-s") == 0)
        take_numbers(arena, &at, 3, map->scale, 2);
    else if (strcmp(option, "-o") == 0)
        take_numbers(arena, &at, 3, map->offset, 2);
    else if (strcmp(option, "-bm") == 0)
        take_numbers(arena, &at, 1, &map->strength, 1);
    else if (strcmp(option, "-clamp") == 0)
        map->clamps = strcmp(take_word(arena, &at), "on") == 0;
    else if (kei_word_index(number_options, option) >= 0)
        take_numbers(arena, &at, 3, NULL, 0);
    else if (kei_word_index(word_options, option) >= 0)
        take_word(arena, &at);
    else
        return false;
    *cursor = at;
    return true;
}

/* Options may also follow the path. A # after an extension starts a comment. */
static size_t path_length(kei_arena *arena, const char *path)
{
    for (const char *at = strchr(path, ' '); at; at = strchr(at + 1, ' ')) {
        const char *next = kei_obj_skip_blanks(at);
        kei_assimp_map ignored;
        if (memchr(path, '.', (size_t)(at - path)) &&
            (*next == '#' || take_option(arena, &next, &ignored)))
            return (size_t)(at - path);
    }
    return strlen(path);
}

static kei_assimp_map read_map(kei_arena *arena, const char *from, const char *at)
{
    kei_assimp_map map = { .from = from, .scale = { 1, 1 }, .strength = 1 };
    while (take_option(arena, &at, &map))
        continue;
    const size_t length = path_length(arena, at);
    map.path = kei_obj_unquote(arena, at, length);
    at = kei_obj_skip_blanks(at + length);
    while (take_option(arena, &at, &map))
        continue;
    return map;
}

static void add_map(kei_arena *arena, kei_assimp_input *input, kei_assimp_map map)
{
    input->maps = kei_arena_grow(arena, input->maps, input->map_count, sizeof map);
    input->maps[input->map_count++] = map;
}

void kei_obj_add_materials(kei_arena *arena, kei_assimp_input *input, const char *name,
                           ke_bytes text, kei_obj_library *library)
{
    kei_buffer *out = &library->text;
    if (out->size == 0)
        kei_buffer_text(out, "# assimp refuses a file that is very short\n");
    bool has_opacity = false;
    for (const char *at = (const char *)text.data; *at; at = kei_obj_next_line(at)) {
        const char *line = kei_obj_rest_of_line(arena, at);
        const char *rest = line;
        const char *keyword = take_word(arena, &rest);
        const char *after_first = rest;
        const char *first = take_word(arena, &after_first);
        has_opacity |= strcmp(keyword, "d") == 0;
        if (strcmp(keyword, "newmtl") == 0) {
            kei_table_add(&library->names, kei_name_id(rest), 0);
            has_opacity = false;
        }

        if (kei_starts_with(keyword, "map_") || kei_word_index(map_keywords, keyword) >= 0) {
            kei_buffer_format(out, "%.*s %u\n", (int)strlen(keyword), line, input->map_count);
            add_map(arena, input, read_map(arena, name, rest));
        } else if (kei_word_index(colour_keywords, keyword) >= 0 && kei_obj_at_end(after_first)) {
            kei_buffer_format(out, "%.2s %s %s %s\n", line, first, first, first);
        } else if (!has_opacity || strcmp(keyword, "tr") != 0) {
            /* Exporters disagree on which way Tr runs, so d wins over it. */
            kei_buffer_format(out, "%s\n", line);
        }
    }
}
