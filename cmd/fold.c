#include "keys.h"

#include "base/text.h"
#include "fold/fold.h"
#include "inspect/release.h"
#include "os/folder.h"
#include "os/system.h"
#include "project/roles/own_output.h"

#include <stdio.h>
#include <stdlib.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

static const cli_option options[] = {
    { "output", "OUT", "the folder to write into, or a .keb file for one bundle", 'o' },
    { "sign", "FILE", "sign the result with this key (default $KE_ASSETS_SIGNING_KEY)", 0 },
    { "encrypt", "FILE", "encrypt with this secret (default: the input's, or $KE_ASSETS_SECRET)",
      0 },
    { "unseal", NULL, "write plain bundles from signed or encrypted ones", 0 },
    { 0 },
};

typedef struct folded {
    kei_path path;
    kei_temp_file temp_file;
    size_t assets;
    uint32_t seal_flags;
    kei_stamp stamp;
} folded;

static ke_status choose_path(const kei_release *release, size_t number, const char *output,
                             kei_path *path, ke_error *err)
{
    const kei_shipped_bundle *bundle = &release->bundles[number];
    if (kei_ends_with(output, KEB_SUFFIX) && release->count > 1)
        return kei_fail(err, KE_ERR_ARGUMENT, "%s: there are %zu bundles, so -o must be a folder",
                        output, release->count);
    if (kei_ends_with(output, KEB_SUFFIX)) {
        kei_path_join(path, output, "");
        return KE_OK;
    }
    if (!*bundle->name || bundle->name[strspn(bundle->name, NAME_CHARACTERS)])
        return kei_fail(err, KE_ERR_FORMAT, "%s: its name is no plain file name",
                        bundle->bundle->path);
    kei_path name;
    snprintf(name.text, sizeof name.text, "%s" KEB_SUFFIX, bundle->name);
    kei_path_join(path, output, name.text);
    return KE_OK;
}

/* The result keeps each seal that any of its layers has, unless the user says otherwise. A DLC may
 * have a secret of its own, so the input's comes before the environment's. */
static ke_status choose_sealer(const cli_arguments *arguments, const cli_keys *keys,
                               const ke_bundle *bundle, kei_sealer *sealer, ke_error *err)
{
    *sealer = (kei_sealer){ 0 };
    if (cli_has(arguments, "unseal"))
        return KE_OK;
    const uint8_t *secret = cli_has(arguments, "encrypt") ? keys->encrypting_secret : NULL;
    for (const ke_bundle *layer = bundle; layer; layer = layer->base) {
        if (layer->seal_flags & KEB_SIGNED && !keys->signing_key)
            return kei_fail(err, KE_ERR_ARGUMENT,
                            "%s: it is signed, so the result needs --sign, or else --unseal",
                            layer->path);
        if (layer->seal_flags & KEB_ENCRYPTED && !secret)
            secret = keys->decrypting_secret;
    }
    kei_sealer_init(sealer, keys->signing_key, secret ? secret : keys->encrypting_secret);
    return KE_OK;
}

static ke_status write_temp_file(const ke_bundle *bundle, const kei_sealer *sealer, folded *out,
                                 ke_error *err)
{
    kei_path folder;
    kei_path_parent(&folder, out->path.text);
    out->assets = ke_bundle_count(bundle);
    out->seal_flags = sealer->flags;
    ke_status status = kei_output_check(out->path.text, KEI_OUTPUT_BUNDLE, err);
    if (status == KE_OK)
        status = kei_folder_make(folder.text, err);
    if (status != KE_OK)
        return status;
    kei_temp_files_remove_for(out->path.text);
    status = kei_temp_file_start_for(&out->temp_file, out->path.text, err);
    if (status != KE_OK)
        return status;
    kei_file *file = &out->temp_file.file;
    kei_sealing sealing;
    status = kei_sealing_start(&sealing, sealer, file, err);
    if (status == KE_OK)
        status = kei_fold(bundle, sealing.file, err);
    status = kei_sealing_finish(&sealing, status, kei_core_count(), err);
    if (status == KE_OK)
        status = kei_file_sync(file, err);
    if (status == KE_OK)
        status = kei_file_stamp(file, &out->stamp, err);
    return status == KE_OK ? kei_file_close(file, err) : status;
}

static void put_json(kei_buffer *out, const folded *files, size_t count)
{
    json_t *list = json_array();
    for (const folded *file = files; file < files + count; file++) {
        json_t *json = json_object();
        kei_json_set(&json, "path", kei_json_text(file->path.text));
        kei_json_set(&json, "size", kei_json_unsigned(file->stamp.size));
        kei_json_set(&json, "assets", kei_json_unsigned(file->assets));
        cli_seals_to_json(&json, file->seal_flags);
        kei_json_push(&list, json);
    }
    kei_json_stream(out, "bundles", list);
}

