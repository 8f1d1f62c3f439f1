/* Bundles, patches and cooked folders as mounts. */
#include "runtime/assets/manager.h"
#include "runtime/bundle/bundle.h"
#include "runtime/io.h"

#include <stdio.h>

typedef struct bundle_source {
    ke_allocator allocator;
    ke_bundle *bundle;
    ke_mount_desc desc;
    ke_io io;
} bundle_source;

static void describe_bundled(const ke_entry_info *info, kei_found *out)
{
    out->item.hash = info->hash;
    out->item.dependency_count = info->dependency_count;
    snprintf(out->item.extension, sizeof out->item.extension, "%s", info->extension);
    out->name = info->name;
    out->type = info->type;
    out->meta = info->meta;
}

static ke_status find_in_bundle(void *self, ke_id id, const char *locale, kei_found *out,
                                ke_error *err)
{
    const ke_bundle *bundle = ((const bundle_source *)self)->bundle;
    ke_entry *entry = &out->item.entry;
    ke_entry_info info;
    ke_status status = locale ? ke_bundle_find_variant(bundle, id, locale, entry, err)
                              : ke_bundle_find(bundle, id, entry, err);
    if (status == KE_OK)
        status = ke_bundle_describe_entry(bundle, entry, &info, err);
    /* A game's ke_io may fail with any status, and these two would be taken for answers. */
    if (status == KEI_NOT_COOKED_YET || status == KEI_REMOVED)
        return kei_fail(err, KE_ERR_IO, "%s", err->message);
    if (status == KE_OK)
        describe_bundled(&info, out);
    return status;
}

static ke_status next_in_bundle(void *self, size_t *cursor, kei_found *out, ke_id *base_id,
                                ke_error *err)
{
    const ke_bundle *bundle = ((const bundle_source *)self)->bundle;
    if (*cursor >= ke_bundle_count(bundle))
        return KE_ERR_NOT_FOUND;
    ke_entry_info info;
    ke_status status = ke_bundle_entry(bundle, (*cursor)++, &out->item.entry, err);
    if (status == KE_OK)
        status = ke_bundle_describe_entry(bundle, &out->item.entry, &info, err);
    if (status != KE_OK)
        return status == KE_ERR_NOT_FOUND ? kei_fail(err, KE_ERR_IO, "%s", err->message) : status;
    describe_bundled(&info, out);
    *base_id = info.base_id;
    return KE_OK;
}

static ke_status find_uuid_in_bundle(void *self, const ke_uuid *uuid, uint32_t sub_id, ke_id *out,
                                     ke_error *err)
{
    const ke_bundle *bundle = ((const bundle_source *)self)->bundle;
    ke_entry entry;
    ke_entry_info info;
    ke_status status = ke_bundle_find_uuid(bundle, uuid, sub_id, &entry, err);
    if (status == KE_OK)
        status = ke_bundle_describe_entry(bundle, &entry, &info, err);
    if (status == KE_OK)
        *out = info.base_id ? info.base_id : entry.id;
    return status;
}

static ke_status dependency_in_bundle(void *self, const kei_asset_item *item, size_t index,
                                      ke_dependency *out, ke_error *err)
{
    return ke_bundle_dependency_at(((bundle_source *)self)->bundle, &item->entry, index, out, err);
}

static ke_status chain_of_bundle(void *self, const char *locale, ke_locale_chain *out,
                                 ke_error *err)
{
    return ke_bundle_locale_chain(((bundle_source *)self)->bundle, locale, out, err);
}

static ke_status read_from_bundle(void *self, const kei_asset_item *item, uint64_t offset,
                                  void *dst, size_t size, ke_error *err)
{
    return ke_bundle_read(((bundle_source *)self)->bundle, &item->entry, offset, dst, size, err);
}

static ke_status view_in_bundle(void *self, const kei_asset_item *item, ke_bytes *out,
                                ke_error *err)
{
    return ke_bundle_view(((bundle_source *)self)->bundle, &item->entry, out, err);
}

static void close_contents(const bundle_source *source)
{
    ke_bundle_close(source->bundle);
    kei_io_close(&source->io);
    if (source->desc.close)
        source->desc.close(source->desc.user);
}

static void close_bundle_source(void *self)
{
    const bundle_source source = *(bundle_source *)self;
    kei_release(&source.allocator, self, sizeof source);
    close_contents(&source);
}

static const kei_source bundle_functions = {
    .find = find_in_bundle,
    .find_uuid = find_uuid_in_bundle,
    .next = next_in_bundle,
    .dependency = dependency_in_bundle,
    .locale_chain = chain_of_bundle,
    .read = read_from_bundle,
    .view = view_in_bundle,
    .close = close_bundle_source,
};

