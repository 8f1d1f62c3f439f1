#include "project/config.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "project/profile.h"

#define TOP_KEYS "$schema defaults ignore rules profiles pools bundles locales emit"
#define LATEST_DEFAULTS 1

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
    return status == KE_OK ? kei_document_expect_object(document, document->root, TOP_KEYS)
                           : status;
}

static ke_status check_defaults(const kei_document *document)
{
    const kei_json *defaults = kei_json_member(document->root, "defaults");
    if (defaults && defaults->kind == KEI_JSON_OBJECT)
        return kei_document_fail(document, defaults,
                                 "\"defaults\" is the edition of the built-in ones; settings go "
                                 "inside the \"set\" of a rule or a profile");
    double edition = LATEST_DEFAULTS;
    if (defaults &&
        (defaults->kind != KEI_JSON_NUMBER || !kei_parse_number(defaults->text, &edition)))
        edition = 0;
    if (edition != LATEST_DEFAULTS)
        return kei_document_fail(document, defaults,
                                 "this version of ke-assets knows only \"defaults\": %d",
                                 LATEST_DEFAULTS);
    return KE_OK;
}

/* Rules --------------------------------------------------------------------------------------- */

/* A glob that starts with "pool:" belongs to that pool, and loses the prefix. */
static kei_root *root_of_glob(kei_config *config, kei_root *home, kei_glob *glob)
{
    if (home != config->roots)
        return home;
    kei_root *root = &config->roots[kei_config_root_of_name(config, glob->pattern)];
    glob->pattern += strlen(root->prefix);
    return root;
}

static bool append_glob(kei_arena *arena, kei_glob **globs, size_t *count, kei_glob glob)
{
    *globs = kei_arena_grow(arena, *globs, *count, sizeof glob);
    if (*globs)
        (*globs)[(*count)++] = glob;
    return *globs != NULL;
}

static ke_status read_ignored(kei_config *config, const kei_document *document, kei_root *home)
{
    kei_glob *globs = NULL;
    size_t count = 0;
    const kei_json *list = kei_json_member(document->root, "ignore");
    const ke_status status = kei_document_globs(document, list, &globs, &count);
    for (size_t i = 0; status == KE_OK && i < count; i++) {
        kei_root *root = root_of_glob(config, home, &globs[i]);
        if (!append_glob(document->arena, &root->ignored, &root->ignored_count, globs[i]))
            return kei_fail_memory(document->err);
    }
    return status;
}

/* Gives each root the part of the rule that concerns it. */
static bool share_rule(kei_config *config, kei_arena *arena, kei_root *home, const kei_rule *rule)
{
    kei_rule *shares[KEI_ROOT_LIMIT] = { 0 };
    for (size_t i = 0; i < rule->glob_count; i++) {
        kei_root *root = root_of_glob(config, home, &rule->globs[i]);
        kei_rule **share = &shares[root - config->roots];
        if (!*share) {
            root->rules = kei_arena_grow(arena, root->rules, root->rule_count, sizeof *rule);
            if (!root->rules)
                return false;
            *share = &root->rules[root->rule_count++];
            (*share)->settings = rule->settings;
            (*share)->match = rule->match;
        }
        if (!append_glob(arena, &(*share)->globs, &(*share)->glob_count, rule->globs[i]))
            return false;
    }
    return true;
}

static ke_status read_rule(kei_config *config, const kei_document *document, kei_root *home,
                           const kei_json *object)
{
    const kei_json *match = kei_json_member(object, "match");
    const kei_json *set = kei_json_member(object, "set");
    kei_rule rule = { .match = home == config->roots ? match : NULL };
    const kei_json *profile = kei_json_member(object, "profile");
    if (profile)
        return kei_document_fail(document, profile,
                                 "a rule holds in every profile, and wins over it; to overrule it "
                                 "for one build, use --set");
    ke_status status = kei_document_expect_object(document, object, "match set");
    if (status == KE_OK && (!match || !set))
        status = kei_document_fail(document, object, "a rule needs \"match\" and \"set\"");
    if (status == KE_OK)
        status = kei_document_globs(document, match, &rule.globs, &rule.glob_count);
    if (status == KE_OK)
        status = kei_document_asset_settings(document, config->registry, set, &rule.settings);
    if (status != KE_OK)
        return status;
    return share_rule(config, document->arena, home, &rule) ? KE_OK
                                                            : kei_fail_memory(document->err);
}

static ke_status read_rules(kei_config *config, const kei_document *document, kei_root *home)
{
    const kei_json *rules = kei_json_member(document->root, "rules");
    ke_status status = check_defaults(document);
    if (status == KE_OK)
        status = read_ignored(config, document, home);
    if (status == KE_OK)
        status = kei_document_expect(document, rules, KEI_JSON_ARRAY);
    KEI_JSON_EACH(rule, rules) {
        if (status == KE_OK)
            status = read_rule(config, document, home, rule);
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
    const char *base =
        pool->text[0] == '/' || strcmp(request->source, ".") == 0 ? "" : request->source;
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
    status = read_document(config, &document, root);
    return status == KE_OK ? read_rules(config, &document, root) : status;
}

static ke_status read_pools(kei_config *config, const kei_config_request *request)
{
    const kei_json *pools = kei_json_member(config->document.root, "pools");
    ke_status status = kei_document_expect_object(&config->document, pools, NULL);
    KEI_JSON_EACH(pool, pools) {
        if (status == KE_OK)
            status = check_pool(config, pool);
        if (status == KE_OK)
            status = add_pool(config, request, pool);
    }
    return status;
}

/* The whole ----------------------------------------------------------------------------------- */

static ke_status read_overrides(kei_config *config, const kei_config_request *request,
                                ke_error *err)
{
    for (size_t i = 0; i < request->setting_count; i++) {
        const char *pair = request->settings[i];
        if (kei_assign_pair(config->registry, config->document.arena, pair, &config->overrides,
                            err) != KE_OK) {
            kei_error_prefix(err, "--set");
            return KE_ERR_CONFIG;
        }
        config->fingerprint = kei_hash_chain_text(config->fingerprint, pair);
    }
    return KE_OK;
}

ke_status kei_config_load(kei_config *config, kei_arena *arena, const kei_config_request *request,
                          ke_error *err)
{
    *config = (kei_config){
        .registry = request->registry,
        .document = { .arena = arena, .err = err },
        .pool_names = "",
        .profile = request->profile ? request->profile : "desktop",
    };
    config->fingerprint =
        kei_hash_chain_text(kei_registry_fingerprint(request->registry), config->profile);

    ke_status status = add_root(config, "", request->source, NULL, err);
    if (status == KE_OK)
        status = read_document(config, &config->document, config->roots);
    if (status == KE_OK)
        status = read_pools(config, request);
    if (status == KE_OK)
        status = read_rules(config, &config->document, config->roots);
    if (status == KE_OK)
        status = kei_profile_read(config);
    if (status == KE_OK)
        status = kei_locales_read(&config->locales, &config->document);
    if (status == KE_OK)
        status = read_overrides(config, request, err);
    config->document.err = NULL;
    if (status == KE_OK)
        return KE_OK;
    if (err)
        err->status = KE_ERR_CONFIG;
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

const char *kei_root_shown_path(const kei_root *root, const char *path, kei_path *out)
{
    return kei_path_join(out, *path && strcmp(root->path, ".") == 0 ? "" : root->path, path);
}
