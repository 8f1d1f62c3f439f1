#include "watch/asset_events.h"

#include <ke/bundle.h>

#include "base/name.h"
#include "cooked/index.h"
#include "runtime/link/message.h"
#include "watch/compose.h"

/* An asset's subject in the journal is its id. */
#define LOCALES_SUBJECT UINT64_C(0x9e3779b97f4a7c15)
#define FAILURE_SUBJECT(id) (~(id))

void kei_asset_events_free(kei_asset_events *events)
{
    kei_buffer_free(&events->message);
    kei_buffer_free(&events->fresh);
    kei_buffer_free(&events->inherited);
}

void kei_asset_events_inherit(kei_asset_events *events, const char *folder)
{
    ke_bundle *earlier = ke_bundle_open(folder, NULL, NULL);
    for (size_t i = 0; earlier && i < ke_bundle_count(earlier); i++) {
        ke_entry entry;
        if (ke_bundle_entry(earlier, i, &entry, NULL) == KE_OK)
            KEI_PUSH(&events->inherited, entry.id);
    }
    ke_bundle_close(earlier);
}

/* Messages. These run between kei_server_begin and kei_server_commit. ------------------------- */

static kei_buffer *begin(kei_asset_events *events, kel_kind kind)
{
    events->message.size = 0;
    kei_message_begin(&events->message, kind);
    return &events->message;
}

static void finish(kei_asset_events *events, uint64_t subject)
{
    kei_message_end(&events->message, 0);
    if (events->message.failed)
        events->server->journal.failed = true;
    else
        kei_journal_put(&events->server->journal, subject, kei_buffer_bytes(&events->message));
}

static kei_link_message message_of(const kei_journal_entry *entry)
{
    kei_link_message message = { 0 };
    if (entry)
        kei_link_message_at((ke_bytes){ entry->message, entry->size }, &message);
    return message;
}

/* What games have been told of an asset, or NULL. */
static const kel_asset *known(const kei_asset_events *events, ke_id id)
{
    const kei_link_message message = message_of(kei_journal_find(&events->server->journal, id));
    return message.kind == KEL_ASSET ? (const kel_asset *)message.body.data : NULL;
}

static kel_asset fixed_part(const kei_asset *asset)
{
    kel_asset fixed;
    kei_store_u64(fixed.id, asset->id);
    kei_store_u64(fixed.base_id, asset->base_id);
    kei_store_u64(fixed.size, asset->size);
    memcpy(fixed.hash, &asset->hash, sizeof fixed.hash);
    memcpy(fixed.uuid, &asset->uuid, sizeof fixed.uuid);
    kei_store_u32(fixed.sub_id, asset->sub_id);
    kei_store_u32(fixed.flags, kei_entry_flags_of(asset) & ~(uint32_t)KE_ENTRY_STALE);
    kei_store_u32(fixed.dependency_count, asset->dependency_count);
    kei_store_u32(fixed.meta_size, (uint32_t)asset->meta.size);
    return fixed;
}

static void put_asset(kei_asset_events *events, const kei_asset *asset)
{
    const kel_asset *before = known(events, asset->id);
    if (!before || memcmp(before->hash, &asset->hash, sizeof before->hash) != 0)
        KEI_PUSH(&events->fresh, asset);

    kei_buffer *out = begin(events, KEL_ASSET);
    const kel_asset fixed = fixed_part(asset);
    KEI_PUSH(out, fixed);
    for (size_t i = 0; i < asset->dependency_count; i++) {
        kei_buffer_u64(out, asset->dependencies[i].id);
        kei_buffer_u32(out, asset->dependencies[i].load);
    }
    kei_buffer_append(out, asset->meta.data, asset->meta.size);
    kei_buffer_terminated(out, asset->name);
    kei_buffer_terminated(out, asset->type);
    kei_buffer_terminated(out, asset->extension);
    kei_buffer_terminated(out, asset->locale);
    finish(events, asset->id);
}

/* Takes back an asset or a failure, and adds an asset's name to `names`. */
static void take_back(kei_asset_events *events, const kei_journal_entry *entry, kei_buffer *names)
{
    const kei_link_message message = message_of(entry);
    if (message.kind != KEL_ASSET && message.kind != KEL_FAILED)
        return;
    const ke_id id = kei_load_u64(message.body.data);
    kei_link_asset asset;
    if (message.kind == KEL_ASSET && kei_link_asset_parse(message.body, &asset))
        kei_buffer_terminated(names, asset.name);
    kei_buffer_u64(begin(events, message.kind == KEL_ASSET ? KEL_REMOVED : KEL_MENDED), id);
    finish(events, message.kind == KEL_ASSET ? id : FAILURE_SUBJECT(id));
}

static bool is_among(ke_id id, const kei_asset *assets, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (assets[i].id == id)
            return true;
    }
    return false;
}

