/* All that a job learns from outside itself. Each query goes to the pipeline once, and is
 * recorded with the hash of its answer. */
#include "worker/job_state.h"

#include "base/glob.h"
#include "base/hash.h"
#include "base/name.h"
#include "base/text.h"
#include "state/probes.h"

#include <zstd.h>

static ke_bytes exchange(ke_job *job, kei_cooker_query_kind kind, ke_bytes text)
{
    kei_ipc_message *ipc = &job->ipc;
    ipc->bytes.size = 0;
    ipc->file_count = 0;
    kei_buffer_u8(&ipc->bytes, KEI_WORKER_QUERY);
    kei_buffer_u8(&ipc->bytes, (uint8_t)kind);
    kei_put_bytes(&ipc->bytes, text);
    if (!kei_ipc_send(job->parent, ipc) || !kei_ipc_receive(job->parent, ipc))
        kei_process_end();

    const size_t size = ipc->bytes.size;
    const ke_bytes result = { kei_arena_copy(&job->arena, ipc->bytes.data, size), size };
    if (kind < KEI_QUERY_DISK_PATH)
        kei_record_query(&job->record,
                         &(kei_cooker_query){ kind, text, kei_hash_of(result.data, size) });
    if ((kind != KEI_QUERY_FILE && kind != KEI_QUERY_OUTPUT) || size == 0)
        return result;
    kei_reader in = kei_reader_from(result);
    const kei_blob blob = kei_take_blob(&in);
    return kei_job_load(job, ipc->files[0], &blob, (const char *)text.data);
}

/* Gives the answer's strings; for a file, its contents. "None" has no data. */
static ke_bytes ask_with(ke_job *job, kei_cooker_query_kind kind, ke_bytes text)
{
    const uint64_t key = XXH3_64bits_withSeed(text.data, text.size, kind);
    const uint32_t known = kei_table_get(&job->asked, key);
    if (known != KEI_ABSENT && !job->results.failed)
        return KEI_ITEMS(&job->results, ke_bytes)[known];

    ke_bytes result = exchange(job, kind, text);
    if (job->ipc.bytes.size == 0)
        result.data = NULL;
    kei_table_add(&job->asked, key, (uint32_t)KEI_LENGTH(&job->results, ke_bytes));
    KEI_PUSH(&job->results, result);
    return result;
}

static ke_bytes ask(ke_job *job, kei_cooker_query_kind kind, const char *text)
{
    if (!text)
        return (ke_bytes){ 0 };
    return ask_with(job, kind, (ke_bytes){ (const uint8_t *)text, strlen(text) + 1 });
}

static const char *ask_string(ke_job *job, kei_cooker_query_kind kind, const char *text)
{
    return (const char *)ask(job, kind, text).data;
}

static ke_texts strings_of(ke_job *job, ke_bytes rest)
{
    const char **items = NULL;
    size_t count = 0;
    while (rest.size > 0) {
        items = kei_arena_grow(&job->arena, items, count, sizeof *items);
        items[count++] = kei_next_string(&rest);
    }
    return (ke_texts){ items, count };
}

static ke_texts ask_strings(ke_job *job, kei_cooker_query_kind kind, const char *text)
{
    return strings_of(job, ask(job, kind, text));
}

bool ke_job_is_used(ke_job *job)
{
    return ask(job, KEI_QUERY_IS_USED, "").data != NULL;
}

const char *ke_job_source_name(ke_job *job)
{
    return ask_string(job, KEI_QUERY_SOURCE_NAME, "");
}

const char *ke_job_extension(ke_job *job)
{
    return ask_string(job, KEI_QUERY_EXTENSION, "");
}

const char *ke_job_product_name(ke_job *job, const char *label)
{
    ke_bytes result = ask(job, KEI_QUERY_ASSET_NAME, "");
    const char *base = kei_next_string(&result);
    const char *outer = kei_next_string(&result);
    const char *inner = kei_job_label(job, label);
    return kei_name_labelled(&job->arena, base, kei_label_join(&job->arena, outer, inner));
}

void ke_job_select(ke_job *job, const char *label)
{
    job->selected = ask(job, KEI_QUERY_SETTINGS, label ? kei_job_label(job, label) : NULL);
}

bool ke_job_has_label_rules(ke_job *job, const char *kind)
{
    return ask(job, KEI_QUERY_LABEL_RULES, kind).data != NULL;
}

