/* Keeping the connection up, and turning its events into reloads and events. */
#include "runtime/link/link.h"

#include "runtime/error.h"

#define RETRY_INTERVAL (200 * KEI_LINK_MILLISECOND)
#define WELCOME_PATIENCE (3000 * KEI_LINK_MILLISECOND)
#define TIME_SLICE (4 * KEI_LINK_MILLISECOND) /* of a frame, while a large listing comes in */

/* Called with the manager locked. */
static void try_to_connect(kei_link *link)
{
    kei_endpoint endpoint = link->host;
    const bool trying =
        (link->over_tcp || kei_endpoint_in_folder(&endpoint, link->address, NULL) == KE_OK) &&
        kei_channel_open(&link->events, &endpoint, KEL_ROLE_EVENTS,
                         link->over_tcp ? link->token : endpoint.token);
    kei_endpoint_free(&endpoint);
    link->deadline = kei_os_clock() + (trying ? WELCOME_PATIENCE : RETRY_INTERVAL);
}

static void note_change(kei_link *link, ke_id id)
{
    if (link->changed_count < KEI_COUNT(link->changed))
        link->changed[link->changed_count++] = id;
    else
        link->all_changed = true;
}

static void refresh_changes(kei_link *link)
{
    if (link->all_changed)
        kei_assets_refresh(link->assets, 0);
    for (size_t i = 0; !link->all_changed && i < link->changed_count; i++)
        kei_assets_refresh(link->assets, link->changed[i]);
    link->changed_count = 0;
    link->all_changed = false;
}

/* Loads that waited for a cook now find what they can elsewhere. */
static void hang_up(kei_link *link)
{
    kei_assets_lock(link->assets);
    kei_channel_close(&link->events);
    link->all_changed |= link->loads_wait;
    link->loads_wait = false;
    link->welcomed = false;
    link->synced = false;
    link->state = 0;
    link->deadline = kei_os_clock() + RETRY_INTERVAL;
    kei_assets_unlock(link->assets);
    refresh_changes(link);
}

static ke_status on_welcome(kei_link *link)
{
    kei_assets_lock(link->assets);
    kei_listing_begin_connection(&link->listing);
    link->welcomed = true;
    link->refused = false;
    kei_assets_unlock(link->assets);
    link->all_changed = true;
    return KE_OK;
}

static ke_status on_refusal(kei_link *link, ke_bytes body)
{
    kei_reader in = kei_reader_from(body);
    ke_error err;
    kei_error_set(&err, KE_ERR_MISMATCH, "%s: %s", link->address, kei_link_read_text(&in));
    if (!link->refused)
        kei_assets_post(link->assets, KE_EVENT_COOK_FAILED, 0, link->address, &err);
    link->refused = true;
    return err.status;
}

/* A state ends each batch, so all the products of a source change together. */
static ke_status on_state(kei_link *link, ke_bytes body)
{
    kei_reader in = kei_reader_from(body);
    const uint32_t state = kei_read_u32(&in);
    const uint32_t raised = state & ~link->state;
    kei_assets_lock(link->assets);
    if (raised & KEL_STATE_COMPLETE) {
        kei_listing_remove_unconfirmed(&link->listing);
        link->all_changed = true;
    }
    if (link->loads_wait && !(state & KEL_STATE_COOKING)) {
        link->loads_wait = false;
        link->all_changed = true;
    }
    link->state = state;
    link->synced = true;
    kei_assets_unlock(link->assets);

    refresh_changes(link);
    if (raised & KEL_STATE_CRITICAL_READY)
        kei_assets_post(link->assets, KE_EVENT_CRITICAL_READY, 0, "", NULL);
    return KE_OK;
}

static ke_status on_listing(kei_link *link, const kei_link_message *message)
{
    ke_id changed = 0;
    kei_assets_lock(link->assets);
    const ke_status status = kei_listing_apply(&link->listing, message, &changed);
    kei_assets_unlock(link->assets);
    if (changed != 0)
        note_change(link, changed);
    link->all_changed |= message->kind == KEL_LOCALES;
    return status;
}

static ke_status on_failure(kei_link *link, const kei_link_message *message)
{
    kei_link_failure failure;
    if (!kei_link_failure_parse(message->body, &failure))
        return KE_ERR_CORRUPT;
    kei_assets_post(link->assets, KE_EVENT_COOK_FAILED, failure.id, failure.name, &failure.error);
    note_change(link, failure.id);
    return on_listing(link, message);
}

static ke_status on_message(kei_link *link, const kei_link_message *message)
{
    if (message->kind == KEL_REFUSED)
        return on_refusal(link, message->body);
    if (!link->welcomed)
        return message->kind == KEL_WELCOME ? on_welcome(link) : KE_ERR_FORMAT;
    switch (message->kind) {
    case KEL_STATE:
        return on_state(link, message->body);
    case KEL_FAILED:
        return on_failure(link, message);
    case KEL_ASSET:
    case KEL_REMOVED:
    case KEL_MENDED:
    case KEL_LOCALES:
        return on_listing(link, message);
    default:
        return KE_OK;
    }
}

/* False where the connection is of no more use. */
static bool take_in_asset_events(kei_link *link)
{
    const uint64_t started = kei_os_clock();
    ke_status status = KE_OK;
    while (status == KE_OK && kei_os_clock() - started < TIME_SLICE) {
        kei_link_message message;
        status = kei_channel_next(&link->events, &message);
        if (status == KE_OK)
            status = on_message(link, &message);
    }
    return status == KE_OK ||
           (status == KE_ERR_BUSY && (link->welcomed || started < link->deadline));
}

void kei_link_poll(void *self, uint32_t milliseconds)
{
    kei_link *link = self;
    kei_assets_lock(link->assets);
    if (!link->events.socket.open && kei_os_clock() >= link->deadline)
        try_to_connect(link);
    const bool alive = kei_channel_flush(&link->events);
    const bool sending = link->events.unsent > 0;
    kei_assets_unlock(link->assets);

    if (milliseconds > 0)
        kei_socket_wait(&link->events.socket, sending, milliseconds);
    if (link->events.socket.open && (!take_in_asset_events(link) || !alive))
        hang_up(link);
}
