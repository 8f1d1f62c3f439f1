#include "pack/pack.h"

#include "base/folder.h"
#include "base/hash.h"
#include "base/system.h"
#include "base/text.h"
#include "pack/ledger.h"
#include "pack/write.h"

#include <inttypes.h>

#define LEDGER_FILE ".ke-bundles"
#define BUNDLE_SUFFIX ".keb"
#define PATCH_SUFFIX ".patch.keb"

/* One file on its way to the cooked folder. */
typedef struct output {
    kei_packed_file *file;
    const char *path;
    kei_ledger_line line;
    kei_draft draft;
} output;

typedef struct run {
    const kei_cooked *cooked;
    const kei_plan *plan;
    const kei_pack_options *options;
    kei_arena *arena;
    kei_pack_result *result;
    ke_error *err;
    kei_packer packer;
    kei_ledger earlier;
    output *outputs; /* beside the result's files */
    ke_hash *builds; /* beside the plan's bundles */
} run;

/* Keys ---------------------------------------------------------------------------------------- */

static void append_text(kei_buffer *out, const char *text)
{
    kei_buffer_append(out, text ? text : "", (text ? strlen(text) : 0) + 1);
}

static void describe_row(kei_buffer *out, const kei_asset *asset, uint32_t flags)
{
    const uint64_t numbers[] = {
        asset->id,        asset->base_id,       asset->sub_id,           flags,
        asset->meta.size, asset->segment_count, asset->dependency_count, kei_entry_flags_of(asset),
    };
    KEI_PUSH(out, numbers);
    KEI_PUSH(out, asset->hash);
    KEI_PUSH(out, asset->uuid);
    append_text(out, asset->type);
    append_text(out, asset->extension);
    append_text(out, asset->locale);
    kei_buffer_append(out, asset->meta.data, asset->meta.size);
    kei_buffer_append(out, asset->segments, asset->segment_count * sizeof *asset->segments);
    for (size_t i = 0; i < asset->dependency_count; i++) {
        kei_buffer_u64(out, asset->dependencies[i].id);
        kei_buffer_u8(out, (uint8_t)asset->dependencies[i].load);
    }
}

static void describe_settings(kei_buffer *out, const run *self, const kei_index *index)
{
    append_text(out, KE_VERSION);
    kei_buffer_u8(out, index->strip_names);
    append_text(out, self->cooked->profile);
    append_text(out, self->cooked->default_locale);
    for (size_t i = 0; i < self->cooked->locale_count; i++) {
        append_text(out, self->cooked->locales[i].tag);
        append_text(out, self->cooked->locales[i].fallback);
    }
    for (size_t i = 0; i < index->need_count; i++) {
        append_text(out, index->needs[i].name);
        KEI_PUSH(out, index->needs[i].build);
    }
    /* Any asset can change the path of another in a ZIP, by clashing with it. */
    for (size_t i = 0; self->options->zip && i < self->cooked->asset_count; i++)
        kei_buffer_u64(out, self->cooked->assets[i].id);
}

/* A hash of all that a bundle's bytes follow from. */
static ke_status make_key(const run *self, const kei_index *index, ke_hash *key)
{
    kei_buffer text = { 0 };
    describe_settings(&text, self, index);
    *key = kei_compression_key(self->options->level);
    for (size_t i = 0; i < index->row_count; i++) {
        describe_row(&text, &self->cooked->assets[index->rows[i].asset], index->rows[i].flags);
        if (text.size >= (size_t)64 << 10) {
            *key = kei_hash_chain(*key, text.data, text.size);
            text.size = 0;
        }
    }
    *key = kei_hash_chain(*key, text.data, text.size);
    const bool failed = text.failed;
    kei_buffer_free(&text);
    if (failed)
        return kei_fail_memory(self->err);
    return self->options->zip ? kei_zip_key(key, self->err) : KE_OK;
}

/* Drafts -------------------------------------------------------------------------------------- */

