#include "state/probes.h"

#include "base/hash.h"
#include "base/text.h"
#include "cache/fields.h"
#include "os/command.h"
#include "os/folder.h"
#include "os/listing.h"
#include "os/route.h"
#include "os/system.h"
#include "runtime/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

#define VERSION_CONTROL_FOLDERS ".git .hg .svn .jj"
#define LOADER_VARIABLES                                                                         \
    "LD_LIBRARY_PATH LD_PRELOAD PYTHONPATH PYTHONHOME PYENV_VERSION NODE_PATH PERL5LIB RUBYLIB " \
    "LUA_PATH CLASSPATH JAVA_HOME"
#define PATHS_LIMIT (64 << 20) /* bytes, in a probe of many files */

void kei_probes_free(kei_probes *probes)
{
    kei_arena_free(&probes->arena);
    kei_buffer_free(&probes->items);
    kei_table_free(&probes->by_path);
    kei_buffer_free(&probes->results);
    kei_table_free(&probes->by_request);
}

/* Checking ------------------------------------------------------------------------------------ */

static ke_hash hash_loader_variables(void)
{
    ke_hash hash = { { 0 } };
    const char *names = LOADER_VARIABLES;
    for (size_t length; (length = kei_word_length(&names)) > 0; names += length) {
        char name[32];
        snprintf(name, sizeof name, "%.*s", (int)length, names);
        const char *value = getenv(name);
        hash = kei_hash_chain_text(hash, value ? value : "");
    }
    return hash;
}

/* PATH is in no answer, but says which files a program's probe takes. */
static ke_hash hash_environment(void)
{
    return kei_hash_chain_text(hash_loader_variables(), kei_search_path());
}

bool kei_probe_holds(const kei_probe *probe)
{
    if (probe->kind == KEI_PROBE_ENVIRONMENT)
        return kei_hash_equal(probe->hash, hash_environment());
    kei_stamp stamp;
    if (kei_file_stat_link(probe->path, &stamp) != probe->found)
        return false;
    const bool same_stamp = kei_stamp_equal(&stamp, &probe->stamp);
    if (probe->found != KEI_FILE_FOLDER)
        return same_stamp || probe->found == KEI_FILE_SPECIAL;
    return probe->kind != KEI_PROBE_LISTING || (same_stamp && probe->stable) ||
           kei_hash_equal(kei_listing_hash(probe->path), probe->hash);
}

bool kei_probe_is_of_source(const kei_probe *probe, const kei_tree *tree)
{
    if (probe->found != KEI_FILE_REGULAR)
        return false;
    kei_arena arena = { 0 };
    const char *name = kei_tree_name_at(tree, &arena, probe->path);
    const bool is_known = name && kei_tree_find(tree, name);
    kei_arena_free(&arena);
    return is_known;
}

static kei_probe saved_probe(const kei_state *state, size_t index)
{
    const kei_state_probe *saved = &state->probes[index];
    return (kei_probe){
        .path = kei_state_string(state, saved->path),
        .kind = saved->kind,
        .found = saved->found,
        .stamp = saved->stamp,
        .hash = saved->hash,
        .stable = saved->stable,
    };
}

bool kei_probes_hold(const kei_state *state)
{
    for (size_t i = 0; i < state->probe_count; i++) {
        const kei_probe probe = saved_probe(state, i);
        if (!kei_probe_holds(&probe))
            return false;
    }
    return true;
}

/* The table ----------------------------------------------------------------------------------- */

static uint64_t key_of(kei_probe_kind kind, const char *path)
{
    return XXH3_64bits_withSeed(path, strlen(path), kind);
}

/* Under the lock. */
static void store(kei_probes *probes, kei_probe probe)
{
    const uint64_t key = key_of(probe.kind, probe.path);
    const uint32_t index = kei_table_get(&probes->by_path, key);
    if (index != KEI_ABSENT) {
        probe.path = KEI_ITEMS(&probes->items, kei_probe)[index].path;
        KEI_ITEMS(&probes->items, kei_probe)[index] = probe;
        return;
    }
    probe.path = kei_arena_string(&probes->arena, probe.path);
    if (!probe.path || !kei_buffer_reserve(&probes->items, sizeof probe))
        return;
    kei_table_add(&probes->by_path, key, (uint32_t)KEI_LENGTH(&probes->items, kei_probe));
    KEI_PUSH(&probes->items, probe);
}

