#include "project/config.h"

#include "base/hash.h"
#include "base/text.h"
#include "os/file.h"
#include "project/config_rules.h"
#include "project/profile.h"

#define TOP_KEYS "$schema ignore rules profiles pools bundles locales emit"

/* A root with no config has an empty one. */
static ke_status load_file(const kei_document *document, const kei_root *root, ke_bytes *out)
{
    kei_path path;
    kei_stamp stamp;
    const char *place =
        root->is_archive ? kei_path_join(&path, root->real_path, KEI_CONFIG_FILE) : document->path;
    *out = (ke_bytes){ 0 };
    if (kei_file_stat(place, &stamp) == KEI_FILE_MISSING)
        return KE_OK;
    if (kei_role_check_size(KEI_ROLE_PROJECT, stamp.size, document->err) != KE_OK) {
        kei_document_locate(document, NULL);
        return KE_ERR_CONFIG;
    }
    return kei_file_load(document->arena, place, out, document->err);
}

/* Older configs hold "defaults": 1, which means nothing. */
static ke_status check_top_key(const kei_document *document, const kei_json *member)
{
    if (strcmp(member->key, "defaults") != 0)
        return kei_document_expect_key(document, member, TOP_KEYS);
    if (member->kind == KEI_JSON_NUMBER)
        return KE_OK;
    return kei_document_fail(document, member,
                             "unknown key \"defaults\"; settings go inside the \"set\" of a rule "
                             "or a profile");
}

static ke_status read_document(kei_config *config, kei_document *document, const kei_root *root)
{
    kei_path path;
    document->path =
        kei_arena_string(document->arena, kei_root_shown_path(root, KEI_CONFIG_FILE, &path));
    if (!document->path)
        return kei_fail_memory(document->err);
    ke_bytes file;
    ke_status status = load_file(document, root, &file);
    if (status != KE_OK)
        return status;
    config->fingerprint = kei_hash_chain(config->fingerprint, file.data, file.size);
    status = kei_document_parse(document, file);
    if (status == KE_OK)
        status = kei_document_expect_object(document, document->root, NULL);
    KEI_JSON_EACH(member, document->root) {
        if (status == KE_OK)
            status = kei_document_recover(document, check_top_key(document, member));
    }
    return status;
}

/* Roots --------------------------------------------------------------------------------------- */

/* `unpacked` is the folder that holds the contents of `path`, where that is an archive. */
static ke_status add_root(kei_config *config, const char *prefix, const char *path,
                          const char *unpacked, ke_error *err)
{
    kei_path real;
    if (kei_path_resolve(&real, unpacked ? unpacked : path, err) != KE_OK)
        return KE_ERR_CONFIG;
    if (kei_file_stat(real.text, NULL) != KEI_FILE_FOLDER)
        return kei_fail(err, KE_ERR_CONFIG, "%s: not a folder", path);
    for (size_t i = 0; i < config->root_count; i++) {
        if (strcmp(config->roots[i].real_path, real.text) == 0)
            return kei_fail(err, KE_ERR_CONFIG, "%s: this folder is a root already", path);
    }
    kei_arena *arena = config->document.arena;
    config->roots[config->root_count++] = (kei_root){
        .prefix = prefix,
        .path = kei_arena_string(arena, path),
        .real_path = kei_arena_string(arena, real.text),
        .is_archive = unpacked != NULL,
    };
    config->fingerprint = kei_hash_chain_text(config->fingerprint, real.text);
    config->fingerprint = kei_hash_chain_text(config->fingerprint, path);
    return arena->failed ? kei_fail_memory(err) : KE_OK;
}

static ke_status check_pool(const kei_config *config, const kei_json *pool)
{
    const kei_document *document = &config->document;
    const size_t length = strspn(pool->key, "abcdefghijklmnopqrstuvwxyz0123456789_-");
    if (length < 2 || pool->key[length])
        return kei_document_fail(document, pool,
                                 "a pool's name is two or more of a-z, 0-9, _ and -");
    for (size_t i = 0; i < config->registry->count; i++) {
        const ke_cooker *cooker = &config->registry->cookers[i].desc;
        if (strcmp(cooker->name, pool->key) == 0 ||
            kei_word_index(cooker->other_types, pool->key) >= 0)
            return kei_document_fail(document, pool,
                                     "a pool may not take the name of the type \"%s\"", pool->key);
    }
    if (config->root_count == KEI_ROOT_LIMIT)
        return kei_document_fail(document, pool, "more than %d pools", KEI_ROOT_LIMIT - 1);
    return kei_document_expect(document, pool, KEI_JSON_STRING);
}

static ke_status add_pool(kei_config *config, const kei_config_request *request,
                          const kei_json *pool)
{
    kei_document document = config->document;
    kei_path path;
    const char *base = kei_path_is_absolute(pool->text) || strcmp(request->source, ".") == 0
                           ? ""
                           : request->source;
    kei_path_join(&path, base, pool->text);
    for (char *slash = path.text + strlen(base); (slash = strchr(slash, '\\'));)
        *slash = '/';

    const char *prefix = kei_arena_format(document.arena, "%s:", pool->key);
    config->pool_names = kei_arena_format(document.arena, "%s %s", config->pool_names, pool->key);
    ke_status status = document.arena->failed ? kei_fail_memory(document.err) : KE_OK;
    const char *unpacked = NULL;
    if (status == KE_OK && request->unpack && kei_file_stat(path.text, NULL) == KEI_FILE_REGULAR)
        status = request->unpack(request->user, path.text, document.arena, &unpacked, document.err);
    if (status == KE_OK)
        status = add_root(config, prefix, path.text, unpacked, document.err);
    if (status != KE_OK) {
        kei_document_locate(&document, pool);
        return KE_ERR_CONFIG;
    }
    kei_root *root = &config->roots[config->root_count - 1];
    document.root = NULL;
    status = read_document(config, &document, root);
    return status == KE_OK ? kei_config_read_rules(config, &document, root) : status;
}

