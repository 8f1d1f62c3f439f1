/* A pass over a PLY file before assimp's, which takes one that holds less than its header lists. */
#include "base/text.h"
#include "cookers/model/import/importer.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    PLY_PROPERTY_LIMIT = 256,
    /* Where lines lack properties, we may take another number for a list's length. */
    HARMLESS_COUNT = 1 << 20,
};

typedef struct ply_element {
    uint64_t count;
    size_t property_count;
    uint8_t sizes[PLY_PROPERTY_LIMIT];
    uint8_t length_sizes[PLY_PROPERTY_LIMIT]; /* of a list; else 0 */
} ply_element;

typedef struct ply_body {
    kei_reader in;
    bool text;
    bool big_endian;
    uint64_t item_count;
    unsigned coordinates; /* a bit for each of x, y and z that the header lists */
    uint64_t longest;     /* of the elements and lists */
    bool garbled;
} ply_body;

static uint8_t ply_size(const char *type)
{
    const int index = kei_word_index("char uchar int8 uint8 short ushort int16 uint16", type);
    if (index >= 0)
        return index < 4 ? 1 : 2;
    return kei_word_index("double float64", type) >= 0 ? 8 : 4;
}

/* Steps over a value, and gives it; or 0 where it is text and not a whole number. */
static uint64_t ply_value(ply_body *body, size_t size)
{
    uint64_t value = 0;
    if (!body->text) {
        const uint8_t *bytes = kei_read_bytes(&body->in, size);
        for (size_t i = 0; bytes && i < size; i++)
            value = value << 8 | bytes[body->big_endian ? i : size - 1 - i];
        return value;
    }
    bool whole = true;
    uint8_t c;
    do
        c = kei_read_u8(&body->in);
    while (c <= ' ' && !body->in.failed);
    for (; c > ' '; c = body->in.left > 0 ? kei_read_u8(&body->in) : 0) {
        value = value * 10 + (uint8_t)(c - '0');
        whole &= c >= '0' && c <= '9';
        body->garbled |= c > '9' && !strchr("eEnNaAiIfF", c);
    }
    return whole ? value : 0;
}

static void skip_element(ply_body *body, const ply_element *element)
{
    for (uint64_t i = 0; element->property_count > 0 && i < element->count && !body->in.failed;
         i++) {
        for (size_t p = 0; p < element->property_count; p++) {
            uint64_t length =
                element->length_sizes[p] ? ply_value(body, element->length_sizes[p]) : 1;
            body->longest = KEI_MAX(body->longest, length);
            for (; length > 0 && !body->in.failed; length--)
                ply_value(body, element->sizes[p]);
        }
    }
}

static void read_ply_line(char *line, ply_body *body, ply_element *element)
{
    const char *words[4];
    for (size_t i = 0; i < KEI_COUNT(words); i++) {
        const char *word = strtok_r(i == 0 ? line : NULL, " \t", &line);
        words[i] = word ? word : "";
    }
    if (strcmp(words[0], "format") == 0) {
        body->text = strcmp(words[1], "ascii") == 0;
        body->big_endian = strcmp(words[1], "binary_big_endian") == 0;
    } else if (strcmp(words[0], "element") == 0) {
        skip_element(body, element);
        *element = (ply_element){ .count = strtoull(words[2], NULL, 10) };
        body->longest = KEI_MAX(body->longest, element->count);
        body->item_count += KEI_MIN(element->count, UINT32_MAX);
    } else if (strcmp(words[0], "property") == 0 && element->property_count < PLY_PROPERTY_LIMIT) {
        const bool list = strcmp(words[1], "list") == 0;
        const int coordinate = kei_word_index("x y z", words[2]);
        body->coordinates |= coordinate < 0 ? 0 : 1u << coordinate;
        element->length_sizes[element->property_count] = list ? ply_size(words[2]) : 0;
        element->sizes[element->property_count++] = ply_size(words[list ? 3 : 1]);
    }
}

static size_t count_lines(ke_bytes text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == '\n';
    return count;
}

void kei_assimp_prepare_ply(kei_model_source *model, kei_assimp_input *input)
{
    const ke_bytes opening = { input->source.data, KEI_MIN(input->source.size, (size_t)256) };
    if (!kei_assimp_find(opening, "format binary"))
        input->source = kei_assimp_text(model->arena, input->source);
    const ke_bytes file = input->source;
    const uint8_t *end = kei_assimp_find(file, "end_header");
    if (end)
        end = memchr(end, '\n', file.size - (size_t)(end - file.data));
    if (!end) {
        kei_model_error(model, NULL, "the file is cut short, or not PLY: it has no \"end_header\"");
        return;
    }
    const ke_bytes header = { file.data, (size_t)(end + 1 - file.data) };
    input->has_textures = kei_assimp_find(header, "TextureFile") != NULL;
    if (model->analysing && !input->has_textures)
        return;
    ply_body body = { .in = kei_reader_from((ke_bytes){ end + 1, file.size - header.size }) };
    ply_element element = { 0 };
    char *rest = kei_arena_copy(model->arena, header.data, header.size);
    for (char *line = strtok_r(rest, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
        read_ply_line(line, &body, &element);
    skip_element(&body, &element);
    /* Exporters list properties that they then leave off the lines, which assimp forgives. */
    const bool has_every_line =
        body.text && count_lines(file) - count_lines(header) >= body.item_count;
    if (body.coordinates != 7)
        kei_model_error(model, NULL, "its header does not list the properties x, y and z");
    else if (body.garbled)
        kei_model_error(model, NULL, "it has text where a number belongs");
    else if (body.in.failed && !has_every_line)
        kei_model_error(model, NULL, "the file is cut short: it has less than its header lists");
    else if (body.longest > KEI_MAX(file.size, (size_t)HARMLESS_COUNT))
        kei_model_error(model, NULL, "it has a count of %" PRIu64 ", but only %zu bytes",
                        body.longest, file.size);
}