/* A patch is opened twice, so the game's `close` is kept from the reader. */
static ke_status open_bundle(bundle_source *source, const char *path, const ke_bundle *base,
                             ke_error *err)
{
    ke_io io = source->io;
    io.close = NULL;
    const ke_bundle_desc desc = {
        .struct_size = sizeof desc,
        .allocator = &source->allocator,
        .memory = source->desc.memory,
        .io = source->desc.io ? &io : NULL,
        .base = base,
        .cache_size = source->desc.cache_size,
        .flags = source->desc.flags | (base ? 0 : KE_BUNDLE_PATCH_ALONE),
        .keys = source->desc.keys,
    };
    ke_bundle_close(source->bundle);
    source->bundle = ke_bundle_open(path, &desc, err);
    return source->bundle ? KE_OK : err->status;
}

static ke_status find_base(ke_assets *assets, const char *path, const ke_hash *build,
                           kei_mount **base, ke_error *err)
{
    for (kei_mount *mount = assets->mounts; mount; mount = mount->below) {
        ke_bundle_info info;
        if (!mount->bundle || mount->patched)
            continue;
        const ke_status status = ke_bundle_describe(mount->bundle, &info, err);
        if (status != KE_OK)
            return status;
        if (memcmp(&info.build, build, sizeof *build) == 0) {
            *base = mount;
            return KE_OK;
        }
    }
    return kei_fail(err, KE_ERR_MISMATCH, "%s: the build that this patches is not mounted", path);
}

/* A bundle may agree with a mount as that is patched, or as it was and its own patch is to come. */
static ke_status check_against_mounts(const ke_assets *assets, const ke_bundle *bundle,
                                      ke_error *err)
{
    for (const kei_mount *mount = assets->mounts; mount; mount = mount->below) {
        if (!mount->bundle || mount->patched)
            continue;
        ke_status status = KE_ERR_MISMATCH;
        for (const kei_mount *layer = mount; layer && status != KE_OK; layer = layer->base)
            status = ke_bundle_check_pair(bundle, layer->bundle, err);
        if (status == KE_ERR_MISMATCH)
            return kei_fail(err, status, "%s; if it is new in a release, mount the patches first",
                            err->message);
        if (status != KE_OK)
            return status;
    }
    return KE_OK;
}

/* With the lock held, so that a patch's base stays where it is. */
static ke_status fit_into_stack(ke_assets *assets, bundle_source *source, const char *path,
                                kei_mount **base, ke_error *err)
{
    ke_bundle_info info;
    ke_status status = ke_bundle_describe(source->bundle, &info, err);
    if (status != KE_OK)
        return status;
    if (info.kind != KE_BUNDLE_KIND_PATCH)
        return check_against_mounts(assets, source->bundle, err);
    status = find_base(assets, path ? path : "a patch", &info.base_build, base, err);
    return status == KE_OK ? open_bundle(source, path, (*base)->bundle, err) : status;
}

static ke_mount mount_opened(ke_assets *assets, bundle_source *source, const char *path,
                             ke_error *err)
{
    kei_mount *mount = kei_allocate_zeroed(&assets->allocator, sizeof *mount);
    bundle_source *self = kei_allocate(&assets->allocator, sizeof *self);
    ke_mount id = 0;
    kei_assets_lock(assets);
    if (!mount || !self) {
        (void)kei_fail_memory(err);
    } else if (fit_into_stack(assets, source, path, &mount->base, err) == KE_OK) {
        *self = *source;
        mount->source = &bundle_functions;
        mount->self = self;
        mount->bundle = self->bundle;
        if (mount->base)
            mount->base->references++;
        id = kei_mount_add(assets, mount);
    }
    kei_assets_unlock(assets);
    if (id == 0) {
        kei_release(&assets->allocator, mount, sizeof *mount);
        kei_release(&assets->allocator, self, sizeof *self);
    }
    return id;
}

ke_mount ke_assets_mount(ke_assets *assets, const char *path, const ke_mount_desc *desc,
                         ke_error *err)
{
    ke_error cause;
    bundle_source source = { .allocator = assets->allocator };
    ke_status status = kei_desc_copy(&source.desc, sizeof source.desc, desc, &cause);
    if (status == KE_OK)
        status = kei_desc_copy(&source.io, sizeof source.io, source.desc.io, &cause);
    source.io.struct_size = sizeof source.io;
    if (!source.desc.keys)
        source.desc.keys = assets->desc.keys;
    if (status == KE_OK && kei_wants_signature(assets->desc.keys) &&
        !kei_wants_signature(source.desc.keys))
        status =
            kei_fail(&cause, KE_ERR_MISMATCH, "a mount's keys need a public key, as the manager's");
    if (status == KE_OK)
        status = open_bundle(&source, path, NULL, &cause);
    const ke_mount id = status == KE_OK ? mount_opened(assets, &source, path, &cause) : 0;
    if (id == 0) {
        close_contents(&source);
        if (err)
            *err = cause;
    }
    return id;
}
