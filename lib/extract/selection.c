#include "extract/selection.h"

#include "base/glob.h"
#include "base/name.h"
#include "base/uuid.h"
#include "formats/bundle.h"
#include "inspect/entry.h"
#include "inspect/naming.h"
#include "pack/contents.h"
#include "runtime/error.h"

#include <string.h>

typedef struct selector {
    kei_selection *out;
    const kei_extraction *request;
    kei_findings *findings;
    bool has_names;
} selector;

/* Opening ------------------------------------------------------------------------------------- */

static ke_status open_layer(kei_bundle_set *bundle_set, const char *path, ke_error *err)
{
    const ke_status status = kei_bundle_set_add(bundle_set, path, err);
    if (status != KE_OK)
        return status;
    kei_open_bundle *added = bundle_set->bundles[bundle_set->count - 1];
    if (kei_is_unmounted_patch(added) && bundle_set->count > 1)
        return kei_bundle_set_mount(bundle_set, added, err);
    if (kei_is_unmounted_patch(added))
        return kei_fail(err, KE_ERR_ARGUMENT,
                        "%s: this is a patch; name the bundle that it is for with --base", path);
    if (bundle_set->count > 1)
        return kei_fail(err, KE_ERR_ARGUMENT, "%s: this is no patch, so it takes no --base", path);
    return KE_OK;
}

/* A folder stands for the bundle in it that `patch` is named after, as with --patch-from. */
static ke_status open_base(kei_bundle_set *bundle_set, const char *base, const char *patch,
                           ke_error *err)
{
    if (kei_file_stat(base, NULL) != KEI_FILE_FOLDER)
        return open_layer(bundle_set, base, err);
    const char *name = kei_path_file_name(patch);
    if (!kei_ends_with(name, KEB_PATCH_SUFFIX))
        return kei_fail(err, KE_ERR_ARGUMENT, "%s: give --base a bundle, not its folder", base);
    const int stem = (int)(strlen(name) - strlen(KEB_PATCH_SUFFIX));
    const char *file = kei_arena_format(&bundle_set->arena, "%.*s" KEB_SUFFIX, stem, name);
    kei_path path;
    return file ? open_layer(bundle_set, kei_path_join(&path, base, file), err)
                : kei_fail_memory(err);
}

static ke_status open_sources(kei_bundle_set *bundle_set, const kei_extraction *request,
                              ke_error *err)
{
    kei_path folder;
    const char *path = kei_build_path(&folder, request->path);
    kei_folder_contents contents = { 0 };
    ke_status status = KE_OK;
    if (kei_file_stat(path, NULL) == KEI_FILE_FOLDER)
        status = kei_folder_review(&bundle_set->arena, path, &contents, err);
    if (!contents.cooked && contents.bundle_count > 0 && request->base_count == 0)
        return status == KE_OK ? kei_bundle_set_add_folder(bundle_set, &contents, err) : status;
    for (size_t i = 0; status == KE_OK && i < request->base_count; i++)
        status = open_base(bundle_set, request->bases[i], path, err);
    return status == KE_OK ? open_layer(bundle_set, path, err) : status;
}

/* Listing ------------------------------------------------------------------------------------- */

static void list_entries(selector *self, const kei_open_bundle *from)
{
    kei_selection *out = self->out;
    bool index_damaged = false;
    for (uint32_t i = 0; i < ke_bundle_count(from->bundle); i++) {
        kei_located located;
        ke_error cause;
        if (kei_locate_index(from->bundle, i, &located, &cause) != KE_OK) {
            if (!index_damaged)
                kei_findings_failure(self->findings, from->path, NULL, &cause);
            index_damaged = true;
            continue;
        }
        if (kei_table_add(&out->by_id, located.entry.id, (uint32_t)out->count) != KEI_ABSENT)
            continue;
        self->has_names |= located.info.name != NULL;
        out->candidates[out->count] = (kei_candidate){ from, i, .chosen = out->any_chosen };
        out->files[out->count++] =
            kei_file_of_asset(kei_located_name(&out->bundle_set.arena, &located), located.info.type,
                              located.info.extension);
    }
}

