#include "walk_bundle.h"

#include "fuzz.h"

#include "base/hash.h"
#include "base/json.h"
#include "inspect/measure.h"
#include "runtime/bundle/bundle.h"
#include "runtime/bytes.h"
#include "stats/to_json.h"
#include "verify/audit.h"
#include "verify/verify.h"

#include <stdlib.h>

enum {
    SIZE_LIMIT = 1 << 20, /* of all the entries together */
    UNREAD_PREFIX = 64,   /* what is read of each entry past that limit */
};

typedef struct walk {
    const ke_bundle *bundle;
    walk_verdict verdict;
    ke_error err;
} walk;

static bool succeeds(const walk *self, ke_status status)
{
    FUZZ_REQUIRE(status == KE_OK || self->verdict != WALK_SOUND);
    FUZZ_REQUIRE(status == KE_OK || (self->err.status == status && self->err.message[0]));
    return status == KE_OK;
}

/* Bytes --------------------------------------------------------------------------------------- */

/* NULL where it cannot be read. The block has the exact size, so that a sanitizer sees its end. */
static uint8_t *read_range(walk *self, const ke_entry *entry, uint64_t offset, size_t size)
{
    uint8_t *bytes = malloc(KEI_MAX(size, 1));
    FUZZ_REQUIRE(bytes);
    const ke_status status = ke_bundle_read(self->bundle, entry, offset, bytes, size, &self->err);
    FUZZ_REQUIRE(status != KE_ERR_NOT_FOUND && status != KE_ERR_ARGUMENT);
    const bool lacks_base = status == KE_ERR_MISMATCH;
    if (!lacks_base && succeeds(self, status))
        return bytes;
    free(bytes);
    return NULL;
}

static void note_extent(void *user, const ke_extent *extent)
{
    uint64_t *end = user;
    FUZZ_REQUIRE(extent->entry_end >= *end && extent->file);
    *end = extent->entry_end;
}

/* Where an entry can be read, its extents can be found, and they reach its end. */
static void locate_entry(const walk *self, const ke_entry *entry, bool was_read)
{
    uint64_t end = 0;
    const ke_status status =
        ke_bundle_locate(self->bundle, entry, 0, entry->size, note_extent, &end, NULL);
    FUZZ_REQUIRE(status == KE_OK ? end == entry->size : !was_read || status == KE_ERR_UNSUPPORTED);
}

static void read_entry(walk *self, const ke_entry *entry, ke_hash hash)
{
    const size_t size = (size_t)entry->size;
    uint8_t *whole = read_range(self, entry, 0, size);
    const bool is_trusted = whole && self->verdict == WALK_SOUND;
    FUZZ_REQUIRE(!is_trusted || kei_hash_equal(kei_hash_of(whole, size), hash));
    locate_entry(self, entry, whole != NULL);

    const size_t cuts[] = { 0, size / 3, size - size / 4, size };
    for (size_t i = 1; i < KEI_COUNT(cuts); i++) {
        const size_t length = cuts[i] - cuts[i - 1];
        uint8_t *part = read_range(self, entry, cuts[i - 1], length);
        FUZZ_REQUIRE(!is_trusted || (part && memcmp(part, whole + cuts[i - 1], length) == 0));
        free(part);
    }
    uint8_t past;
    FUZZ_REQUIRE(ke_bundle_read(self->bundle, entry, size, &past, 1, NULL) != KE_OK);

    ke_bytes view;
    if (entry->flags & KE_ENTRY_IN_PLACE &&
        succeeds(self, ke_bundle_view(self->bundle, entry, &view, &self->err))) {
        FUZZ_REQUIRE(view.size == size && (uintptr_t)view.data % 16 == 0);
        fuzz_touch(view.data, view.size);
        FUZZ_REQUIRE(!is_trusted || memcmp(view.data, whole, size) == 0);
    }
    free(whole);
}

/* Queries ------------------------------------------------------------------------------------- */

static void find_entry(walk *self, const ke_entry *entry, const ke_entry_info *info)
{
    const ke_bundle *bundle = self->bundle;
    ke_entry found;
    if (succeeds(self, ke_bundle_find(bundle, entry->id, &found, &self->err)))
        FUZZ_REQUIRE(self->verdict != WALK_SOUND || found.index == entry->index);
    if (ke_bundle_find(bundle, entry->id + 1, &found, NULL) == KE_OK)
        FUZZ_REQUIRE(found.id == entry->id + 1);
    if (memcmp(&info->uuid, &(ke_uuid){ 0 }, sizeof info->uuid) != 0)
        succeeds(self, ke_bundle_find_uuid(bundle, &info->uuid, info->sub_id, &found, &self->err));
    if (!info->locale)
        return;
    succeeds(self, ke_bundle_find_variant(bundle, info->base_id, info->locale, &found, &self->err));
    const ke_status status =
        ke_bundle_find_localized(bundle, info->base_id, info->locale, &found, &self->err);
    if (status != KE_ERR_NOT_FOUND)
        succeeds(self, status);
}

static void walk_entry(walk *self, size_t index)
{
    ke_entry entry;
    ke_entry_info info;
    if (!succeeds(self, ke_bundle_entry(self->bundle, index, &entry, &self->err)) ||
        !succeeds(self, ke_bundle_describe_entry(self->bundle, &entry, &info, &self->err)))
        return;
    FUZZ_REQUIRE(entry.index == index && info.type && info.extension);
    fuzz_touch_text(info.name);
    fuzz_touch_text(info.type);
    fuzz_touch_text(info.extension);
    fuzz_touch(info.meta.data, info.meta.size);
    find_entry(self, &entry, &info);

    ke_dependency dependency;
    for (size_t i = 0; i < info.dependency_count; i++) {
        if (succeeds(self,
                     ke_bundle_dependency_at(self->bundle, &entry, i, &dependency, &self->err)))
            FUZZ_REQUIRE(dependency.load <= KE_LOAD_NONE);
    }
    if (self->verdict == WALK_TOO_LARGE) {
        const size_t size = (size_t)KEI_MIN(entry.size, UNREAD_PREFIX);
        free(read_range(self, &entry, entry.size - size, size));
    } else {
        read_entry(self, &entry, info.hash);
    }
}

