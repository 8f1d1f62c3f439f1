#include "redact.h"

#include "base/text.h"
#include "formats/seal.h"

#include <string.h>
#include <strings.h>

#define WORD_ENDS " \t\n\""

/* A password may hold a slash or an at sign itself, so it runs to the last of those. */
static size_t user_length(const char *address, const char *ends)
{
    const size_t length = strcspn(address, ends);
    const char *at = memrchr(address, '@', length);
    const bool is_user = at && address[strcspn(address, ":@/")] != '/';
    return is_user ? (size_t)(at - address) : 0;
}

/* Whether the word before an equals sign ends as a secret's name does. */
static bool is_secret_key(const char *text, const char *equals)
{
    static const char *const endings[] = { "password",   "passwd",     "pass",       "pwd",
                                           "token",      "secret",     "sig",        "signature",
                                           "apikey",     "api_key",    "api-key",    "access_key",
                                           "access-key", "secret-key", "secret_key", "auth",
                                           "credential" };
    for (size_t i = 0; i < KEI_COUNT(endings); i++) {
        const size_t length = strlen(endings[i]);
        if ((size_t)(equals - text) >= length &&
            strncasecmp(equals - length, endings[i], length) == 0)
            return true;
    }
    return false;
}

static bool follows(const char *text, const char *at, const char *mark)
{
    return (size_t)(at - text) >= strlen(mark) && kei_starts_with(at - strlen(mark), mark);
}

/* How much of the text from `at` is to be hidden, by what comes before it. */
static size_t secret_length(const char *text, const char *at)
{
    if (follows(text, at, "://"))
        return user_length(at, WORD_ENDS);
    if (follows(text, at, KEB_SIGNING_KEY_LABEL) || follows(text, at, KEB_SECRET_LABEL))
        return strspn(at, KEI_HEX_DIGITS);
    return at > text && at[-1] == '=' && is_secret_key(text, at - 1) ? strcspn(at, WORD_ENDS) : 0;
}

const char *cli_redact(kei_buffer *out, const char *text)
{
    for (const char *at = text; at && *at;) {
        const size_t hidden = secret_length(text, at);
        if (hidden > 0)
            kei_buffer_text(out, "***");
        else
            kei_buffer_u8(out, (uint8_t)*at);
        at += KEI_MAX(hidden, 1);
    }
    return text ? kei_buffer_string(out) : NULL;
}

/* Without a scheme it must go on with a host and a path or a port, which "pool:icon@2x.png" does
 * not. */
bool cli_holds_password(const char *word)
{
    const char *scheme = strstr(word, ":/");
    const char *address = scheme ? scheme + 1 + strspn(scheme + 1, "/") : word;
    const size_t length = user_length(address, "");
    if (!memchr(address, ':', length))
        return false;
    const char *host = address + length + 1;
    return scheme || (strpbrk(host, "/:") && !strchr("123456789", *host)) ||
           strspn(host, "0123456789.") >= strlen("1.1.1.1");
}
