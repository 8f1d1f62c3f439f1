#include "pack/key.h"

#include "base/hash.h"
#include "pack/write.h"

enum {
    HASHED_AT_ONCE = 64 << 10
};

static void describe_row(kei_buffer *out, const kei_asset *asset, uint32_t flags)
{
    const uint64_t numbers[] = {
        asset->id,        asset->base_id,       asset->sub_id,           flags,
        asset->meta.size, asset->segment_count, asset->dependency_count, kei_entry_flags_of(asset),
    };
    KEI_PUSH(out, numbers);
    KEI_PUSH(out, asset->hash);
    KEI_PUSH(out, asset->uuid);
    kei_buffer_terminated(out, asset->type);
    kei_buffer_terminated(out, asset->extension);
    kei_buffer_terminated(out, asset->locale);
    kei_buffer_append(out, asset->meta.data, asset->meta.size);
    kei_buffer_append(out, asset->segments, asset->segment_count * sizeof *asset->segments);
    for (size_t i = 0; i < asset->dependency_count; i++) {
        kei_buffer_u64(out, asset->dependencies[i].id);
        kei_buffer_u8(out, (uint8_t)asset->dependencies[i].load);
    }
}

static void describe_settings(kei_buffer *out, const kei_index *index, bool is_zip)
{
    const kei_cooked *cooked = index->cooked;
    kei_buffer_terminated(out, KE_VERSION);
    kei_buffer_u8(out, index->strip_names);
    kei_buffer_terminated(out, cooked->profile);
    kei_buffer_terminated(out, cooked->default_locale);
    for (size_t i = 0; i < cooked->locale_count; i++) {
        kei_buffer_terminated(out, cooked->locales[i].tag);
        kei_buffer_terminated(out, cooked->locales[i].fallback);
    }
    for (size_t i = 0; i < index->need_count; i++) {
        kei_buffer_terminated(out, index->needs[i].name);
        KEI_PUSH(out, index->needs[i].build);
    }
    /* Any asset can change the path of another in a ZIP, by clashing with it. */
    for (size_t i = 0; is_zip && i < cooked->asset_count; i++)
        kei_buffer_u64(out, cooked->assets[i].id);
}

ke_status kei_bundle_key(const kei_index *index, const kei_pack_options *options, ke_hash *key,
                         ke_error *err)
{
    kei_buffer text = { 0 };
    describe_settings(&text, index, options->zip);
    *key = kei_compression_key(options->level);
    for (size_t i = 0; i < index->row_count; i++) {
        describe_row(&text, &index->cooked->assets[index->rows[i].asset], index->rows[i].flags);
        if (text.size >= HASHED_AT_ONCE) {
            *key = kei_hash_chain(*key, text.data, text.size);
            text.size = 0;
        }
    }
    *key = kei_hash_chain(*key, text.data, text.size);
    const bool failed = text.failed;
    kei_buffer_free(&text);
    if (failed)
        return kei_fail_memory(err);
    return options->zip ? kei_zip_key(key, err) : KE_OK;
}
