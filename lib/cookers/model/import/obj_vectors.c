/* The v, vt and vn lines of an OBJ file, spelt as assimp needs them. It skips a line whose numbers
 * it does not expect, so that every later index means another vertex, and it gives colours to the
 * first vertices whichever ones have them. */
#include "base/text.h"
#include "cookers/model/import/obj.h"

#include <strings.h>

enum {
    WITH_COLOUR = 6,
    WITH_ALPHA = 7,
};

typedef struct mender {
    kei_model_source *model;
    const char *copied; /* `out` has the text up to here */
    kei_buffer out;
    ke_place place;
    bool pads_colours;
    bool saw_plain;
    bool saw_colour;
    bool saw_alpha;
} mender;

static void replace(mender *m, const char *from, const char *to, const char *with)
{
    kei_buffer_append(&m->out, m->copied, (size_t)(from - m->copied));
    kei_buffer_text(&m->out, with);
    m->copied = to;
}

static const char *skip_digits(const char *at)
{
    while (*at >= '0' && *at <= '9')
        at++;
    return at;
}

static const char *skip_sign(const char *at)
{
    return at + (*at == '-' || *at == '+');
}

/* Some exporters write their locale's decimal comma, or commas between the numbers. */
static bool is_number(const char *word, const char *end)
{
    const char *whole = skip_sign(word);
    const char *at = skip_digits(whole);
    const bool has_point = *at == '.' || (*at == ',' && at > whole);
    at = has_point ? skip_digits(at + 1) : at;
    if (at == whole + has_point)
        return false;
    if ((*at == 'e' || *at == 'E') && skip_digits(skip_sign(at + 1)) > skip_sign(at + 1))
        at = skip_digits(skip_sign(at + 1));
    return at + (*at == ',') == end;
}

/* Older Windows programs print such a value as 1.#QNAN, -1.#IND00 or 1.#INF. */
static bool is_unreal(const char *word)
{
    const char *at = skip_sign(word);
    return kei_starts_with(at, "1.#") || strncasecmp(at, "nan", 3) == 0 ||
           strncasecmp(at, "inf", 3) == 0;
}

static void mend_number(mender *m, const char *word, const char *end)
{
    if (is_number(word, end)) {
        if (*word == '.')
            replace(m, word, word, "0");
    } else if (is_unreal(word)) {
        replace(m, word, end, "nan");
    } else {
        kei_model_error(m->model, &m->place, "\"%.*s\" is not a number",
                        (int)KEI_MIN(end - word, 40), word);
    }
}

static void check_count(mender *m, kei_obj_vector kind, size_t count)
{
    const char *name = kei_obj_vector_name(kind);
    const bool has_extras = count == 4 || count == WITH_COLOUR || count == WITH_ALPHA;
    if (count < (kind == KEI_OBJ_UV ? 1 : 3))
        kei_model_error(m->model, &m->place, "a %s has too few numbers; is the file cut short?",
                        name);
    else if (count > 3 && !(kind == KEI_OBJ_POSITION && has_extras))
        kei_model_error(m->model, &m->place, "a %s cannot have %zu numbers", name, count);
}

static void mend_vector(mender *m, const char *end, kei_obj_vector kind)
{
    const bool is_position = kind == KEI_OBJ_POSITION;
    size_t count = 0;
    for (const char *word; !kei_obj_at_end(word = kei_obj_skip_blanks(end));) {
        end = kei_obj_skip_word(word + 1);
        count++;
        const bool is_weight = count == 4 && kei_obj_at_end(kei_obj_skip_blanks(end));
        if (is_position && (count == WITH_ALPHA || (is_weight && m->pads_colours)))
            replace(m, word, end, "");
        else
            mend_number(m, word, end);
    }
    check_count(m, kind, count);
    if (kind == KEI_OBJ_UV && count == 1)
        replace(m, end, end, " 0");
    if (is_position && count < WITH_COLOUR && m->pads_colours)
        replace(m, end, end, " 1 1 1");
    m->saw_plain |= is_position && count < WITH_COLOUR;
    m->saw_colour |= count >= WITH_COLOUR;
    m->saw_alpha |= count == WITH_ALPHA;
}

static void mend_lines(mender *m, const char *text)
{
    m->copied = text;
    m->place.line = 0;
    for (const char *line = text; *line && !m->model->failed; line = kei_obj_next_line(line)) {
        m->place.line++;
        const kei_obj_vector kind = kei_obj_vector_of(line);
        if (kind != KEI_OBJ_NO_VECTOR)
            mend_vector(m, kei_obj_skip_word(line), kind);
    }
}

ke_bytes kei_obj_mend_vectors(kei_model_source *model, ke_bytes text)
{
    const char *start = (const char *)text.data;
    mender m = { .model = model };
    mend_lines(&m, start);
    if (m.saw_plain && m.saw_colour) {
        kei_buffer_free(&m.out);
        m.pads_colours = true;
        mend_lines(&m, start);
    }
    if (m.saw_alpha)
        kei_model_warning(model, NULL, "the alpha of its vertex colours is left out");
    if (m.copied == start)
        return text;
    kei_buffer_append(&m.out, m.copied, text.size - (size_t)(m.copied - start));
    return kei_obj_keep(model, &m.out);
}