/* The first to come brings in the last run's probes, whose stamps spare hashing. */
static void lock_table(kei_probes *probes)
{
    kei_mutex_lock(&probes->lock);
    for (size_t i = 0; !probes->restored && i < probes->state->probe_count; i++)
        store(probes, saved_probe(probes->state, i));
    probes->restored = true;
}

/* Zeroed where there is none. */
static kei_probe recall(kei_probes *probes, kei_probe_kind kind, const char *path)
{
    lock_table(probes);
    const uint32_t index = kei_table_get(&probes->by_path, key_of(kind, path));
    const kei_probe known =
        index == KEI_ABSENT ? (kei_probe){ 0 } : KEI_ITEMS(&probes->items, kei_probe)[index];
    kei_mutex_unlock(&probes->lock);
    return known;
}

/* False where memory ran out. */
static bool remember(kei_probes *probes, const kei_probe *probe)
{
    lock_table(probes);
    store(probes, *probe);
    const bool failed = probes->arena.failed || probes->items.failed || probes->by_path.failed;
    kei_mutex_unlock(&probes->lock);
    return !failed;
}

/* Taking probes ------------------------------------------------------------------------------- */

/* The probes for one answer, of which `hash` is the sum so far. */
typedef struct inquiry {
    kei_probes *probes;
    ke_hash hash;
    int64_t since;
    bool has_changed_since;
    ke_status status;
    ke_error *err;
} inquiry;

/* A file that cannot be read counts as empty. Of its mode, only what version control keeps counts.
 */
static ke_hash hash_contents(const kei_probe *probe)
{
    ke_hash hash = { { 0 } };
    kei_file_hash_whole(probe->path, &hash);
    return kei_is_program(probe->path) ? kei_hash_chain_text(hash, "executable") : hash;
}

static ke_hash hash_found(const kei_probe *probe)
{
    kei_path target;
    if (probe->kind == KEI_PROBE_LISTING)
        return kei_listing_hash(probe->path);
    if (probe->found == KEI_FILE_LINK && kei_path_read_link(&target, probe->path))
        return kei_hash_of(target.text, strlen(target.text));
    return probe->found == KEI_FILE_REGULAR ? hash_contents(probe) : (ke_hash){ { 0 } };
}

static void check_writers(inquiry *self, const kei_probe *probe)
{
    const char *path = probe->path;
    const kei_probes *probes = self->probes;
    if (!probes->is_being_written || !kei_probe_is_of_source(probe, probes->tree) ||
        !probes->is_being_written(probes->user, path))
        return;
    *self->probes->unstable = true;
    self->status = kei_fail(self->err, KE_ERR_BUSY, "%s is still being written", path);
}

static bool settle(const kei_probe *probe)
{
    if (probe->found != KEI_FILE_FOLDER)
        return kei_stamp_stabilise(&probe->stamp);
    /* File systems that keep whole seconds may fail to stamp a folder when it changes. */
    return probe->kind == KEI_PROBE_LISTING && probe->stamp.changed % KEI_SECOND != 0 &&
           kei_stamp_stabilise(&probe->stamp);
}

static kei_probe take(inquiry *self, kei_probe_kind kind, const char *path)
{
    const kei_probe known = recall(self->probes, kind, path);
    kei_probe probe = { .path = path, .kind = kind, .used = true };
    probe.found = kei_file_stat_link(path, &probe.stamp);
    if (known.stable && known.found == probe.found && kei_stamp_equal(&known.stamp, &probe.stamp)) {
        probe.stable = true;
        probe.hash = known.hash;
    } else {
        probe.stable = settle(&probe);
        probe.hash = hash_found(&probe);
        check_writers(self, &probe);
    }
    /* A task that had the earlier answer is out of date already. */
    if ((!probe.stable && probe.found != KEI_FILE_FOLDER) ||
        (known.used && (known.found != probe.found || !kei_hash_equal(known.hash, probe.hash))))
        *self->probes->unstable = true;
    if (self->status == KE_OK && !remember(self->probes, &probe))
        self->status = kei_fail_memory(self->err);
    return probe;
}

