/* Messages end up in CI logs, so none may repeat a password that was typed by mistake. */
#ifndef KE_CMD_REDACT_H
#define KE_CMD_REDACT_H

#include "base/buffer.h"

/* Gives `text`, in `out`, with stars for the user and password of each URL, for the value of each
 * word such as password=... or token=..., and for a signing key or a secret. NULL gives NULL. */
const char *cli_redact(kei_buffer *out, const char *text);

/* Whether a word of the command line is an address with a password in it. */
bool cli_holds_password(const char *word);

#endif