static ke_status list_assets(selector *self, ke_error *err)
{
    kei_selection *out = self->out;
    kei_bundle_set *bundle_set = &out->bundle_set;
    size_t room = 0;
    for (size_t i = 0; i < bundle_set->count; i++)
        room += ke_bundle_count(bundle_set->bundles[i]->bundle);
    out->candidates = KEI_NEW(&bundle_set->arena, kei_candidate, room);
    out->files = KEI_NEW(&bundle_set->arena, kei_named_file, room);
    for (size_t i = 0; out->candidates && out->files && i < bundle_set->count; i++) {
        const kei_open_bundle *opened = bundle_set->bundles[i];
        if (kei_is_top_layer(opened))
            list_entries(self, opened);
        else if (opened->is_stray)
            kei_findings_warning(self->findings, opened->path, NULL, KEI_STRAY_PATCH);
    }
    return bundle_set->arena.failed || out->by_id.failed ? kei_fail_memory(err) : KE_OK;
}

/* Choosing ------------------------------------------------------------------------------------ */

static bool is_glob(const char *text)
{
    return strpbrk(text, "*?[") || kei_ends_with(text, "/");
}

/* Gives whether any asset matches; with `chooses`, those that do are chosen. */
static bool match_glob(kei_selection *out, const char *pattern, bool chooses)
{
    kei_glob glob;
    if (!pattern || kei_glob_compile(&out->bundle_set.arena, pattern, &glob, NULL) != KE_OK)
        return false;
    bool matched = false;
    for (size_t i = 0; i < out->count; i++) {
        if (!kei_globs_match(&glob, 1, out->files[i].name))
            continue;
        matched = true;
        out->candidates[i].chosen |= chooses;
    }
    return matched;
}

/* The main product of the source with this UUID. */
static uint32_t index_of_uuid(const kei_selection *out, const char *text)
{
    ke_uuid uuid;
    if (!kei_uuid_parse(text, &uuid))
        return KEI_ABSENT;
    for (size_t i = 0; i < out->bundle_set.count; i++) {
        const kei_open_bundle *from = out->bundle_set.bundles[i];
        ke_entry entry;
        if (!from->is_patched && ke_bundle_find_uuid(from->bundle, &uuid, 0, &entry, NULL) == KE_OK)
            return kei_table_get(&out->by_id, entry.id);
    }
    return KEI_ABSENT;
}

static void report_unknown(const selector *self, const char *text)
{
    kei_selection *out = self->out;
    const char *path = self->request->path;
    if (is_glob(text)) {
        kei_findings_error(self->findings, path, NULL, "no asset matches \"%s\"%s", text,
                           out->count > 0 && !self->has_names ? "; its names were stripped" : "");
        return;
    }
    kei_name_guess guess = { .nearest.wanted = text };
    for (size_t i = 0; i < out->count; i++)
        kei_name_guess_offer(&guess, out->files[i].name);
    const char *as_folder = kei_arena_format(&out->bundle_set.arena, "%s/", text);
    if (match_glob(out, as_folder, false))
        guess = (kei_name_guess){ .nearest = { .wanted = text, .best = as_folder } };
    ke_error cause;
    kei_fail_unknown_asset(&cause, path, &guess);
    kei_findings_failure(self->findings, path, NULL, &cause);
}

static void choose(const selector *self, const char *text)
{
    kei_selection *out = self->out;
    uint32_t index = kei_named_index(&out->by_id, text);
    if (index == KEI_ABSENT)
        index = index_of_uuid(out, text);
    if (index != KEI_ABSENT)
        out->candidates[index].chosen = true;
    if (index != KEI_ABSENT || (is_glob(text) && match_glob(out, text, true)))
        out->any_chosen = true;
    else
        report_unknown(self, text);
}

ke_status kei_select(kei_selection *out, const kei_extraction *request, kei_findings *findings,
                     ke_error *err)
{
    *out =
        (kei_selection){ .bundle_set.keys = request->keys, .any_chosen = request->name_count == 0 };
    selector self = { .out = out, .request = request, .findings = findings };
    ke_status status = open_sources(&out->bundle_set, request, err);
    if (status == KE_OK)
        status = list_assets(&self, err);
    for (size_t i = 0; status == KE_OK && i < request->name_count; i++)
        choose(&self, request->names[i]);
    return status;
}

void kei_selection_free(kei_selection *selection)
{
    kei_table_free(&selection->by_id);
    kei_bundle_set_free(&selection->bundle_set);
}
