/* The steps of a load that run without the lock: reading, viewing, and the loader's own. */
#include "runtime/assets/manager.h"
#include "runtime/texture.h"

uint8_t *kei_load_allocate_bytes(kei_load *load, uint64_t size, ke_error *err)
{
    /* An allocator need align no better than malloc, which on some systems is to 8. */
    load->buffer_size = KEI_MIN(size, UINT64_MAX / 2) + KEI_ASSET_ALIGNMENT - 1;
    load->buffer = kei_allocate(&load->loading.assets->allocator, load->buffer_size);
    if (!load->buffer) {
        kei_error_set(err, KE_ERR_MEMORY, "out of memory for its %" PRIu64 " bytes", size);
        return NULL;
    }
    uint8_t *data = load->buffer;
    data += (KEI_ASSET_ALIGNMENT - (uintptr_t)data % KEI_ASSET_ALIGNMENT) % KEI_ASSET_ALIGNMENT;
    load->loading.bytes = (ke_bytes){ data, (size_t)size };
    return data;
}

static ke_status read_range(kei_load *load, uint64_t offset, uint64_t size, ke_error *err)
{
    uint8_t *data = kei_load_allocate_bytes(load, size, err);
    if (!data)
        return KE_ERR_MEMORY;
    const kei_mount *mount = load->mount;
    return mount->source->read(mount->self, &load->origin.item, offset, data, (size_t)size, err);
}

static ke_status read_whole(kei_load *load, ke_error *err)
{
    const kei_mount *mount = load->mount;
    const kei_asset_item *item = &load->origin.item;
    if ((item->entry.flags & KE_ENTRY_IN_PLACE) && mount->source->view) {
        const ke_status status = mount->source->view(mount->self, item, &load->loading.bytes, err);
        if (status != KE_ERR_UNSUPPORTED)
            return status;
    }
    return read_range(load, 0, item->entry.size, err);
}

void kei_load_free_bytes(kei_load *load)
{
    if (load->transcoding)
        load->transcoder.abandon(load);
    kei_release(&load->loading.assets->allocator, load->buffer, load->buffer_size);
    load->buffer = NULL;
    load->loading.bytes = (ke_bytes){ 0 };
}

/* Textures without their larger mips ---------------------------------------------------------- */

/* Reads the one range that holds all of the view's levels, and points the view into it. */
static ke_status read_levels(kei_load *load, ke_texture *texture, ke_error *err)
{
    uint64_t start = UINT64_MAX;
    uint64_t end = 0;
    for (uint32_t i = 0; i < texture->level_count; i++) {
        const ke_texture_level *level = &texture->levels[i];
        const uint64_t last = level->offset + (texture->layer_count - 1) * level->layer_stride;
        start = KEI_MIN(start, level->offset - level->offset % KEI_ASSET_ALIGNMENT);
        end = KEI_MAX(end, last + level->size);
    }
    for (uint32_t i = 0; i < texture->level_count; i++)
        texture->levels[i].offset -= start;
    const ke_status status = read_range(load, start, end - start, err);
    texture->data = load->loading.bytes.data;
    return status;
}

/* Leaves the load without a view where no level is to be left out. */
static ke_status read_small_levels(kei_load *load, ke_error *err)
{
    _Alignas(KEI_ASSET_ALIGNMENT) uint8_t head[KE_TEXTURE_HEAD_SIZE];
    const kei_asset_item *item = &load->origin.item;
    const size_t size = (size_t)KEI_MIN(item->entry.size, sizeof head);
    const ke_status status = load->mount->source->read(load->mount->self, item, 0, head, size, err);
    ke_texture *texture = load->view_space;
    /* A head that does not suffice is left for the view of the whole to judge. */
    if (status != KE_OK ||
        ke_texture_view_head(head, size, item->entry.size, texture, NULL) != KE_OK)
        return status;
    const uint32_t omitted = kei_levels_larger_than(texture, load->texture_size);
    if (omitted == 0)
        return KE_OK;
    load->omitted_size = kei_longer_side(&texture->levels[omitted - 1]);
    load->loading.view = texture;
    kei_omit_levels(texture, omitted);
    return read_levels(load, texture, err);
}

bool kei_load_has_texture_size(const kei_load *load, uint32_t size)
{
    if (!load->recipe.built_in_view)
        return true;
    const bool wants_more = load->omitted_size > 0 && (size == 0 || size >= load->omitted_size);
    return !wants_more && kei_levels_larger_than(load->view_space, size) == 0;
}

/* The steps ----------------------------------------------------------------------------------- */

static bool has_built_in_view(const kei_load *load, ke_type type)
{
    return load->recipe.built_in_view && load->recipe.type == type;
}

static ke_status read_asset(kei_load *load, ke_error *err)
{
    if (has_built_in_view(load, KE_TYPE_AUDIO) &&
        (load->origin.item.entry.flags & KE_ENTRY_STREAMED)) {
        ke_audio *audio = load->view_space;
        load->loading.view = audio;
        return ke_audio_info_from_meta(load->meta.data, load->meta.size, &audio->info, err);
    }
    if (has_built_in_view(load, KE_TYPE_TEXTURE) && load->texture_size > 0) {
        const ke_status status = read_small_levels(load, err);
        if (status != KE_OK || load->loading.view)
            return status;
    }
    return read_whole(load, err);
}

static ke_status make_view(kei_load *load, ke_error *err)
{
    const ke_type type = load->recipe.type;
    if (!load->recipe.built_in_view) {
        if (type == KE_TYPE_RAW || type >= KE_TYPE_USER)
            load->loading.view = &load->loading.bytes;
        return KE_OK;
    }
    load->loading.view = load->view_space;
    const ke_status status = kei_built_in_view(type, load->loading.bytes, load->view_space, err);
    if (status == KE_OK && load->mount && !load->mount->source->dependency)
        kei_built_in_needs(load);
    return status;
}

typedef ke_status loader_step(void *user, ke_loading *asset, ke_error *err);

static ke_status run_step(kei_load *load, loader_step *step, ke_error *err)
{
    if (!step)
        return KE_OK;
    *err = (ke_error){ 0 };
    const ke_status status = step(load->recipe.steps.user, &load->loading, err);
    load->needs_destroy |= status == KE_OK;
    err->status = status;
    if (status != KE_OK && err->message[0] == '\0')
        kei_error_set(err, status, "its loader failed: %s", ke_status_text(status));
    return status;
}

ke_status kei_load_decode(kei_load *load, uint32_t microseconds, ke_error *err)
{
    ke_status status = load->mount && !load->transcoding ? read_asset(load, err) : KE_OK;
    if (status == KE_OK && !load->loading.view && load->transcoder.run)
        status = load->transcoder.run(load, microseconds, err);
    if (load->transcoding)
        return KE_OK;
    if (status == KE_OK && !load->loading.view)
        status = make_view(load, err);
    if (status == KE_OK)
        status = run_step(load, load->recipe.steps.decode, err);
    return load->lost_edge ? kei_fail_memory(err) : status;
}

static void drop_bytes(kei_load *load)
{
    if (has_built_in_view(load, KE_TYPE_TEXTURE))
        ((ke_texture *)load->view_space)->data = NULL;
    else if (load->recipe.built_in_view && load->loading.view == load->view_space)
        load->loading.view = NULL;
    kei_load_free_bytes(load);
}

ke_status kei_load_create(kei_load *load, ke_error *err)
{
    if (load->created)
        return KE_OK;
    const ke_status status = run_step(load, load->recipe.steps.create, err);
    load->created = status == KE_OK;
    if (load->created && load->loading.drop_bytes)
        drop_bytes(load);
    return status;
}