static void walk_set(walk *self)
{
    ke_bundle_info info;
    if (!succeeds(self, ke_bundle_describe(self->bundle, &info, &self->err)))
        return;
    fuzz_touch_text(info.name);
    fuzz_touch_text(info.profile);
    for (size_t i = 0; i < info.need_count; i++) {
        ke_bundle_need need;
        if (succeeds(self, ke_bundle_need_at(self->bundle, i, &need, &self->err)))
            fuzz_touch_text(need.name);
    }
    ke_bundle_check_pair(self->bundle, self->bundle, NULL);
}

static void walk_locales(walk *self)
{
    static const char *const tags[] = { NULL, "de-AT", "pt_pt", "en-a-b-c-d-e-f-g-h-" };
    for (size_t i = 0; i < KEI_COUNT(tags); i++) {
        ke_locale_chain chain;
        if (!succeeds(self, ke_bundle_locale_chain(self->bundle, tags[i], &chain, &self->err)))
            continue;
        FUZZ_REQUIRE(chain.count <= KE_LOCALE_CHAIN_LIMIT);
        for (size_t place = 0; place < chain.count; place++)
            fuzz_touch_text(chain.tags[place]);
    }
}

static void walk_shares(walk *self)
{
    const size_t count = ke_bundle_count(self->bundle);
    uint64_t *shares = calloc(count + 1, sizeof *shares);
    FUZZ_REQUIRE(shares);
    kei_bundle_usage usage;
    if (succeeds(self, kei_bundle_measure(self->bundle, &usage, shares, &self->err))) {
        uint64_t total = 0;
        for (size_t i = 0; i < count; i++)
            total += shares[i];
        FUZZ_REQUIRE(self->verdict == WALK_SOUND ? total == usage.data : total <= usage.data);
    }
    free(shares);
}

static bool is_too_large(const ke_bundle *bundle)
{
    uint64_t total = 0;
    for (size_t i = 0; i < ke_bundle_count(bundle); i++) {
        ke_entry entry;
        if (ke_bundle_entry(bundle, i, &entry, NULL) == KE_OK)
            total += KEI_MIN(entry.size, SIZE_LIMIT);
    }
    return total >= SIZE_LIMIT;
}

static void touch_damage(void *context, const kei_damage *damage)
{
    (void)context;
    fuzz_touch_text(damage->name);
    FUZZ_REQUIRE(damage->cause[0]);
}

/* An audit of a patch meets only some of its base's index, and a read may meet other parts. */
static bool is_sound(const ke_bundle *bundle)
{
    return kei_bundle_audit(bundle, 1, touch_damage, NULL, NULL) == KE_OK &&
           (!bundle->base || is_sound(bundle->base));
}

walk_verdict walk_bundle(const ke_bundle *bundle)
{
    walk self = { .bundle = bundle, .verdict = WALK_SOUND };
    if (is_too_large(bundle))
        self.verdict = WALK_TOO_LARGE;
    else if (!is_sound(bundle))
        self.verdict = WALK_DAMAGED;
    walk_set(&self);
    walk_locales(&self);
    walk_shares(&self);
    for (size_t i = 0; i < ke_bundle_count(bundle); i++)
        walk_entry(&self, i);
    return self.verdict;
}

/* The reports --------------------------------------------------------------------------------- */

static void touch_finding(void *context, const kei_finding *finding)
{
    (void)context;
    fuzz_touch_text(finding->asset);
    FUZZ_REQUIRE(finding->path[0] && finding->cause[0]);
}

static void touch_checked(void *context, const kei_checked *checked)
{
    (void)context;
    fuzz_touch_text(checked->kind);
    fuzz_touch_text(checked->base);
}

bool walk_verify(const char *const *paths, size_t count)
{
    kei_verifier verifier = { .findings.report = touch_finding,
                              .checked = touch_checked,
                              .threads = 1 };
    kei_verify(&verifier, paths, count);
    return verifier.findings.errors == 0;
}

static void write_reports(kei_inventory *inventory)
{
    kei_summary summary;
    kei_difference difference;
    FUZZ_REQUIRE(kei_summarise(inventory, 2, &summary, NULL) == KE_OK);
    FUZZ_REQUIRE(kei_compare(inventory, inventory, &difference, NULL) == KE_OK);
    FUZZ_REQUIRE(difference.unchanged == inventory->item_count);

    kei_buffer json = { 0 };
    kei_buffer_u8(&json, '{');
    kei_json_summary(&json, inventory, &summary, 1);
    for (size_t i = 0; i < inventory->item_count; i++)
        kei_json_why(&json, inventory, &inventory->items[i]);
    kei_buffer_u8(&json, '}');
    kei_json *root;
    const ke_status status =
        kei_json_parse(&inventory->arena, kei_buffer_bytes(&json), &root, NULL);
    FUZZ_REQUIRE(status == KE_OK || status == KE_ERR_LIMIT);
    kei_buffer_free(&json);
}

void walk_stats(const char *path)
{
    kei_inventory inventory;
    if (kei_inventory_load(&inventory, path, NULL, NULL) == KE_OK)
        write_reports(&inventory);
    kei_inventory_free(&inventory);
}
