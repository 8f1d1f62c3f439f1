#include "state/in_tree.h"

#include "cooked/marker.h"
#include "state/state.h"

#include <string.h>

static bool lies_below_config(const char *real_path)
{
    kei_path above;
    kei_path config;
    for (kei_path_parent(&above, real_path); above.text[kei_path_root_length(above.text)];
         kei_path_parent(&above, above.text)) {
        if (kei_file_stat(kei_path_join(&config, above.text, KEI_CONFIG_FILE), NULL) ==
            KEI_FILE_REGULAR)
            return true;
    }
    return false;
}

static bool lies_below_scanned_folder(const char *real_path, const char *cooked_folder)
{
    kei_state state;
    kei_path parent;
    kei_path_parent(&parent, real_path);
    kei_state_load(&state, cooked_folder);
    bool below = false;
    for (const kei_state_folder *folder = state.folders;
         !below && folder && folder < state.folders + state.folder_count; folder++)
        below = kei_path_is_within(parent.text, kei_state_string(&state, folder->real_path));
    kei_state_free(&state);
    return below;
}

ke_status kei_marker_place_if_in_tree(const char *folder, const char *cooked_folder, ke_error *err)
{
    kei_path real;
    if (kei_holds_visible_files(folder) || kei_path_resolve(&real, folder, NULL) != KE_OK)
        return KE_OK;
    const bool in_tree =
        lies_below_config(real.text) || lies_below_scanned_folder(real.text, cooked_folder);
    return in_tree ? kei_marker_create(folder, err) : KE_OK;
}
