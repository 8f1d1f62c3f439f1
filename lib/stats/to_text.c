#include "stats/to_text.h"

#include "base/text.h"
#include "base/units.h"
#include "os/system.h"

#include <inttypes.h>
#include <string.h>

#define SIZE_COLUMN "%12s"

static void print_line(kei_buffer *out, const char *before, const char *name)
{
    kei_buffer_text(out, before);
    kei_buffer_printable(out, name);
    kei_buffer_u8(out, '\n');
}

static void print_size(kei_buffer *out, uint64_t size)
{
    kei_buffer_format(out, SIZE_COLUMN, size > 0 ? kei_size_to_text(size).text : "-");
}

static void print_sizes(kei_buffer *out, const kei_totals *totals)
{
    print_size(out, totals->source);
    print_size(out, totals->cooked);
    print_size(out, totals->shipped);
    print_size(out, totals->gpu);
}

static void print_size_titles(kei_buffer *out, const char *first, const char *last)
{
    kei_buffer_format(out, "%10s" SIZE_COLUMN SIZE_COLUMN SIZE_COLUMN SIZE_COLUMN "  %s\n", first,
                      "source", "cooked", "shipped", "GPU", last);
}

static void print_remainder(kei_buffer *out, size_t count, size_t top)
{
    if (count > top)
        kei_buffer_format(out, "  and %zu more; --top 0 shows all\n", count - top);
}

/* The summary --------------------------------------------------------------------------------- */

static void print_totals(kei_buffer *out, const kei_totals *totals)
{
    kei_buffer_format(out, "%10" PRIu64, totals->assets);
    print_sizes(out, totals);
    print_line(out, "  ", *totals->name ? totals->name : "./");
}

static void print_breakdown(kei_buffer *out, const char *subject, const kei_breakdown *breakdown,
                            size_t top)
{
    kei_buffer_format(out, "\nBy %s\n", subject);
    print_size_titles(out, "assets", subject);
    for (size_t i = 0; i < breakdown->count && i < top; i++)
        print_totals(out, &breakdown->rows[i]);
    print_remainder(out, breakdown->count, top);
}

static void print_bundle_files(kei_buffer *out, const kei_inventory *inventory)
{
    kei_buffer_format(out, "\nBundle files\n%10s" SIZE_COLUMN SIZE_COLUMN SIZE_COLUMN SIZE_COLUMN,
                      "", "size", "data", "index", "padding");
    kei_buffer_text(out, "  file\n");
    for (size_t i = 0; i < inventory->bundle_count; i++) {
        const kei_bundle_stats *bundle = &inventory->bundles[i];
        kei_buffer_format(out, "%10s", "");
        print_size(out, bundle->size);
        print_size(out, bundle->data_size);
        print_size(out, bundle->index_size);
        print_size(out, bundle->padding_size);
        kei_buffer_text(out, "  ");
        kei_buffer_printable(out, kei_path_file_name(bundle->path));
        for (size_t n = 0; n < bundle->need_count; n++) {
            kei_buffer_text(out, n == 0 ? ", which needs " : ", ");
            kei_buffer_printable(out, bundle->needs[n]);
        }
        kei_buffer_u8(out, '\n');
    }
}

static void print_item(kei_buffer *out, const kei_item *item)
{
    const size_t type_length = strlen(item->asset.type);
    kei_buffer_format(out, "%*s", type_length < 10 ? (int)(10 - type_length) : 0, "");
    kei_buffer_printable(out, item->asset.type);
    const kei_totals totals = kei_totals_of(item);
    print_sizes(out, &totals);
    print_line(out, "  ", item->asset.name);
}

static void print_items(kei_buffer *out, const kei_item_list *list, size_t top)
{
    print_size_titles(out, "type", "name");
    for (size_t i = 0; i < list->count && i < top; i++)
        print_item(out, list->items[i]);
}

