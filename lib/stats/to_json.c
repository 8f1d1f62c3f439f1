#include "stats/to_json.h"

#include "base/hash.h"

#include <inttypes.h>

static void optional_text(kei_buffer *out, const char *key, const char *text)
{
    if (text)
        kei_json_stream_text(out, key, text);
}

static void optional_size(kei_buffer *out, const char *key, uint64_t size)
{
    if (size > 0)
        kei_json_stream_unsigned(out, key, size);
}

static void optional_json(kei_buffer *out, const char *key, const char *json)
{
    if (json) {
        kei_json_stream_key(out, key);
        kei_buffer_text(out, json);
    }
}

void kei_json_item_details(kei_buffer *out, const kei_inventory *inventory, const kei_item *item)
{
    const kei_asset *asset = &item->asset;
    kei_json_stream_text(out, "type", asset->type);
    optional_text(out, "source", asset->source);
    optional_text(out, "bundle", kei_item_bundle_name(inventory, item));
    optional_text(out, "locale", asset->locale);
    optional_size(out, "sourceSize", asset->source_size);
    kei_json_stream_unsigned(out, "size", asset->size);
    optional_size(out, "shippedSize", item->shipped_size);
    optional_size(out, "gpuSize", asset->gpu_size);
    if (item->cook_time > 0) {
        const int64_t microseconds = item->cook_time / 1000;
        kei_json_stream_key(out, "cookMs");
        kei_buffer_format(out, "%" PRId64 ".%03" PRId64, microseconds / 1000, microseconds % 1000);
    }
    optional_json(out, "root", item->root ? "true" : NULL);
    optional_json(out, "unused", item->unused ? "true" : NULL);
    optional_json(out, "stale", asset->stale ? "true" : NULL);
    optional_json(out, "info", asset->info);
}

static void write_reference(kei_buffer *out, const char *name, ke_load_mode load)
{
    kei_json_stream_open(out, NULL, '{');
    kei_json_stream_text(out, "name", name);
    kei_json_stream_text(out, "load", kei_load_mode_text(load));
    kei_buffer_u8(out, '}');
}

static void write_in_full(kei_buffer *out, const char *key, const kei_inventory *inventory,
                          const kei_item *item)
{
    kei_json_stream_open(out, key, '{');
    kei_json_stream_text(out, "name", item->asset.name);
    kei_json_stream_text(out, "id", kei_id_to_text(item->asset.id).text);
    kei_json_item_details(out, inventory, item);
    kei_json_stream_open(out, "dependencies", '[');
    for (uint32_t i = 0; i < item->asset.dependency_count; i++) {
        const kei_dependency *dependency = &item->asset.dependencies[i];
        write_reference(out, kei_dependency_name(inventory, dependency), dependency->load);
    }
    kei_buffer_text(out, "]}");
}

static void write_brief(kei_buffer *out, const char *key, const kei_inventory *inventory,
                        const kei_item *item)
{
    kei_json_stream_open(out, key, '{');
    kei_json_stream_text(out, "name", item->asset.name);
    kei_json_item_details(out, inventory, item);
    kei_buffer_u8(out, '}');
}

static void write_items(kei_buffer *out, const char *key, const kei_inventory *inventory,
                        const kei_item_list *list, size_t top)
{
    kei_json_stream_open(out, key, '[');
    for (size_t i = 0; i < list->count && i < top; i++)
        write_brief(out, NULL, inventory, list->items[i]);
    kei_buffer_u8(out, ']');
}

static json_t *names_json(const kei_item_list *list)
{
    json_t *names = json_array();
    for (size_t i = 0; i < list->count; i++)
        kei_json_push(&names, kei_json_text(list->items[i]->asset.name));
    return names;
}

static json_t *totals_json(const kei_totals *totals)
{
    json_t *json = json_object();
    if (totals->name)
        kei_json_set(&json, "name", kei_json_text(totals->name));
    kei_json_set(&json, "assets", kei_json_unsigned(totals->assets));
    kei_json_set(&json, "sourceSize", kei_json_unsigned(totals->source));
    kei_json_set(&json, "size", kei_json_unsigned(totals->cooked));
    kei_json_set(&json, "shippedSize", kei_json_unsigned(totals->shipped));
    kei_json_set(&json, "gpuSize", kei_json_unsigned(totals->gpu));
    return json;
}

static json_t *build_totals_json(const kei_inventory *inventory)
{
    const kei_totals totals = kei_inventory_totals(inventory);
    json_t *json = totals_json(&totals);
    kei_json_set(&json, "fileSize", kei_json_unsigned(kei_inventory_file_size(inventory)));
    return json;
}

