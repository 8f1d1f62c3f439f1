/* The keys of sealed bundles, from options or from the environment. */
#ifndef KE_CMD_KEYS_H
#define KE_CMD_KEYS_H

#include "cli.h"

#include "seal/seal.h"

/* --public-key and --decrypt. */
extern const cli_option cli_key_options[];

/* Takes the variables that hold keys out of the environment, so that no rule's command, and so no
 * product or log, gets them. Call it first. */
void cli_take_key_variables(void);

/* Lists those that were set, as NAME=value. */
void cli_list_key_variables(const char *out[KEI_KEY_KIND_COUNT]);

typedef struct cli_keys {
    kei_sealer sealer; /* from --sign and --encrypt */
    kei_keyring ring;  /* from --public-key, and --decrypt or else --encrypt */
    uint8_t keys[4][KEB_KEY_SIZE];
    const uint8_t *signing_key; /* these point into `keys`, or are NULL */
    const uint8_t *encrypting_secret;
    const uint8_t *decrypting_secret;
    const uint8_t *public_key;
} cli_keys;

/* Reads the keys that the command has options for. Gives an exit status. */
int cli_read_keys(const cli_arguments *arguments, cli_keys *out);

/* What a report says of a file with these KEB_SIGNED and KEB_ENCRYPTED flags: ", signed". */
const char *cli_seals_to_text(uint32_t flags);
void cli_seals_to_json(json_t **file, uint32_t flags);

#endif