static int report(const cli_arguments *arguments, const folded *files, size_t count)
{
    kei_buffer out = { 0 };
    if (arguments->json) {
        cli_start_json(arguments, CLI_SUCCESS, &out);
        put_json(&out, files, count);
    }
    for (const folded *file = files; !arguments->json && file < files + count; file++) {
        kei_buffer_printable(&out, file->path.text);
        kei_buffer_format(&out, ": %s, %zu asset%s%s\n", kei_size_to_text(file->stamp.size).text,
                          file->assets, kei_plural(file->assets),
                          cli_seals_to_text(file->seal_flags));
    }
    return cli_finish(arguments, CLI_SUCCESS, &out);
}

/* The inputs are closed before any is replaced, and none is unless all could be folded. */
static int fold_release(const cli_arguments *arguments, const cli_keys *keys, kei_release *release)
{
    ke_error err;
    const size_t count = release->count;
    folded *files = calloc(count, sizeof *files);
    ke_status status = files ? KE_OK : kei_fail_memory(&err);
    for (size_t i = 0; status == KE_OK && i < count; i++) {
        status = choose_path(release, i, cli_value(arguments, "output"), &files[i].path, &err);
        kei_sealer sealer;
        if (status == KE_OK)
            status = choose_sealer(arguments, keys, release->bundles[i].bundle, &sealer, &err);
        if (status == KE_OK)
            status = write_temp_file(release->bundles[i].bundle, &sealer, &files[i], &err);
    }
    kei_release_free(release);
    for (size_t i = 0; files && i < count; i++) {
        if (status == KE_OK)
            status = kei_temp_file_publish(&files[i].temp_file, files[i].path.text, &err);
        kei_temp_file_discard(&files[i].temp_file);
    }
    /* The patches may be deleted next, and a power cut must not then bring the old bundles back. */
    kei_path folder;
    if (status == KE_OK && count > 0)
        status = kei_folder_sync_names(kei_path_parent(&folder, files[0].path.text), &err);
    const int result =
        status == KE_OK ? report(arguments, files, count) : cli_fail(arguments, &err);
    free(files);
    return result;
}

static bool has_signed_file(const kei_release *release)
{
    for (size_t i = 0; i < release->set.count; i++) {
        if (release->set.bundles[i]->bundle->seal_flags & KEB_SIGNED)
            return true;
    }
    return false;
}

/* A stranger's patch among signed files must not come out with our signature. So where no public
 * key is given, the signing key's own is. */
static ke_status open_release(kei_release *release, const kei_buffer *paths, cli_keys *keys,
                              ke_error *err)
{
    if (paths->failed)
        return kei_fail_memory(err);
    const char *const *items = KEI_ITEMS(paths, const char *);
    const size_t count = KEI_LENGTH(paths, const char *);
    ke_status status = kei_release_open(release, items, count, &keys->ring.keys, err);
    if (status != KE_OK || keys->public_key || !keys->signing_key || !has_signed_file(release))
        return status;
    kei_release_free(release);
    kei_keyring_init(&keys->ring, keys->sealer.ring.public_key, keys->decrypting_secret);
    status = kei_release_open(release, items, count, &keys->ring.keys, err);
    if (status == KE_ERR_MISMATCH)
        kei_error_set(err, status, "%s; to change keys, give the old one to --public-key",
                      err->message);
    return status;
}

static int run(const cli_arguments *arguments)
{
    if (!cli_nth(arguments, NULL, 0))
        return cli_usage_error(arguments, "name a bundle and its patches, or their folder");
    if (!cli_has(arguments, "output"))
        return cli_usage_error(arguments, "name the folder or the file to write with -o OUT");
    if (cli_has(arguments, "unseal") &&
        (cli_has(arguments, "sign") || cli_has(arguments, "encrypt")))
        return cli_usage_error(arguments, "--unseal goes with neither --sign nor --encrypt");
    cli_keys keys;
    if (cli_read_keys(arguments, &keys) != CLI_SUCCESS)
        return CLI_USAGE;
    kei_buffer paths = { 0 };
    cli_collect(arguments, NULL, &paths);
    kei_release release = { 0 };
    ke_error err;
    const ke_status status = open_release(&release, &paths, &keys, &err);
    const int result =
        status == KE_OK ? fold_release(arguments, &keys, &release) : cli_fail(arguments, &err);
    kei_release_free(&release);
    kei_buffer_free(&paths);
    return result;
}

static const char details[] =
    "A PATH is a bundle, a patch or a folder of those, in any order. The result has the same\n"
    "build id as the last patch, so later patches fit it too. It is sealed as its input is.\n"
    "\n"
    "  $ ke-assets fold 1.0/assets.keb 1.1/assets.patch.keb -o installed\n";

const cli_command cli_fold = {
    .name = "fold",
    .operands = "PATH... -o OUT [OPTION]...",
    .summary = "Fold patches into the bundles that they are for.",
    .details = details,
    .options = options,
    .shared_options = cli_key_options,
    .run = run,
};