static kei_file_kind add(inquiry *self, kei_probe_kind kind, const char *path)
{
    const kei_probe probe = take(self, kind, path);
    const uint8_t found = (uint8_t)probe.found;
    if (!self->has_changed_since)
        self->has_changed_since = kei_stamp_is_since(&probe.stamp, self->since);
    self->hash = kei_hash_chain(self->hash, &found, sizeof found);
    self->hash = kei_hash_chain(self->hash, &probe.hash, sizeof probe.hash);
    return probe.found;
}

static void take_link(void *context, const char *path, kei_file_kind kind)
{
    if (kind == KEI_FILE_LINK)
        take(context, KEI_PROBE_FILE, path);
}

static void take_candidate(void *context, const char *path)
{
    kei_path real;
    kei_route_follow(&real, path, take_link, context);
    take(context, KEI_PROBE_FILE, real.text);
}

/* A root holds no link, so each `..` at the start of a path takes its last part off. */
static const char *absolute_path(kei_path *out, const char *root, const char *path)
{
    kei_path_join(out, kei_path_is_absolute(path) ? "" : root, "");
    for (; kei_starts_with(path, "../"); path += strlen("../"))
        kei_path_parent(out, out->text);
    return kei_path_join(out, out->text, strcmp(path, ".") == 0 ? "" : path);
}

static void add_program(inquiry *self, const char *root, const char *name, const char *home)
{
    kei_path path;
    kei_path real;
    if (!kei_program_find(&path, name, root, take_candidate, self))
        return;
    kei_route_follow(&real, path.text, NULL, NULL);
    add(self, KEI_PROBE_FILE, real.text);
    kei_route_follow(&real, kei_path_parent(&path, path.text), NULL, NULL);
    if (*home && strcmp(real.text, absolute_path(&path, root, home)) != 0)
        self->hash = kei_hash_chain_text(self->hash, real.text);
}

static void add_environment(inquiry *self)
{
    self->hash = hash_loader_variables();
    const kei_probe probe = { "", KEI_PROBE_ENVIRONMENT, .hash = hash_environment(), .used = true };
    if (!remember(self->probes, &probe))
        self->status = kei_fail_memory(self->err);
}

static void add_files(inquiry *self, ke_bytes frame)
{
    kei_arena arena = { 0 };
    const unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);
    uint8_t *paths = size <= PATHS_LIMIT ? kei_arena_alloc(&arena, size + 1, 1) : NULL;
    if (paths && ZSTD_decompress(paths, size, frame.data, frame.size) == size) {
        for (ke_bytes rest = { paths, size + 1 }; rest.size > 1;)
            add(self, KEI_PROBE_FILE, kei_next_string(&rest));
    } else {
        self->status = kei_fail_memory(self->err);
    }
    kei_arena_free(&arena);
}

/* A link to a file is followed wherever it leads, and one to a folder is not. */
static void add_entry_of_tree(inquiry *self, const char *path, kei_arena *arena,
                              kei_buffer *folders)
{
    kei_path real;
    const kei_file_kind found = add(self, KEI_PROBE_FILE, path);
    if (found == KEI_FILE_LINK && kei_path_resolve(&real, path, NULL) == KE_OK)
        add(self, KEI_PROBE_FILE, real.text);
    if (found != KEI_FILE_FOLDER ||
        kei_word_index(VERSION_CONTROL_FOLDERS, kei_path_file_name(path)) >= 0)
        return;
    const char *copy = kei_arena_string(arena, path);
    if (copy)
        KEI_PUSH(folders, copy);
}

