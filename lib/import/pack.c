/* --from. A pack is unpacked and checked in a hidden folder of the tree. Renaming that commits it:
 * a run that is killed before leaves the tree as it was, and after it the next run finishes. */
#include "import/importer.h"

#include "archive/unpack.h"
#include "base/name.h"
#include "base/text.h"
#include "import/merge.h"
#include "os/folder.h"
#include "os/sync.h"

#include <string.h>

#define STAGE ".ke-import"
#define UNPACKING "unpacking"
#define ADDING "adding"
#define REPLACING "replacing"
#define REPLACED "replaced"

typedef struct staging {
    kei_importer *importer;
    const kei_root *root;
    kei_path stage;
    kei_path files; /* laid out as the tree is */
    kei_path into;
    kei_buffer wanted; /* const char *: from the root */
    kei_table folders; /* that have been checked */
} staging;

static bool is_folder(const char *path)
{
    return kei_file_stat_link(path, NULL) == KEI_FILE_FOLDER;
}

/* Committing ---------------------------------------------------------------------------------- */

static ke_status merge(const kei_root *root, const char *stage, const char *committed, bool *stuck,
                       ke_error *err)
{
    kei_path replaced;
    const kei_merge folders = {
        .from = committed,
        .to = root->real_path,
        .replaced =
            kei_ends_with(committed, REPLACING) ? kei_path_join(&replaced, stage, REPLACED) : NULL,
    };
    return kei_merge_folders(&folders, stuck, err);
}

ke_status kei_import_resume_pack(kei_importer *self, ke_error *err)
{
    const kei_root *root = self->config.roots;
    kei_path stage;
    kei_path committed;
    if (!is_folder(kei_path_join(&stage, root->real_path, STAGE)))
        return KE_OK;
    ke_status status = KE_OK;
    if (is_folder(kei_path_join(&committed, stage.text, ADDING)) ||
        is_folder(kei_path_join(&committed, stage.text, REPLACING))) {
        bool stuck;
        kei_path shown;
        if (!self->request->dry_run)
            status = merge(root, stage.text, committed.text, &stuck, err);
        if (status == KE_OK)
            kei_import_report(self, KEI_CHANGE_UNPACKED, kei_root_shown_path(root, STAGE, &shown),
                              "an interrupted import");
    }
    return status == KE_OK && !self->request->dry_run ? kei_folder_remove_tree(stage.text, err)
                                                      : status;
}

/* Where a failure cannot be undone, the stage is kept for the next run to finish. */
static ke_status commit(staging *self, bool *keep_stage, ke_error *err)
{
    kei_path committed;
    kei_path_join(&committed, self->stage.text,
                  self->importer->request->pack.overwrite ? REPLACING : ADDING);
    ke_status status = kei_folder_sync_tree(self->stage.text, err);
    if (status == KE_OK)
        status = kei_file_rename(self->files.text, committed.text, err);
    if (status != KE_OK)
        return status;
    status = merge(self->root, self->stage.text, committed.text, keep_stage, err);
    if (status != KE_OK && !*keep_stage)
        *keep_stage = kei_file_rename(committed.text, self->files.text, NULL) != KE_OK;
    return status;
}

/* Checking ------------------------------------------------------------------------------------ */

static ke_status read_into(staging *self, ke_error *err)
{
    const char *given = self->importer->request->pack.into;
    const char *rest = given ? given : "";
    if (kei_path_is_absolute(rest) && kei_path_is_within(rest, self->root->real_path))
        rest += strlen(self->root->real_path);
    else if (kei_path_is_absolute(rest))
        return kei_fail(err, KE_ERR_ARGUMENT, "--into \"%s\" is outside the source tree", given);

    for (size_t length; *rest; rest += length + (rest[length] != '\0')) {
        length = strcspn(rest, "/\\");
        const char *part = kei_arena_copy(&self->importer->arena, rest, length);
        if (!part)
            return kei_fail_memory(err);
        if (length == 0 || strcmp(part, ".") == 0)
            continue;
        if (kei_is_litter(part, true) || kei_utf8_valid_length(part, length) != length)
            return kei_fail(err, KE_ERR_ARGUMENT,
                            "--into \"%s\" is hidden, or outside the source tree", given);
        kei_path_join(&self->into, self->into.text, part);
    }
    return KE_OK;
}

#define refuse(self, path, ...)               \
    kei_say_error((self)->importer->messages, \
                  kei_root_shown_path((self)->root, (path), &(kei_path){ { 0 } }), __VA_ARGS__)

/* A link could lead out of the tree. */
static void check_folders_above(staging *self, const char *path)
{
    kei_path folder;
    kei_path real;
    kei_path_join(&folder, path, "");
    for (char *slash; (slash = strrchr(folder.text, '/'));) {
        *slash = '\0';
        if (kei_table_add(&self->folders, kei_name_id(folder.text), 0) != KEI_ABSENT)
            return;
        const kei_file_kind kind =
            kei_file_stat_link(kei_path_join(&real, self->root->real_path, folder.text), NULL);
        if (kind != KEI_FILE_FOLDER && kind != KEI_FILE_MISSING)
            refuse(self, folder.text, "the pack needs a plain folder here; choose another --into");
        else if (kei_file_stat(kei_path_join(&real, real.text, KEI_MARKER_FILE), NULL) !=
                 KEI_FILE_MISSING)
            refuse(self, folder.text, "this is a cooked folder or a cache; choose another --into");
    }
}

