/* The data, prefab and scene cookers, and the one that ships Tiled's XML and worlds as they are. */
#include "cookers/common/data_product/readback.h"
#include "cookers/common/references/editors.h"
#include "cookers/common/tiled/tiled.h"
#include "cookers/data/prefab/flatten.h"
#include "runtime/bytes.h"

enum {
    FORMAT_AUTO,
    FORMAT_JSON,
    FORMAT_TREE
};

/* A path that is shipped as it is cannot be given a label, so its use keeps the plain name. */
enum {
    UNLABELLED_RANK = -1
};

static const ke_setting settings[] = {
    {
        .key = "data.format",
        .kind = KE_SETTING_CHOICE,
        .initial = "auto",
        .plain = "json",
        .choices = "auto json tree",
        .help = "Minified JSON, or a binary tree that <ke/data.h> reads in place; auto is the tree "
                "for prefabs and scenes, and JSON for other data.",
    },
    {
        .key = "data.reference_keys",
        .kind = KE_SETTING_LIST,
        .help = "JSON keys whose plain strings are references; with KEY=textures/*.png, the string "
                "takes the place of the star.",
    },
    {
        .key = "data.follow_paths",
        .kind = KE_SETTING_FLAG,
        .initial = "true",
        .help = "Makes dependencies of the paths in Tiled, LDtk, TexturePacker and Aseprite files.",
    },
};

/* Reports broken references even where something else has `failed`, so one cook shows them all. */
static ke_status emit(ke_job *job, const kei_data_content *content, unsigned usual_format,
                      bool failed)
{
    const unsigned chosen = ke_job_choice(job, "data.format");
    const bool tree = (chosen == FORMAT_AUTO ? usual_format : chosen) == FORMAT_TREE;
    ke_product_desc product = {
        .struct_size = sizeof product,
        .extension = tree ? "kedata" : "json",
        .info = tree ? "{\"format\":\"tree\"}" : "{\"format\":\"json\"}",
    };
    if (kei_references_resolve(job, &content->references, &product) != KE_OK || failed)
        return KE_ERR_ASSET;
    kei_buffer out = { 0 };
    ke_error err;
    ke_status status = (tree ? kei_write_tree : kei_write_json)(content, &out, &err);
    product.bytes = kei_buffer_bytes(&out);
    status = status == KE_OK ? ke_job_emit(job, &product) : ke_job_fail(job, NULL, &err);
    kei_buffer_free(&out);
    return status;
}

/* Any fault is left for the cook to report. */
static void declare_uses(kei_json_file *file, int rank)
{
    kei_references references = { 0 };
    kei_references_find_paths(file, &references);
    for (size_t i = 0; i < references.count; i++) {
        const kei_reference *reference = &references.items[i];
        if (reference->name && reference->use)
            kei_reference_use_image(file->job, reference, rank);
        else if (reference->name && !reference->optional) /* even if a tilemap absorbs it */
            ke_job_use(file->job, reference->name, NULL, rank, NULL);
    }
}

static ke_status analyse_data(ke_job *job)
{
    kei_json_file file = { .job = job, .muted = true };
    if (ke_job_flag(job, "data.follow_paths") && kei_json_file_open(&file) == KE_OK)
        declare_uses(&file, KEI_SPRITE_RANK);
    return KE_OK;
}

static ke_status cook_data(ke_job *job)
{
    kei_json_file file = { .job = job };
    kei_references references;
    if (kei_json_file_open(&file) != KE_OK ||
        kei_references_scan(&file, false, &references) != KE_OK)
        return KE_ERR_ASSET;
    if (ke_job_flag(job, "data.follow_paths"))
        kei_references_find_paths(&file, &references);
    const kei_data_content content = { .text = file.text, .references = references };
    return emit(job, &content, FORMAT_JSON, file.failed);
}

/* Other programs have these extensions too: TypeScript, translation memories, robots' worlds. */
static bool open_tiled(kei_json_file *file)
{
    ke_job *job = file->job;
    if (!ke_job_flag(job, "data.follow_paths"))
        return false;
    ke_bytes text = ke_job_source(job);
    if (kei_text_decode(kei_job_arena(job), text, &file->text, NULL) == KE_OK)
        text = file->text;
    const bool is_world = strcmp(ke_job_extension(job), "world") == 0 &&
                          (memmem(text.data, text.size, "\"fileName\"", 10) ||
                           memmem(text.data, text.size, "\"regexp\"", 8));
    return (is_world || kei_tiled_is_xml(text)) && kei_json_file_open(file) == KE_OK;
}

