/* Reads data trees. A ke_value is only ever made by checked(), so its own record is known to lie
 * within the tree, and the accessors need check only the words that they follow from it. */
#include <ke/data.h>

#include "formats/data.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <inttypes.h>
#include <stdio.h>

static const ke_value missing = { 0 };

static kei_tree_tag tag_of(ke_value value)
{
    return kei_tree_tag_of(value.word);
}

static bool has_items(ke_value value)
{
    return tag_of(value) == KEI_TAG_ARRAY || tag_of(value) == KEI_TAG_OBJECT;
}

static const uint8_t *record_of(ke_value value)
{
    return value.tree + kei_tree_offset(value.word);
}

/* The items, members or text that follow a record's count. */
static const uint8_t *body_of(ke_value value)
{
    return record_of(value) + kei_tree_prefix(tag_of(value)) + 4;
}

static uint32_t count_of(ke_value value)
{
    return kei_load_u32(body_of(value) - 4);
}

static uint64_t body_size(ke_value value)
{
    const uint64_t count = count_of(value);
    if (tag_of(value) == KEI_TAG_OBJECT)
        return count * (KEI_TREE_MEMBER_SIZE + (count > KEI_TREE_UNSORTED_MEMBERS ? 4 : 0));
    return tag_of(value) == KEI_TAG_ARRAY ? count * 4 : count + 1;
}

/* The value of `word`, whose record must end by `limit`; else a missing one. */
static ke_value checked(const uint8_t *tree, uint32_t word, uint32_t limit)
{
    const ke_value value = { .tree = tree, .word = word };
    const kei_tree_tag tag = tag_of(value);
    if (tag < KEI_TAG_NUMBER)
        return tag == KEI_TAG_INTEGER || kei_tree_payload(word) <= KEI_TREE_TRUE ? value : missing;
    const uint32_t body = kei_tree_offset(word) + kei_tree_prefix(tag) + 4;
    if (kei_tree_offset(word) < KEI_TREE_HEADER_SIZE || body > limit ||
        body_size(value) > limit - body)
        return missing;
    if (tag >= KEI_TAG_REFERENCE && kei_load_u32(record_of(value) + 8) > KE_LOAD_NONE)
        return missing;
    return has_items(value) || body_of(value)[count_of(value)] == 0 ? value : missing;
}

/* Children lie before their parent, so no walk can go in a circle. */
static ke_value child(ke_value parent, size_t word_index)
{
    const uint32_t word = kei_load_u32(body_of(parent) + word_index * 4);
    return checked(parent.tree, word, kei_tree_offset(parent.word));
}

ke_value_kind ke_value_kind_of(ke_value value)
{
    static const ke_value_kind constants[] = { KE_VALUE_MISSING, KE_VALUE_NULL, KE_VALUE_BOOL,
                                               KE_VALUE_BOOL };
    static const ke_value_kind tagged[] = {
        [KEI_TAG_INTEGER] = KE_VALUE_NUMBER, [KEI_TAG_NUMBER] = KE_VALUE_NUMBER,
        [KEI_TAG_STRING] = KE_VALUE_STRING,  [KEI_TAG_ARRAY] = KE_VALUE_ARRAY,
        [KEI_TAG_OBJECT] = KE_VALUE_OBJECT,  [KEI_TAG_REFERENCE] = KE_VALUE_REFERENCE,
        [KEI_TAG_PATH] = KE_VALUE_STRING,
    };
    if (tag_of(value) == KEI_TAG_CONSTANT)
        return constants[kei_tree_payload(value.word)];
    return tagged[tag_of(value)];
}

/* Arrays and objects -------------------------------------------------------------------------- */

size_t ke_value_count(ke_value value)
{
    return has_items(value) ? count_of(value) : 0;
}

ke_value ke_value_at(ke_value value, size_t index)
{
    if (index >= ke_value_count(value))
        return missing;
    return child(value, tag_of(value) == KEI_TAG_OBJECT ? index * 2 + 1 : index);
}

ke_value ke_value_key_at(ke_value object, size_t index)
{
    if (tag_of(object) != KEI_TAG_OBJECT || index >= count_of(object))
        return missing;
    const ke_value key = child(object, index * 2);
    return tag_of(key) == KEI_TAG_STRING ? key : missing;
}

const char *ke_value_key_text_at(ke_value object, size_t index)
{
    return ke_value_string(ke_value_key_at(object, index), NULL);
}

/* The index of the member that is `rank`th by key, in an object that has a sorted order. */
static uint32_t member_by_rank(ke_value object, size_t rank)
{
    return kei_load_u32(body_of(object) + (size_t)count_of(object) * KEI_TREE_MEMBER_SIZE +
                        rank * 4);
}