/* Lists a file, and starts its draft unless the one that is there was made from `key`. */
static ke_status start_output(run *self, const kei_planned_bundle *bundle, const char *suffix,
                              ke_hash key, output **out)
{
    const char *name = kei_arena_format(self->arena, "%s%s", bundle->name, suffix);
    kei_path joined;
    const char *path =
        name ? kei_arena_string(self->arena, kei_path_join(&joined, self->cooked->folder, name))
             : NULL;
    if (!path)
        return kei_fail_memory(self->err);
    output *started = *out = &self->outputs[self->result->file_count];
    started->file = &self->result->files[self->result->file_count++];
    started->path = path;
    started->line = (kei_ledger_line){ .name = name, .key = key };
    *started->file = (kei_packed_file){ .name = name, .bundle = bundle };

    const kei_ledger_line *known = kei_ledger_find(&self->earlier, name);
    if (kei_ledger_vouches(known, key, path)) {
        started->line = *known;
        started->file->size = known->stamp.size;
        return KE_OK;
    }
    started->file->written = true;
    const ke_status status = kei_draft_start(&started->draft, self->cooked->folder, self->err);
    if (status == KE_OK)
        started->draft.file.path = path;
    return status;
}

static ke_status finish_draft(const run *self, output *out)
{
    kei_stamp stamp;
    const ke_status status = kei_file_stamp(&out->draft.file, &stamp, self->err);
    out->file->size = stamp.size;
    if (status == KE_OK && kei_files_are_equal(out->path, out->draft.path.text)) {
        kei_draft_discard(&out->draft);
        out->file->written = false;
    }
    return status == KE_OK ? kei_file_close(&out->draft.file, self->err) : status;
}

static ke_status check_budget(const run *self, const output *out)
{
    const uint64_t budget = out->file->bundle->rule->budget;
    if (budget == 0 || out->file->size <= budget)
        return KE_OK;
    return kei_fail(self->err, KE_ERR_ASSET,
                    "%s: it would have %" PRIu64 " bytes, which is %" PRIu64
                    " over its budget of %" PRIu64 "; `ke-assets stats` lists the largest assets",
                    out->path, out->file->size, out->file->size - budget, budget);
}

static ke_status draft_bundle(run *self, const kei_index *index, output *out)
{
    if (!self->options->zip && !self->packer.cache)
        self->packer.cache = kei_chunk_cache_open(self->options->cache);
    const ke_status status =
        self->options->zip
            ? kei_write_zip(index, self->options->level, &out->draft.file, self->err)
            : kei_write_bundle(&self->packer, index, &out->draft.file, &out->line.build, self->err);
    return status == KE_OK ? finish_draft(self, out) : status;
}

/* Patches ------------------------------------------------------------------------------------- */

/* Pages of a mapping would count as our memory. */
static ke_status open_unmapped(const char *path, ke_bundle **bundle, ke_error *err)
{
    const ke_bundle_desc desc = { .struct_size = sizeof desc, .flags = KE_BUNDLE_PREAD };
    ke_error cause;
    *bundle = ke_bundle_open(path, &desc, &cause);
    if (*bundle)
        return KE_OK;
    if (err)
        *err = cause;
    return cause.status;
}

static ke_status draft_patch(run *self, const kei_index *index, const output *fresh,
                             const ke_bundle *old)
{
    if (old->kind != KE_BUNDLE_KIND_PLAIN)
        return kei_fail(self->err, KE_ERR_FORMAT, "%s: not a bundle to patch from", old->path);
    output *patch;
    const ke_hash key = kei_hash_chain(fresh->line.key, &old->build, sizeof old->build);
    ke_status status = start_output(self, fresh->file->bundle, PATCH_SUFFIX, key, &patch);
    if (status != KE_OK)
        return status;
    patch->file->is_patch = true;
    if (!patch->file->written)
        return KE_OK;

    ke_bundle *bundle;
    const char *path = fresh->file->written ? fresh->draft.path.text : fresh->path;
    status = open_unmapped(path, &bundle, self->err);
    if (status == KE_OK)
        status = kei_write_patch(index, old, bundle, &patch->draft.file, self->err);
    ke_bundle_close(bundle);
    return status == KE_OK ? finish_draft(self, patch) : status;
}

