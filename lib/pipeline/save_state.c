#include "pipeline/save_state.h"

#include "base/hash.h"
#include "base/text.h"
#include "graph/contents.h"
#include "graph/outline.h"
#include "graph/steps.h"
#include "graph/task.h"

enum {
    FLUSH_SIZE = 256 << 10
};

typedef struct writer {
    const kei_graph *graph;
    const kei_store *store;
    const kei_build *build;
    kei_temp_file temp_file;
    kei_hasher body;
    uint64_t flushed; /* the offset in the file at which `out` starts */
    ke_status status;
    ke_error *err;
    kei_buffer out;
    kei_buffer heap;
    kei_state_header header;
} writer;

static void write_out(writer *self, kei_buffer *bytes)
{
    if (self->status == KE_OK && bytes->failed)
        self->status = kei_fail_memory(self->err);
    if (self->status == KE_OK)
        self->status = kei_file_write_at(&self->temp_file.file, self->flushed, bytes->data,
                                         bytes->size, self->err);
    kei_hasher_add(&self->body, bytes->data, bytes->size);
    self->flushed += bytes->size;
    bytes->size = 0;
}

static void put(writer *self, const void *data, size_t size)
{
    kei_buffer_append(&self->out, data, size);
    if (self->out.size >= FLUSH_SIZE)
        write_out(self, &self->out);
}

static uint64_t add_string(writer *self, const char *text)
{
    const uint64_t offset = self->heap.size;
    kei_buffer_terminated(&self->heap, text);
    return offset;
}

static void put_folders(writer *self)
{
    const kei_tree *tree = &self->graph->sources->tree;
    for (const kei_tree_folder *folder = tree->folders; folder < tree->folders + tree->folder_count;
         folder++) {
        kei_state_folder saved = {
            .real_path = add_string(self, folder->real_path),
            .stamp = folder->stamp,
            .first_file = folder->first_file,
            .file_count = folder->file_count,
            .marked = folder->marked,
        };
        saved.subfolders = self->heap.size;
        kei_buffer_append(&self->heap, folder->subfolders.data, folder->subfolders.size);
        add_string(self, "");
        put(self, &saved, sizeof saved);
    }
}

kei_state_file kei_state_file_of(const kei_sources *sources, const kei_tree_file *file)
{
    const kei_content *content = kei_content_of(sources, file);
    kei_state_file saved = { .id = file->id, .stamp = file->stamp };
    if (content->known && content->stable)
        saved.hash = content->hash;
    if (content->screened) {
        saved.role_rules = KEI_ROLE_RULES_VERSION;
        saved.role = content->role;
    }
    return saved;
}

static void put_files(writer *self)
{
    const kei_sources *sources = self->graph->sources;
    for (size_t i = 0; i < sources->tree.file_count; i++) {
        const kei_tree_file *file = &sources->tree.files[i];
        kei_state_file saved = kei_state_file_of(sources, file);
        saved.entry_name = add_string(self, kei_tree_entry_name(&sources->tree, file));
        put(self, &saved, sizeof saved);
    }
}

static void put_probes(writer *self)
{
    const kei_buffer *probes = &self->graph->sources->probes.items;
    for (size_t i = 0; i < KEI_LENGTH(probes, kei_probe); i++) {
        const kei_probe *probe = &KEI_ITEMS(probes, kei_probe)[i];
        if (!probe->used)
            continue;
        const kei_state_probe saved = {
            .path = add_string(self, probe->path),
            .stamp = probe->stamp,
            .hash = probe->hash,
            .kind = (uint16_t)probe->kind,
            .found = (uint16_t)probe->found,
            .stable = probe->stable,
        };
        put(self, &saved, sizeof saved);
    }
}

kei_state_task kei_state_task_of(const kei_task *task, kei_buffer *heap, uint64_t heap_offset)
{
    kei_state_task saved = { .id = kei_task_id(task),
                             .steps = heap_offset + heap->size,
                             .stale = task->outcome == KEI_OUTCOME_FAILED,
                             .source_size = task->file->stamp.size };
    const kei_sidecar *sidecar = kei_task_extras_of(task)->sidecar;
    saved.has_plain_sidecar =
        sidecar && sidecar->has_uuid && !sidecar->is_adjusted && sidecar->settings.count == 0;
    if (saved.has_plain_sidecar)
        saved.uuid = sidecar->uuid;
    kei_steps_put(task, heap);
    saved.steps_size = (uint32_t)(heap_offset + heap->size - saved.steps);
    for (const kei_step *step = task->steps[KEI_PHASE_COOK]; step; step = step->next)
        saved.cook_time += step->record ? step->record->cook_time : 0;
    return saved;
}

