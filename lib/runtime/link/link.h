/* The game's end of the live link. */
#ifndef KE_RUNTIME_LINK_LINK_H
#define KE_RUNTIME_LINK_LINK_H

#include "runtime/assets/source.h"
#include "runtime/link/channel.h"
#include "runtime/link/listing.h"
#include "runtime/platform.h"

#define KEI_LINK_PATH_LIMIT 4096

typedef struct kei_link {
    ke_assets *assets;
    char address[KEI_LINK_PATH_LIMIT];
    char token[KEL_TOKEN_LIMIT + 1];
    bool over_tcp;
    kei_endpoint host;

    /* Only the main thread changes these, with the manager locked. */
    kei_channel events;
    kei_listing listing;
    bool welcomed;
    bool synced;       /* a KEL_STATE has come on this connection */
    uint32_t state;    /* the latest */
    bool refused;      /* and the game has been told */
    uint64_t deadline; /* for the next try, or for the welcome */

    bool loads_wait; /* `find` has said KEI_NOT_COOKED_YET; under the manager's lock */

    /* What to refresh at the end of this batch of events. */
    ke_id changed[256];
    size_t changed_count;
    bool all_changed;

    kei_mutex bytes_lock;
    kei_channel bytes;
} kei_link;

/* Mounts a link that has not yet tried to connect. The manager owns it. */
ke_status kei_link_mount(ke_assets *assets, const ke_link *desc, kei_link **out, ke_error *err);

/* The source's `read`: from the cooked folder, or else over a connection of its own. */
ke_status kei_link_read(void *self, const kei_asset_item *item, uint64_t offset, void *dst,
                        size_t size, ke_error *err);

/* The source's `poll`: connects, and takes in the events. */
void kei_link_poll(void *self, uint32_t milliseconds);

#endif
