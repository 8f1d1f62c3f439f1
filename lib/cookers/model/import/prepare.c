/* What assimp is given for each format: text in one encoding, and only files that are whole. */
#include "base/text.h"
#include "cookers/model/import/importer.h"

ke_bytes kei_assimp_text(kei_arena *arena, ke_bytes file)
{
    ke_bytes text;
    const bool latin = kei_text_decode(arena, file, &text, NULL) != KE_OK;
    if (latin)
        text = file;
    uint8_t *out = KEI_NEW(arena, uint8_t, (latin ? 2 : 1) * text.size + 1);
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t c = text.data[i];
        if (latin && c >= 0x80) {
            out[size++] = 0xc0 | c >> 6;
            out[size++] = 0x80 | (c & 0x3f);
        } else if (c != '\n' || i == 0 || text.data[i - 1] != '\r') {
            out[size++] = c == '\r' ? '\n' : c;
        }
    }
    return (ke_bytes){ out, size };
}

const uint8_t *kei_assimp_find(ke_bytes bytes, const char *text)
{
    return memmem(bytes.data, bytes.size, text, strlen(text));
}

static void check_stl(kei_model_source *model, kei_assimp_input *input)
{
    enum {
        HEADER = 84,
        TRIANGLE = 50
    };
    const ke_bytes file = input->source;
    const uint64_t stated =
        file.size < HEADER ? HEADER : HEADER + (uint64_t)kei_load_u32(file.data + 80) * TRIANGLE;
    if (stated == file.size)
        return;
    const ke_bytes text = kei_assimp_text(model->arena, file);
    if (kei_assimp_find(text, "facet") && kei_assimp_find(text, "endsolid"))
        input->source = text;
    else if (kei_assimp_find(text, "facet"))
        kei_model_error(model, NULL, "the file is cut short: it has no \"endsolid\"");
    else if (stated < file.size)
        input->source.size = stated;
    else if (!kei_assimp_find(text, "endsolid"))
        kei_model_error(model, NULL, "the file is cut short: it has %zu of %llu bytes", file.size,
                        (unsigned long long)stated);
}

kei_assimp_input kei_assimp_prepare(kei_model_source *model, const char *extension)
{
    kei_assimp_input input = { .source = ke_job_source(model->job), .has_textures = true };
    if (strcmp(extension, "obj") == 0) {
        kei_assimp_prepare_obj(model, &input);
    } else if (strcmp(extension, "ply") == 0) {
        kei_assimp_prepare_ply(model, &input);
    } else if (strcmp(extension, "stl") == 0) {
        input.has_textures = false;
        check_stl(model, &input);
    } else if (strcmp(extension, "dae") == 0) {
        kei_assimp_prepare_dae(model, &input);
    } else if (strcmp(extension, "fbx") == 0 &&
               !kei_starts_with((const char *)input.source.data, "Kaydara FBX Binary")) {
        input.source = kei_assimp_text(model->arena, input.source);
    }
    return input;
}