static void put_tasks(writer *self)
{
    for (size_t i = 0; i < KEI_TASK_COUNT(self->graph); i++) {
        const kei_state_task saved = kei_state_task_of(KEI_TASKS(self->graph)[i], &self->heap, 0);
        put(self, &saved, sizeof saved);
    }
}

static void put_heap(writer *self)
{
    add_string(self, "");
    kei_buffer_align(&self->heap, 8);
    write_out(self, &self->out);
    write_out(self, &self->heap);
}

/* Gives its offset. */
static uint64_t start_section(writer *self)
{
    kei_buffer_extend(&self->out, -(self->flushed + self->out.size) % 8);
    return self->flushed + self->out.size;
}

static kei_state_span section(writer *self, void (*put_section)(writer *self))
{
    const uint64_t offset = start_section(self);
    put_section(self);
    return (kei_state_span){ offset, self->flushed + self->out.size - offset };
}

static kei_state_span section_of(writer *self, ke_bytes bytes)
{
    const uint64_t offset = start_section(self);
    put(self, bytes.data, bytes.size);
    return (kei_state_span){ offset, bytes.size };
}

void kei_state_stamp_indexes(kei_state_header *header, const char *cooked_folder)
{
    kei_path path;
    kei_file_stat(kei_path_join(&path, cooked_folder, KEI_MANIFEST_FILE), &header->manifest);
    kei_file_stat(kei_path_join(&path, cooked_folder, KEB_CATALOG_FILE), &header->catalog);
}

static kei_state_header describe_run(const kei_graph *graph, const kei_build *build, ke_hash inputs,
                                     ke_hash signature)
{
    const kei_sources *sources = graph->sources;
    const ke_cook_summary *summary = &build->summary;
    kei_state_header header = {
        .inputs = inputs,
        .signature = signature,
        .names_key = sources->tree.names_key,
        .listed = sources->tree.stable,
        .stable = !sources->unstable && summary->failed == 0,
        .sources = summary->cooked + summary->cached + summary->unchanged,
        .skipped = summary->skipped,
        .absorbed = summary->absorbed,
        .assets = summary->assets,
        .bytes = summary->bytes,
    };
    memcpy(header.magic, KEI_STATE_MAGIC, sizeof header.magic);
    header.amendable = header.listed && header.stable && !kei_outputs_have_messages(graph);
    kei_state_stamp_indexes(&header, build->cooked.folder);
    return header;
}

static void put_sections(writer *self)
{
    kei_hasher_start(&self->body);
    self->flushed = sizeof self->header;
    self->header.folders = section(self, put_folders);
    self->header.files = section(self, put_files);
    self->header.probes = section(self, put_probes);
    self->header.tasks = section(self, put_tasks);
    for (size_t i = 0; i < KEI_BUCKET_COUNT; i++) {
        const kei_bucket *bucket = &self->store->buckets[i];
        self->header.buckets[i].stamp = bucket->stamp;
        self->header.buckets[i].outputs = section_of(self, kei_buffer_bytes(&bucket->outputs));
    }
    self->header.edges = section_of(self, self->build->edges);
    self->header.extensions = section_of(self, self->build->extensions);
    self->header.warnings = section_of(self, self->build->warnings);
    self->header.heap = section(self, put_heap);
    self->header.size = self->flushed;
    self->header.checksum = kei_state_checksum(&self->header, kei_hasher_result(&self->body));
    kei_buffer_free(&self->out);
    kei_buffer_free(&self->heap);
}

ke_status kei_state_save(kei_saved_state *saved, const kei_graph *graph, const kei_build *build,
                         const kei_store *store, ke_hash inputs, ke_hash signature, ke_error *err)
{
    const ke_hash old_checksum = saved->tail.checksum;
    *saved = (kei_saved_state){ 0 };
    writer self = {
        .graph = graph,
        .store = store,
        .build = build,
        .err = err,
        .header = describe_run(graph, build, inputs, signature),
    };
    if (kei_temp_file_start(&self.temp_file, build->cooked.folder, err) != KE_OK)
        return KE_ERR_IO;
    kei_path path;
    self.temp_file.file.path = kei_path_join(&path, build->cooked.folder, KEI_STATE_FILE);
    put_sections(&self);

    const bool is_new = !kei_hash_equal(old_checksum, self.header.checksum);
    ke_status status = self.status;
    if (status == KE_OK && is_new)
        status = kei_file_write_at(&self.temp_file.file, 0, &self.header, sizeof self.header, err);
    if (status == KE_OK && is_new)
        status = kei_temp_file_publish(&self.temp_file, path.text, err);
    kei_temp_file_discard(&self.temp_file);
    if (status != KE_OK)
        return status;
    saved->header = self.header;
    saved->tail = (kei_state_tail){ .size = self.header.size, .checksum = self.header.checksum };
    kei_file_stat(path.text, &saved->tail.stamp);
    return KE_OK;
}
