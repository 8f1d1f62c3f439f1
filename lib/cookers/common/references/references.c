/* From what a file says to the asset that it means. */
#include "cookers/common/references/references.h"

#include "base/hash.h"
#include "base/name.h"
#include "base/table.h"
#include "base/uuid.h"

#include <stdlib.h>
#include <string.h>

const char *kei_load_mode_word(ke_load_mode load)
{
    static const char *const words[] = { "preload", "queue", "none" };
    return words[load];
}

void kei_references_add(ke_job *job, kei_references *references, const kei_reference *reference)
{
    references->items =
        kei_arena_grow(kei_job_arena(job), references->items, references->count, sizeof *reference);
    references->items[references->count++] = *reference;
}

static int compare_offset(const void *wanted, const void *reference)
{
    const uint32_t a = *(const uint32_t *)wanted;
    const uint32_t b = ((const kei_reference *)reference)->offset;
    return (a > b) - (a < b);
}

kei_reference *kei_references_at(const kei_references *references, uint32_t offset)
{
    if (references->count == 0)
        return NULL;
    return bsearch(&offset, references->items, references->count, sizeof *references->items,
                   compare_offset);
}

const char *kei_reference_label(ke_job *job, const kei_reference *reference)
{
    if (!reference->color_key)
        return reference->use;
    return kei_arena_format(kei_job_arena(job), "%s-%s", reference->use, reference->color_key);
}

/* A UUID is enough, where the path beside it is empty or leads nowhere. */
static ke_reference reference_of(ke_job *job, const kei_reference *reference)
{
    return (ke_reference){ .name = reference->name,
                           .uuid = reference->uuid,
                           .use = kei_reference_label(job, reference) };
}

/* Whether the path, without the UUID, means an asset or a file. */
static bool path_leads_somewhere(ke_job *job, const kei_reference *reference)
{
    ke_target target;
    return reference->name &&
           (ke_job_resolve(job, &(ke_reference){ .name = reference->name }, &target) ||
            ke_job_exists(job, reference->name));
}

bool kei_reference_find(ke_job *job, const kei_reference *reference, ke_target *target)
{
    const ke_reference wanted = reference_of(job, reference);
    if ((!reference->name && !reference->uuid) || !ke_job_resolve(job, &wanted, target))
        return false;
    /* A reference in a base or a nested prefab has its warning from that file's own cook. */
    if (reference->uuid && reference->name && !reference->place.file &&
        strcmp(reference->name, target->name) != 0 && path_leads_somewhere(job, reference))
        ke_job_warning(job, &reference->place, KEI_UUID_MISMATCH_ADVICE, reference->name,
                       target->name);
    return true;
}

/* The usual mistakes are a path meant from the file's folder, a moved file and a typing error. */
static const char *likeliest_target(ke_job *job, const kei_reference *reference)
{
    const char *beside = ke_job_beside(job, reference->place.file, reference->text);
    if (reference->kind != KEI_REFERENCE_PATH && beside && ke_job_exists(job, beside))
        return beside;
    return ke_job_nearest(job, reference->name);
}

static const char *describe_absorbed(kei_arena *arena, const char *name, const ke_unresolved *miss)
{
    if (strcmp(miss->absorbing_cooker, "atlas") == 0)
        return kei_arena_format(arena,
                                "\"%s\" is a sprite of %s, and no asset; refer to the atlas and "
                                "give the sprite's name as a plain string, or set "
                                "atlas.keep_sprites",
                                name, miss->absorbed_by);
    return kei_arena_format(arena, "\"%s\" only serves %s; to ship it, give it a `type` in a rule",
                            name, miss->absorbed_by);
}

/* An editor saves where the file was on its user's machine, and the tree may hold a copy. */
static const char *describe_outside_path(ke_job *job, const char *path)
{
    const ke_texts copies = ke_job_find_files(job, kei_foreign_file_name(path));
    return kei_arena_format(kei_job_arena(job), "\"%s\" is not a path within the source tree%s",
                            path, kei_suggestion(job, copies.count > 0 ? copies.items[0] : NULL));
}

