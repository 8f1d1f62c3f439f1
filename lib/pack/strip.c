#include "pack/strip.h"

#include "base/file_name.h"
#include "base/hash.h"
#include "base/table.h"
#include "base/text.h"
#include "pack/product.h"
#include "runtime/atlas.h"
#include "runtime/error.h"

#include <ke/data.h>
#include <ke/model.h>
#include <ke/tilemap.h>

#include <stdlib.h>

#define REFERENCE "{\"$asset\":\""
#define AFTER_NAME "\",\"id\":\""

/* A game needs the name of such a file, to follow the relative paths in it. */
#define EDITORS_EXTENSIONS "tmx tsx tx world fnt atlas"

typedef struct stripper {
    kei_buffer product;
    kei_table named; /* the ids of the assets whose names must stay */
} stripper;

/* `at` lies within the product, which a view has checked. */
static uint8_t *writable(stripper *self, const void *at)
{
    return self->product.data + ((const uint8_t *)at - self->product.data);
}

static const char *find(const kei_buffer *text, size_t from, const char *wanted)
{
    return memmem(text->data + from, text->size - from, wanted, strlen(wanted));
}

/* Atlases ------------------------------------------------------------------------------------- */

static uint8_t *atlas_row(stripper *self, const ke_atlas *atlas, kei_atlas_table table,
                          size_t index)
{
    return writable(self, kei_atlas_row(atlas, table, index));
}

/* Slices have no other key than their names, so those alone follow the empty one. */
static void keep_slice_names(stripper *self, const ke_atlas *atlas, kei_buffer *names)
{
    const uint32_t start = (uint32_t)kei_atlas_offset(atlas, KEI_ATLAS_NAMES);
    kei_table places = { 0 };
    kei_buffer_u8(names, '\0');
    for (size_t i = 0; i < kei_atlas_count(atlas, KEI_ATLAS_SLICES); i++) {
        uint8_t *field = atlas_row(self, atlas, KEI_ATLAS_SLICES, i);
        const char *name = (const char *)atlas->bytes.data + kei_load_u32(field);
        const uint32_t next = (uint32_t)names->size;
        const uint64_t key = kei_hash_key(kei_hash_of(name, strlen(name)));
        const uint32_t place = *name ? kei_table_add(&places, key, next) : 0;
        if (place == KEI_ABSENT)
            kei_buffer_terminated(names, name);
        kei_store_u32(field, start + (place == KEI_ABSENT ? next : place));
    }
    kei_table_free(&places);
}

static void strip_atlas(stripper *self)
{
    ke_atlas atlas;
    if (ke_atlas_view(self->product.data, self->product.size, &atlas, NULL) != KE_OK)
        return;
    const uint32_t start = (uint32_t)kei_atlas_offset(&atlas, KEI_ATLAS_NAMES);
    for (size_t i = 0; i < atlas.sprite_count; i++)
        kei_store_u32(atlas_row(self, &atlas, KEI_ATLAS_SPRITES, i) + KEI_SPRITE_AT_NAME, start);
    for (size_t i = 0; i < atlas.clip_count; i++)
        kei_store_u32(atlas_row(self, &atlas, KEI_ATLAS_CLIPS, i) + KEI_CLIP_AT_NAME, start);
    kei_buffer names = { 0 };
    keep_slice_names(self, &atlas, &names);
    self->product.size = start;
    kei_buffer_append(&self->product, names.data, names.size);
    self->product.failed |= names.failed;
    kei_store_u32(self->product.data + KEI_ATLAS_AT_SIZE, (uint32_t)self->product.size);
    kei_buffer_free(&names);
}

/* Models -------------------------------------------------------------------------------------- */

/* Each name has its own place in the text, so a node that is spelt the same keeps its own. */
static void erase_name(stripper *self, const char *text, const uint32_t *name)
{
    memset(writable(self, text + *name), 0, strlen(text + *name));
    kei_store_u32(writable(self, name), 0);
}

static void erase_parts(stripper *self, const char *text, const ke_model_part *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        erase_name(self, text, &parts[i].name);
}

/* Nodes and animations have no other key than their names. */
static void strip_model(stripper *self)
{
    ke_model model;
    if (ke_model_view(self->product.data, self->product.size, &model, NULL) != KE_OK)
        return;
    erase_parts(self, model.text, model.meshes, model.mesh_count);
    erase_parts(self, model.text, model.materials, model.material_count);
    erase_parts(self, model.text, model.skeletons, model.skeleton_count);
}

static void strip_material(stripper *self)
{
    ke_material material;
    if (ke_material_view(self->product.data, self->product.size, &material, NULL) == KE_OK)
        erase_name(self, material.text, &material.factors->name);
}

/* Data ---------------------------------------------------------------------------------------- */

static bool must_stay(const stripper *self, ke_id id)
{
    return kei_table_get(&self->named, id) != KEI_ABSENT;
}

/* The text's length comes before it. */
static void strip_value(stripper *self, ke_value value)
{
    for (size_t i = 0; i < ke_value_count(value); i++)
        strip_value(self, ke_value_at(value, i));
    if (ke_value_id(value) == 0 || must_stay(self, ke_value_id(value)))
        return;
    uint8_t *text = writable(self, ke_value_string(value, NULL));
    memset(text - sizeof(uint32_t), 0, sizeof(uint32_t) + ke_value_length(value));
}

