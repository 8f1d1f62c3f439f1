#include "cooked/manifest_writer.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/name.h"
#include "base/uuid.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

enum {
    FLUSH_SIZE = 1 << 20
};

/* `lead` is a literal: the comma, the key and the colon. */
#define LEAD(out, lead) kei_buffer_append((out), lead, sizeof(lead) - 1)

static void put_dependencies(kei_buffer *out, const kei_asset *asset)
{
    LEAD(out, ", \"dependencies\": [");
    for (size_t i = 0; i < asset->dependency_count; i++) {
        kei_buffer_text(out, i > 0 ? ", {\"name\": " : "{\"name\": ");
        kei_buffer_json_string(out, asset->dependencies[i].name);
        LEAD(out, ", \"load\": \"");
        kei_buffer_text(out, kei_load_mode_text(asset->dependencies[i].load));
        LEAD(out, "\"}");
    }
    LEAD(out, "]");
}

static void put_optional_keys(kei_buffer *out, const kei_asset *asset)
{
    if (asset->gpu_size > 0) {
        LEAD(out, ", \"gpuSize\": ");
        kei_buffer_decimal(out, asset->gpu_size);
    }
    if (asset->locale) {
        LEAD(out, ", \"locale\": ");
        kei_buffer_json_string(out, asset->locale);
    }
    if (asset->critical)
        LEAD(out, ", \"critical\": true");
    if (asset->streamed)
        LEAD(out, ", \"streamed\": true");
    if (asset->stale)
        LEAD(out, ", \"stale\": true");
    if (asset->info) {
        LEAD(out, ", \"info\": ");
        kei_buffer_text(out, asset->info);
    }
}

static void put_asset(kei_buffer *out, const kei_asset *asset)
{
    LEAD(out, "\n  {\"name\": ");
    kei_buffer_json_string(out, asset->name);
    LEAD(out, ", \"id\": \"");
    kei_buffer_text(out, kei_id_to_text(asset->id).text);
    LEAD(out, "\", \"uuid\": \"");
    kei_buffer_text(out, kei_uuid_to_text(asset->uuid).text);
    LEAD(out, "\", \"subId\": ");
    kei_buffer_decimal(out, asset->sub_id);
    LEAD(out, ", \"type\": ");
    kei_buffer_json_string(out, asset->type);
    LEAD(out, ", \"source\": ");
    kei_buffer_json_string(out, asset->source);
    LEAD(out, ", \"path\": \"");
    kei_buffer_text(out, kei_product_path_of(asset->hash, asset->extension).text);
    LEAD(out, "\", \"size\": ");
    kei_buffer_decimal(out, asset->size);
    LEAD(out, ", \"hash\": \"xxh3-128:");
    kei_buffer_text(out, kei_hash_to_text(asset->hash).text);
    LEAD(out, "\"");
    put_dependencies(out, asset);
    put_optional_keys(out, asset);
    LEAD(out, "}");
}

static ke_status flush(kei_buffer *text, const kei_file *file, ke_error *err)
{
    const size_t size = text->size;
    text->size = 0;
    return text->failed ? kei_fail_memory(err) : kei_file_write(file, text->data, size, err);
}

ke_status kei_manifest_write(const kei_cooked *cooked, const kei_file *file, ke_error *err)
{
    kei_buffer text = { 0 };
    LEAD(&text, "{\"version\": 1, \"profile\": ");
    kei_buffer_json_string(&text, cooked->profile);
    LEAD(&text, ", \"assets\": [");
    ke_status status = KE_OK;
    for (size_t i = 0; status == KE_OK && i < cooked->asset_count; i++) {
        if (i > 0)
            LEAD(&text, ",");
        put_asset(&text, &cooked->assets[i]);
        if (text.size >= FLUSH_SIZE) {
            status = flush(&text, file, err);
            kei_file_start_writeback(file, 0, 0);
        }
        if (cooked->cancelled && *cooked->cancelled)
            status = kei_fail(err, KE_ERR_CANCELLED, "cancelled");
    }
    LEAD(&text, "\n]}\n");
    if (status == KE_OK)
        status = flush(&text, file, err);
    kei_buffer_free(&text);
    return status;
}

/* Amendments ---------------------------------------------------------------------------------- */

