#include "import/importer.h"

#include "base/name.h"
#include "base/text.h"
#include "os/folder.h"
#include "os/system.h"
#include "project/rules.h"
#include "runtime/bytes.h"

enum {
    SHARE = 256
};

void kei_import_report(const kei_importer *self, kei_change_kind kind, const char *path,
                       const char *from)
{
    self->request->on_change(self->request->user, &(kei_change){ kind, path, from });
}

kei_import_source *kei_import_find(const kei_importer *self, const char *name)
{
    const uint32_t index = kei_table_get(&self->by_id, kei_name_id(name));
    return index == KEI_ABSENT ? NULL : &self->sources[index];
}

const char *kei_import_former_name(const kei_import_source *source)
{
    const char *name = source->sidecar && !source->original ? source->sidecar->content.name : NULL;
    return name && source->file->root == 0 && strcmp(name, source->file->name) != 0 ? name : NULL;
}

const kei_cooker *kei_import_cooker_of(const kei_importer *self, const kei_import_source *source)
{
    const kei_tree_file *file = source->file;
    kei_subject subject = kei_subject_of_file(&self->config, file->root, file->name);
    subject.sidecar = source->sidecar ? &source->sidecar->content.settings : NULL;
    const char *general[KEI_GENERAL_SETTING_COUNT];
    kei_rules_apply(&self->config, &subject, NULL, general);
    if (strcmp(general[KEI_SETTING_TYPE], "auto") != 0)
        return kei_registry_find(self->config.registry, general[KEI_SETTING_TYPE]);
    return kei_registry_for_extension(self->config.registry, kei_path_extension(subject.source));
}

typedef struct shared_work {
    kei_importer *importer;
    size_t count;
    kei_import_work *work;
} shared_work;

static void do_share(void *context, size_t share, unsigned thread)
{
    const shared_work *all = context;
    const size_t end = KEI_MIN((share + 1) * SHARE, all->count);
    for (size_t i = share * SHARE; i < end; i++)
        all->work(all->importer, i, &all->importer->thread_arenas[thread]);
}

void kei_import_each(kei_importer *self, size_t count, kei_import_work *work)
{
    shared_work all = { self, count, work };
    kei_parallel(self->request->threads, (count + SHARE - 1) / SHARE, do_share, &all);
    for (unsigned i = 0; i < self->request->threads; i++)
        self->out_of_memory |= self->thread_arenas[i].failed;
}

kei_import_fault kei_import_fault_of(kei_arena *arena, const char *path, const ke_error *err)
{
    const char *cause = kei_arena_string(arena, kei_error_cause(err, path));
    return (kei_import_fault){ cause ? cause : "out of memory", err->line, err->column };
}

void kei_import_report_fault(const kei_importer *self, const char *path, kei_import_fault fault)
{
    const ke_message at = { KE_SEVERITY_ERROR, path, fault.line, fault.column, NULL };
    kei_say(self->messages, at, "%s", fault.cause);
}

void kei_import_sweep_beside(kei_importer *self, const char *path)
{
    kei_path folder;
    kei_path_parent(&folder, path);
    if (!self->request->dry_run &&
        kei_table_add(&self->swept, kei_name_id(folder.text), 0) == KEI_ABSENT)
        kei_folder_remove_temp_files(folder.text);
}

void kei_import_hash(const kei_importer *self, kei_import_source *source, const kei_stamp *stamp)
{
    const kei_sighting *seen = kei_import_record_at(&self->record, source->file->id);
    source->stamp = *stamp;
    if (seen && kei_stamp_equal(&seen->stamp, stamp)) {
        source->hash = seen->hash;
        return;
    }
    if (!kei_stamp_stabilise(stamp))
        source->stamp.changed = 0; /* so that the next run reads it again */
    kei_path path;
    if (!kei_file_hash_whole(kei_tree_real_path(&self->tree, source->file, &path), &source->hash))
        source->stamp = (kei_stamp){ 0 };
}
