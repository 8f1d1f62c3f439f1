/* Between our UTF-8 paths, "C:/art" and "//server/share/art", and the system's UTF-16. */
#include "os/windows/native.h"

#include "base/text.h"
#include "runtime/bytes.h"

#include <stdlib.h>
#include <wchar.h>

#define RESERVED_NAMES                                                                            \
    "con prn aux nul com1 com2 com3 com4 com5 com6 com7 com8 com9 lpt1 lpt2 lpt3 lpt4 lpt5 lpt6 " \
    "lpt7 lpt8 lpt9"

static const wchar_t *refuse(DWORD code)
{
    SetLastError(code);
    return NULL;
}

static const wchar_t *widen_after(kei_wide *out, const wchar_t *prefix, const char *text)
{
    const size_t length = wcslen(prefix);
    wmemcpy(out->text, prefix, length);
    if (strlen(text) >= KEI_PATH_LIMIT)
        return refuse(ERROR_FILENAME_EXCED_RANGE);
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, out->text + length,
                             KEI_PATH_LIMIT))
        return refuse(ERROR_INVALID_NAME);
    return out->text;
}

const wchar_t *kei_widen(kei_wide *out, const char *text)
{
    return widen_after(out, L"", text);
}

/* Drops empty parts and dots from an absolute path, by its text alone, as Windows itself does. */
static void simplify(char *path)
{
    char *const root_end = path + kei_path_root_length(path);
    char *end = root_end;
    for (const char *part = root_end; *part;) {
        const size_t length = strcspn(part, "/");
        if (length == 2 && part[0] == '.' && part[1] == '.') {
            while (end > root_end && *--end != '/')
                continue;
        } else if (length > 1 || (length == 1 && *part != '.')) {
            if (end[-1] != '/')
                *end++ = '/';
            memmove(end, part, length);
            end += length;
        }
        part += length + (part[length] != '\0');
    }
    *end = '\0';
}

const wchar_t *kei_widen_path(kei_wide *out, const char *path)
{
    if (!*path)
        return refuse(ERROR_PATH_NOT_FOUND);
    kei_path full;
    if (strlen(kei_path_absolute(&full, path)) >= KEI_PATH_LIMIT - 1)
        return refuse(ERROR_FILENAME_EXCED_RANGE);
    const size_t root = kei_path_root_length(full.text);
    /* After a colon would come the name of a hidden stream of another file. */
    if (root == 0 || strchr(full.text + root, ':'))
        return refuse(ERROR_INVALID_NAME);
    simplify(full.text);
    const bool is_share = full.text[0] == '/';
    if (is_share && !full.text[root])
        memcpy(full.text + root, "/", sizeof "/");
    if (!widen_after(out, is_share ? L"\\\\?\\UNC" : L"\\\\?\\", full.text + is_share))
        return NULL;
    for (wchar_t *slash = out->text; (slash = wcschr(slash, L'/'));)
        *slash = L'\\';
    return out->text;
}

static bool is_reserved(const wchar_t *name)
{
    const size_t length = wcslen(name);
    if (length > 0 && (name[length - 1] == L'.' || name[length - 1] == L' '))
        return true;
    char stem[sizeof "com1"] = "";
    const size_t stem_length = wcscspn(name, L".");
    for (size_t i = 0; i < stem_length && stem_length < sizeof stem; i++) {
        const bool is_superscript = wcschr(L"\xb9\xb2\xb3", name[i]) != NULL;
        stem[i] = name[i] < 0x80 ? kei_ascii_lower((char)name[i]) : is_superscript ? '1' : '?';
    }
    return stem[0] && kei_word_index(RESERVED_NAMES, stem) >= 0;
}

const wchar_t *kei_widen_new_path(kei_wide *out, const char *path)
{
    if (!kei_widen_path(out, path))
        return NULL;
    return is_reserved(wcsrchr(out->text, L'\\') + 1) ? refuse(ERROR_INVALID_NAME) : out->text;
}

void kei_append_wide(kei_buffer *out, const char *text)
{
    const int size = (int)strlen(text) + 1;
    const int length = MultiByteToWideChar(CP_UTF8, 0, text, size, NULL, 0);
    wchar_t *room = length > 0 ? kei_buffer_extend(out, (size_t)length * sizeof *room) : NULL;
    if (room)
        MultiByteToWideChar(CP_UTF8, 0, text, size, room, length);
}

char *kei_narrow_copy(const wchar_t *text)
{
    const int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *copy = size > 0 ? malloc((size_t)size) : NULL;
    if (copy)
        WideCharToMultiByte(CP_UTF8, 0, text, -1, copy, size, NULL, NULL);
    return copy;
}

bool kei_narrow_path(kei_path *out, const wchar_t *path, int length)
{
    const int size =
        WideCharToMultiByte(CP_UTF8, 0, path, length, out->text, KEI_PATH_LIMIT, NULL, NULL);
    out->text[size] = '\0';
    kei_path_normalise(out->text);
    return size > 0;
}