static void add_tree(inquiry *self)
{
    const kei_config *config = self->probes->tree->config;
    kei_arena arena = { 0 };
    kei_buffer folders = { 0 };
    for (size_t i = 0; i < config->root_count; i++)
        KEI_PUSH(&folders, config->roots[i].real_path);
    for (size_t f = 0; f < KEI_LENGTH(&folders, const char *); f++) {
        const char *folder = KEI_ITEMS(&folders, const char *)[f];
        add(self, KEI_PROBE_LISTING, folder);
        kei_folder_listing entries = kei_folder_listing_read(folder);
        for (size_t i = 0; i < KEI_LENGTH(&entries.names, const char *); i++) {
            kei_path path;
            kei_path_join(&path, folder, KEI_ITEMS(&entries.names, const char *)[i]);
            add_entry_of_tree(self, path.text, &arena, &folders);
        }
        kei_folder_listing_free(&entries);
    }
    if (arena.failed || folders.failed)
        self->status = kei_fail_memory(self->err);
    kei_buffer_free(&folders);
    kei_arena_free(&arena);
}

/* Most answers are asked for by many tasks, and a program's or the tree's takes many probes. */
static bool recall_query(kei_probes *probes, uint64_t key, ke_hash *out)
{
    kei_mutex_lock(&probes->lock);
    const uint32_t index = kei_table_get(&probes->by_request, key);
    if (index != KEI_ABSENT)
        *out = KEI_ITEMS(&probes->results, ke_hash)[index];
    kei_mutex_unlock(&probes->lock);
    return index != KEI_ABSENT;
}

static void remember_query(kei_probes *probes, uint64_t key, ke_hash result)
{
    kei_mutex_lock(&probes->lock);
    const uint32_t next = (uint32_t)KEI_LENGTH(&probes->results, ke_hash);
    if (kei_buffer_reserve(&probes->results, sizeof result)) {
        const uint32_t index = kei_table_add(&probes->by_request, key, next);
        if (index == KEI_ABSENT)
            KEI_PUSH(&probes->results, result);
        else
            KEI_ITEMS(&probes->results, ke_hash)[index] = result;
    }
    kei_mutex_unlock(&probes->lock);
}

/* A result that saw the tree change gets an answer that is never given again. */
static ke_hash tree_query(const inquiry *self)
{
    if (!self->has_changed_since)
        return self->hash;
    *self->probes->unstable = true;
    self->probes->must_run_again = true;
    return kei_hash_chain(self->hash, &self->since, sizeof self->since);
}

ke_status kei_probes_query(kei_probes *probes, size_t root, ke_bytes query, bool afresh,
                           kei_buffer *result, ke_error *err)
{
    const char *folder = probes->tree->config->roots[root].real_path;
    ke_bytes detail = query;
    const char *name = kei_next_string(&detail);
    const kei_probe_kind kind = (kei_probe_kind)*kei_next_string(&detail);
    const size_t telling = query.size - (kind == KEI_PROBE_TREE ? detail.size : 0);
    const uint64_t key = XXH3_64bits_withSeed(query.data, telling, root);
    inquiry self = { .probes = probes, .since = INT64_MAX, .err = err };
    if (!afresh && recall_query(probes, key, &self.hash)) {
        KEI_PUSH(result, self.hash);
        return KE_OK;
    }

    kei_path path;
    if (kind == KEI_PROBE_TREE && afresh && detail.size == sizeof self.since)
        self.since = (int64_t)kei_load_u64(detail.data);
    if (kind == KEI_PROBE_TREE)
        add_tree(&self);
    else if (kind == KEI_PROBE_FILES)
        add_files(&self, detail);
    else if (kind == KEI_PROBE_PROGRAM)
        add_program(&self, folder, name, kei_next_string(&detail));
    else if (kind == KEI_PROBE_ENVIRONMENT)
        add_environment(&self);
    else
        add(&self, kind == KEI_PROBE_LISTING ? kind : KEI_PROBE_FILE,
            absolute_path(&path, folder, name));
    if (self.status == KE_OK)
        remember_query(probes, key, self.hash);
    const ke_hash hash = tree_query(&self);
    KEI_PUSH(result, hash);
    return self.status;
}