/* Cooked JSON has no spaces, and a quote within a string is escaped, so a search is exact. */
static void strip_json(stripper *self)
{
    kei_buffer *json = &self->product;
    const char *text = (const char *)json->data;
    size_t kept = 0;
    size_t from = 0;
    for (const char *name; (name = find(json, from, REFERENCE));) {
        name += strlen(REFERENCE);
        const char *end = find(json, (size_t)(name - text), AFTER_NAME);
        if (!end)
            break;
        const bool stays = must_stay(self, strtoull(end + strlen(AFTER_NAME), NULL, 16));
        const size_t size = (size_t)((stays ? end : name) - text) - from;
        memmove(json->data + kept, text + from, size);
        kept += size;
        from = (size_t)(end - text);
    }
    memmove(json->data + kept, text + from, json->size - from);
    json->size = kept + json->size - from;
}

static void strip_data(stripper *self)
{
    ke_data data;
    if (!ke_data_is_tree(self->product.data, self->product.size))
        strip_json(self);
    else if (ke_data_view(self->product.data, self->product.size, &data, NULL) == KE_OK)
        strip_value(self, data.root);
}

static void strip_tilemap(stripper *self)
{
    ke_tilemap map;
    if (ke_tilemap_view(self->product.data, self->product.size, &map, NULL) == KE_OK)
        strip_value(self, map.values);
}

/* The whole ----------------------------------------------------------------------------------- */

typedef void strip_function(stripper *self);

static strip_function *function_for(const kei_asset *asset)
{
    static const struct {
        const char *type;
        strip_function *strip;
    } functions[] = {
        { "atlas", strip_atlas }, { "model", strip_model }, { "material", strip_material },
        { "prefab", strip_data }, { "scene", strip_data },  { "tilemap", strip_tilemap },
    };
    for (size_t i = 0; i < KEI_COUNT(functions); i++) {
        if (strcmp(asset->type, functions[i].type) == 0)
            return functions[i].strip;
    }
    return strcmp(asset->type, "data") == 0 && asset->dependency_count > 0 ? strip_data : NULL;
}

static ke_status load(stripper *self, const kei_cooked *cooked, const kei_asset *asset,
                      ke_error *err)
{
    self->product.size = 0;
    if (asset->size >= SIZE_MAX || !kei_buffer_extend(&self->product, (size_t)asset->size + 1))
        return kei_fail_memory(err);
    self->product.size--;
    return kei_product_read(cooked, asset, 0, self->product.data, self->product.size, asset->hash,
                            err);
}

/* JSON text that depends on assets and has no references names them by paths, with no ids. */
static ke_status note_if_named(stripper *self, const kei_cooked *cooked, const kei_asset *asset,
                               ke_error *err)
{
    bool named =
        kei_word_index(EDITORS_EXTENSIONS, kei_path_extension(asset->name)) >= 0 ||
        (asset->dependency_count > 0 && kei_is_plain_product(asset->type, asset->extension));
    if (strcmp(asset->type, "data") == 0 && strcmp(asset->extension, "json") == 0 &&
        asset->dependency_count > 0) {
        const ke_status status = load(self, cooked, asset, err);
        if (status != KE_OK)
            return status;
        named = !find(&self->product, 0, REFERENCE);
    }
    if (named)
        kei_table_add(&self->named, asset->id, 0);
    return self->named.failed ? kei_fail_memory(err) : KE_OK;
}

static ke_status strip_asset(stripper *self, const kei_cooked *cooked, kei_asset *asset,
                             kei_arena *arena, ke_error *err)
{
    strip_function *strip = function_for(asset);
    const ke_status status = strip ? load(self, cooked, asset, err) : KE_OK;
    if (!strip || status != KE_OK)
        return status;
    strip(self);
    const kei_buffer *product = &self->product;
    if (product->failed)
        return kei_fail_memory(err);
    kei_stripped stripped = { .hash = kei_hash_of(product->data, product->size) };
    if (kei_hash_equal(stripped.hash, asset->hash))
        return KE_OK;
    stripped.bytes =
        (ke_bytes){ kei_arena_copy(arena, product->data, product->size), product->size };
    asset->stripped = kei_arena_copy(arena, &stripped, sizeof stripped);
    return arena->failed ? kei_fail_memory(err) : KE_OK;
}

static ke_status strip_all(kei_cooked *cooked, bool for_shipping, kei_arena *arena, ke_error *err)
{
    kei_asset *assets = kei_arena_copy(arena, cooked->assets, cooked->asset_count * sizeof *assets);
    if (!assets)
        return kei_fail_memory(err);
    cooked->assets = assets;
    stripper self = { 0 };
    ke_status status = KE_OK;
    for (size_t i = 0; status == KE_OK && i < cooked->asset_count; i++)
        status = note_if_named(&self, cooked, &assets[i], err);
    for (size_t i = 0; status == KE_OK && i < cooked->asset_count; i++) {
        status = strip_asset(&self, cooked, &assets[i], arena, err);
        if (for_shipping && assets[i].stripped) {
            assets[i].hash = assets[i].stripped->hash;
            assets[i].size = assets[i].stripped->bytes.size;
        }
    }
    kei_buffer_free(&self.product);
    kei_table_free(&self.named);
    return status;
}

ke_status kei_strip_products(kei_cooked *cooked, kei_arena *arena, ke_error *err)
{
    return strip_all(cooked, false, arena, err);
}

ke_status kei_strip_for_shipping(kei_cooked *cooked, kei_arena *arena, ke_error *err)
{
    return strip_all(cooked, true, arena, err);
}