typedef struct copying {
    const kei_cooked *changed;
    const kei_file *file;
    const uint8_t *copied; /* all before this is in the file */
    const uint8_t *end;
    const uint8_t *line_break; /* the one before the line of... */
    uint32_t row;
} copying;

/* NULL where there is no such line. */
static const uint8_t *seek_row(copying *self, uint32_t row)
{
    for (; self->line_break && self->row < row; self->row++)
        self->line_break = memchr(self->line_break + 1, '\n', self->end - self->line_break - 1);
    return self->line_break;
}

static ke_status copy_up_to(copying *self, const uint8_t *stop, ke_error *err)
{
    while (self->copied < stop) {
        if (self->changed->cancelled && *self->changed->cancelled)
            return kei_fail(err, KE_ERR_CANCELLED, "cancelled");
        const size_t size = KEI_MIN((size_t)(stop - self->copied), (size_t)FLUSH_SIZE);
        if (kei_file_write(self->file, self->copied, size, err) != KE_OK)
            return KE_ERR_IO;
        kei_file_start_writeback(self->file, 0, 0);
        self->copied += size;
    }
    return KE_OK;
}

static ke_status replace_line(copying *self, size_t asset, kei_buffer *text, ke_error *err)
{
    const uint8_t *start = seek_row(self, self->changed->rows[asset]);
    const uint8_t *end = seek_row(self, self->changed->rows[asset] + 1);
    if (!end)
        return kei_fail(err, KE_ERR_CORRUPT, "%s: it lacks an asset that the catalog has",
                        self->file->path);
    const ke_status status = copy_up_to(self, start, err);
    self->copied = end - (end[-1] == ',');
    put_asset(text, &self->changed->assets[asset]);
    return status == KE_OK ? flush(text, self->file, err) : status;
}

ke_status kei_manifest_amend(const kei_cooked *changed, const kei_file *file, ke_error *err)
{
    kei_path path;
    ke_bytes old;
    ke_status status =
        kei_file_map(kei_path_join(&path, changed->folder, KEI_MANIFEST_FILE), &old, err);
    if (status != KE_OK)
        return status;
    copying self = { changed, file, old.data, old.data + old.size,
                     .line_break = memchr(old.data, '\n', old.size) };
    kei_buffer text = { 0 };
    for (size_t i = 0; status == KE_OK && i < changed->asset_count; i++)
        status = replace_line(&self, i, &text, err);
    if (status == KE_OK)
        status = copy_up_to(&self, self.end, err);
    kei_buffer_free(&text);
    kei_file_unmap(&old);
    return status;
}

/* The signature ------------------------------------------------------------------------------- */

static void add_asset(kei_hasher *hasher, const kei_asset *asset)
{
    const uint64_t numbers[] = {
        asset->id,
        asset->base_id,
        asset->gpu_size,
        asset->meta.size,
        asset->dependency_count,
        asset->streamed | asset->critical << 1 | asset->declared << 2 | asset->stale << 3,
    };
    kei_hasher_add(hasher, numbers, sizeof numbers);
    kei_hasher_add(hasher, &asset->uuid, sizeof asset->uuid);
    kei_hasher_add(hasher, &asset->hash, sizeof asset->hash);
    kei_hasher_add(hasher, asset->meta.data, asset->meta.size);
    const char *const texts[] = { asset->type, asset->extension, asset->source, asset->info,
                                  asset->locale };
    for (size_t i = 0; i < KEI_COUNT(texts); i++)
        kei_hasher_add_text(hasher, texts[i]);
    for (size_t i = 0; i < asset->dependency_count; i++) {
        const uint64_t dependency[] = { asset->dependencies[i].id, asset->dependencies[i].load };
        kei_hasher_add(hasher, dependency, sizeof dependency);
    }
}

ke_hash kei_cooked_signature(const kei_cooked *cooked)
{
    kei_hasher hasher;
    kei_hasher_start(&hasher);
    kei_hasher_add_text(&hasher, cooked->profile);
    kei_hasher_add_text(&hasher, cooked->default_locale);
    for (size_t i = 0; i < cooked->locale_count; i++) {
        kei_hasher_add_text(&hasher, cooked->locales[i].tag);
        kei_hasher_add_text(&hasher, cooked->locales[i].fallback);
    }
    for (size_t i = 0; i < cooked->asset_count; i++)
        add_asset(&hasher, &cooked->assets[i]);
    return kei_hasher_result(&hasher);
}
