/* The game's loaders, its fallbacks, and its resources that have no file. */
#include "runtime/assets/manager.h"

typedef struct kei_loader {
    struct kei_loader *earlier;
    size_t allocated_size;
    ke_type type;
    kei_steps steps;
    bool by_extension;
    char key[]; /* the extension, in lower case, or the cooked type */
} kei_loader;

/* A bundle without names still has the extension of each product. */
static bool has_extension(const kei_found *found, const char *extension)
{
    if (strcmp(found->item.extension, extension) == 0)
        return true;
    const size_t length = strlen(extension);
    const size_t name_length = found->name ? strlen(found->name) : 0;
    return name_length > length && found->name[name_length - length - 1] == '.' &&
           strcmp(found->name + name_length - length, extension) == 0;
}

static const kei_loader *loader_for_type(const ke_assets *assets, const char *cooked_type)
{
    const kei_loader *loader = assets->loaders;
    while (loader && (loader->by_extension || strcmp(loader->key, cooked_type) != 0))
        loader = loader->earlier;
    return loader;
}

kei_load_recipe kei_load_recipe_for(const ke_assets *assets, const kei_found *found)
{
    const kei_loader *loader = assets->loaders;
    while (loader && !(loader->by_extension && has_extension(found, loader->key)))
        loader = loader->earlier;
    if (!loader)
        loader = loader_for_type(assets, found->type);
    const ke_type cooked = kei_built_in_type(found->type);
    if (!loader && cooked == KE_TYPE_ANY)
        loader = loader_for_type(assets, kei_type_name(KE_TYPE_RAW));

    kei_load_recipe recipe = { .type = cooked == KE_TYPE_ANY ? KE_TYPE_RAW : cooked };
    if (loader)
        recipe = (kei_load_recipe){ .type = loader->type, .steps = loader->steps };
    recipe.built_in_view = recipe.type == cooked && cooked != KE_TYPE_RAW;
    return recipe;
}

void kei_loaders_free(ke_assets *assets)
{
    for (kei_loader *loader; (loader = assets->loaders);) {
        assets->loaders = loader->earlier;
        kei_release(&assets->allocator, loader, loader->allocated_size);
    }
}

static ke_status take_loader(ke_loader *own, const ke_loader *loader, ke_error *err)
{
    const ke_status status = kei_desc_copy(own, sizeof *own, loader, err);
    const bool is_own_type = own->type >= KE_TYPE_USER && own->type < KE_TYPE_LIMIT;
    if (status == KE_OK && !is_own_type && kei_built_in_view_size(own->type) == 0)
        return kei_fail(err, KE_ERR_ARGUMENT,
                        "a loader's type must be built in, or from KE_TYPE_USER (%d) to %d",
                        KE_TYPE_USER, KE_TYPE_LIMIT - 1);
    return status;
}

static kei_steps steps_of(const ke_loader *loader)
{
    return (kei_steps){ loader->user, loader->decode, loader->create, loader->destroy };
}

/* Fallbacks ----------------------------------------------------------------------------------- */

static ke_status fill_fallback(kei_load *load, ke_bytes bytes, ke_error *err)
{
    const ke_type type = load->recipe.type;
    load->stage = KEI_SETTLED;
    load->loading.bytes = bytes;
    if (!bytes.data)
        load->loading.view =
            memcpy(load->view_space, kei_fallback_view(type), kei_built_in_view_size(type));
    ke_error cause;
    if (kei_load_decode(load, KE_NO_TIME_LIMIT, &cause) == KE_OK &&
        kei_load_create(load, &cause) == KE_OK)
        return KE_OK;
    return kei_fail(err, cause.status, "the fallback: %s", cause.message);
}

/* A loader by extension or cooked type has formats of its own, so it gets no default to load. */
static ke_status load_fallback(ke_assets *assets, const ke_loader *loader, ke_error *err)
{
    const ke_type type = loader->type;
    const bool is_built_in = !loader->extension && !loader->cooked_type;
    if (!loader->fallback.data && !(is_built_in && kei_fallback_has_content(type)))
        return KE_OK;
    const kei_load_recipe recipe = { type, is_built_in && type != KE_TYPE_RAW, steps_of(loader) };
    kei_load *load = kei_load_make(assets, &recipe, "fallback", (ke_bytes){ 0 });
    if (!load)
        return kei_fail_memory(err);
    const ke_status status = fill_fallback(load, loader->fallback, err);

    kei_assets_lock(assets);
    kei_type_state *state = &assets->types[type];
    if (status == KE_OK) {
        const void *view = load->loading.view;
        atomic_store(&state->fallback_view, view ? view : kei_fallback_view(type));
        atomic_store(&state->fallback_resource, load->loading.resource);
        kei_load_retire(assets, &state->fallback);
        state->fallback = load;
    } else {
        kei_load_retire(assets, &load);
    }
    kei_assets_unlock(assets);
    return status;
}

void kei_drop_stand_in(ke_assets *assets, ke_type type)
{
    uint32_t index = atomic_exchange(&assets->types[type].stand_in, 0);
    if (index-- == 0)
        return;
    kei_slot *slot = kei_slot_next(assets, &index);
    slot->is_fallback = false;
    kei_cache_review(assets, slot);
}

