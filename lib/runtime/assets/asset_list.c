/* Listing the assets under a prefix. The mounts are gone through twice: once to size the one block
 * that holds the list, and once to fill it. */
#include "runtime/assets/manager.h"

#include <stdlib.h>

typedef struct list_block {
    ke_asset_list list; /* first, for ke_asset_list_free */
    ke_allocator allocator;
    uint64_t size;
    ke_listed_asset items[]; /* and then their names */
} list_block;

typedef struct lister {
    ke_assets *assets;
    ke_type type;
    const char *prefix;
    size_t count;
    uint64_t text_size;
    ke_listed_asset *items; /* NULL the first time */
    char *text;
} lister;

static bool has_prefix(const char *name, const char *prefix)
{
    for (; *prefix; prefix++, name++) {
        if (*name != (*prefix == '\\' ? '/' : kei_ascii_lower(*prefix)))
            return false;
    }
    return true;
}

/* "title.de.png#x" becomes "title.png#x", and "licence.de" becomes "licence". A folder or a label
 * may have dots too, so the id tells which part is the tag. `out` has room for `name`. */
static void copy_without_locale(char *out, const char *name, ke_id base_id)
{
    for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
        const char *rest = dot + 1 + strcspn(dot + 1, ".#");
        memcpy(out, name, (size_t)(dot - name));
        memcpy(out + (dot - name), rest, strlen(rest) + 1);
        if (ke_id_of(out) == base_id)
            return;
    }
    memcpy(out, name, strlen(name) + 1);
}

/* What a load would find counts: another mount may have replaced the asset, or removed it. */
static void take(lister *l, const kei_found *listed, ke_id base_id)
{
    const ke_id id = base_id ? base_id : listed->item.entry.id;
    char *name = l->text + l->text_size;
    if (base_id)
        copy_without_locale(name, listed->name, base_id);
    else
        memcpy(name, listed->name, strlen(listed->name) + 1);
    if (!has_prefix(name, l->prefix))
        return;
    kei_found found;
    kei_mount *mount;
    ke_error ignored;
    const ke_status status = kei_mounts_find(l->assets, id, &found, &mount, &ignored);
    const ke_type type = kei_load_recipe_for(l->assets, status == KE_OK ? &found : listed).type;
    if (status == KE_ERR_NOT_FOUND || (l->type != KE_TYPE_ANY && type != l->type))
        return;
    l->items[l->count++] = (ke_listed_asset){ .id = id, .name = name, .type = type };
    l->text_size += strlen(name) + 1;
}

static ke_status visit_mount(lister *l, const kei_mount *mount, ke_error *err)
{
    for (size_t cursor = 0;;) {
        kei_found found = { 0 };
        ke_id base_id = 0;
        const ke_status status = mount->source->next(mount->self, &cursor, &found, &base_id, err);
        if (status != KE_OK)
            return status == KE_ERR_NOT_FOUND ? KE_OK : status;
        if (!found.name)
            return kei_fail(err, KE_ERR_UNSUPPORTED,
                            "assets cannot be listed: a mounted bundle has had its names stripped");
        if (!base_id && !has_prefix(found.name, l->prefix))
            continue;
        if (l->items) {
            take(l, &found, base_id);
        } else {
            l->count++;
            l->text_size += strlen(found.name) + 1;
        }
    }
}

static ke_status visit_mounts(lister *l, ke_error *err)
{
    ke_status status = KE_OK;
    for (const kei_mount *mount = l->assets->mounts; mount && status == KE_OK;
         mount = mount->below) {
        if (!mount->patched && mount->source->next)
            status = visit_mount(l, mount, err);
    }
    return status;
}

static int compare_listed(const void *first, const void *second)
{
    return strcmp(((const ke_listed_asset *)first)->name, ((const ke_listed_asset *)second)->name);
}

/* Gives how many are left. */
static size_t sort_without_repeats(ke_listed_asset *items, size_t count)
{
    qsort(items, count, sizeof *items, compare_listed);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || items[kept - 1].id != items[i].id)
            items[kept++] = items[i];
    }
    return kept;
}

static ke_asset_list *make_list(lister l, ke_error *err)
{
    lister sized = l;
    if (visit_mounts(&sized, err) != KE_OK)
        return NULL;
    const uint64_t size =
        sizeof(list_block) + (uint64_t)sized.count * sizeof *l.items + sized.text_size;
    list_block *block = kei_allocate(&l.assets->allocator, size);
    if (!block) {
        (void)kei_fail_memory(err);
        return NULL;
    }
    block->allocator = l.assets->allocator;
    block->size = size;
    l.items = block->items;
    l.text = (char *)(block->items + sized.count);
    if (visit_mounts(&l, err) != KE_OK) {
        ke_asset_list_free(&block->list);
        return NULL;
    }
    block->list = (ke_asset_list){ l.items, sort_without_repeats(l.items, l.count) };
    return &block->list;
}

ke_asset_list *ke_assets_list(ke_assets *assets, ke_type type, const char *prefix, ke_error *err)
{
    prefix = prefix ? prefix : "";
    while (prefix[0] == '.' && (prefix[1] == '/' || prefix[1] == '\\'))
        prefix += 2;
    ke_error cause;
    kei_assets_lock(assets);
    ke_asset_list *list =
        make_list((lister){ .assets = assets, .type = type, .prefix = prefix }, &cause);
    kei_assets_unlock(assets);
    if (!list && err)
        *err = cause;
    return list;
}

void ke_asset_list_free(ke_asset_list *list)
{
    if (!list)
        return;
    list_block *block = (list_block *)list;
    const ke_allocator allocator = block->allocator;
    kei_release(&allocator, block, block->size);
}
