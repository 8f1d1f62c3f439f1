#include "project/messages.h"

#include "os/file.h"

#include <stdio.h>
#include <string.h>

void kei_say(kei_messages *messages, ke_message about, const char *format, ...)
{
    char text[2 * KEI_PATH_LIMIT];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    about.text = text;
    messages->errors += about.severity == KE_SEVERITY_ERROR;
    messages->warnings += about.severity == KE_SEVERITY_WARNING;
    messages->report(messages->user, &about);
}

void kei_say_failure(kei_messages *messages, const char *path, const ke_error *err)
{
    const ke_message about = { KE_SEVERITY_ERROR, path, err->line, err->column, NULL };
    kei_say(messages, about, "%s", kei_error_cause(err, path));
}

ke_message kei_message_of_error(ke_error *err)
{
    ke_message message = { KE_SEVERITY_ERROR, NULL, err->line, err->column, err->message };
    char *colon = strstr(err->message, ": ");
    if (!colon)
        return message;
    /* Words with spaces between are a path only if they hold a slash or an extension. */
    const size_t length = (size_t)(colon - err->message);
    if (memchr(err->message, ' ', length) && strcspn(err->message, "/.") > length)
        return message;
    *colon = '\0';
    message.path = err->message;
    message.text = colon + 2;
    return message;
}