static void print_slowest(kei_buffer *out, const kei_item_list *slowest, size_t top)
{
    if (slowest->count > 0)
        kei_buffer_text(out, "\nSlowest to cook\n");
    for (size_t i = 0; i < slowest->count && i < top; i++) {
        const kei_item *item = slowest->items[i];
        kei_buffer_format(out, "%8.3f s", (double)item->cook_time / KEI_SECOND);
        print_line(out, "  ", item->asset.name);
    }
}

static void print_duplicates(kei_buffer *out, const kei_summary *summary, size_t top)
{
    if (summary->duplicate_count == 0)
        return;
    uint64_t excess = 0;
    for (size_t i = 0; i < summary->duplicate_count; i++)
        excess += kei_duplicates_waste(&summary->duplicates[i]);
    kei_buffer_format(
        out, "\nDuplicates: %zu set%s of equal assets, %s of copies, which a bundle stores once\n",
        summary->duplicate_count, kei_plural(summary->duplicate_count),
        kei_size_to_text(excess).text);
    for (size_t i = 0; i < summary->duplicate_count && i < top; i++) {
        const kei_item_list *set = &summary->duplicates[i];
        kei_buffer_format(out, "  %zu of %s each\n", set->count,
                          kei_size_to_text(set->items[0]->asset.size).text);
        for (size_t n = 0; n < set->count && n < top; n++)
            print_line(out, "    ", set->items[n]->asset.name);
        if (set->count > top)
            kei_buffer_format(out, "    and %zu more\n", set->count - top);
    }
    print_remainder(out, summary->duplicate_count, top);
}

static void print_unused(kei_buffer *out, const kei_item_list *unused, size_t top)
{
    if (unused->count == 0)
        return;
    kei_buffer_format(out, "\nUnused: %zu asset%s that no root reaches, and no bundle ships\n",
                      unused->count, kei_plural(unused->count));
    print_items(out, unused, top);
    print_remainder(out, unused->count, top);
}

static void print_heading(kei_buffer *out, const kei_inventory *inventory)
{
    kei_buffer_printable(out, inventory->path);
    kei_buffer_format(out, ": %zu asset%s", inventory->item_count,
                      kei_plural(inventory->item_count));
    if (inventory->bundle_count > 0)
        kei_buffer_format(out, ", %zu bundle%s of %s", inventory->bundle_count,
                          kei_plural(inventory->bundle_count),
                          kei_size_to_text(kei_inventory_file_size(inventory)).text);
    print_line(out, inventory->profile ? ", profile " : "",
               inventory->profile ? inventory->profile : "");
}

void kei_text_summary(kei_buffer *out, const kei_inventory *inventory, const kei_summary *summary,
                      size_t top)
{
    print_heading(out, inventory);
    if (inventory->item_count == 0)
        return;
    kei_totals all = kei_inventory_totals(inventory);
    all.name = "(all)";
    print_breakdown(out, "type", &summary->types, SIZE_MAX);
    print_totals(out, &all);
    print_breakdown(out, "folder", &summary->folders, top);
    const kei_breakdown bundles = { summary->bundles, inventory->bundle_count };
    if (bundles.count > 1)
        print_breakdown(out, "bundle", &bundles, SIZE_MAX);
    if (bundles.count > 0)
        print_bundle_files(out, inventory);
    kei_buffer_text(out, "\nLargest\n");
    print_items(out, &summary->largest, top);
    print_slowest(out, &summary->slowest, top);
    print_duplicates(out, summary, top);
    print_unused(out, &summary->unused, top);
}

void kei_text_list(kei_buffer *out, const kei_inventory *inventory)
{
    print_size_titles(out, "type", "name");
    for (size_t i = 0; i < inventory->item_count; i++)
        print_item(out, &inventory->items[i]);
}

/* Why ----------------------------------------------------------------------------------------- */

static void print_reference(kei_buffer *out, const char *how, const char *name)
{
    kei_buffer_format(out, "%10s", how);
    print_line(out, "  ", name);
}

