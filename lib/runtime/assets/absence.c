/* Why no mount has an asset, as far as the mounts can tell. */
#include "runtime/assets/manager.h"
#include "runtime/bundle/bundle.h"

static bool is_mounted(const ke_assets *assets, const char *bundle_name)
{
    for (const kei_mount *mount = assets->mounts; mount; mount = mount->below) {
        ke_bundle_info info;
        if (mount->bundle && ke_bundle_describe(mount->bundle, &info, NULL) == KE_OK &&
            strcmp(info.name, bundle_name) == 0)
            return true;
    }
    return false;
}

/* The name of a bundle that `bundle` needs and the game has not mounted, or NULL. */
static const char *unmet_need(const ke_assets *assets, const ke_bundle *bundle)
{
    ke_bundle_need need;
    for (size_t i = 0; ke_bundle_need_at(bundle, i, &need, NULL) == KE_OK; i++) {
        if (!is_mounted(assets, need.name))
            return need.name;
    }
    return NULL;
}

void kei_mounts_explain_absence(const ke_assets *assets, ke_type type, ke_error *err)
{
    const bool has_name = kei_built_in_view_size(type) > 0 && type != KE_TYPE_RAW;
    kei_error_set(err, KE_ERR_NOT_FOUND, "no mount has %s%s%s", has_name ? "this " : "it",
                  has_name ? kei_type_name(type) : "", assets->mounts ? "" : "; there are none");
    const char *lead_in = "; looked in";
    const char *unmounted = NULL;
    for (const kei_mount *mount = assets->mounts; mount; mount = mount->below) {
        if (!mount->bundle || mount->patched)
            continue;
        kei_error_set(err, err->status, "%s%s %s", err->message, lead_in, mount->bundle->path);
        lead_in = ",";
        if (!unmounted)
            unmounted = unmet_need(assets, mount->bundle);
    }
    if (unmounted)
        kei_error_set(err, err->status, "%s; %s.keb is needed too, and is not mounted",
                      err->message, unmounted);
}
