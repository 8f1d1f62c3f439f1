/* GitHub Actions' workflow commands, which put a message on the line of the pull request. */
#include "cli.h"

#include <stdio.h>
#include <string.h>

/* Escapes all that could end the command or start another. */
static void put_escaped(kei_buffer *out, const char *text, const char *special)
{
    for (; *text; text++) {
        if ((uint8_t)*text < ' ' || strchr(special, *text))
            kei_buffer_format(out, "%%%02X", (uint8_t)*text);
        else
            kei_buffer_u8(out, (uint8_t)*text);
    }
}

void cli_annotate(const char *severity, const char *path, uint32_t line, uint32_t column,
                  const char *message)
{
    kei_buffer text = { 0 };
    kei_buffer_format(&text, "::%s title=ke-assets", severity);
    if (path) {
        kei_buffer_text(&text, ",file=");
        put_escaped(&text, path, "%:,");
    }
    if (line)
        kei_buffer_format(&text, ",line=%u", line);
    if (line && column)
        kei_buffer_format(&text, ",col=%u", column);
    kei_buffer_text(&text, "::");
    put_escaped(&text, message, "%");
    fprintf(stderr, "%s\n", kei_buffer_string(&text));
    kei_buffer_free(&text);
}