static bool needs_unknown(const kei_asset_events *events, const kei_asset *assets, size_t count)
{
    for (const kei_asset *asset = assets; asset < assets + count; asset++) {
        for (size_t i = 0; i < asset->dependency_count; i++) {
            const ke_id id = asset->dependencies[i].id;
            if (!known(events, id) && !is_among(id, assets, count))
                return true;
        }
    }
    return false;
}

/* Batches ------------------------------------------------------------------------------------- */

/* The callback may be slow, as a full pipe is, so it comes after the lock has been let go. */
static void commit(kei_asset_events *events)
{
    kei_server_commit(events->server);
    for (size_t i = 0; i < KEI_LENGTH(&events->fresh, const kei_asset *); i++)
        events->cooked(events->user, KEI_ITEMS(&events->fresh, const kei_asset *)[i]);
    events->fresh.size = 0;
}

void kei_asset_events_begin_round(kei_asset_events *events)
{
    events->server->journal.round++;
}

void kei_asset_events_state(kei_asset_events *events, uint32_t raised, uint32_t lowered)
{
    kei_server_begin(events->server);
    events->server->state = (events->server->state | raised) & ~lowered;
    commit(events);
}

void kei_asset_events_locales(kei_asset_events *events, const kei_locales *locales)
{
    kei_server_begin(events->server);
    kei_buffer *out = begin(events, KEL_LOCALES);
    kei_buffer_terminated(out, locales->default_tag);
    for (size_t i = 0; i < locales->count; i++) {
        kei_buffer_terminated(out, locales->items[i].tag);
        kei_buffer_terminated(out, locales->items[i].fallback);
    }
    finish(events, LOCALES_SUBJECT);
    commit(events);
}

void kei_asset_events_unchanged(kei_asset_events *events, const kei_asset *assets, size_t count)
{
    kei_server_begin(events->server);
    for (size_t i = 0; i < count; i++)
        put_asset(events, &assets[i]);
    events->fresh.size = 0;
    commit(events);
}

void kei_asset_events_products(kei_asset_events *events, const kei_asset *assets, size_t count)
{
    kei_server_begin(events->server);
    const bool wait =
        events->server->state & KEL_STATE_COMPLETE && needs_unknown(events, assets, count);
    for (size_t i = 0; !wait && i < count; i++)
        put_asset(events, &assets[i]);
    commit(events);
}

/* A source's first error in a round stands for all of them. */
void kei_asset_events_failure(kei_asset_events *events, const char *name, const ke_message *error)
{
    const ke_id id = kei_name_id(name);
    kei_server_begin(events->server);
    const kei_journal *journal = &events->server->journal;
    const kei_journal_entry *earlier = kei_journal_find(journal, FAILURE_SUBJECT(id));
    if (!earlier || earlier->round != journal->round) {
        kei_buffer *out = begin(events, KEL_FAILED);
        kei_buffer_u64(out, id);
        kei_buffer_u32(out, error->line);
        kei_buffer_u32(out, error->column);
        kei_buffer_terminated(out, name);
        kei_buffer_terminated(out, error->path);
        kei_buffer_terminated(out, error->text);
        finish(events, FAILURE_SUBJECT(id));
    }
    commit(events);
}

static void take_back_unsaid(kei_asset_events *events, kel_kind kind, kei_buffer *names)
{
    const kei_journal *journal = &events->server->journal;
    for (size_t i = 0; i < KEI_LENGTH(&journal->entries, kei_journal_entry); i++) {
        const kei_journal_entry *entry = &KEI_ITEMS(&journal->entries, kei_journal_entry)[i];
        if (entry->round != journal->round && message_of(entry).kind == kind)
            take_back(events, entry, names);
    }
}

static void take_back_inherited(kei_asset_events *events)
{
    for (size_t i = 0; i < KEI_LENGTH(&events->inherited, ke_id); i++) {
        const ke_id id = KEI_ITEMS(&events->inherited, ke_id)[i];
        if (known(events, id))
            continue;
        kei_buffer_u64(begin(events, KEL_REMOVED), id);
        finish(events, id);
    }
    kei_buffer_free(&events->inherited);
}

void kei_asset_events_publish(kei_asset_events *events, const kei_cooked *cooked)
{
    kei_buffer names = { 0 };
    kei_server_begin(events->server);
    take_back_unsaid(events, KEL_FAILED, &names);
    /* Products that were passed on early count only if the build has them. */
    kei_asset_events_begin_round(events);
    for (size_t i = 0; i < cooked->asset_count; i++)
        put_asset(events, &cooked->assets[i]);
    take_back_unsaid(events, KEL_ASSET, &names);
    take_back_inherited(events);
    events->server->state = KEL_STATE_CRITICAL_READY | KEL_STATE_COMPLETE;
    commit(events);
    for (kei_reader in = kei_reader_from(kei_buffer_bytes(&names)); in.left > 0;)
        events->removed(events->user, kei_link_read_text(&in));
    kei_buffer_free(&names);
}
