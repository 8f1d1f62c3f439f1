#include "report/naming.h"

#include "base/hash.h"
#include "project/name.h"
#include "runtime/error.h"

kei_named_ids kei_ids_named_by(const char *text)
{
    kei_arena scratch = { 0 };
    const char *folded = kei_name_fold(&scratch, text);
    kei_named_ids ids = { .named = ke_id_of(folded ? folded : text) };
    kei_arena_free(&scratch);

    uint8_t bytes[sizeof(ke_id)];
    if (strlen(text) == 2 * sizeof bytes && kei_hex_parse(text, bytes, sizeof bytes)) {
        for (size_t i = 0; i < sizeof bytes; i++)
            ids.spelt = ids.spelt << 8 | bytes[i];
    }
    return ids;
}

ke_status kei_fail_unknown_asset(ke_error *err, const char *path, const kei_nearest *nearest)
{
    if (!nearest->best)
        return kei_fail(err, KE_ERR_NOT_FOUND, "%s: no asset is called \"%s\"", path,
                        nearest->wanted);
    return kei_fail(err, KE_ERR_NOT_FOUND, "%s: no asset is called \"%s\"; did you mean \"%s\"?",
                    path, nearest->wanted, nearest->best);
}
