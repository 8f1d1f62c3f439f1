#include "import/importer.h"

#include "archive/unpack.h"
#include "project/uuid.h"
#include "runtime/bytes.h"

static const char first_config[] =
    "// Comments and trailing commas are allowed. `ke-assets --help-settings` lists the settings.\n"
    "{\n"
    "  // Files that are not sources. Globs are as in a .gitignore file.\n"
    "  // \"ignore\": [\"wip/**\"],\n"
    "\n"
    "  // Settings for some files. A later rule wins, and a sidecar's \"set\" wins over all.\n"
    "  // \"rules\": [{\"match\": \"ui/**\", \"set\": {\"texture.usage\": \"sprite\"}}],\n"
    "\n"
    "  // Beside desktop, mobile, web and plain; choose one with --profile.\n"
    "  // \"profiles\": {\"deck\": {\"extends\": \"desktop\", \"set\": {\"texture.max_size\": "
    "1024}}},\n"
    "\n"
    "  // More roots, each a folder or an archive: engine:fonts/mono.ttf.\n"
    "  // \"pools\": {\"engine\": \"../engine/assets\"},\n"
    "\n"
    "  // These make title.de.png a variant of title.png. The first is the default.\n"
    "  // \"locales\": [\"en\", \"de\", \"pt-BR\"],\n"
    "\n"
    "  // Without this, everything goes into assets.keb.\n"
    "  // \"bundles\": {\"boot\": {\"roots\": [\"ui/**\"]}, \"rest\": {}},\n"
    "\n"
    "  // Constants for the assets, for C and C++ (.h), C# (.cs), TypeScript (.ts) or Lua (.lua).\n"
    "  // \"emit\": \"../code/assets.h\",\n"
    "}\n";

static void write_first_config(kei_importer *self)
{
    const char *path = self->config.document.path;
    if (kei_file_stat(path, NULL) != KEI_FILE_MISSING ||
        kei_tree_find(&self->tree, KEI_CONFIG_FILE))
        return;
    const ke_bytes text = { (const uint8_t *)first_config, sizeof first_config - 1 };
    ke_error err;
    kei_import_sweep_beside(self, path);
    if (self->request->dry_run || kei_file_save(path, text, &err) == KE_OK)
        kei_import_report(self, KEI_CHANGE_CONFIG, path, NULL);
    else
        kei_say_failure(self->messages, path, &err);
}

/* The record ---------------------------------------------------------------------------------- */

static void warn_of_record(const kei_importer *self, const ke_error *err)
{
    kei_say_warning(self->messages, NULL, "moves will be told by file names alone: %s",
                    err->message);
}

static void open_record(kei_importer *self)
{
    const kei_import_request *request = self->request;
    ke_error err;
    if (kei_import_record_open(&self->record, &self->arena, request->cache,
                               self->config.roots[0].real_path, !request->dry_run, &err) != KE_OK)
        warn_of_record(self, &err);
}

static kei_sighting sighting_of(const kei_import_source *source)
{
    kei_sighting now = { source->uuid, source->hash, source->stamp, source->file->id, 0 };
    const kei_import_sidecar *sidecar = source->original ? NULL : source->sidecar;
    if (sidecar && sidecar->seen)
        now.former_name =
            sidecar->seen->name != now.name ? sidecar->seen->name : sidecar->seen->former_name;
    else if (sidecar && sidecar->content.name && ke_id_of(sidecar->content.name) != now.name)
        now.former_name = ke_id_of(sidecar->content.name);
    return now;
}

/* A deleted file's UUID may follow from a name that a later file gets. */
static void add_deleted(const kei_import_record *record, kei_buffer *sightings)
{
    kei_table present = { 0 };
    for (size_t i = 0; record->count > 0 && i < KEI_LENGTH(sightings, kei_sighting); i++)
        kei_table_add(&present, kei_uuid_key(KEI_ITEMS(sightings, kei_sighting)[i].uuid), 0);
    for (size_t i = 0; i < record->count; i++) {
        const ke_uuid uuid = record->sightings[i].uuid;
        if (kei_uuid_is_derived(uuid) && kei_table_get(&present, kei_uuid_key(uuid)) == KEI_ABSENT)
            KEI_PUSH(sightings, record->sightings[i]);
    }
    sightings->failed |= present.failed;
    kei_table_free(&present);
}

