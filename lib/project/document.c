#include "project/document.h"

#include "base/table.h"
#include "base/text.h"
#include "project/name.h"
#include "project/wording.h"
#include "runtime/error.h"

#include <string.h>

#define ESCAPED_ZERO "\\u0000"

enum {
    FEW_MEMBERS = 16 /* which are quicker to compare with each other than to index */
};

static bool is_blank(ke_bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (!text.data[i] || !strchr(" \t\r\n", text.data[i]))
            return false;
    }
    return true;
}

static bool has_escaped_zero(const uint8_t *string, size_t size)
{
    for (size_t i = 0; i + strlen(ESCAPED_ZERO) <= size; i++) {
        if (memcmp(string + i, ESCAPED_ZERO, strlen(ESCAPED_ZERO)) == 0)
            return true;
        i += string[i] == '\\';
    }
    return false;
}

/* Keys and values are used as C strings, which a zero would cut short without a word. */
static ke_status refuse_zeros(ke_bytes text, ke_error *err)
{
    if (!memmem(text.data, text.size, ESCAPED_ZERO, strlen(ESCAPED_ZERO)))
        return KE_OK;
    kei_json_reader reader = { .text = text };
    kei_json_token token;
    while (kei_json_next(&reader, &token, NULL) == KE_OK && token.kind != KEI_JSON_END) {
        if (token.escaped && has_escaped_zero(text.data + token.offset, token.size)) {
            kei_error_set(err, KE_ERR_CONFIG, "a string here cannot hold %s", ESCAPED_ZERO);
            kei_error_locate(err, text, token.offset);
            return KE_ERR_CONFIG;
        }
    }
    return KE_OK;
}

ke_status kei_document_parse(kei_document *document, ke_bytes file)
{
    static const kei_json empty = { .kind = KEI_JSON_OBJECT };
    kei_json *root = NULL;
    ke_status status = kei_text_decode(document->arena, file, &document->text, document->err);
    if (status == KE_OK && !is_blank(document->text))
        status = kei_json_parse(document->arena, document->text, &root, document->err);
    if (status == KE_OK && root)
        status = refuse_zeros(document->text, document->err);
    if (status != KE_OK) {
        kei_document_locate(document, NULL);
        return KE_ERR_CONFIG;
    }
    document->root = root ? root : &empty;
    return kei_document_expect(document, document->root, KEI_JSON_OBJECT);
}

void kei_document_locate(const kei_document *document, const kei_json *at)
{
    if (!document->err)
        return;
    document->err->status = KE_ERR_CONFIG;
    kei_error_prefix(document->err, "%s", document->path);
    if (at)
        kei_error_locate(document->err, document->text, at->key ? at->key_offset : at->offset);
}

ke_status kei_document_expect(const kei_document *document, const kei_json *value,
                              kei_json_kind kind)
{
    if (!value || value->kind == kind)
        return KE_OK;
    const char *wanted = kei_json_kind_text(kind);
    const char *found = kei_json_kind_text(value->kind);
    if (value->key)
        return kei_document_fail(document, value, "\"%s\" must be %s, not %s", value->key, wanted,
                                 found);
    return kei_document_fail(document, value, "expected %s, not %s", wanted, found);
}

static bool looks_like_setting(const char *key)
{
    for (size_t i = 0; i < KEI_GENERAL_SETTING_COUNT; i++) {
        if (strcmp(kei_general_settings[i].key, key) == 0)
            return true;
    }
    return strchr(key, '.') != NULL;
}

static ke_status unknown_key(const kei_document *document, const kei_json *member, const char *keys)
{
    if (looks_like_setting(member->key))
        return kei_document_fail(
            document, member, "unknown key \"%s\"; a setting goes inside %s", member->key,
            kei_word_index(keys, "set") >= 0 ? "\"set\": {...}"
                                             : "the \"set\" of a rule or a profile");
    const char *nearest = kei_nearest_word(document->arena, keys, member->key);
    if (nearest)
        return kei_document_fail(document, member, "unknown key \"%s\"; did you mean \"%s\"?",
                                 member->key, nearest);
    return kei_document_fail(document, member, "unknown key \"%s\"; expected %s", member->key,
                             kei_words_as_choice(document->arena, keys));
}

/* The first member whose key an earlier one has, or NULL. */
static const kei_json *find_repeat(const kei_json *object)
{
    kei_table seen = { 0 };
    const kei_json *member = object->first;
    for (; member; member = member->next) {
        const bool suspect = object->count <= FEW_MEMBERS || seen.failed ||
                             kei_table_add(&seen, kei_name_id(member->key), 0) != KEI_ABSENT;
        if (suspect && kei_json_member(object, member->key) != member)
            break;
    }
    kei_table_free(&seen);
    return member;
}

ke_status kei_document_expect_object(const kei_document *document, const kei_json *object,
                                     const char *keys)
{
    if (kei_document_expect(document, object, KEI_JSON_OBJECT) != KE_OK)
        return KE_ERR_CONFIG;
    KEI_JSON_EACH(member, object) {
        if (keys && kei_word_index(keys, member->key) < 0)
            return unknown_key(document, member, keys);
    }
    const kei_json *repeat = object ? find_repeat(object) : NULL;
    return repeat ? kei_document_fail(document, repeat, "\"%s\" is given twice", repeat->key)
                  : KE_OK;
}

ke_status kei_document_settings(const kei_document *document, const kei_registry *registry,
                                const kei_json *object, kei_assignments *list)
{
    if (kei_document_expect_object(document, object, NULL) != KE_OK)
        return KE_ERR_CONFIG;
    KEI_JSON_EACH(member, object) {
        if (kei_assign_member(registry, document->arena, member, list, document->err) != KE_OK) {
            kei_document_locate(document, member);
            return KE_ERR_CONFIG;
        }
    }
    return KE_OK;
}

ke_status kei_document_asset_settings(const kei_document *document, const kei_registry *registry,
                                      const kei_json *object, kei_assignments *list)
{
    const ke_status status = kei_document_settings(document, registry, object, list);
    KEI_JSON_EACH(member, object) {
        if (status == KE_OK && kei_setting_check_for_asset(member->key, document->err) != KE_OK) {
            kei_document_locate(document, member);
            return KE_ERR_CONFIG;
        }
    }
    return status;
}

static ke_status add_glob(const kei_document *document, const kei_json *value, kei_glob **globs,
                          size_t *count)
{
    if (kei_document_expect(document, value, KEI_JSON_STRING) != KE_OK)
        return KE_ERR_CONFIG;
    kei_glob *grown = kei_arena_grow(document->arena, *globs, *count, sizeof *grown);
    if (!grown)
        return kei_fail_memory(document->err);
    *globs = grown;
    if (kei_glob_compile(document->arena, value->text, &grown[*count], document->err) != KE_OK) {
        kei_document_locate(document, value);
        return KE_ERR_CONFIG;
    }
    ++*count;
    return KE_OK;
}

ke_status kei_document_globs(const kei_document *document, const kei_json *value, kei_glob **globs,
                             size_t *count)
{
    if (value && value->kind != KEI_JSON_ARRAY)
        return add_glob(document, value, globs, count);
    KEI_JSON_EACH(item, value) {
        const ke_status status = add_glob(document, item, globs, count);
        if (status != KE_OK)
            return status;
    }
    return KE_OK;
}