static ke_status make_patch(run *self, const kei_index *index, const output *fresh)
{
    kei_path path;
    ke_bundle *old;
    kei_path_join(&path, self->options->patch_from, fresh->file->name);
    ke_status status = open_unmapped(path.text, &old, self->err);
    if (status == KE_ERR_NOT_FOUND) {
        self->result->unpatched[self->result->unpatched_count++] = fresh->file->name;
        return KE_OK;
    }
    if (status == KE_OK)
        status = draft_patch(self, index, fresh, old);
    ke_bundle_close(old);
    return status;
}

static bool is_bundle_name(const char *name)
{
    return name[0] != '.' && kei_ends_with(name, BUNDLE_SUFFIX) &&
           !kei_ends_with(name, PATCH_SUFFIX);
}

static void note_if_dropped(void *context, const char *name, kei_file_kind kind)
{
    (void)kind;
    const run *self = context;
    kei_pack_result *result = self->result;
    bool is_dropped = is_bundle_name(name);
    for (size_t i = 0; is_dropped && i < result->file_count; i++)
        is_dropped = strcmp(result->files[i].name, name) != 0;
    if (!is_dropped)
        return;
    const char **grown =
        kei_arena_grow(self->arena, result->dropped, result->dropped_count, sizeof *grown);
    if (!grown)
        return;
    result->dropped = grown;
    grown[result->dropped_count++] = kei_arena_string(self->arena, name);
}

/* A patch cannot remove a whole bundle. */
static ke_status list_dropped(run *self)
{
    const ke_status status =
        kei_folder_list(self->options->patch_from, note_if_dropped, self, self->err);
    if (self->arena->failed)
        return kei_fail_memory(self->err);
    kei_sort(self->result->dropped, self->result->dropped_count, sizeof *self->result->dropped,
             kei_compare_strings);
    return status;
}

/* The whole ----------------------------------------------------------------------------------- */

static ke_status make_bundle(run *self, size_t number)
{
    const kei_plan *plan = self->plan;
    const kei_planned_bundle *bundle = &plan->bundles[number];
    ke_bundle_need needs[KEI_NEED_LIMIT];
    for (size_t i = 0; i < bundle->need_count; i++) {
        needs[i].name = plan->bundles[bundle->needs[i]].name;
        needs[i].build = self->builds[bundle->needs[i]];
    }
    const kei_index index = {
        .name = bundle->name,
        .cooked = self->cooked,
        .rows = bundle->rows,
        .row_count = bundle->row_count,
        .strip_names = self->options->strip_names,
        .needs = needs,
        .need_count = bundle->need_count,
    };

    ke_hash key;
    output *out = NULL;
    ke_status status = make_key(self, &index, &key);
    if (status == KE_OK)
        status = start_output(self, bundle, self->options->zip ? ".zip" : BUNDLE_SUFFIX, key, &out);
    if (status == KE_OK && out->file->written)
        status = draft_bundle(self, &index, out);
    if (status == KE_OK)
        status = check_budget(self, out);
    if (status != KE_OK)
        return status;
    self->builds[number] = out->line.build;
    return self->options->patch_from ? make_patch(self, &index, out) : KE_OK;
}

static ke_status sync_draft(const output *out, ke_error *err)
{
    kei_file file;
    ke_status status = kei_file_open(&file, out->draft.path.text, NULL, err);
    if (status == KE_OK)
        status = kei_file_sync(&file, err);
    kei_file_close(&file, NULL);
    return status;
}

/* The ledger learns of new files before they appear, so that none is forgotten after a crash. */
static ke_status replace_files(run *self, const kei_ledger *ledger, const char *ledger_path)
{
    const output *last = NULL;
    size_t draft_count = 0;
    for (size_t i = 0; i < self->result->file_count; i++) {
        if (self->result->files[i].written) {
            last = &self->outputs[i];
            draft_count++;
        }
    }
    if (!last)
        return KE_OK;

    ke_status status = kei_ledger_save(&self->earlier, ledger, ledger_path, self->err);
    /* One sync. For a single file, it need not wait for whatever else has been written. */
    if (status == KE_OK)
        status = draft_count == 1 ? sync_draft(last, self->err)
                                  : kei_folder_sync_all(self->cooked->folder, self->err);
    for (size_t i = 0; i < self->result->file_count && status == KE_OK; i++) {
        output *out = &self->outputs[i];
        if (out->file->written)
            status = kei_draft_publish(&out->draft, out->path, self->err);
    }
    return status;
}