static ke_status read_pools(kei_config *config, const kei_config_request *request)
{
    const kei_json *pools = kei_json_member(config->document.root, "pools");
    ke_status status = kei_document_expect_object(&config->document, pools, NULL);
    KEI_JSON_EACH(pool, pools) {
        if (status != KE_OK)
            break;
        status = check_pool(config, pool);
        if (status == KE_OK)
            status = add_pool(config, request, pool);
        status = kei_document_recover(&config->document, status);
    }
    return status;
}

/* The whole ----------------------------------------------------------------------------------- */

static ke_status read_overrides(kei_config *config, const kei_config_request *request)
{
    const kei_document *document = &config->document;
    ke_status status = KE_OK;
    for (size_t i = 0; status == KE_OK && i < request->setting_count; i++) {
        const char *pair = request->settings[i];
        config->fingerprint = kei_hash_chain_text(config->fingerprint, pair);
        if (kei_assign_pair(config->registry, document->arena, pair, &config->overrides,
                            document->err) != KE_OK) {
            kei_document_blame_option(document, "--set");
            status = kei_document_recover(document, KE_ERR_CONFIG);
        }
    }
    return status;
}

static ke_status read_sections(kei_config *config, const kei_config_request *request)
{
    const kei_document *document = &config->document;
    ke_status status = kei_document_recover(document, read_pools(config, request));
    if (status == KE_OK)
        status =
            kei_document_recover(document, kei_config_read_rules(config, document, config->roots));
    if (status == KE_OK)
        status = kei_document_recover(document, kei_profile_read(config));
    if (status == KE_OK)
        status = kei_document_recover(document, kei_locales_read(&config->locales, document));
    if (status == KE_OK)
        status = read_overrides(config, request);
    if (status == KE_OK && request->check_sections)
        request->check_sections(config);
    for (size_t i = 0; status == KE_OK && i < config->root_count; i++) {
        if (!kei_root_index_globs(&config->roots[i], document->arena))
            status = kei_fail_memory(document->err);
    }
    return status;
}

static int compare_errors(const void *first, const void *second)
{
    const ke_message *a = first;
    const ke_message *b = second;
    const int order = strcmp(a->path ? a->path : "", b->path ? b->path : "");
    if (order != 0)
        return order;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return strcmp(a->text, b->text);
}

/* The caller shows `err` after the messages, so it holds the last error; or else the first. */
static void report_errors(kei_document_errors *errors, kei_messages *messages, ke_error *err)
{
    kei_sort(errors->items, errors->count, sizeof *errors->items, compare_errors);
    const ke_message *error = errors->items;
    if (messages && errors->count == KEI_DOCUMENT_ERROR_LIMIT)
        kei_say(messages, (ke_message){ .severity = KE_SEVERITY_NOTE },
                "the config is read no further than its first %d errors", KEI_DOCUMENT_ERROR_LIMIT);
    for (; messages && error + 1 < errors->items + errors->count; error++)
        kei_say(messages, *error, "%s", error->text);
    kei_error_set(err, KE_ERR_CONFIG, "%s", error->text);
    if (error->path)
        kei_error_prefix(err, "%s", error->path);
    err->line = error->line;
    err->column = error->column;
}

ke_status kei_config_load(kei_config *config, kei_arena *arena, const kei_config_request *request,
                          ke_error *err)
{
    ke_error latest;
    kei_document_errors errors = { 0 };
    *config = (kei_config){
        .registry = request->registry,
        .document = { .arena = arena, .err = &latest, .errors = &errors },
        .pool_names = "",
        .profile = request->profile ? request->profile : "desktop",
    };
    config->fingerprint =
        kei_hash_chain_text(kei_registry_fingerprint(request->registry), config->profile);

    ke_status status = add_root(config, "", request->source, NULL, &latest);
    if (status == KE_OK)
        status = read_document(config, &config->document, config->roots);
    if (status == KE_OK)
        status = read_sections(config, request);
    config->document.err = NULL;
    config->document.errors = NULL;
    if (status == KE_OK && errors.count == 0)
        return KE_OK;
    if (errors.count > 0)
        report_errors(&errors, request->messages, &latest);
    latest.status = KE_ERR_CONFIG;
    if (err)
        *err = latest;
    return KE_ERR_CONFIG;
}

const kei_root *kei_config_root_of(const kei_config *config, const char *real_path)
{
    const kei_root *deepest = NULL;
    for (const kei_root *root = config->roots; root < config->roots + config->root_count; root++) {
        if (kei_path_is_within(real_path, root->real_path) &&
            (!deepest || kei_path_is_within(root->real_path, deepest->real_path)))
            deepest = root;
    }
    return deepest;
}

size_t kei_config_root_of_name(const kei_config *config, const char *name)
{
    for (size_t i = 1; i < config->root_count; i++) {
        if (kei_starts_with(name, config->roots[i].prefix))
            return i;
    }
    return 0;
}

bool kei_root_ignores(const kei_root *root, const char *name, bool is_folder)
{
    return kei_glob_index_ignores(&root->ignore_index, name, is_folder);
}

const char *kei_root_shown_path(const kei_root *root, const char *path, kei_path *out)
{
    return kei_path_join(out, *path && strcmp(root->path, ".") == 0 ? "" : root->path, path);
}