/* The length of the "pool:" that a canonical name starts with, or 0. */
static size_t pool_prefix_length(ke_job *job, const char *name)
{
    const size_t length = strcspn(name, ":/");
    if (name[length] != ':')
        return 0;
    const char *pool = kei_arena_copy(&job->arena, name, length);
    return kei_word_index(ask_string(job, KEI_QUERY_POOLS, ""), pool) >= 0 ? length + 1 : 0;
}

/* Joins `path` to the folder of `from`, or to its root, and stays within that root. */
static const char *join(ke_job *job, const char *from, const char *path, bool from_folder)
{
    const int prefix = (int)pool_prefix_length(job, from);
    const char *slash = from_folder ? strrchr(from, '/') : NULL;
    const size_t length = slash ? (size_t)(slash - from - prefix) : 0;
    const char *name =
        kei_name_join(&job->arena, kei_arena_copy(&job->arena, from + prefix, length), path);
    return name && prefix > 0 ? kei_arena_format(&job->arena, "%.*s%s", prefix, from, name) : name;
}

const char *ke_job_beside(ke_job *job, const char *from, const char *path)
{
    return path ? join(job, from ? from : ke_job_source_name(job), path, true) : NULL;
}

const char *ke_job_locate(ke_job *job, const char *from, const char *path)
{
    const char *folded = path ? kei_name_fold(&job->arena, path) : NULL;
    if (!folded)
        return NULL;
    const size_t prefix = pool_prefix_length(job, folded);
    if (prefix > 0)
        return join(job, folded, folded + prefix, false);
    const size_t dots = strspn(folded, ".");
    const bool relative = (dots == 1 || dots == 2) && (folded[dots] == '/' || folded[dots] == '\\');
    return join(job, from ? from : ke_job_source_name(job), folded, relative);
}

bool ke_job_read(ke_job *job, const char *name, ke_bytes *out)
{
    *out = ask(job, KEI_QUERY_FILE, name);
    return out->data != NULL;
}

bool ke_job_read_output(ke_job *job, const char *name, ke_bytes *out)
{
    *out = ask(job, KEI_QUERY_OUTPUT, name);
    return out->data != NULL;
}

bool ke_job_exists(ke_job *job, const char *name)
{
    return ask(job, KEI_QUERY_EXISTS, name).data != NULL;
}

static bool check_glob(ke_job *job, const char *pattern)
{
    kei_glob glob;
    ke_error err;
    if (kei_glob_compile(&job->arena, pattern, &glob, &err) == KE_OK)
        return true;
    ke_job_fail(job, NULL, &err);
    return false;
}

ke_texts ke_job_glob(ke_job *job, const char *pattern)
{
    return ask_strings(job, KEI_QUERY_GLOB, check_glob(job, pattern) ? pattern : NULL);
}

ke_texts ke_job_find_files(ke_job *job, const char *file_name)
{
    return ask_strings(job, KEI_QUERY_FIND_FILES, kei_name_fold(&job->arena, file_name));
}

static ke_bytes ask_three(ke_job *job, kei_cooker_query_kind kind, const char *first,
                          const char *second, const char *third)
{
    const char *text = kei_arena_format(&job->arena, "%s%c%s%c%s", first, 0, second, 0, third);
    const size_t size = strlen(first) + strlen(second) + strlen(third) + 3;
    return ask_with(job, kind, (ke_bytes){ (const uint8_t *)text, size });
}

ke_texts ke_job_glob_by_setting(ke_job *job, const char *pattern, const char *key,
                                const char *values)
{
    if (!check_glob(job, pattern))
        return (ke_texts){ 0 };
    return strings_of(job, ask_three(job, KEI_QUERY_GLOB_BY_SETTING, pattern, key, values));
}

static const char *next_or_null(ke_bytes *result)
{
    const char *text = kei_next_string(result);
    return *text ? text : NULL;
}

bool ke_job_find_title(ke_job *job, const char *from, const char *title, const char *extension,
                       ke_title_match *out)
{
    const char *folded = kei_name_fold(&job->arena, title);
    ke_bytes result = ask_three(job, KEI_QUERY_TITLE, folded ? folded : "", extension,
                                from ? from : ke_job_source_name(job));
    *out = (ke_title_match){ .name = next_or_null(&result) };
    out->tied_with = next_or_null(&result);
    out->suggestion = next_or_null(&result);
    return out->name != NULL;
}

static ke_bytes ask_reference(ke_job *job, const ke_reference *reference)
{
    return ask_three(job, KEI_QUERY_RESOLVE, reference->name ? reference->name : "",
                     reference->uuid ? reference->uuid : "", kei_job_label(job, reference->use));
}

