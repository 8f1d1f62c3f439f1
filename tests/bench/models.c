/* Helps models.sh.
 *   models make TRIANGLES even|uneven FILE   a lumpy ball with normals and UVs, as a GLB
 *   models ours FILE     "zstd-bytes misses-per-triangle position-step" of a cooked mesh
 *   models theirs FILE   the same of what gltfpack wrote */
#include <ke/model.h>

#include "base/json.h"
#include "runtime/bytes.h"

#include <math.h>
#include <meshoptimizer.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

enum {
    ZSTD_LEVEL = 9,
    CACHE_SIZE = 16
};

static void need(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "models: %s\n", what);
        exit(1);
    }
}

static double noise(uint32_t x, uint32_t y, uint32_t salt)
{
    uint32_t hash = x * 0x9e3779b1u ^ y * 0x85ebca77u ^ salt * 0xc2b2ae3du;
    hash = (hash ^ hash >> 15) * 0x2c1b3c6du;
    hash = (hash ^ hash >> 12) * 0x297a2d39u;
    return (hash ^ hash >> 15) / 4294967296.0 - 0.5;
}

/* Its height is just under 2, so that 14 bits give both tools the same step. */
static void point_at(double u, double v, double out[3])
{
    const double polar = M_PI * (0.002 + 0.996 * v);
    const double lumps = sin(polar) * (0.08 * sin(14 * M_PI * u) * sin(9 * polar) +
                                       0.01 * sin(90 * M_PI * u + 40 * polar));
    out[0] = (0.85 + lumps) * sin(polar) * cos(2 * M_PI * u);
    out[1] = 0.9995 * cos(polar);
    out[2] = (0.85 + lumps) * sin(polar) * sin(2 * M_PI * u);
}

static void add_vertex(kei_buffer *data, double u, double v)
{
    double p[3];
    double a[3];
    double b[3];
    point_at(u, v, p);
    point_at(u + 1e-6, v, a);
    point_at(u, v + 1e-6, b);
    double normal[3];
    for (int c = 0; c < 3; c++) {
        const int i = (c + 1) % 3;
        const int j = (c + 2) % 3;
        normal[c] = (a[i] - p[i]) * (b[j] - p[j]) - (a[j] - p[j]) * (b[i] - p[i]);
        kei_buffer_f32(data, (float)p[c]);
    }
    for (int c = 0; c < 3; c++)
        kei_buffer_f32(data, (float)(normal[c] / hypot(normal[0], hypot(normal[1], normal[2]))));
    kei_buffer_f32(data, (float)u);
    kei_buffer_f32(data, (float)v);
}

static void write_glb(const char *path, const kei_buffer *data, size_t vertices, size_t indices)
{
    kei_buffer json = { 0 };
    kei_buffer_format(
        &json,
        "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],"
        "\"nodes\":[{\"mesh\":0}],\"images\":[{\"uri\":\"skin.png\"}],\"textures\":[{\"source\":0}]"
        ","
        "\"materials\":[{\"pbrMetallicRoughness\":{\"baseColorTexture\":{\"index\":0}}}],"
        "\"meshes\":[{\"primitives\":[{\"indices\":3,\"material\":0,"
        "\"attributes\":{\"POSITION\":0,\"NORMAL\":1,\"TEXCOORD_0\":2}}]}],"
        "\"buffers\":[{\"byteLength\":%zu}],\"bufferViews\":["
        "{\"buffer\":0,\"byteLength\":%zu,\"byteStride\":32},"
        "{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu}],\"accessors\":[",
        data->size, 32 * vertices, 32 * vertices, 4 * indices);
    for (int i = 0; i < 3; i++)
        kei_buffer_format(&json,
                          "{\"bufferView\":0,\"byteOffset\":%d,\"componentType\":5126,"
                          "\"count\":%zu,\"type\":\"VEC%d\"},",
                          12 * i, vertices, i < 2 ? 3 : 2);
    kei_buffer_format(&json,
                      "{\"bufferView\":1,\"componentType\":5125,\"count\":%zu,"
                      "\"type\":\"SCALAR\"}]}   ",
                      indices);
    const uint32_t json_size = (uint32_t)json.size / 4 * 4;
    const uint32_t head[] = { 0x46546c67, 2, 28 + json_size + (uint32_t)data->size, json_size,
                              0x4e4f534a };
    const uint32_t middle[] = { (uint32_t)data->size, 0x004e4942 };
    FILE *file = fopen(path, "wb");
    need(file && !json.failed && !data->failed, "cannot write the mesh");
    fwrite(head, 1, sizeof head, file);
    fwrite(json.data, 1, json_size, file);
    fwrite(middle, 1, sizeof middle, file);
    fwrite(data->data, 1, data->size, file);
    need(fclose(file) == 0, "cannot write the mesh");
    kei_buffer_free(&json);
}