ke_status ke_assets_set_fallback(ke_assets *assets, ke_type type, ke_handle handle)
{
    if (type == KE_TYPE_ANY || type >= KE_TYPE_LIMIT)
        return KE_ERR_ARGUMENT;
    kei_assets_lock(assets);
    kei_slot *slot = kei_slot_of(assets, handle);
    ke_status status = KE_OK;
    if (!slot && handle.index != 0)
        status = KE_ERR_STALE;
    else if (slot && slot->type != type)
        status = KE_ERR_TYPE;
    else
        kei_drop_stand_in(assets, type);
    if (status == KE_OK && slot) {
        slot->is_fallback = true;
        atomic_store(&assets->types[type].stand_in, handle.index);
    }
    kei_assets_unlock(assets);
    return status;
}

/* Loaders ------------------------------------------------------------------------------------- */

static kei_loader *make_loader(ke_assets *assets, const ke_loader *desc)
{
    const char *key = desc->cooked_type ? desc->cooked_type : kei_type_name(desc->type);
    if (desc->extension)
        key = desc->extension + (desc->extension[0] == '.');
    const size_t size = sizeof(kei_loader) + strlen(key) + 1;
    kei_loader *loader = kei_allocate_zeroed(&assets->allocator, size);
    if (!loader)
        return NULL;
    loader->allocated_size = size;
    loader->type = desc->type;
    loader->steps = steps_of(desc);
    loader->by_extension = desc->extension != NULL;
    for (size_t i = 0; key[i]; i++)
        loader->key[i] = desc->extension ? kei_ascii_lower(key[i]) : key[i];
    return loader;
}

ke_status ke_assets_add_loader(ke_assets *assets, const ke_loader *loader, ke_error *err)
{
    ke_loader desc;
    ke_status status = take_loader(&desc, loader, err);
    if (status != KE_OK)
        return status;
    if (desc.extension && desc.cooked_type)
        return kei_fail(err, KE_ERR_ARGUMENT, "a loader takes an extension or a cooked type");
    if (!desc.extension && !desc.cooked_type && desc.type >= KE_TYPE_USER)
        return kei_fail(err, KE_ERR_ARGUMENT,
                        "a loader of your own type needs an extension or a cooked type");
    kei_loader *added = make_loader(assets, &desc);
    if (!added)
        return kei_fail_memory(err);
    status = load_fallback(assets, &desc, err);
    if (status != KE_OK) {
        kei_release(&assets->allocator, added, added->allocated_size);
        return status;
    }
    kei_assets_lock(assets);
    added->earlier = assets->loaders;
    assets->loaders = added;
    kei_assets_unlock(assets);
    return KE_OK;
}

ke_handle ke_loading_need(ke_loading *asset, ke_type type, ke_id id, ke_load_mode mode)
{
    ke_assets *assets = asset->assets;
    if (mode == KE_LOAD_NONE)
        return ke_assets_lookup(assets, type, id);
    kei_load *load = (kei_load *)asset;
    ke_handle handle = { 0 };
    kei_assets_lock(assets);
    if (load->slot && load->stage == KEI_DECODING && id != 0 && type < KE_TYPE_LIMIT) {
        const kei_slot *target = kei_load_need(assets, load, type, id, mode == KE_LOAD_PRELOAD);
        if (target)
            handle = target->handle;
        else
            load->lost_edge = true;
    }
    kei_assets_unlock(assets);
    return handle;
}

/* Resources ----------------------------------------------------------------------------------- */

static ke_status start_resource(ke_assets *assets, kei_slot *slot, const char *name,
                                const ke_loader *loader, ke_error *err)
{
    if (slot->is_resource && (slot->current || slot->pending))
        return KE_OK;
    slot->is_resource = true;
    slot->mistyped = false;
    slot->resource_steps = steps_of(loader);
    if (kei_slot_set_name(assets, slot, name ? name : "resource") != KE_OK ||
        kei_load_start(assets, slot, KE_PRIORITY_IMMEDIATE) != KE_OK)
        return kei_fail_memory(err);
    return KE_OK;
}

static ke_handle add_resource(ke_assets *assets, const char *name, const ke_loader *loader,
                              ke_error *err)
{
    const ke_id id = name ? ke_id_of(name) : 0;
    const kei_slot *namesake = kei_slot_find(assets, KE_TYPE_ANY, id);
    if (namesake && namesake->type != KE_TYPE_ANY && namesake->type != loader->type) {
        kei_error_set(err, KE_ERR_TYPE, "%s: that name is in use for %s", name,
                      kei_type_name(namesake->type));
        return (ke_handle){ 0 };
    }
    kei_slot *slot = kei_slot_obtain(assets, loader->type, id);
    if (!slot) {
        (void)kei_fail_memory(err);
        return (ke_handle){ 0 };
    }
    const ke_handle handle = slot->handle;
    slot->holds++;
    if (start_resource(assets, slot, name, loader, err) == KE_OK &&
        kei_wait(assets, handle, false, err) == KE_OK)
        return handle;
    kei_release_handle(assets, handle, true);
    return (ke_handle){ 0 };
}

ke_handle ke_assets_add_resource(ke_assets *assets, const char *name, const ke_loader *loader,
                                 ke_error *err)
{
    ke_loader desc;
    if (take_loader(&desc, loader, err) != KE_OK)
        return (ke_handle){ 0 };
    kei_assets_lock(assets);
    const ke_handle handle = add_resource(assets, name, &desc, err);
    kei_assets_unlock(assets);
    return handle;
}