static void write_breakdown(kei_buffer *out, const char *key, const kei_breakdown *breakdown)
{
    kei_json_stream_open(out, key, '[');
    for (size_t i = 0; i < breakdown->count; i++)
        kei_json_stream(out, NULL, totals_json(&breakdown->rows[i]));
    kei_buffer_u8(out, ']');
}

json_t *kei_json_bundles(const kei_inventory *inventory, const kei_summary *summary)
{
    json_t *bundles = json_array();
    for (size_t i = 0; i < inventory->bundle_count; i++) {
        const kei_bundle_stats *bundle = &inventory->bundles[i];
        json_t *json = totals_json(&summary->bundles[i]);
        kei_json_set(&json, "fileSize", kei_json_unsigned(bundle->size));
        kei_json_set(&json, "dataSize", kei_json_unsigned(bundle->data_size));
        kei_json_set(&json, "indexSize", kei_json_unsigned(bundle->index_size));
        kei_json_set(&json, "paddingSize", kei_json_unsigned(bundle->padding_size));
        kei_json_set(&json, "needs", kei_json_texts(bundle->needs, bundle->need_count));
        kei_json_push(&bundles, json);
    }
    return bundles;
}

void kei_json_list(kei_buffer *out, const kei_inventory *inventory)
{
    kei_json_stream_open(out, "assets", '[');
    for (size_t i = 0; i < inventory->item_count; i++) {
        write_in_full(out, NULL, inventory, &inventory->items[i]);
        kei_buffer_u8(out, '\n');
    }
    kei_buffer_u8(out, ']');
}

void kei_json_summary(kei_buffer *out, const kei_inventory *inventory, const kei_summary *summary,
                      size_t top)
{
    kei_json_stream(out, "total", build_totals_json(inventory));
    write_breakdown(out, "types", &summary->types);
    write_breakdown(out, "folders", &summary->folders);
    kei_json_stream(out, "bundles", kei_json_bundles(inventory, summary));
    write_items(out, "largest", inventory, &summary->largest, top);
    write_items(out, "slowest", inventory, &summary->slowest, top);
    kei_json_stream_open(out, "duplicates", '[');
    for (size_t i = 0; i < summary->duplicate_count; i++) {
        const kei_item_list *set = &summary->duplicates[i];
        json_t *size = kei_json_unsigned(set->items[0]->asset.size);
        kei_json_stream(out, NULL, json_pack("{s:o, s:o}", "size", size, "names", names_json(set)));
    }
    kei_buffer_u8(out, ']');
    write_items(out, "unused", inventory, &summary->unused, SIZE_MAX);
}

void kei_json_why(kei_buffer *out, const kei_inventory *inventory, const kei_item *item)
{
    write_in_full(out, "asset", inventory, item);

    kei_buffer chain = { 0 };
    kei_inventory_chain(inventory, item, &chain);
    const kei_item_list steps = { KEI_ITEMS(&chain, const kei_item *),
                                  KEI_LENGTH(&chain, const kei_item *) };
    kei_json_stream(out, "chain", chain.failed ? NULL : names_json(&steps));
    kei_buffer_free(&chain);

    kei_json_stream_open(out, "usedBy", '[');
    for (uint32_t i = 0; i < item->use_count; i++)
        write_reference(out, inventory->items[item->uses[i].user].asset.name, item->uses[i].load);
    kei_buffer_u8(out, ']');
}

void kei_json_difference(kei_buffer *out, const kei_inventory *before, const kei_inventory *after,
                         const kei_difference *difference)
{
    kei_json_stream(out, "before", build_totals_json(before));
    kei_json_stream(out, "after", build_totals_json(after));
    kei_json_stream(out, "unchanged", kei_json_unsigned(difference->unchanged));
    for (kei_asset_change_kind kind = 0; kind < KEI_ASSET_CHANGE_KINDS; kind++) {
        kei_json_stream_open(out, kei_change_kind_text(kind), '[');
        for (size_t i = 0; i < difference->count; i++) {
            const kei_asset_change *change = &difference->changes[i];
            if (change->kind != kind)
                continue;
            kei_json_stream_open(out, NULL, '{');
            kei_json_stream_text(out, "name", change->name);
            if (change->before)
                write_brief(out, "before", before, change->before);
            if (change->after)
                write_brief(out, "after", after, change->after);
            kei_buffer_u8(out, '}');
        }
        kei_buffer_u8(out, ']');
    }
}
