#include "project/registry.h"

#include "base/hash.h"
#include "base/text.h"
#include "runtime/error.h"
#include "runtime/memory.h"

#include <stdio.h>
#include <string.h>

static uint8_t bit_of(const char *extension, size_t length)
{
    return (uint8_t)XXH3_64bits(extension, length);
}

static void note_extensions(kei_cooker *cooker)
{
    for (const char *word = cooker->desc.extensions; word && *word; word += strspn(word, " ")) {
        const size_t length = strcspn(word, " ");
        const uint8_t bit = bit_of(word, length);
        cooker->extension_bits[bit / 64] |= UINT64_C(1) << bit % 64;
        word += length;
    }
}

static void note_libraries(kei_cooker *cooker)
{
    const ke_cooker *desc = &cooker->desc;
    if (desc->describe_libraries)
        desc->describe_libraries(desc->user, cooker->libraries, sizeof cooker->libraries);
    char text[512];
    snprintf(text, sizeof text, "%.200s %u %s", desc->name, desc->version, cooker->libraries);
    cooker->fingerprint = kei_hash_of(text, strlen(text));

    text[0] = '\0';
    if (desc->describe_rare_libraries)
        desc->describe_rare_libraries(desc->user, text, sizeof text);
    const size_t used = strlen(cooker->libraries);
    snprintf(cooker->libraries + used, sizeof cooker->libraries - used, "%s%s",
             used > 0 && text[0] ? "; " : "", text);
}

ke_status kei_registry_add(kei_registry *registry, const ke_cooker *given, ke_error *err)
{
    ke_cooker copy;
    const ke_cooker *desc = &copy;
    if (kei_desc_copy(&copy, sizeof copy, given, NULL) != KE_OK || !desc->name)
        return kei_fail(err, KE_ERR_ARGUMENT, "a cooker needs its struct_size and a name");
    const size_t length = strspn(desc->name, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (length == 0 || desc->name[length] || strcmp(desc->name, "auto") == 0)
        return kei_fail(err, KE_ERR_ARGUMENT, "\"%s\" is no name for a cooker; use a-z, 0-9 and _",
                        desc->name);
    if (registry->count == KEI_COOKER_LIMIT || desc->setting_count > KEI_SETTING_LIMIT)
        return kei_fail(err, KE_ERR_LIMIT, "at most %d cookers of %d settings each are allowed",
                        KEI_COOKER_LIMIT, KEI_SETTING_LIMIT);

    kei_cooker *cooker = &registry->cookers[registry->count];
    *cooker = (kei_cooker){ .desc = *desc, .index = (uint32_t)registry->count++ };
    note_extensions(cooker);
    note_libraries(cooker);
    return KE_OK;
}

ke_status kei_registry_fill(kei_registry *registry, const ke_cooker *const *built_in,
                            const ke_cooker *const *own, size_t own_count, ke_error *err)
{
    ke_status status = KE_OK;
    for (; status == KE_OK && *built_in; built_in++)
        status = kei_registry_add(registry, *built_in, err);
    for (size_t i = 0; status == KE_OK && i < own_count; i++)
        status = kei_registry_add(registry, own[i], err);
    return status;
}

const kei_cooker *kei_registry_find(const kei_registry *registry, const char *name)
{
    for (size_t i = registry->count; i-- > 0;) {
        if (strcmp(registry->cookers[i].desc.name, name) == 0)
            return &registry->cookers[i];
    }
    return NULL;
}

const kei_cooker *kei_registry_for_extension(const kei_registry *registry, const char *extension)
{
    const uint8_t bit = bit_of(extension, strlen(extension));
    for (size_t i = registry->count; i-- > 0;) {
        const kei_cooker *cooker = &registry->cookers[i];
        if (cooker->extension_bits[bit / 64] >> bit % 64 & 1 &&
            kei_word_index(cooker->desc.extensions, extension) >= 0)
            return kei_registry_find(registry, cooker->desc.name);
    }
    return NULL;
}

ke_hash kei_registry_fingerprint(const kei_registry *registry)
{
    ke_hash hash = kei_hash_of(KE_VERSION, strlen(KE_VERSION));
    for (size_t i = 0; i < registry->count; i++) {
        hash = kei_hash_chain(hash, &registry->cookers[i].fingerprint, sizeof(ke_hash));
        hash = kei_hash_chain_text(hash, registry->cookers[i].libraries);
    }
    return hash;
}
