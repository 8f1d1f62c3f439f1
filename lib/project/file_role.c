#include "project/file_role.h"

#include "base/text.h"
#include "runtime/error.h"

#include <string.h>

#define LITTER_FOLDERS "__macosx $recycle.bin"
#define LITTER_NAMES "thumbs.db ehthumbs.db desktop.ini icon\r"
#define LITTER_EXTENSIONS "swp swo swx bak orig tmp crdownload blend1 blend2 blend@ kate-swp"
#define WORKING_EXTENSIONS "blend kra xcf aseprite ase meta import uid"

enum {
    SIDECAR_LIMIT_MIB = 1,
    PROJECT_FILE_LIMIT_MIB = 16,
};

typedef struct lower_name {
    char text[256];
} lower_name;

static lower_name lowered(const char *name)
{
    lower_name lower = { { 0 } };
    for (size_t i = 0; name[i] && i + 1 < sizeof lower.text; i++)
        lower.text[i] = kei_ascii_lower(name[i]);
    return lower;
}

static bool is_litter_folder(const char *entry_name)
{
    return !*entry_name || *entry_name == '.' ||
           kei_word_index(LITTER_FOLDERS, lowered(entry_name).text) >= 0;
}

/* No editor leaves a folder behind, so "old.bak" may be one. */
bool kei_is_litter(const char *entry_name, bool is_folder)
{
    const size_t length = strlen(entry_name);
    if (is_litter_folder(entry_name))
        return true;
    if (is_folder)
        return false;
    const lower_name name = lowered(entry_name);
    const char *lower = name.text;
    const char last = entry_name[length - 1];
    const bool emacs = last == '~' || (lower[0] == '#' && last == '#');
    const bool office = lower[0] == '~' && lower[1] == '$';
    const bool jetbrains = length > 12 && strstr(lower, "___jb_") && kei_ends_with(lower, "___");
    return emacs || office || jetbrains || kei_word_index(LITTER_NAMES, lower) >= 0 ||
           kei_word_index(LITTER_EXTENSIONS, kei_path_extension(lower)) >= 0;
}

kei_file_role kei_role_of(const char *name)
{
    if (strcmp(name, KEI_CONFIG_FILE) == 0 || strcmp(name, KEI_DECLARATIONS_FILE) == 0)
        return KEI_ROLE_PROJECT;
    if (kei_ends_with(name, KEI_SIDECAR_SUFFIX))
        return KEI_ROLE_SIDECAR;
    const bool working = kei_word_index(WORKING_EXTENSIONS, kei_path_extension(name)) >= 0;
    return working ? KEI_ROLE_WORKING : KEI_ROLE_SOURCE;
}

ke_status kei_role_check_size(kei_file_role role, uint64_t size, ke_error *err)
{
    const unsigned limit = role == KEI_ROLE_SIDECAR ? SIDECAR_LIMIT_MIB : PROJECT_FILE_LIMIT_MIB;
    if (kei_role_is_source(role) || size <= (uint64_t)limit << 20)
        return KE_OK;
    return kei_fail(err, KE_ERR_LIMIT, "it is larger than %u MiB, the limit for such a file",
                    limit);
}

bool kei_is_lfs_pointer(ke_bytes start)
{
    static const char first_line[] = "version https://git-lfs.github.com/spec/";
    const size_t length = sizeof first_line - 1;
    return start.size > length && start.size < 1024 &&
           memcmp(start.data, first_line, length) == 0 &&
           memmem(start.data, start.size, "\noid ", 5);
}
