/* A converter is a code page, doubled, and 1 more if it gives UTF-32. */
#include "iconv.h"

#include "os/windows/native.h"
#include "runtime/bytes.h"

#include <strings.h>

/* A name that goes on with a number means the code page that is so much higher. */
static const struct {
    const char *name;
    UINT code_page;
} charsets[] = {
    { "cp", 0 },         { "windows-", 0 },   { "iso-8859-", 28590 }, { "iso8859-", 28590 },
    { "latin1", 28591 }, { "koi8-r", 20866 }, { "koi8-u", 21866 },    { "gbk", 936 },
    { "gb2312", 936 },   { "big5", 950 },     { "euc-kr", 949 },
};

static UINT code_page_of(const char *name)
{
    for (size_t i = 0; i < KEI_COUNT(charsets); i++) {
        const size_t length = strlen(charsets[i].name);
        if (strncasecmp(name, charsets[i].name, length) != 0)
            continue;
        char *end;
        const unsigned long number = strtoul(name + length, &end, 10);
        return *end ? 0 : charsets[i].code_page + number;
    }
    return 0;
}

iconv_t iconv_open(const char *to, const char *from)
{
    const UINT code_page = code_page_of(from);
    const bool is_utf32 = strcmp(to, "UTF-32LE") == 0;
    CPINFO about;
    /* The lowest numbers stand for whichever pages this machine uses. */
    if (code_page <= CP_THREAD_ACP || !GetCPInfo(code_page, &about) || about.MaxCharSize > 2 ||
        (!is_utf32 && strcmp(to, "UTF-8") != 0))
        return -1;
    return 2 * (iconv_t)code_page + is_utf32;
}

size_t iconv(iconv_t converter, char **from, size_t *left, char **to, size_t *room)
{
    const UINT code_page = (UINT)(converter / 2);
    while (from && *left > 0) {
        const size_t taken = IsDBCSLeadByteEx(code_page, (BYTE)(*from)[0]) ? 2 : 1;
        wchar_t letter;
        if (taken > *left ||
            !MultiByteToWideChar(code_page, MB_ERR_INVALID_CHARS, *from, (int)taken, &letter, 1))
            return SIZE_MAX;
        char bytes[4] = { (char)letter, (char)(letter >> 8) };
        size_t size = sizeof bytes;
        if (converter % 2 == 0)
            size = WideCharToMultiByte(CP_UTF8, 0, &letter, 1, bytes, sizeof bytes, NULL, NULL);
        if (size > *room)
            return SIZE_MAX;
        memcpy(*to, bytes, size);
        *from += taken;
        *left -= taken;
        *to += size;
        *room -= size;
    }
    return 0;
}

int iconv_close(iconv_t converter)
{
    (void)converter;
    return 0;
}