/* With no `roughness` the vertices lie on a grid, and every quad is cut the same way. */
static void make(double triangles, double roughness, const char *path)
{
    const uint32_t side = (uint32_t)lround(sqrt(triangles / 2));
    kei_buffer data = { 0 };
    for (uint32_t y = 0; y <= side; y++) {
        for (uint32_t x = 0; x <= side; x++) {
            const double shake = x % side && y % side ? roughness : 0;
            add_vertex(&data, (x + shake * noise(x, y, 1)) / side,
                       (y + shake * noise(x, y, 2)) / side);
        }
    }
    for (uint32_t y = 0; y < side; y++) {
        for (uint32_t x = 0; x < side; x++) {
            const uint32_t a = y * (side + 1) + x;
            const uint32_t quad[] = { a, a + 1, a + side + 2, a + side + 1 };
            const uint32_t turn = roughness > 0 && noise(x, y, 3) > 0;
            for (uint32_t i = 0; i < 6; i++)
                kei_buffer_u32(&data, quad[(turn + i % 3 + i / 3 * 2) % 4]);
        }
    }
    write_glb(path, &data, (size_t)(side + 1) * (side + 1), (size_t)6 * side * side);
    kei_buffer_free(&data);
}

static ke_bytes slurp(kei_arena *arena, const char *path)
{
    FILE *file = fopen(path, "rb");
    need(file && fseek(file, 0, SEEK_END) == 0, "cannot read the file");
    const size_t size = (size_t)ftell(file);
    uint8_t *data = KEI_NEW(arena, uint8_t, size);
    rewind(file);
    need(data && fread(data, 1, size, file) == size, "cannot read the file");
    fclose(file);
    return (ke_bytes){ data, size };
}

static void report(kei_arena *arena, ke_bytes file, const uint32_t *indices, size_t count,
                   double step)
{
    const size_t room = ZSTD_compressBound(file.size);
    const size_t packed =
        ZSTD_compress(KEI_NEW(arena, uint8_t, room), room, file.data, file.size, ZSTD_LEVEL);
    printf("%zu %.4f %.4g\n", packed,
           meshopt_analyzeVertexCache(indices, count, count, CACHE_SIZE, 0, 0).acmr, step);
}

static void report_ours(kei_arena *arena, ke_bytes file)
{
    ke_mesh mesh;
    need(ke_mesh_view(file.data, file.size, &mesh, NULL) == KE_OK &&
             mesh.primitives[0].index_stride == 4,
         "not a large mesh");
    uint32_t *indices = KEI_NEW(arena, uint32_t, mesh.index_size / 4);
    need(ke_mesh_decode_indices(&mesh, indices, mesh.index_size, NULL) == KE_OK, "bad indices");
    report(arena, file, indices, mesh.lods[0].index_count, mesh.attributes[0].scale[0] / 65535);
}

static double number(const kei_json *value)
{
    return value ? strtod(value->text, NULL) : 0;
}

static void report_theirs(kei_arena *arena, ke_bytes file)
{
    const ke_bytes text = { file.data + 20, kei_load_u32(file.data + 12) };
    kei_json *root;
    need(kei_json_parse(arena, text, &root, NULL) == KE_OK, "not a GLB");
    const kei_json *scale = kei_json_member(kei_json_member(root, "nodes")->first, "scale");
    KEI_JSON_EACH(view, kei_json_member(root, "bufferViews")) {
        const kei_json *packing =
            kei_json_member(kei_json_member(view, "extensions"), "EXT_meshopt_compression");
        if (!packing || strcmp(kei_json_member(packing, "mode")->text, "TRIANGLES") != 0)
            continue;
        const size_t count = (size_t)number(kei_json_member(packing, "count"));
        const size_t offset = (size_t)number(kei_json_member(packing, "byteOffset"));
        const size_t size = (size_t)number(kei_json_member(packing, "byteLength"));
        uint32_t *indices = KEI_NEW(arena, uint32_t, count);
        need(meshopt_decodeIndexBuffer(indices, count, 4, text.data + text.size + 8 + offset,
                                       size) == 0,
             "bad indices");
        report(arena, file, indices, count, number(scale->first));
    }
}

int main(int argc, char **argv)
{
    kei_arena arena = { 0 };
    if (argc == 5 && strcmp(argv[1], "make") == 0)
        make(strtod(argv[2], NULL), strcmp(argv[3], "uneven") == 0 ? 0.6 : 0, argv[4]);
    else if (argc == 3 && strcmp(argv[1], "ours") == 0)
        report_ours(&arena, slurp(&arena, argv[2]));
    else if (argc == 3 && strcmp(argv[1], "theirs") == 0)
        report_theirs(&arena, slurp(&arena, argv[2]));
    else
        need(false, "usage: make TRIANGLES even|uneven FILE, ours FILE or theirs FILE");
    kei_arena_free(&arena);
    return 0;
}