/* By length first, which settles most comparisons without a look at the text. */
static int compare_key(ke_value object, size_t index, const char *wanted, size_t length)
{
    const ke_value key = ke_value_key_at(object, index);
    if (ke_value_length(key) != length)
        return ke_value_length(key) < length ? -1 : 1;
    return memcmp(ke_value_string(key, ""), wanted, length);
}

ke_value ke_value_get(ke_value object, const char *key)
{
    if (tag_of(object) != KEI_TAG_OBJECT)
        return missing;
    const size_t length = strlen(key);
    size_t high = count_of(object);
    if (high <= KEI_TREE_UNSORTED_MEMBERS) {
        while (high > 0 && compare_key(object, high - 1, key, length) != 0)
            high--;
        return high > 0 ? ke_value_at(object, high - 1) : missing;
    }
    for (size_t low = 0; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (compare_key(object, member_by_rank(object, middle), key, length) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (high == 0)
        return missing;
    const size_t index = member_by_rank(object, high - 1);
    return compare_key(object, index, key, length) == 0 ? ke_value_at(object, index) : missing;
}

/* Single values ------------------------------------------------------------------------------- */

bool ke_value_bool(ke_value value, bool fallback)
{
    if (ke_value_kind_of(value) != KE_VALUE_BOOL)
        return fallback;
    return kei_tree_payload(value.word) == KEI_TREE_TRUE;
}

static int32_t small_integer(ke_value value)
{
    return (int32_t)kei_tree_payload(value.word) - KEI_TREE_INTEGER_BIAS;
}

double ke_value_number(ke_value value, double fallback)
{
    if (tag_of(value) == KEI_TAG_INTEGER)
        return small_integer(value);
    if (tag_of(value) != KEI_TAG_NUMBER)
        return fallback;
    const uint64_t bits = kei_load_u64(record_of(value));
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static bool parse_digits(const char *digits, uint64_t *out)
{
    for (*out = 0; *digits; digits++) {
        const unsigned digit = (unsigned)(*digits - '0');
        if (*out > (UINT64_MAX - digit) / 10)
            return false;
        *out = *out * 10 + digit;
    }
    return true;
}

/* A double cannot tell large neighbours apart, so plain digits are read from the spelling. */
static bool whole_number(ke_value value, bool *negative, uint64_t *magnitude)
{
    const double number = ke_value_number(value, 0.5);
    *negative = number < 0;
    if (tag_of(value) == KEI_TAG_NUMBER) {
        const char *digits = (const char *)body_of(value);
        digits += *digits == '-';
        if (digits[strspn(digits, "0123456789")] == '\0')
            return parse_digits(digits, magnitude);
    }
    const double size = *negative ? -number : number;
    if (!(size < 18446744073709551616.0))
        return false;
    *magnitude = (uint64_t)size;
    return (double)*magnitude == size;
}

int64_t ke_value_integer(ke_value value, int64_t fallback)
{
    bool negative;
    uint64_t magnitude;
    if (!whole_number(value, &negative, &magnitude) || magnitude - negative > INT64_MAX)
        return fallback;
    return negative ? -(int64_t)(magnitude - 1) - 1 : (int64_t)magnitude;
}

uint64_t ke_value_unsigned(ke_value value, uint64_t fallback)
{
    bool negative;
    uint64_t magnitude;
    return whole_number(value, &negative, &magnitude) && !negative ? magnitude : fallback;
}

size_t ke_value_spelling(ke_value number, char *text, size_t size)
{
    if (tag_of(number) == KEI_TAG_INTEGER)
        return (size_t)snprintf(text, size, "%" PRId32, small_integer(number));
    const char *spelling = tag_of(number) == KEI_TAG_NUMBER ? (const char *)body_of(number) : "";
    return (size_t)snprintf(text, size, "%s", spelling);
}

static bool is_link(ke_value value)
{
    return tag_of(value) >= KEI_TAG_REFERENCE;
}

static bool is_text(ke_value value)
{
    return tag_of(value) == KEI_TAG_STRING || is_link(value);
}

const char *ke_value_string(ke_value value, const char *fallback)
{
    return is_text(value) ? (const char *)body_of(value) : fallback;
}

size_t ke_value_length(ke_value value)
{
    return is_text(value) ? count_of(value) : 0;
}

ke_id ke_value_id(ke_value value)
{
    return is_link(value) ? kei_load_u64(record_of(value)) : 0;
}

ke_load_mode ke_value_load_mode(ke_value value)
{
    return is_link(value) ? (ke_load_mode)kei_load_u32(record_of(value) + 8) : KE_LOAD_NONE;
}

/* The whole tree ------------------------------------------------------------------------------ */

bool ke_data_entity_at(const ke_data *data, size_t index, ke_entity *out)
{
    if (index >= data->entity_count)
        return false;
    const uint8_t *tree = data->root.tree;
    const uint32_t table = kei_load_u32(tree + KEI_TREE_AT_ENTITIES);
    const uint8_t *row = tree + table + index * KEI_TREE_ENTITY_SIZE;
    const ke_value value = checked(tree, kei_load_u32(row), table);
    *out = (ke_entity){
        .value = value,
        .components = ke_value_get(value, "components"),
        .prefab = ke_value_id(ke_value_get(value, "prefab")),
        .parent = kei_load_u32(row + 4),
    };
    return true;
}

static bool member_is_sound(ke_value object, size_t index)
{
    const size_t count = count_of(object);
    return ke_value_key_text_at(object, index) &&
           (count <= KEI_TREE_UNSORTED_MEMBERS || member_by_rank(object, index) < count);
}

typedef struct tree_check {
    uint64_t words_left; /* each value has a word of its own, so this stops shared branches */
    kei_reader rows;     /* of the entities that the walk has not met yet */
} tree_check;

static bool is_sound(ke_value value, unsigned depth, tree_check *check)
{
    if (!has_items(value))
        return value.word != 0;
    const size_t count = count_of(value);
    if (depth == KEI_TREE_DEPTH_LIMIT || count > check->words_left)
        return false;
    check->words_left -= count;
    if (check->rows.left > 0 && kei_load_u32(check->rows.at) == value.word)
        kei_read_bytes(&check->rows, KEI_TREE_ENTITY_SIZE);
    for (size_t i = 0; i < count; i++) {
        if (tag_of(value) == KEI_TAG_OBJECT && !member_is_sound(value, i))
            return false;
        if (!is_sound(ke_value_at(value, i), depth + 1, check))
            return false;
    }
    return true;
}

/* Entities are mostly listed in the order that the tree has them in, so its walk has met them. The
 * last `unmet` are walked here, and may lie within each other as deep as values can. */
static bool entities_are_sound(const ke_data *data, size_t size, size_t unmet)
{
    uint64_t words_left = (uint64_t)size / 4 * KEI_TREE_DEPTH_LIMIT;
    ke_entity entity;
    for (size_t i = 0; ke_data_entity_at(data, i, &entity); i++) {
        if (tag_of(entity.value) != KEI_TAG_OBJECT ||
            (entity.parent != KE_NO_INDEX && entity.parent >= i))
            return false;
        if (i < data->entity_count - unmet)
            continue;
        const uint64_t allowed = KEI_MIN(words_left, size / 4);
        tree_check check = { .words_left = allowed };
        if (!is_sound(entity.value, 0, &check))
            return false;
        words_left -= allowed - check.words_left;
    }
    return true;
}

static ke_status check_tree(const ke_data *data, ke_bytes tree, ke_error *err)
{
    const uint32_t table = kei_load_u32(tree.data + KEI_TREE_AT_ENTITIES);
    const uint64_t table_size = (uint64_t)data->entity_count * KEI_TREE_ENTITY_SIZE;
    if (!kei_range_fits(table, table_size, tree.size))
        return kei_fail(err, KE_ERR_CORRUPT, "the data tree's list of entities runs past its end");
    tree_check check = {
        .words_left = tree.size / 4,
        .rows = { .at = tree.data + table, .left = (size_t)table_size },
    };
    if (!is_sound(data->root, 0, &check))
        return kei_fail(err, KE_ERR_CORRUPT, "a value in the data tree is damaged");
    if (!entities_are_sound(data, tree.size, check.rows.left / KEI_TREE_ENTITY_SIZE))
        return kei_fail(err, KE_ERR_CORRUPT, "the data tree's list of entities is damaged");
    return KE_OK;
}

bool ke_data_is_tree(const void *data, size_t size)
{
    return size >= 4 && memcmp(data, KEI_TREE_MAGIC, 4) == 0;
}

ke_status ke_data_view(const void *data, size_t size, ke_data *out, ke_error *err)
{
    const uint8_t *tree = data;
    *out = (ke_data){ 0 };
    if (!ke_data_is_tree(data, size))
        return kei_fail(err, KE_ERR_FORMAT, "not a data tree; cook JSON with data.format=tree");
    if (size < KEI_TREE_HEADER_SIZE)
        return kei_fail(err, KE_ERR_CORRUPT, "the data tree's header is cut short");
    const uint32_t version = kei_load_u32(tree + KEI_TREE_AT_VERSION);
    if (version != KEI_TREE_VERSION)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "a data tree of version %" PRIu32, version);
    if (size > KEI_TREE_SIZE_LIMIT || kei_load_u32(tree + KEI_TREE_AT_SIZE) != size)
        return kei_fail(err, KE_ERR_CORRUPT, "the data tree is not the size that it states");

    const ke_data view = {
        .root = checked(tree, kei_load_u32(tree + KEI_TREE_AT_ROOT), (uint32_t)size),
        .entity_count = kei_load_u32(tree + KEI_TREE_AT_ENTITY_COUNT),
    };
    const ke_status status = check_tree(&view, (ke_bytes){ tree, size }, err);
    if (status == KE_OK)
        *out = view;
    return status;
}
