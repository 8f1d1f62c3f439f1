/* A bundle as one of a set: its name, its build, and the others that it needs. */
#include "runtime/bundle/bundle.h"

#include <inttypes.h>

ke_status ke_bundle_describe(const ke_bundle *bundle, ke_bundle_info *out, ke_error *err)
{
    kei_query query = { bundle, err, KE_OK };
    *out = (ke_bundle_info){
        .build = bundle->build,
        .base_build = bundle->base_build,
        .file_size = bundle->file_size + bundle->seal_size,
        .kind = bundle->kind,
        .need_count = (uint32_t)kei_record_count(bundle, KEB_NEEDS),
    };
    out->name = kei_query_text(&query, KEB_TEXT_BUNDLE_NAME);
    out->profile = kei_query_text(&query, KEB_TEXT_PROFILE);
    return kei_query_finish(&query);
}

ke_status ke_bundle_need_at(const ke_bundle *bundle, size_t index, ke_bundle_need *out,
                            ke_error *err)
{
    kei_query query = { bundle, err, KE_OK };
    if (index >= kei_record_count(bundle, KEB_NEEDS))
        kei_query_fail(&query, KE_ERR_ARGUMENT, "an index is past the last bundle that it needs");
    const keb_need *need = kei_query_record(&query, KEB_NEEDS, index);
    *out = (ke_bundle_need){ .name = kei_query_text(&query, kei_load_u32(need->name)) };
    memcpy(&out->build, need->build, sizeof out->build);
    return kei_query_finish(&query);
}

static ke_status check_dependency(const ke_bundle *bundle, const ke_bundle *other, ke_id id,
                                  ke_error *err)
{
    ke_entry found;
    ke_status status = ke_bundle_find(bundle, id, &found, NULL);
    if (status == KE_ERR_NOT_FOUND)
        status = ke_bundle_find(other, id, &found, NULL);
    if (status != KE_ERR_NOT_FOUND)
        return KE_OK;
    return kei_fail(err, KE_ERR_MISMATCH,
                    "%s: it needs the asset %016" PRIx64 ", and is from a different build than %s",
                    bundle->path, id, other->path);
}

/* With further needs, or with locales, what these two lack may be in a third bundle. Then only the
 * load that misses it fails. */
static ke_status check_dependencies(const ke_bundle *bundle, const ke_bundle *other, ke_error *err)
{
    if (kei_record_count(bundle, KEB_NEEDS) > 1 || kei_record_count(bundle, KEB_LOCALES) > 0)
        return KE_OK;
    ke_status status = KE_OK;
    for (size_t i = 0; status == KE_OK && i < bundle->count; i++) {
        ke_entry entry;
        ke_dependency needed;
        status = ke_bundle_entry(bundle, i, &entry, err);
        for (size_t d = 0;
             status == KE_OK && ke_bundle_dependency_at(bundle, &entry, d, &needed, NULL) == KE_OK;
             d++)
            status = check_dependency(bundle, other, needed.id, err);
    }
    return status;
}

/* A DLC names no build. What it needs may since have moved to any bundle, so it fits them all. */
static ke_status check_needs(const ke_bundle *bundle, const ke_bundle *other, ke_error *err)
{
    ke_bundle_info offered;
    ke_status status = ke_bundle_describe(other, &offered, err);
    for (size_t i = 0; status == KE_OK && i < kei_record_count(bundle, KEB_NEEDS); i++) {
        ke_bundle_need need;
        status = ke_bundle_need_at(bundle, i, &need, err);
        if (status == KE_OK && !kei_takes_any_build(&need) &&
            strcmp(need.name, offered.name) == 0 &&
            memcmp(&need.build, &offered.build, sizeof need.build) != 0)
            return check_dependencies(bundle, other, err);
    }
    return status;
}

ke_status ke_bundle_check_pair(const ke_bundle *a, const ke_bundle *b, ke_error *err)
{
    const ke_status status = check_needs(a, b, err);
    return status == KE_OK ? check_needs(b, a, err) : status;
}