/* What is known of a sidecar with no settled source is kept for the run that settles it. */
static void save_record(kei_importer *self)
{
    if (!self->record.lock.path)
        return;
    kei_import_sweep_beside(self, self->record.path.text);
    kei_buffer sightings = { 0 };
    for (size_t i = 0; i < self->source_count; i++) {
        if (self->sources[i].pinned && kei_import_may_write(self->sources[i].file)) {
            const kei_sighting now = sighting_of(&self->sources[i]);
            KEI_PUSH(&sightings, now);
        }
    }
    for (size_t i = 0; i < self->sidecar_count; i++) {
        const kei_import_sidecar *sidecar = &self->sidecars[i];
        if (sidecar->seen && (!sidecar->source || !sidecar->source->pinned))
            KEI_PUSH(&sightings, *sidecar->seen);
    }
    add_deleted(&self->record, &sightings);
    ke_error err;
    if (kei_import_record_save(&self->record, &sightings, &err) != KE_OK)
        warn_of_record(self, &err);
    kei_buffer_free(&sightings);
}

/* The whole ----------------------------------------------------------------------------------- */

static ke_status load_config(kei_importer *self, ke_error *err)
{
    const kei_config_request request = {
        .registry = self->request->registry,
        .source = self->request->source,
        .unpack = kei_unpack_pool,
        .user = (void *)self->request->cache,
        .messages = self->messages,
    };
    kei_path marker;
    if (kei_file_stat(kei_path_join(&marker, request.source, KEI_MARKER_FILE), NULL) ==
        KEI_FILE_REGULAR)
        return kei_fail(err, KE_ERR_CONFIG,
                        "%s: this is a cooked folder or a cache, not a source tree",
                        request.source);
    return kei_config_load(&self->config, &self->arena, &request, err);
}

/* A pack may bring a config, so each scan reads that again. */
static ke_status scan(kei_importer *self, ke_error *err)
{
    kei_tree_free(&self->tree);
    self->tree = (kei_tree){ 0 };
    const ke_status status = load_config(self, err);
    return status == KE_OK ? kei_tree_scan(&self->tree, &self->config, self->request->threads, err)
                           : status;
}

static ke_status prepare(kei_importer *self, ke_error *err)
{
    self->thread_arenas = KEI_NEW(&self->arena, kei_arena, self->request->threads);
    ke_status status = self->thread_arenas ? load_config(self, err) : kei_fail_memory(err);
    if (status != KE_OK)
        return status;
    open_record(self);
    status = kei_import_resume_pack(self, err);
    if (status == KE_OK)
        status = scan(self, err);
    if (status != KE_OK || !self->request->pack.path)
        return status;
    status = kei_import_pack(self, err);
    return status == KE_OK ? scan(self, err) : status;
}

static void release(kei_importer *self)
{
    for (unsigned i = 0; self->thread_arenas && i < self->request->threads; i++)
        kei_arena_free(&self->thread_arenas[i]);
    kei_import_record_close(&self->record);
    kei_table_free(&self->by_id);
    kei_table_free(&self->taken);
    kei_table_free(&self->swept);
    kei_buffer_free(&self->moves);
    kei_tree_free(&self->tree);
    kei_arena_free(&self->arena);
}

ke_status kei_import(const kei_import_request *request, size_t *sources, ke_error *err)
{
    void (*const steps[])(kei_importer *) = {
        write_first_config,          kei_import_inspect,
        kei_import_find_moves,       kei_import_assign_uuids,
        kei_import_move_sidecars,    kei_import_write_uuids,
        kei_import_settle_leftovers, kei_import_fix_references,
        kei_import_write_names,      save_record,
    };
    kei_importer self = { .request = request, .messages = request->messages };
    ke_status status = prepare(&self, err);
    for (size_t i = 0; status == KE_OK && i < KEI_COUNT(steps); i++) {
        steps[i](&self);
        if (self.out_of_memory)
            status = kei_fail_memory(err);
    }
    *sources = 0;
    for (size_t i = 0; i < self.source_count; i++)
        *sources += self.sources[i].pinned && self.sources[i].file->root == 0;
    release(&self);
    return status;
}