static ke_status publish(run *self, const char *ledger_path)
{
    kei_ledger ledger = { 0 };
    for (size_t i = 0; i < self->result->file_count; i++)
        kei_ledger_add(&ledger, &self->outputs[i].line);
    ke_status status = ledger.lines.failed || ledger.by_name.failed
                           ? kei_fail_memory(self->err)
                           : replace_files(self, &ledger, ledger_path);

    for (size_t i = 0; i < kei_ledger_count(&self->earlier) && status == KE_OK; i++) {
        const char *name = kei_ledger_at(&self->earlier, i)->name;
        kei_path path;
        if (!kei_ledger_find(&ledger, name))
            status = kei_file_remove(kei_path_join(&path, self->cooked->folder, name), self->err);
    }
    for (size_t i = 0; i < kei_ledger_count(&ledger) && status == KE_OK; i++)
        kei_ledger_stamp(kei_ledger_at(&ledger, i), self->outputs[i].path);
    if (status == KE_OK)
        status = kei_ledger_save(&ledger, NULL, ledger_path, self->err);
    kei_ledger_free(&ledger);
    return status;
}

static void look_for_bundle(void *context, const char *name, kei_file_kind kind)
{
    (void)kind;
    *(bool *)context |= is_bundle_name(name);
}

ke_status kei_pack_check_options(const kei_pack_options *options, ke_error *err)
{
    if (options->zip && (options->patch_from || options->strip_names))
        return kei_fail(err, KE_ERR_ARGUMENT, "a ZIP can have neither a patch nor stripped names");
    if (options->zip)
        return kei_zip_key(&(ke_hash){ 0 }, err);
    if (!options->patch_from)
        return KE_OK;
    bool found = false;
    kei_folder_list(options->patch_from, look_for_bundle, &found, NULL);
    if (!found)
        return kei_fail(err, KE_ERR_ARGUMENT,
                        "%s: not a folder with bundles to patch from; give an earlier build's",
                        options->patch_from);
    return KE_OK;
}

static ke_status make_and_publish(run *self)
{
    kei_pack_result *result = self->result;
    const size_t count = self->plan->bundle_count;
    result->files = KEI_NEW(self->arena, kei_packed_file, 2 * count);
    result->unpatched = KEI_NEW(self->arena, const char *, count);
    self->outputs = KEI_NEW(self->arena, output, 2 * count);
    self->builds = KEI_NEW(self->arena, ke_hash, count);
    if (!result->files || !result->unpatched || !self->outputs || !self->builds)
        return kei_fail_memory(self->err);

    kei_path ledger_path;
    kei_path_join(&ledger_path, self->cooked->folder, LEDGER_FILE);
    kei_ledger_load(&self->earlier, self->arena, ledger_path.text);
    ke_status status = KE_OK;
    for (size_t i = 0; i < count && status == KE_OK; i++)
        status = make_bundle(self, i);
    if (status == KE_OK && self->options->patch_from)
        status = list_dropped(self);
    if (status == KE_OK)
        status = publish(self, ledger_path.text);

    for (size_t i = 0; i < result->file_count; i++)
        kei_draft_discard(&self->outputs[i].draft);
    kei_ledger_free(&self->earlier);
    return status;
}

ke_status kei_pack(const kei_cooked *cooked, const kei_plan *plan, const kei_pack_options *options,
                   kei_arena *arena, kei_pack_result *result, ke_error *err)
{
    *result = (kei_pack_result){ 0 };
    run self = { .cooked = cooked,
                 .plan = plan,
                 .options = options,
                 .arena = arena,
                 .result = result,
                 .err = err };
    self.packer.cooked = cooked;
    self.packer.level = options->level;
    self.packer.threads = KEI_MIN(KEI_MAX(options->threads, 1), KEI_THREAD_LIMIT);

    ke_status status = kei_pack_check_options(options, err);
    if (status == KE_OK)
        status = make_and_publish(&self);
    kei_chunk_cache_close(self.packer.cache);
    result->compressed_chunks = self.packer.compressed_chunks;
    result->cached_chunks = self.packer.cached_chunks;
    return status;
}
