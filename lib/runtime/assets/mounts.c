/* The stack of mounts, and looking an asset up in it. */
#include "runtime/assets/manager.h"
#include "runtime/bundle/bundle.h"

#include <stdio.h>

/* While a set of bundles is patched one by one, one may lack what another needs. Loads from them
 * fail until the last patch is there. */
static void find_clashes(ke_assets *assets)
{
    for (kei_mount *mount = assets->mounts; mount; mount = mount->below) {
        mount->clash = NULL;
        for (const kei_mount *other = assets->mounts; other; other = other->below) {
            if (mount->bundle && other->bundle && other != mount && !other->patched &&
                ke_bundle_check_pair(mount->bundle, other->bundle, NULL) == KE_ERR_MISMATCH)
                mount->clash = other->bundle;
        }
    }
}

static void mounts_changed(ke_assets *assets)
{
    find_clashes(assets);
    kei_refresh(assets, 0);
}

ke_mount kei_mount_add(ke_assets *assets, kei_mount *mount)
{
    kei_mount **place = &assets->mounts;
    while (*place && (mount->base ? *place != mount->base : (*place)->flags & KEI_MOUNT_ON_TOP))
        place = &(*place)->below;
    mount->below = *place;
    *place = mount;
    mount->id = ++assets->last_mount;
    mount->references = 1;
    if (mount->base)
        mount->base->patched = true;
    mounts_changed(assets);
    return mount->id;
}

ke_mount kei_assets_mount_source(ke_assets *assets, const kei_source *source, void *self,
                                 uint32_t flags, ke_error *err)
{
    if (kei_wants_signature(assets->desc.keys)) {
        source->close(self);
        kei_error_set(err, KE_ERR_MISMATCH,
                      "a manager with a public key takes no ZIP file and no link");
        return 0;
    }
    kei_mount *mount = kei_allocate(&assets->allocator, sizeof *mount);
    if (!mount) {
        source->close(self);
        (void)kei_fail_memory(err);
        return 0;
    }
    *mount = (kei_mount){ .source = source, .self = self, .flags = flags };
    kei_assets_lock(assets);
    const ke_mount id = kei_mount_add(assets, mount);
    kei_assets_unlock(assets);
    return id;
}

void kei_mount_release(ke_assets *assets, kei_mount *mount)
{
    if (--mount->references > 0)
        return;
    mount->below = assets->dead_mounts;
    assets->dead_mounts = mount;
}

void kei_mount_want(const kei_mount *mount, ke_id id, const char *name)
{
    if (mount && mount->source->want)
        mount->source->want(mount->self, id, name);
}

void kei_mounts_close_dead(ke_assets *assets)
{
    for (kei_mount *mount; (mount = assets->dead_mounts);) {
        assets->dead_mounts = mount->below;
        kei_assets_unlock(assets);
        mount->source->close(mount->self);
        kei_assets_lock(assets);
        if (mount->base)
            kei_mount_release(assets, mount->base);
        kei_release(&assets->allocator, mount, sizeof *mount);
    }
}

static void take_down(ke_assets *assets, kei_mount **place)
{
    kei_mount *mount = *place;
    *place = mount->below;
    if (mount->base)
        mount->base->patched = false;
    kei_mount_release(assets, mount);
}

void kei_mounts_close_all(ke_assets *assets)
{
    while (assets->mounts)
        take_down(assets, &assets->mounts);
    kei_mounts_close_dead(assets);
}

ke_status ke_assets_unmount(ke_assets *assets, ke_mount mount, ke_error *err)
{
    kei_assets_lock(assets);
    kei_mount **place = &assets->mounts;
    while (*place && (*place)->id != mount)
        place = &(*place)->below;
    ke_status status = KE_OK;
    if (!*place) {
        status = kei_fail(err, KE_ERR_STALE, "that is not mounted");
    } else if ((*place)->patched) {
        status = kei_fail(err, KE_ERR_BUSY, "a patch lies over that mount; unmount it first");
    } else {
        take_down(assets, place);
        mounts_changed(assets);
        kei_mounts_close_dead(assets);
    }
    kei_assets_unlock(assets);
    return status;
}

/* The stack may change during each call, so they go by id. */
static kei_mount *next_to_poll(const ke_assets *assets, ke_mount after)
{
    kei_mount *next = NULL;
    for (kei_mount *mount = assets->mounts; mount; mount = mount->below) {
        if (mount->source->poll && mount->id > after && (!next || mount->id < next->id))
            next = mount;
    }
    return next;
}

bool kei_mounts_poll(ke_assets *assets, uint32_t milliseconds)
{
    ke_mount last = 0;
    for (kei_mount *mount; (mount = next_to_poll(assets, last));) {
        last = mount->id;
        mount->references++;
        kei_assets_unlock(assets);
        mount->source->poll(mount->self, milliseconds);
        kei_assets_lock(assets);
        kei_mount_release(assets, mount);
    }
    return last != 0;
}

