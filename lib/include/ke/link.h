/* The live link: with it, a game reloads what `ke-assets watch` cooks.
 *
 *     ke_assets_desc desc = { .struct_size = sizeof desc };
 *     desc.link = ke_link_to("build/assets/desktop", NULL);
 *     ke_assets *assets = ke_assets_create(&desc, &err);
 *
 * The link is a mount that wins over all others, and works within ke_assets_update. Either side may
 * start first, or restart. Mount the cooked folder or a bundle too, for when no watch is running.
 *
 * Define KE_NO_LINK in a release build, and none of its code is linked. On Windows it needs
 * -lws2_32. man/watch.md is the guide. */
#ifndef KE_LINK_H
#define KE_LINK_H

#include <ke/assets.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For ke_link_to. It fails only for an address that cannot be used, beside a public key, or
 * without memory. */
KE_API ke_status ke_link_attach(ke_assets *assets, const ke_link *link, ke_error *err);

/* `address` is the watch's cooked folder, with a NULL `token`; or, for `watch --listen`,
 * "tcp://HOST:PORT" with the token that it shows. ke_assets_create copies both. A NULL `address`
 * gives no link. */
KE_INLINE ke_link ke_link_to(const char *address, const char *token)
{
    ke_link link = { NULL, address, token, 0, { 0 } };
#ifndef KE_NO_LINK
    if (address)
        link.attach = ke_link_attach;
#endif
    return link;
}

#ifdef __cplusplus
}
#endif
#endif
