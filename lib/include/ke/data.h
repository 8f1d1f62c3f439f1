/* Data, prefabs and scenes, read in place with no parser.
 *
 *     ke_data data;
 *     if (ke_data_view(bytes, size, &data, &err) != KE_OK)
 *         return;
 *     const ke_value weapon = ke_value_at(ke_value_get(data.root, "weapons"), 0);
 *     const double damage = ke_value_number(ke_value_get(weapon, "damage"), 1.0);
 *     const ke_id icon = ke_value_id(ke_value_get(weapon, "icon"));
 *
 * This reads assets that were cooked as a tree. Prefabs and scenes are by default, but JSON data
 * needs the setting data.format=tree. Without it the asset is JSON text: ke_data_view refuses it,
 * and the asset manager's view of it has a missing `root`.
 *
 * Asking for what is not there gives a missing value, and every function takes one, so calls can
 * be chained. Values and strings point into the asset's bytes. Nothing here allocates. */
#ifndef KE_DATA_H
#define KE_DATA_H

#include <ke/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ke_value_kind {
    KE_VALUE_MISSING = 0,
    KE_VALUE_NULL = 1,
    KE_VALUE_BOOL = 2,
    KE_VALUE_NUMBER = 3,
    KE_VALUE_STRING = 4,
    KE_VALUE_ARRAY = 5,
    KE_VALUE_OBJECT = 6,
    KE_VALUE_REFERENCE = 7 /* was {"$asset": ...} */
} ke_value_kind;

/* Opaque, and passed by value. A zeroed one is missing. */
typedef struct ke_value {
    const uint8_t *tree;
    uint32_t word;
    uint32_t reserved;
} ke_value;

typedef struct ke_data {
    ke_value root;
    uint32_t entity_count; /* of a prefab or a scene */
    uint32_t reserved[11];
} ke_data;

/* Whether an asset was cooked as a tree. If not, its bytes are strict JSON in UTF-8. */
KE_API bool ke_data_is_tree(const void *data, size_t size);

/* Checks a whole tree, in time proportional to its size. KE_ERR_FORMAT for JSON text. */
KE_API ke_status ke_data_view(const void *data, size_t size, ke_data *out, ke_error *err);

/* Values -------------------------------------------------------------------------------------- */

KE_API ke_value_kind ke_value_kind_of(ke_value value);

/* The items of an array or the members of an object, in the source's order; else none. */
KE_API size_t ke_value_count(ke_value value);
KE_API ke_value ke_value_at(ke_value value, size_t index);

/* A member's key, as a string value or as its text, which is NULL where there is none. */
KE_API ke_value ke_value_key_at(ke_value object, size_t index);
KE_API const char *ke_value_key_text_at(ke_value object, size_t index);

/* The member called `key`, in logarithmic time. Of several, the last. */
KE_API ke_value ke_value_get(ke_value object, const char *key);

/* Each gives `fallback` for another kind of value. The whole-number ones are exact over their
 * type's range, and give `fallback` for a fraction or a number outside it. */
KE_API bool ke_value_bool(ke_value value, bool fallback);
KE_API double ke_value_number(ke_value value, double fallback);
KE_API int64_t ke_value_integer(ke_value value, int64_t fallback);
KE_API uint64_t ke_value_unsigned(ke_value value, uint64_t fallback);

/* A string, or the name of a reference's target. The length counts any U+0000 within it. */
KE_API const char *ke_value_string(ke_value value, const char *fallback);
KE_API size_t ke_value_length(ke_value value);

/* Writes a number as the source spelt it, as snprintf would, and gives its whole length. */
KE_API size_t ke_value_spelling(ke_value number, char *text, size_t size);

/* The asset that a value names: a reference, a string under one of `data.reference_keys`, or a
 * path in an editor's file. For any other value, 0 and KE_LOAD_NONE. */
KE_API ke_id ke_value_id(ke_value value);
KE_API ke_load_mode ke_value_load_mode(ke_value value);

/* Prefabs and scenes -------------------------------------------------------------------------- */

typedef struct ke_entity {
    ke_value value;      /* the whole entity, with its "id", its "name" and any keys of yours */
    ke_value components; /* an object, or missing */
    ke_id prefab;        /* of which it is an instance, or 0 */
    uint32_t parent;     /* a lower index than its own, or KE_NO_INDEX */
    uint32_t reserved[9];
} ke_entity;

/* The entities as one list, however they were nested, with parents before their children.
 * False from `entity_count` on. */
KE_API bool ke_data_entity_at(const ke_data *data, size_t index, ke_entity *out);

/* Paths in Tiled, LDtk, TexturePacker and Aseprite files --------------------------------------- */

/* The id of the asset that `path` means in the asset called `from`. For an LDtk level, `from` is
 * its project. 0 where the path is absolute or leaves the root, or the name passes 4095 bytes. */
KE_API ke_id ke_path_id(const char *from, const char *path);

/* That asset's name, to follow the paths in it in turn. `name` must not overlap the others. */
KE_API ke_status ke_path_name(const char *from, const char *path, char *name, size_t size,
                              ke_error *err);

#ifdef __cplusplus
}
#endif
#endif