/* Locales ------------------------------------------------------------------------------------- */

ke_status ke_assets_set_locale(ke_assets *assets, const char *locale, ke_error *err)
{
    locale = locale ? locale : "";
    const size_t size = strlen(locale) + 1;
    if (size > sizeof assets->locale)
        return kei_fail(err, KE_ERR_ARGUMENT, "a locale's tag has at most %d bytes",
                        KEI_LOCALE_SIZE - 1);
    kei_assets_lock(assets);
    memcpy(assets->locale, locale, size);
    kei_refresh(assets, 0);
    kei_assets_unlock(assets);
    return KE_OK;
}

/* A mod knows fewer locales than its game, so the longest chain of any mount is the one. */
static ke_status learn_chain(ke_assets *assets, ke_error *err)
{
    const char *locale = assets->locale[0] ? assets->locale : NULL;
    assets->chain_length = 0;
    for (const kei_mount *mount = assets->mounts; mount; mount = mount->below) {
        if (mount->patched || !mount->source->locale_chain)
            continue;
        ke_locale_chain chain;
        const ke_status status = mount->source->locale_chain(mount->self, locale, &chain, err);
        if (status != KE_OK)
            return status;
        if (chain.count <= assets->chain_length)
            continue;
        assets->chain_length = chain.count;
        for (size_t i = 0; i < chain.count; i++)
            snprintf(assets->chain[i], sizeof assets->chain[i], "%s", chain.tags[i]);
    }
    assets->chain_known = true;
    return KE_OK;
}

/* Looking up ---------------------------------------------------------------------------------- */

/* The live link knows of a removed variant only by the variant's own id. */
static bool was_removed_above(const ke_assets *assets, const kei_mount *holder, ke_id own_id)
{
    kei_found found;
    ke_error ignored;
    for (const kei_mount *mount = assets->mounts; mount != holder; mount = mount->below) {
        if (mount->flags & KEI_MOUNT_ON_TOP &&
            mount->source->find(mount->self, own_id, NULL, &found, &ignored) == KEI_REMOVED)
            return true;
    }
    return false;
}

static ke_status find_in_locale(ke_assets *assets, ke_id id, const char *locale, kei_found *found,
                                kei_mount **answering, ke_error *err)
{
    for (kei_mount *mount = assets->mounts; mount; mount = mount->below) {
        if (mount->patched)
            continue;
        *found = (kei_found){ 0 };
        ke_status status = mount->source->find(mount->self, id, locale, found, err);
        if (status == KE_ERR_NOT_FOUND)
            continue;
        if (status == KEI_REMOVED)
            break;
        if (status == KE_OK && locale && was_removed_above(assets, mount, found->item.entry.id))
            break;
        if (status == KE_OK && mount->clash)
            status = ke_bundle_check_pair(mount->bundle, mount->clash, err);
        *answering = mount;
        return status;
    }
    return KE_ERR_NOT_FOUND;
}

/* The locale counts before the order of the mounts, since each locale may be its own bundle. */
ke_status kei_mounts_find(ke_assets *assets, ke_id id, kei_found *found, kei_mount **mount,
                          ke_error *err)
{
    *mount = NULL;
    ke_status status = assets->chain_known ? KE_OK : learn_chain(assets, err);
    if (status == KE_OK)
        status = KE_ERR_NOT_FOUND;
    for (size_t i = 0; status == KE_ERR_NOT_FOUND && i <= assets->chain_length; i++) {
        const char *locale = i < assets->chain_length ? assets->chain[i] : NULL;
        status = find_in_locale(assets, id, locale, found, mount, err);
    }
    if (status == KE_OK)
        return KE_OK;
    *found = (kei_found){ 0 };
    if (status == KE_ERR_NOT_FOUND)
        kei_mounts_explain_absence(assets, KE_TYPE_ANY, err);
    else if (status == KEI_NOT_COOKED_YET)
        kei_error_set(err, status, "it is not cooked yet");
    return status;
}

ke_status kei_mounts_find_uuid(ke_assets *assets, const ke_uuid *uuid, uint32_t sub_id, ke_id *id,
                               ke_error *err)
{
    for (const kei_mount *mount = assets->mounts; mount; mount = mount->below) {
        if (mount->patched || !mount->source->find_uuid)
            continue;
        const ke_status status = mount->source->find_uuid(mount->self, uuid, sub_id, id, err);
        if (status != KE_ERR_NOT_FOUND)
            return status;
    }
    char digits[2 * sizeof uuid->bytes + 1];
    kei_hex_spell(digits, uuid->bytes, sizeof uuid->bytes);
    return kei_fail(err, KE_ERR_NOT_FOUND, "no mount has UUID %.8s-%.4s-%.4s-%.4s-%s, sub-id %lu",
                    digits, digits + 8, digits + 12, digits + 16, digits + 20,
                    (unsigned long)sub_id);
}
