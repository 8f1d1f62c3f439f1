#include "base/json.h"

#include "runtime/error.h"

#include <string.h>

typedef struct parser {
    kei_arena *arena;
    kei_json_reader reader;
    kei_json_token token;
    ke_error *err;
} parser;

static ke_status advance(parser *p)
{
    return kei_json_next(&p->reader, &p->token, p->err);
}

static ke_status copy_token(parser *p, const char **text, uint32_t *length)
{
    char *copy = kei_arena_copy(p->arena, p->reader.text.data + p->token.offset, p->token.size);
    if (!copy)
        return kei_fail_memory(p->err);
    const bool quoted = p->token.kind == KEI_JSON_STRING || p->token.kind == KEI_JSON_KEY;
    *length =
        (uint32_t)(quoted ? kei_json_unescape(p->reader.text, &p->token, copy) : p->token.size);
    *text = copy;
    return KE_OK;
}

static ke_status parse_key(parser *p, kei_json *value)
{
    uint32_t length;
    value->key_offset = (uint32_t)p->token.offset;
    const ke_status status = copy_token(p, &value->key, &length);
    return status == KE_OK ? advance(p) : status;
}

static ke_status parse_value(parser *p, kei_json **out);

static ke_status parse_children(parser *p, kei_json *parent)
{
    for (kei_json **last = &parent->first;; last = &(*last)->next) {
        ke_status status = advance(p);
        if (status != KE_OK || p->token.kind > KEI_JSON_KEY)
            return status;
        status = parse_value(p, last);
        if (status != KE_OK)
            return status;
        parent->count++;
    }
}

/* Starts at the value's first token, or at its key, and stops at its last. */
static ke_status parse_value(parser *p, kei_json **out)
{
    kei_json *value = *out = KEI_NEW(p->arena, kei_json, 1);
    if (!value)
        return kei_fail_memory(p->err);
    ke_status status = p->token.kind == KEI_JSON_KEY ? parse_key(p, value) : KE_OK;
    if (status != KE_OK)
        return status;
    value->kind = p->token.kind;
    value->offset = (uint32_t)p->token.offset;
    if (value->kind == KEI_JSON_ARRAY || value->kind == KEI_JSON_OBJECT)
        status = parse_children(p, value);
    else
        status = copy_token(p, &value->text, &value->count);
    value->end = (uint32_t)(p->token.offset + p->token.size);
    return status;
}

ke_status kei_json_parse(kei_arena *arena, ke_bytes text, kei_json **out, ke_error *err)
{
    if (text.size >= UINT32_MAX)
        return kei_fail(err, KE_ERR_LIMIT, "JSON of 4 GiB or more cannot be read");
    parser p = { .arena = arena, .reader = { .text = text }, .err = err };
    ke_status status = advance(&p);
    if (status == KE_OK)
        status = parse_value(&p, out);
    return status == KE_OK ? advance(&p) : status;
}

const kei_json *kei_json_member(const kei_json *object, const char *key)
{
    KEI_JSON_EACH(member, object) {
        if (member->key && strcmp(member->key, key) == 0)
            return member;
    }
    return NULL;
}

const char *kei_json_string(const kei_json *value)
{
    return value && value->kind == KEI_JSON_STRING ? value->text : NULL;
}

const char *kei_json_kind_text(kei_json_kind kind)
{
    static const char *const texts[] = {
        "null", "false", "true", "a number", "a string", "an array", "an object",
    };
    return kind <= KEI_JSON_OBJECT ? texts[kind] : "a token";
}
