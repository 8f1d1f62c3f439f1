/* Looks into a bundle with the public reader alone, as a game would.
 *
 *     read_bundle COMMAND PATH[+PATCH]... [ARGUMENT]...
 *
 *     list              a line for each entry, in order, with all that the index says of it
 *     names             the entries' names, in order
 *     check             reads every entry, finds it by its name, and compares it with its hash
 *     cat NAME [LOCALE] an asset's bytes
 *     chain [LOCALE]    the locales that a lookup tries
 *     needs             the names of the bundles that it needs
 *     pair OTHER        fails where the two are from different builds
 *
 * PREAD=1 in the environment reads the files instead of mapping them. */
#include <ke/bundle.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

enum {
    LAYER_LIMIT = 8,
    PIECE_SIZE = 1 << 20,
};

static ke_error err;

static void need(ke_status status)
{
    if (status == KE_OK)
        return;
    fprintf(stderr, "%s: %s\n", ke_status_text(status), err.message);
    exit(1);
}

static ke_bundle *open_layer(const char *path, const ke_bundle *base)
{
    const ke_bundle_desc desc = { .struct_size = sizeof desc,
                                  .base = base,
                                  .flags = getenv("PREAD") ? KE_BUNDLE_PREAD : 0 };
    ke_bundle *bundle = ke_bundle_open(path, &desc, &err);
    need(bundle ? KE_OK : err.status);
    return bundle;
}

/* Gives the hash of an entry's bytes, and writes them to `out` unless that is NULL. */
static XXH128_canonical_t read_entry(const ke_bundle *bundle, const ke_entry *entry, FILE *out)
{
    static uint8_t piece[PIECE_SIZE];
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    for (uint64_t at = 0; at < entry->size; at += PIECE_SIZE) {
        const size_t size = entry->size - at < PIECE_SIZE ? (size_t)(entry->size - at) : PIECE_SIZE;
        need(ke_bundle_read(bundle, entry, at, piece, size, &err));
        XXH3_128bits_update(&state, piece, size);
        if (out)
            fwrite(piece, 1, size, out);
    }
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits_digest(&state));
    return hash;
}

static void print_hex(const uint8_t *bytes, size_t size)
{
    putchar(' ');
    for (size_t i = 0; i < size; i++)
        printf("%02x", bytes[i]);
}

static void list_entry(const ke_bundle *bundle, const ke_entry *entry, const ke_entry_info *info)
{
    printf("%016" PRIx64 " %s %s %" PRIu64 " %s %" PRIu32, entry->id, info->name ? info->name : "-",
           info->type, entry->size, info->locale ? info->locale : "-",
           entry->flags & ~(uint32_t)KE_ENTRY_IN_PLACE);
    print_hex(info->hash.bytes, sizeof info->hash);
    print_hex(info->uuid.bytes, sizeof info->uuid);
    print_hex(info->meta.data, info->meta.size);
    for (size_t i = 0; i < info->dependency_count; i++) {
        ke_dependency dependency;
        need(ke_bundle_dependency_at(bundle, entry, i, &dependency, &err));
        printf(" %016" PRIx64 ":%d", dependency.id, (int)dependency.load);
    }
    putchar('\n');
}

static void check_entry(const ke_bundle *bundle, const ke_entry *entry, const ke_entry_info *info)
{
    ke_entry found;
    need(ke_bundle_find(bundle, info->name ? ke_id_of(info->name) : entry->id, &found, &err));
    const XXH128_canonical_t hash = read_entry(bundle, &found, NULL);
    if (found.index != entry->index || memcmp(&hash, &info->hash, sizeof hash) != 0) {
        fprintf(stderr, "entry %" PRIu32 " reads wrongly\n", entry->index);
        exit(1);
    }
}

static void for_each_entry(const ke_bundle *bundle, const char *command)
{
    for (size_t i = 0; i < ke_bundle_count(bundle); i++) {
        ke_entry entry;
        ke_entry_info info;
        need(ke_bundle_entry(bundle, i, &entry, &err));
        need(ke_bundle_describe_entry(bundle, &entry, &info, &err));
        if (strcmp(command, "list") == 0)
            list_entry(bundle, &entry, &info);
        else if (strcmp(command, "names") == 0)
            printf("%s%s", i > 0 ? " " : "", info.name ? info.name : "-");
        else
            check_entry(bundle, &entry, &info);
    }
}

static void print_needs(const ke_bundle *bundle)
{
    ke_bundle_info info;
    need(ke_bundle_describe(bundle, &info, &err));
    for (size_t i = 0; i < info.need_count; i++) {
        ke_bundle_need needed;
        need(ke_bundle_need_at(bundle, i, &needed, &err));
        printf("%s%s", i > 0 ? " " : "", needed.name);
    }
}

/* `words` ends with NULL. */
static void run(const ke_bundle *bundle, const char *command, char **words)
{
    if (strcmp(command, "cat") == 0 && words[0]) {
        ke_entry entry;
        const ke_id id = ke_id_of(words[0]);
        need(words[1] ? ke_bundle_find_localized(bundle, id, words[1], &entry, &err)
                      : ke_bundle_find(bundle, id, &entry, &err));
        read_entry(bundle, &entry, stdout);
    } else if (strcmp(command, "chain") == 0) {
        ke_locale_chain chain;
        need(ke_bundle_locale_chain(bundle, words[0], &chain, &err));
        for (size_t i = 0; i < chain.count; i++)
            printf("%s%s", i > 0 ? " " : "", chain.tags[i]);
    } else if (strcmp(command, "pair") == 0 && words[0]) {
        ke_bundle *other = open_layer(words[0], NULL);
        need(ke_bundle_check_pair(bundle, other, &err));
        ke_bundle_close(other);
    } else if (strcmp(command, "needs") == 0) {
        print_needs(bundle);
    } else {
        for_each_entry(bundle, command);
    }
}

int main(int count, char **words)
{
    if (count < 3)
        return 2;
    static ke_bundle *layers[LAYER_LIMIT];
    size_t depth = 0;
    for (char *path = strtok(words[2], "+"); path && depth < LAYER_LIMIT;
         path = strtok(NULL, "+")) {
        layers[depth] = open_layer(path, depth > 0 ? layers[depth - 1] : NULL);
        depth++;
    }
    if (depth == 0)
        return 2;
    run(layers[depth - 1], words[1], words + 3);
    while (depth > 0)
        ke_bundle_close(layers[--depth]);
    return 0;
}
