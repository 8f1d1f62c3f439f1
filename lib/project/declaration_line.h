/* The syntax of one line of assets.ad. */
#ifndef KE_PROJECT_DECLARATION_LINE_H
#define KE_PROJECT_DECLARATION_LINE_H

#include "base/arena.h"

#define KEI_LINE_VALUE_LIMIT 32

typedef struct kei_line_value {
    const char *text; /* without its quotes */
    bool is_setting;  /* KEY=VALUE */
    bool is_quoted;
} kei_line_value;

typedef struct kei_declaration_line {
    const char *name; /* folded; NULL for a line with only spaces or a comment */
    kei_line_value values[KEI_LINE_VALUE_LIMIT];
    size_t value_count;
} kei_declaration_line;

/* Cuts up `text`, which has no line end. `out` points into it, and into `arena`. */
ke_status kei_declaration_line_parse(kei_arena *arena, char *text, kei_declaration_line *out,
                                     ke_error *err);

#endif
