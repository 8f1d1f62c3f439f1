/* <ke/bundle.h>. JavaScript knows an entry by its index. */
#include "js.h"

#include <ke/bundle.h>
#include <string.h>

static ke_error *const err = &kei_js_error;
static const ke_hash any_build = { { 0 } }; /* what a DLC needs */

/* A patch is opened alone, to learn its name, and then again over its base. */
EXPORT(ke_status, openBundle, const char *name, void *file, double size, const ke_bundle *base)
{
    const ke_io io = kei_js_io(file, size);
    const ke_bundle_desc desc = { sizeof desc, .io = &io, .base = base,
                                  .flags = KE_BUNDLE_CATALOG_ALONE | KE_BUNDLE_PATCH_ALONE };
    const ke_bundle *bundle = ke_bundle_open(name, &desc, err);
    js_number(NULL, (double)(uintptr_t)bundle);
    return bundle ? KE_OK : err->status;
}

EXPORT(void, closeBundle, ke_bundle *bundle)
{
    ke_bundle_close(bundle);
}

EXPORT(ke_status, describeBundle, const ke_bundle *bundle)
{
    ke_bundle_info info;
    ke_status status = ke_bundle_describe(bundle, &info, err);
    if (status != KE_OK)
        return status;
    js_object(NULL);
    TEXT(&info, name);
    TEXT(&info, profile);
    js_boolean("is_catalog", info.kind == KE_BUNDLE_KIND_FOLDER);
    js_boolean("is_patch", info.kind == KE_BUNDLE_KIND_PATCH);
    js_number("count", (double)ke_bundle_count(bundle));
    js_list("needs");
    bool is_dlc = false;
    for (uint32_t i = 0; i < info.need_count; i++) {
        ke_bundle_need need;
        status = ke_bundle_need_at(bundle, i, &need, err);
        if (status != KE_OK)
            return status;
        kei_js_text(NULL, need.name);
        is_dlc |= memcmp(&need.build, &any_build, sizeof any_build) == 0;
    }
    js_end();
    js_boolean("is_dlc", is_dlc);
    return KE_OK;
}

EXPORT(ke_status, checkPair, const ke_bundle *a, const ke_bundle *b)
{
    return ke_bundle_check_pair(a, b, err);
}

EXPORT(ke_status, localeChain, const ke_bundle *bundle, const char *locale)
{
    ke_locale_chain chain;
    const ke_status status = ke_bundle_locale_chain(bundle, locale, &chain, err);
    js_list(NULL);
    for (size_t i = 0; status == KE_OK && i < chain.count; i++)
        kei_js_text(NULL, chain.tags[i]);
    return status;
}

EXPORT(ke_status, findEntry, const ke_bundle *bundle, ke_id id, const char *locale)
{
    ke_entry entry;
    const ke_status status = locale ? ke_bundle_find_variant(bundle, id, locale, &entry, err)
                                    : ke_bundle_find(bundle, id, &entry, err);
    if (status == KE_OK) {
        js_object(NULL);
        NUMBER(&entry, index);
        NUMBER(&entry, size);
    }
    return status == KE_ERR_NOT_FOUND ? KE_OK : status;
}

static ke_status put_dependencies(const ke_bundle *bundle, const ke_entry *entry, uint32_t count)
{
    static const char *const modes[] = { "preload", "queue", "none" };
    js_list("dependencies");
    for (uint32_t i = 0; i < count; i++) {
        ke_dependency dependency;
        const ke_status status = ke_bundle_dependency_at(bundle, entry, i, &dependency, err);
        if (status != KE_OK)
            return status;
        js_object(NULL);
        ID(&dependency, id);
        ENUM(&dependency, load, modes);
        js_end();
    }
    js_end();
    return KE_OK;
}

EXPORT(ke_status, describeEntry, const ke_bundle *bundle, uint32_t index)
{
    ke_entry entry;
    ke_entry_info info;
    if (ke_bundle_entry(bundle, index, &entry, err) != KE_OK ||
        ke_bundle_describe_entry(bundle, &entry, &info, err) != KE_OK)
        return err->status;
    js_object(NULL);
    ID(&entry, id);
    NUMBER(&entry, size);
    js_boolean("stale", entry.flags & KE_ENTRY_STALE);
    TEXT(&info, name);
    TEXT(&info, type);
    TEXT(&info, extension);
    TEXT(&info, locale);
    kei_js_hex("hash", info.hash.bytes, sizeof info.hash.bytes);
    return put_dependencies(bundle, &entry, info.dependency_count);
}

static void put_extent(void *user, const ke_extent *extent)
{
    (void)user;
    js_object(NULL);
    js_number("handle", (double)(uintptr_t)extent->file);
    NUMBER(extent, offset);
    NUMBER(extent, size);
    NUMBER(extent, entry_end);
    ID(extent, checksum);
    js_end();
}

EXPORT(ke_status, locateEntry, const ke_bundle *bundle, uint32_t index)
{
    ke_entry entry;
    if (ke_bundle_entry(bundle, index, &entry, err) != KE_OK)
        return err->status;
    js_list(NULL);
    return ke_bundle_locate(bundle, &entry, 0, entry.size, put_extent, NULL, err);
}

/* A catalog has no extents. */
EXPORT(ke_status, locateIndex, const ke_bundle *bundle)
{
    ke_extent extent;
    js_list(NULL);
    for (size_t i = 0; ke_bundle_locate_index(bundle, i, &extent, err) == KE_OK; i++)
        put_extent(NULL, &extent);
    const bool is_end = err->status == KE_ERR_NOT_FOUND || err->status == KE_ERR_UNSUPPORTED;
    return is_end ? KE_OK : err->status;
}

EXPORT(ke_status, readEntry, const ke_bundle *bundle, uint32_t index, double offset, void *dst,
       size_t size)
{
    ke_entry entry;
    const ke_status status = ke_bundle_entry(bundle, index, &entry, err);
    return status == KE_OK ? ke_bundle_read(bundle, &entry, (uint64_t)offset, dst, size, err)
                           : status;
}