static void print_place(kei_buffer *out, const kei_inventory *inventory, const kei_item *item)
{
    const char *bundle = kei_item_bundle_name(inventory, item);
    if (item->asset.source)
        print_line(out, "Cooked from ", item->asset.source);
    if (bundle)
        print_line(out, item->root ? "A root, shipped in the bundle " : "Shipped in the bundle ",
                   bundle);
    if (item->unused)
        kei_buffer_text(out, "Not shipped: no root reaches it\n");
    else if (bundle && !inventory->has_roots && inventory->has_manifest)
        kei_buffer_text(out, "No bundle has roots, so every asset is shipped\n");
}

static ke_load_mode load_mode_via(const kei_item *item)
{
    uint32_t use = 0;
    while (item->uses[use].user != item->via)
        use++;
    return item->uses[use].load;
}

static void print_chain(kei_buffer *out, const kei_inventory *inventory, const kei_item *item)
{
    kei_buffer chain = { 0 };
    kei_inventory_chain(inventory, item, &chain);
    const kei_item **steps = KEI_ITEMS(&chain, const kei_item *);
    const size_t length = KEI_LENGTH(&chain, const kei_item *);
    if (length > 1) {
        kei_buffer_format(out, "\nChain from %s\n",
                          steps[0]->root ? "a root" : "an asset that nothing uses");
        print_reference(out, steps[0]->root ? "root" : "", steps[0]->asset.name);
    }
    for (size_t i = 1; i < length; i++)
        print_reference(out, kei_load_mode_text(load_mode_via(steps[i])), steps[i]->asset.name);
    out->failed |= chain.failed;
    kei_buffer_free(&chain);
}

void kei_text_why(kei_buffer *out, const kei_inventory *inventory, const kei_item *item, size_t top)
{
    print_size_titles(out, "type", "name");
    print_item(out, item);
    kei_buffer_u8(out, '\n');
    print_place(out, inventory, item);
    print_chain(out, inventory, item);

    kei_buffer_text(out, item->use_count > 0 ? "\nUsed by\n" : "\nNo other asset uses it\n");
    for (uint32_t i = 0; i < item->use_count && i < top; i++)
        print_reference(out, kei_load_mode_text(item->uses[i].load),
                        inventory->items[item->uses[i].user].asset.name);
    print_remainder(out, item->use_count, top);

    const kei_asset *asset = &item->asset;
    if (asset->dependency_count > 0)
        kei_buffer_text(out, "\nDepends on\n");
    for (uint32_t i = 0; i < asset->dependency_count && i < top; i++)
        print_reference(out, kei_load_mode_text(asset->dependencies[i].load),
                        kei_dependency_name(inventory, &asset->dependencies[i]));
    print_remainder(out, asset->dependency_count, top);
}

/* The difference ------------------------------------------------------------------------------ */

static void print_growth(kei_buffer *out, uint64_t before, uint64_t after)
{
    const kei_size_text amount = kei_size_to_text(after > before ? after - before : before - after);
    if (after == before)
        kei_buffer_format(out, SIZE_COLUMN, "=");
    else
        kei_buffer_format(out, "%*c%s", 12 - (int)strlen(amount.text), after > before ? '+' : '-',
                          amount.text);
}

/* `known` is false where one of the builds has no such figure, which is then no change. */
static void print_total_change(kei_buffer *out, const char *title, uint64_t before, uint64_t after,
                               bool known)
{
    if (!known || (before == 0 && after == 0))
        return;
    kei_buffer_format(out, "%10s", title);
    print_size(out, before);
    print_size(out, after);
    print_growth(out, before, after);
    if (before > 0 && after != before)
        kei_buffer_format(out, "  %+.1f%%",
                          100 * ((double)after - (double)before) / (double)before);
    kei_buffer_u8(out, '\n');
}