static ke_status analyse_tiled(ke_job *job)
{
    kei_json_file file = { .job = job, .muted = true };
    if (open_tiled(&file))
        declare_uses(&file, UNLABELLED_RANK);
    return KE_OK;
}

static void warn_of_respelling(ke_job *job, const kei_reference *resolved, const char *written)
{
    if (resolved->text != written && strcmp(resolved->text, written) != 0)
        ke_job_warning(job, &resolved->place,
                       "ke_path_id will miss \"%s\", since this file ships as it is; save it as "
                       "JSON, or give it type=tilemap",
                       resolved->name);
}

static ke_status cook_tiled(ke_job *job)
{
    kei_json_file file = { .job = job };
    kei_references references = { 0 };
    const kei_json *world;
    if (open_tiled(&file) &&
        (kei_tiled_is_xml(file.text) || kei_level_parse(&file, &world) == KE_OK))
        kei_references_find_paths(&file, &references);
    const char **written = ke_job_alloc(job, references.count, sizeof *written);
    for (size_t i = 0; i < references.count; i++)
        written[i] = references.items[i].text;
    ke_product_desc product = {
        .struct_size = sizeof product,
        .type = "raw",
        .extension = ke_job_extension(job),
        .bytes = ke_job_source(job),
    };
    if (kei_references_resolve(job, &references, &product) != KE_OK || file.failed)
        return KE_ERR_ASSET;
    for (size_t i = 0; i < references.count; i++)
        warn_of_respelling(job, &references.items[i], written[i]);
    return ke_job_emit(job, &product);
}

static ke_status cook_entities(ke_job *job, bool is_scene)
{
    kei_prefab_chain chain = { .job = job };
    if (kei_prefab_chain_load(&chain, NULL) != KE_OK)
        return KE_ERR_ASSET;
    const kei_entities entities = kei_prefab_chain_entities(&chain);
    const bool failed =
        kei_check_nesting(&chain, &entities, is_scene) != KE_OK || kei_prefab_chain_failed(&chain);
    if (!failed && entities.count == 0 && !kei_json_member(chain.root, "entities"))
        ke_job_warning(job, NULL, "there is no \"%s\"", is_scene ? "entities" : "root");

    kei_buffer text = { 0 };
    const kei_data_content content = kei_prefab_chain_flatten(&chain, &entities, &text);
    const ke_status status = text.failed || text.size > UINT32_MAX
                                 ? ke_job_error(job, NULL, "out of memory")
                                 : emit(job, &content, FORMAT_TREE, failed);
    kei_buffer_free(&text);
    return status;
}

static ke_status cook_prefab(ke_job *job)
{
    return cook_entities(job, false);
}

static ke_status cook_scene(ke_job *job)
{
    return cook_entities(job, true);
}

static uint64_t size_limit(const char *extension)
{
    (void)extension;
    return KEI_JSON_FILE_LIMIT;
}

#define SHARED_FIELDS                                                         \
    .struct_size = sizeof(ke_cooker), .version = 5, .flags = KE_COOKER_CHEAP, \
    .settings = settings, .setting_count = KEI_COUNT(settings), .size_limit = size_limit
#define DATA_FIELDS SHARED_FIELDS, .check = kei_data_check, .decode = kei_data_decode

const ke_cooker kei_data_cooker = {
    .name = "data",
    .extensions = "json jsonc tmj tsj tj ldtk ldtkl",
    .analyse = analyse_data,
    .cook = cook_data,
    .cost = 6,
    DATA_FIELDS,
};

const ke_cooker kei_prefab_cooker = {
    .name = "prefab",
    .extensions = "keprefab",
    .cook = cook_prefab,
    .cost = 25,
    DATA_FIELDS,
};

const ke_cooker kei_scene_cooker = {
    .name = "scene",
    .extensions = "kescene",
    .cook = cook_scene,
    .cost = 25,
    DATA_FIELDS,
};

const ke_cooker kei_tiled_cooker = {
    .name = "tiled",
    .extensions = "tmx tsx tx world",
    .analyse = analyse_tiled,
    .cook = cook_tiled,
    .cost = 6,
    SHARED_FIELDS,
};