/* A sidecar that is there already stays, so that a new version of a pack keeps its identities. */
static bool is_wanted(staging *self, const char *path, const char *staged)
{
    kei_importer *importer = self->importer;
    kei_path real;
    const char *name = kei_name_fold(&importer->arena, path);
    const kei_tree_file *twin = name ? kei_tree_find(&importer->tree, name) : NULL;
    const kei_file_kind kind =
        kei_file_stat_link(kei_path_join(&real, self->root->real_path, path), NULL);
    if (twin && twin->role == KEI_ROLE_SIDECAR)
        return false;
    if (kind == KEI_FILE_REGULAR && kei_files_are_equal(staged, real.text))
        return false;

    if (twin && (kind == KEI_FILE_MISSING || strcmp(twin->path, path) != 0))
        refuse(self, twin->path, "the pack's %s differs from this only by case or normalisation",
               path);
    else if (kind == KEI_FILE_REGULAR && !importer->request->pack.overwrite)
        refuse(self, path, "the pack has another file of this name; give --overwrite or --into");
    else if (kind != KEI_FILE_REGULAR && kind != KEI_FILE_MISSING)
        refuse(self, path, "the pack has a file of this name; choose another --into");
    return true;
}

static ke_status choose_files(staging *self, const kei_unpacked *unpacked, ke_error *err)
{
    kei_importer *importer = self->importer;
    const size_t errors = importer->messages->errors;
    ke_status status = KE_OK;
    for (size_t i = 0; status == KE_OK && i < KEI_LENGTH(&unpacked->paths, const char *); i++) {
        kei_path path;
        kei_path staged;
        kei_path_join(&path, self->into.text, KEI_ITEMS(&unpacked->paths, const char *)[i]);
        check_folders_above(self, path.text);
        if (is_wanted(self, path.text, kei_path_join(&staged, self->files.text, path.text))) {
            const char *kept = kei_arena_string(&importer->arena, path.text);
            KEI_PUSH(&self->wanted, kept);
        } else {
            status = kei_file_remove(staged.text, err);
        }
    }
    if (importer->arena.failed || self->wanted.failed)
        return kei_fail_memory(err);
    if (importer->messages->errors > errors)
        return kei_fail(err, KE_ERR_ASSET, "%s: nothing of this pack was brought in",
                        importer->request->pack.path);
    return status;
}

/* The whole ----------------------------------------------------------------------------------- */

static ke_status stage_files(staging *self, ke_error *err)
{
    const kei_pack_request *pack = &self->importer->request->pack;
    kei_path folder;
    kei_path_join(&self->files, self->stage.text, UNPACKING);
    const kei_unpack_request request = {
        .pack = pack->path,
        .folder = kei_path_join(&folder, self->files.text, self->into.text),
        .encoding = pack->encoding,
        .limit = pack->limit,
        .remedy = "give a larger --max-size",
    };
    kei_unpacked unpacked;
    ke_status status = kei_unpack(&request, &unpacked, err);
    if (status == KE_OK && unpacked.paths.size == 0)
        status = kei_fail(err, KE_ERR_ASSET, "%s: there are no files in it", pack->path);
    if (status == KE_OK)
        status = choose_files(self, &unpacked, err);
    if (status == KE_OK && unpacked.left_out > 0)
        kei_say(self->importer->messages, (ke_message){ .path = pack->path },
                "left out %zu hidden, backup or system %s", unpacked.left_out,
                unpacked.left_out == 1 ? "file" : "files");
    kei_unpacked_free(&unpacked);
    return status;
}

static void clear_stage(const staging *self, bool keep)
{
    kei_messages *messages = self->importer->messages;
    ke_error err;
    if (keep)
        kei_say_warning(messages, self->importer->request->pack.path,
                        "only part of this pack is in; the next import brings in the rest");
    else if (kei_folder_remove_tree(self->stage.text, &err) != KE_OK)
        kei_say_warning(messages, NULL, "%s", err.message);
}

ke_status kei_import_pack(kei_importer *self, ke_error *err)
{
    staging pack = { .importer = self, .root = self->config.roots };
    kei_path_join(&pack.stage, pack.root->real_path, STAGE);
    ke_status status = read_into(&pack, err);
    if (status == KE_OK && self->request->dry_run)
        status = kei_folder_make_temporary(&pack.stage, err);
    else if (status == KE_OK && kei_file_stat_link(pack.stage.text, NULL) != KEI_FILE_MISSING)
        status = kei_fail(err, KE_ERR_BUSY, "%.700s: it is in the way; remove it", pack.stage.text);
    if (status != KE_OK)
        return status;

    bool keep_stage = false;
    status = stage_files(&pack, err);
    if (status == KE_OK && !self->request->dry_run)
        status = commit(&pack, &keep_stage, err);
    for (size_t i = 0; status == KE_OK && i < KEI_LENGTH(&pack.wanted, const char *); i++) {
        kei_path shown;
        kei_root_shown_path(pack.root, KEI_ITEMS(&pack.wanted, const char *)[i], &shown);
        kei_import_report(self, KEI_CHANGE_UNPACKED, shown.text, NULL);
    }
    clear_stage(&pack, keep_stage);
    kei_buffer_free(&pack.wanted);
    kei_table_free(&pack.folders);
    return status;
}
