#include "runtime/error.h"

#include "runtime/bytes.h"

#include <stdarg.h>
#include <stdio.h>

const char *ke_status_text(ke_status status)
{
#define STATUS_TEXT(name, value, text) [value] = (text),
    static const char *const texts[] = { KE_EACH_STATUS(STATUS_TEXT) };
#undef STATUS_TEXT
    return (size_t)status < KEI_COUNT(texts) ? texts[status] : "unknown status";
}

void kei_error_set(ke_error *err, ke_status status, const char *format, ...)
{
    if (!err)
        return;
    /* Built apart from `err`, whose old message may be one of the arguments. */
    ke_error fresh = { .status = status };
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *err = fresh;
}

void kei_error_prefix(ke_error *err, const char *format, ...)
{
    if (!err)
        return;
    char prefix[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);

    /* The cause matters most, so a prefix that would push it out is cut instead. */
    const size_t kept = KEI_MIN(strlen(err->message), sizeof err->message * 3 / 4);
    const size_t room = sizeof err->message - kept - sizeof ": ";
    if (strlen(prefix) > room) {
        size_t length = room - strlen("...");
        while (length > 0 && (prefix[length] & 0xc0) == 0x80) /* within a character */
            length--;
        memcpy(prefix + length, "...", sizeof "...");
    }

    ke_error joined;
    kei_error_set(&joined, err->status, "%s: %s", prefix, err->message);
    memcpy(err->message, joined.message, sizeof err->message);
}
