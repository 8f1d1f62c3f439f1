#include "project/wording.h"

#include "base/text.h"

const char *kei_words_as_choice(kei_arena *arena, const char *words)
{
    kei_buffer text = { 0 };
    const char *rest = words;
    for (size_t length; (length = kei_word_length(&rest)) > 0; rest += length) {
        const char *after = rest + length;
        if (text.size > 0)
            kei_buffer_text(&text, kei_word_length(&after) > 0 ? ", " : " or ");
        kei_buffer_append(&text, rest, length);
    }
    const char *choice = text.failed ? NULL : kei_arena_copy(arena, text.data, text.size);
    kei_buffer_free(&text);
    return choice ? choice : words;
}
