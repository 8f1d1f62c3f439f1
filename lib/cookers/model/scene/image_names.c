#include "cookers/model/scene/image_names.h"

#include "base/text.h"

#include <strings.h>

static bool is_letter(char c)
{
    return kei_ascii_lower(c) >= 'a' && kei_ascii_lower(c) <= 'z';
}

bool kei_is_named_as_normal_map(const char *path)
{
    static const char *const marks[] = { "normal", "nrm", "_n.", "-n.", "_nm.", "_ddn" };
    /* These are also parts of other words, such as "enormous" and "_north". */
    static const char *const endings[] = { "norm", "normmap", "_nor" };
    const char *name = kei_foreign_file_name(path);
    for (size_t i = 0; i < KEI_COUNT(marks); i++) {
        if (strcasestr(name, marks[i]))
            return true;
    }
    for (size_t i = 0; i < KEI_COUNT(endings); i++) {
        for (const char *at = name; (at = strcasestr(at, endings[i])) != NULL; at++) {
            if (!is_letter(at[strlen(endings[i])]))
                return true;
        }
    }
    return false;
}

/* Two letters say little, so they count only after a word for a normal map, or at the very end. */
static bool is_convention(const char *name, const char *dx)
{
    static const char *const leads[] = { "normal", "normals", "norm", "nor", "nrm", "map", "_n" };
    if (is_letter(dx[2]))
        return false;
    const char *end = dx;
    while (end > name && strchr("_-. (", end[-1]))
        end--;
    for (size_t i = 0; i < KEI_COUNT(leads); i++) {
        const size_t length = strlen(leads[i]);
        if ((size_t)(end - name) >= length && strncasecmp(end - length, leads[i], length) == 0)
            return true;
    }
    return end < dx && (dx[2] == '.' || dx[2] == '\0');
}

bool kei_is_named_as_directx(const char *path)
{
    const char *name = kei_foreign_file_name(path);
    if (strcasestr(name, "opengl"))
        return false;
    for (const char *at = name; (at = strcasestr(at, "dx")) != NULL; at++) {
        if (is_convention(name, at))
            return true;
    }
    return strcasestr(name, "directx") || strcasestr(name, "dxnormal") || strcasestr(name, "_dx_n");
}
