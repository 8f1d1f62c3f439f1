/* Taking the link's messages apart. What comes out points into the message. */
#ifndef KE_RUNTIME_LINK_MESSAGE_H
#define KE_RUNTIME_LINK_MESSAGE_H

#include "formats/live.h"
#include "runtime/bytes.h"

typedef struct kei_link_message {
    uint32_t kind;
    ke_bytes body;
} kei_link_message;

/* The message at the start of `bytes`. Gives how many bytes it takes in all; `out` is written only
 * where that many are there. */
uint64_t kei_link_message_at(ke_bytes bytes, kei_link_message *out);

/* The next zero-ended text. "" where there is none, and the reader has then failed. */
const char *kei_link_read_text(kei_reader *in);

/* Whether it can only be the end of a cooked file's name. */
bool kei_link_is_extension(const char *text);

typedef struct kei_link_asset {
    const kel_asset *fixed;
    const kel_dependency *dependencies;
    ke_bytes meta;
    const char *name;
    const char *type;
    const char *extension;
    const char *locale; /* "" for a plain asset */
} kei_link_asset;

bool kei_link_asset_parse(ke_bytes body, kei_link_asset *out);

typedef struct kei_link_failure {
    ke_id id;
    const char *name;
    ke_error error;
} kei_link_failure;

bool kei_link_failure_parse(ke_bytes body, kei_link_failure *out);

#endif
