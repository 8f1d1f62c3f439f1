#include "keys.h"

#include "base/text.h"
#include "os/system.h"
#include "seal/key_files.h"

#include <stdio.h>
#include <stdlib.h>

const cli_option cli_key_options[] = {
    { "public-key", "FILE", "refuse what this did not sign (default $KE_ASSETS_PUBLIC_KEY)", 0 },
    { "decrypt", "FILE", "the secret of encrypted bundles (default $KE_ASSETS_SECRET)", 0 },
    { 0 },
};

/* The environment ----------------------------------------------------------------------------- */

static const char *const variable_names[KEI_KEY_KIND_COUNT] = {
    [KEI_SIGNING_KEY] = "KE_ASSETS_SIGNING_KEY",
    [KEI_PUBLIC_KEY] = "KE_ASSETS_PUBLIC_KEY",
    [KEI_SECRET] = "KE_ASSETS_SECRET",
};

/* NAME=value, or empty where it is not set. No key is so long as to be cut. */
static char variables[KEI_KEY_KIND_COUNT][256];

void cli_take_key_variables(void)
{
    for (size_t kind = 0; kind < KEI_KEY_KIND_COUNT; kind++) {
        const char *value = getenv(variable_names[kind]);
        if (!value)
            continue;
        snprintf(variables[kind], sizeof variables[kind], "%s=%s", variable_names[kind], value);
        kei_environment_remove(variable_names[kind]);
    }
}

void cli_list_key_variables(const char *out[KEI_KEY_KIND_COUNT])
{
    for (size_t kind = 0; kind < KEI_KEY_KIND_COUNT; kind++) {
        if (*variables[kind])
            *out++ = variables[kind];
    }
}

/* An empty one is an error: that is how CI gives a secret that it lacks, and a release must not go
 * out unsealed for it. */
static ke_status read_variable(kei_key_kind kind, uint8_t *key, ke_error *err)
{
    const char *value = variables[kind] + strlen(variable_names[kind]) + 1;
    const ke_status status =
        kei_key_parse((ke_bytes){ (const uint8_t *)value, strlen(value) }, kind, key, err);
    if (status != KE_OK && kei_ends_with(value, kei_key_forms[kind].suffix))
        kei_error_set(err, status, "it takes the text of the file, not its path");
    if (status != KE_OK)
        kei_error_prefix(err, "%s", variable_names[kind]);
    return status;
}

/* Options ------------------------------------------------------------------------------------- */

/* With its label, or as its digits alone. */
static bool holds_key(const char *word)
{
    if (strspn(word, KEI_HEX_DIGITS) == (size_t)2 * KEB_KEY_SIZE &&
        kei_file_stat(word, NULL) == KEI_FILE_MISSING)
        return true;
    for (size_t kind = 0; kind < KEI_KEY_KIND_COUNT; kind++) {
        if (strstr(word, kei_key_forms[kind].label))
            return true;
    }
    return false;
}

typedef struct key_request {
    const char *option;
    kei_key_kind kind;
    const uint8_t **out;
} key_request;

static ke_status read_key(const cli_arguments *arguments, const key_request *request, uint8_t *key,
                          ke_error *err)
{
    const char *path = cli_value(arguments, request->option);
    if (!cli_option_named(arguments->command, request->option) ||
        (!path && !*variables[request->kind]))
        return KE_OK;
    if (path && holds_key(path))
        return kei_fail(err, KE_ERR_ARGUMENT, "--%s takes a file; put the key itself in %s",
                        request->option, variable_names[request->kind]);
    *request->out = key;
    const ke_status status = kei_sodium_start(err);
    if (status != KE_OK)
        return status;
    return path ? kei_key_file_read(path, request->kind, key, err)
                : read_variable(request->kind, key, err);
}

int cli_read_keys(const cli_arguments *arguments, cli_keys *out)
{
    *out = (cli_keys){ 0 };
    const key_request requests[KEI_COUNT(out->keys)] = {
        { "sign", KEI_SIGNING_KEY, &out->signing_key },
        { "encrypt", KEI_SECRET, &out->encrypting_secret },
        { "decrypt", KEI_SECRET, &out->decrypting_secret },
        { "public-key", KEI_PUBLIC_KEY, &out->public_key },
    };
    for (size_t i = 0; i < KEI_COUNT(requests); i++) {
        ke_error err;
        if (read_key(arguments, &requests[i], out->keys[i], &err) == KE_OK)
            continue;
        err.status = KE_ERR_ARGUMENT;
        return cli_fail(arguments, &err);
    }
    if (!out->decrypting_secret)
        out->decrypting_secret = out->encrypting_secret;
    kei_sealer_init(&out->sealer, out->signing_key, out->encrypting_secret);
    kei_keyring_init(&out->ring, out->public_key, out->decrypting_secret);
    return CLI_SUCCESS;
}

/* Reports ------------------------------------------------------------------------------------- */

const char *cli_seals_to_text(uint32_t flags)
{
    if (flags & KEB_SIGNED)
        return flags & KEB_ENCRYPTED ? ", signed, encrypted" : ", signed";
    return flags & KEB_ENCRYPTED ? ", encrypted" : "";
}

void cli_seals_to_json(json_t **file, uint32_t flags)
{
    if (flags & KEB_SIGNED)
        kei_json_set(file, "signed", json_true());
    if (flags & KEB_ENCRYPTED)
        kei_json_set(file, "encrypted", json_true());
}

/* keygen -------------------------------------------------------------------------------------- */

static int report(const cli_arguments *arguments, const kei_path *paths)
{
    static const char *const members[KEI_KEY_KIND_COUNT] = { "signingKey", "publicKey", "secret" };
    static const char *const uses[KEI_KEY_KIND_COUNT] = {
        "for --sign; never ship or commit it",
        "for the game and --public-key",
        "for --encrypt, --decrypt and the game",
    };
    kei_buffer out = { 0 };
    if (arguments->json)
        cli_start_json(arguments, CLI_SUCCESS, &out);
    for (size_t kind = 0; kind < KEI_KEY_KIND_COUNT; kind++) {
        if (arguments->json) {
            kei_json_stream(&out, members[kind], kei_json_text(paths[kind].text));
        } else {
            kei_buffer_printable(&out, paths[kind].text);
            kei_buffer_format(&out, ": %s\n", uses[kind]);
        }
    }
    return cli_finish(arguments, CLI_SUCCESS, &out);
}

static int run(const cli_arguments *arguments)
{
    const char *name = cli_nth(arguments, NULL, 0);
    if (!name || !*name || kei_ends_with(name, "/") || cli_nth(arguments, NULL, 1))
        return cli_usage_error(arguments, "give one name for the three files, such as keys/game");
    kei_path paths[KEI_KEY_KIND_COUNT];
    ke_error err;
    return kei_key_files_make(name, paths, &err) == KE_OK ? report(arguments, paths)
                                                          : cli_fail(arguments, &err);
}

static const char details[] =
    "It writes NAME.key and NAME.secret, which only their owner can read, and NAME.pub. It\n"
    "replaces no file. Keep a copy of all three: a shipped game takes patches only from them.\n"
    "\n"
    "  $ ke-assets keygen keys/game\n"
    "  $ ke-assets bundle art --sign keys/game.key --encrypt keys/game.secret\n";

static const cli_option options[] = { { 0 } };

const cli_command cli_keygen = {
    .name = "keygen",
    .operands = "NAME",
    .summary = "Make the keys that sign and encrypt bundles.",
    .details = details,
    .options = options,
    .run = run,
};