typedef struct two_builds {
    const kei_inventory *before;
    const kei_inventory *after;
    bool both_shipped;
    bool both_described; /* by a manifest */
} two_builds;

static void print_bundle_move(kei_buffer *out, const two_builds *builds,
                              const kei_asset_change *change)
{
    const char *from = kei_item_bundle_name(builds->before, change->before);
    const char *to = kei_item_bundle_name(builds->after, change->after);
    kei_buffer_text(out, " (from ");
    kei_buffer_printable(out, from ? from : "no bundle");
    kei_buffer_text(out, " to ");
    kei_buffer_printable(out, to ? to : "no bundle");
    kei_buffer_u8(out, ')');
}

static void print_change(kei_buffer *out, const two_builds *builds, const kei_asset_change *change)
{
    const kei_totals before = change->before ? kei_totals_of(change->before) : (kei_totals){ 0 };
    const kei_totals after = change->after ? kei_totals_of(change->after) : (kei_totals){ 0 };
    kei_buffer_format(out, "%10s", kei_change_kind_text(change->kind));
    print_growth(out, before.cooked, after.cooked);
    if (builds->both_shipped)
        print_growth(out, before.shipped, after.shipped);
    if (builds->both_described)
        print_growth(out, before.gpu, after.gpu);
    kei_buffer_text(out, "  ");
    if (change->kind == KEI_ASSET_RENAMED) {
        kei_buffer_printable(out, before.name);
        kei_buffer_text(out, " -> ");
    }
    kei_buffer_printable(out, change->name);
    if (change->kind == KEI_ASSET_MOVED && change->before && change->after)
        print_bundle_move(out, builds, change);
    kei_buffer_u8(out, '\n');
}

static void print_changes(kei_buffer *out, const two_builds *builds,
                          const kei_difference *difference, size_t top)
{
    kei_buffer_format(out, "\n%10s" SIZE_COLUMN, "", "cooked");
    if (builds->both_shipped)
        kei_buffer_format(out, SIZE_COLUMN, "shipped");
    if (builds->both_described)
        kei_buffer_format(out, SIZE_COLUMN, "GPU");
    kei_buffer_text(out, "  name\n");
    for (size_t i = 0; i < difference->count && i < top; i++)
        print_change(out, builds, &difference->changes[i]);
    print_remainder(out, difference->count, top);
}

void kei_text_difference(kei_buffer *out, const kei_inventory *before, const kei_inventory *after,
                         const kei_difference *difference, size_t top)
{
    for (kei_asset_change_kind kind = 0; kind < KEI_ASSET_CHANGE_KINDS; kind++) {
        if (difference->counts[kind] > 0)
            kei_buffer_format(out, "%zu %s, ", difference->counts[kind],
                              kei_change_kind_text(kind));
    }
    kei_buffer_format(out, "%s%zu unchanged\n",
                      difference->count > 0 ? "" : "No differences: ", difference->unchanged);

    const two_builds builds = {
        .before = before,
        .after = after,
        .both_shipped = before->bundle_count > 0 && after->bundle_count > 0,
        .both_described = before->fully_described && after->fully_described,
    };
    const kei_totals old = kei_inventory_totals(before);
    const kei_totals new = kei_inventory_totals(after);
    kei_buffer_format(out, "\n%10s" SIZE_COLUMN SIZE_COLUMN SIZE_COLUMN "\n", "", "before", "after",
                      "change");
    print_total_change(out, "source", old.source, new.source,
                       builds.both_described && old.source > 0 && new.source > 0);
    print_total_change(out, "cooked", old.cooked, new.cooked, true);
    print_total_change(out, "bundles", kei_inventory_file_size(before),
                       kei_inventory_file_size(after), builds.both_shipped);
    print_total_change(out, "GPU", old.gpu, new.gpu, builds.both_described);
    if (difference->count > 0)
        print_changes(out, &builds, difference, top);
}