const char *kei_reference_fault(ke_job *job, const kei_reference *reference)
{
    kei_arena *arena = kei_job_arena(job);
    const ke_reference wanted = reference_of(job, reference);
    ke_unresolved miss;
    ke_job_explain_unresolved(job, &wanted, &miss);
    if (miss.absorbed_by)
        return describe_absorbed(arena, reference->name ? reference->name : reference->uuid, &miss);
    if (!reference->name && reference->uuid)
        return kei_arena_format(arena, "no asset has the UUID %s", reference->uuid);
    if (!reference->name)
        return describe_outside_path(job, reference->text);
    if (reference->uuid && path_leads_somewhere(job, reference))
        return kei_arena_format(arena,
                                "no asset has the UUID %s; to mean \"%s\", delete the \"uuid\"",
                                reference->uuid, reference->name);
    if (ke_job_exists(job, reference->name))
        return kei_arena_format(arena, "\"%s\" is not shipped; give it a `type` in a rule",
                                reference->name);
    const char *file = likeliest_target(job, reference);
    const bool declared =
        miss.nearest_declared && (!file || kei_ends_with(miss.nearest_declared, reference->name));
    return kei_arena_format(arena, "there is no asset \"%s\"%s", reference->name,
                            kei_suggestion(job, declared ? miss.nearest_declared : file));
}

/* The runtime knows no Unicode, and not that an image with several uses has a `#label` for this
 * one. So such a path is shipped in a spelling that needs neither. */
static const char *path_to_ship(ke_job *job, const kei_reference *reference,
                                const ke_target *target)
{
    kei_arena *arena = kei_job_arena(job);
    const char *folded = kei_name_fold(arena, reference->text);
    const char *label = kei_starts_with(target->name, reference->name)
                            ? target->name + strlen(reference->name)
                            : "";
    if (!*label && ke_id_of(folded) == ke_id_of(reference->text))
        return reference->text;
    return kei_arena_format(arena, "%s%s", folded, label);
}

static ke_status resolve(ke_job *job, kei_reference *reference)
{
    ke_target target;
    if (kei_reference_find(job, reference, &target)) {
        reference->text = reference->kind == KEI_REFERENCE_PATH
                              ? path_to_ship(job, reference, &target)
                              : target.name;
        reference->name = target.name;
        reference->id = target.id;
        return KE_OK;
    }
    if (!reference->optional)
        return ke_job_error(job, &reference->place, "%s", kei_reference_fault(job, reference));
    ke_job_warning(job, &reference->place, "%s", kei_reference_fault(job, reference));
    return KE_OK;
}

static ke_product_dependency dependency_of(const kei_reference *reference)
{
    /* A place in a base is no place in the source. */
    const ke_place place = reference->place.file ? (ke_place){ 0 } : reference->place;
    return (ke_product_dependency){
        .name = reference->name, .load = reference->load, .line = place.line, .column = place.column
    };
}

ke_status kei_references_resolve(ke_job *job, const kei_references *references,
                                 ke_product_desc *product)
{
    ke_product_dependency *dependencies = NULL;
    size_t count = 0;
    kei_table resolved = { 0 }; /* by the address of the text, which only equal references share */
    ke_status status = KE_OK;
    for (uint32_t i = 0; i < references->count; i++) {
        kei_reference *reference = &references->items[i];
        const uint64_t key = XXH3_64bits(&reference->text, sizeof reference->text);
        const uint32_t twin = kei_table_get(&resolved, key);
        if (twin != KEI_ABSENT) {
            reference->text = references->items[twin].text;
            reference->name = references->items[twin].name;
            reference->id = references->items[twin].id;
        } else if (resolve(job, reference) != KE_OK) {
            status = KE_ERR_ASSET;
        } else if (reference->id != 0) {
            kei_table_add(&resolved, key, i);
            dependencies =
                kei_arena_grow(kei_job_arena(job), dependencies, count, sizeof *dependencies);
            dependencies[count++] = dependency_of(reference);
        }
    }
    kei_table_free(&resolved);
    product->dependencies = dependencies;
    product->dependency_count = count;
    return status;
}
