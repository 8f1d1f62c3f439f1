#include "cookers/command/depfile.h"

#include "base/text.h"
#include "os/path.h"
#include "runtime/error.h"

#include <string.h>

static size_t continuation_length(const char *at)
{
    if (kei_starts_with(at, "\\\n"))
        return 2;
    return kei_starts_with(at, "\\\r\n") ? 3 : 0;
}

static const char *skip_blanks(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r");
        if (*at == '#')
            return at + strcspn(at, "\n");
        if (continuation_length(at) == 0)
            return at;
        at += continuation_length(at);
    }
}

/* Copies a word to `out`, with a zero, and gives what follows it. A target also ends at a colon. */
static const char *read_word(const char *at, bool is_target, char *out)
{
    /* The colon of C:\ and the backslashes of \\server are plain. */
    const bool has_prefix = kei_path_root_length(at) > 1;
    for (int i = 0; has_prefix && i < 2; i++)
        *out++ = *at++;
    while (*at && !strchr(" \t\r\n", *at) && continuation_length(at) == 0) {
        if (is_target && *at == ':')
            break;
        if ((at[0] == '\\' && at[1] && strchr(" \t#:\\", at[1])) || kei_starts_with(at, "$$"))
            at++;
        *out++ = *at++;
    }
    *out = '\0';
    return at;
}

ke_status kei_depfile_parse(kei_arena *arena, const char *text, ke_texts *out, ke_error *err)
{
    const size_t size = strlen(text);
    char *word = KEI_NEW(arena, char, size + 1);
    const char **paths = KEI_NEW(arena, const char *, size / 2 + 1);
    if (!word || !paths)
        return kei_fail_memory(err);

    *out = (ke_texts){ paths, 0 };
    for (const char *at = skip_blanks(text); *at; at = skip_blanks(at + (*at == '\n'))) {
        if (*at == '\n')
            continue;
        while (*at && *at != '\n' && *at != ':')
            at = skip_blanks(read_word(at, true, word));
        if (*at != ':') {
            kei_error_set(err, KE_ERR_FORMAT, "expected \"target: file file ...\"");
            kei_error_locate(err, (ke_bytes){ (const uint8_t *)text, size }, (size_t)(at - text));
            return KE_ERR_FORMAT;
        }
        for (at = skip_blanks(at + 1); *at && *at != '\n'; at = skip_blanks(at)) {
            at = read_word(at, false, word);
            paths[out->count++] = word;
            word += strlen(word) + 1;
        }
    }
    return KE_OK;
}