bool ke_job_resolve(ke_job *job, const ke_reference *reference, ke_target *out)
{
    *out = (ke_target){ 0 };
    if (job->request.phase == KEI_PHASE_ANALYSE) {
        ke_job_error(job, NULL, "the %s cooker resolves a reference in analyse", job->cooker->name);
        return false;
    }
    ke_bytes result = ask_reference(job, reference);
    const char *name = kei_next_string(&result);
    if (!*name)
        return false;
    out->name = name;
    out->cooker = kei_next_string(&result);
    out->id = kei_name_id(out->name);
    return true;
}

void ke_job_explain_unresolved(ke_job *job, const ke_reference *reference, ke_unresolved *out)
{
    *out = (ke_unresolved){ 0 };
    ke_bytes result = ask_reference(job, reference);
    if (next_or_null(&result))
        return;
    out->absorbed_by = next_or_null(&result);
    out->absorbing_cooker = next_or_null(&result);
    out->nearest_declared = next_or_null(&result);
}

const char *ke_job_nearest(ke_job *job, const char *name)
{
    return ask_string(job, KEI_QUERY_NEAREST, name);
}

ke_texts ke_job_locales(ke_job *job, const char *wanted)
{
    return ask_strings(job, KEI_QUERY_LOCALES, wanted ? wanted : "");
}

/* The disk ------------------------------------------------------------------------------------- */

const char *ke_job_disk_path(ke_job *job, const char *name)
{
    return ask_string(job, KEI_QUERY_DISK_PATH, name ? name : "");
}

ke_texts ke_job_roots(ke_job *job)
{
    return ask_strings(job, KEI_QUERY_ROOTS, "");
}

/* `detail` is as kei_probe_kind says. */
static void probe(ke_job *job, kei_probe_kind kind, const char *path, ke_bytes detail)
{
    const size_t length = strlen(path);
    const size_t size = length + detail.size + 3;
    uint8_t *text = ke_job_alloc(job, size, 1);
    memcpy(text, path, length + 1);
    text[length + 1] = (uint8_t)kind;
    if (detail.size > 0)
        memcpy(text + length + 3, detail.data, detail.size);
    ask_with(job, KEI_QUERY_PROBE, (ke_bytes){ text, size });
}

void ke_job_depend_on_file(ke_job *job, const char *path)
{
    probe(job, KEI_PROBE_FILE, path, (ke_bytes){ 0 });
}

void ke_job_depend_on_files(ke_job *job, ke_texts paths)
{
    if (paths.count == 0)
        return;
    kei_buffer list = { 0 };
    for (size_t i = 0; i < paths.count; i++) {
        if (kei_path_is_absolute(paths.items[i]))
            kei_buffer_terminated(&list, paths.items[i]);
        else
            ke_job_depend_on_file(job, paths.items[i]);
    }
    const size_t room = ZSTD_compressBound(list.size);
    uint8_t *frame = ke_job_alloc(job, room, 1);
    const size_t size = ZSTD_compress(frame, room, list.data, list.size, ZSTD_CLEVEL_DEFAULT);
    if (list.failed || ZSTD_isError(size))
        ke_job_out_of_memory(job);
    kei_buffer_free(&list);
    probe(job, KEI_PROBE_FILES, "a file outside the tree", (ke_bytes){ frame, size });
}

void ke_job_depend_on_rare_libraries(ke_job *job)
{
    ask(job, KEI_QUERY_LIBRARIES, "");
}

void ke_job_depend_on_listing(ke_job *job, const char *path)
{
    probe(job, KEI_PROBE_LISTING, path, (ke_bytes){ 0 });
}

void ke_job_depend_on_program(ke_job *job, const char *name, const char *folder)
{
    const ke_bytes detail = { (const uint8_t *)folder, folder ? strlen(folder) + 1 : 0 };
    probe(job, KEI_PROBE_PROGRAM, name, detail);
}

void ke_job_depend_on_search_paths(ke_job *job)
{
    probe(job, KEI_PROBE_ENVIRONMENT, "the libraries' search path", (ke_bytes){ 0 });
}

void ke_job_depend_on_tree(ke_job *job, int64_t since)
{
    uint8_t detail[sizeof(uint64_t)];
    kei_store_u64(detail, (uint64_t)since);
    probe(job, KEI_PROBE_TREE, "the tree", (ke_bytes){ detail, sizeof detail });
}
