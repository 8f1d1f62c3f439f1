#include "cookers/strings/po_family.h"

#include "base/glob.h"
#include "base/text.h"
#include "cookers/common/job_arena.h"
#include "cookers/common/translations/languages.h"

/* gettext's name for the domain of files that tell none. */
#define DEFAULT_DOMAIN "messages"

typedef struct po_path {
    const char *folder; /* above the language; empty, a pool's prefix, or with a last slash */
    const char *domain;
    const char *tag; /* NULL where the path tells no language */
} po_path;

/* Cuts the last part off `path`, leaving the slash before it. */
static char *take_last_part(kei_arena *arena, char *path)
{
    char *end = path + strlen(path);
    end -= end > path && end[-1] == '/';
    char *start = end;
    while (start > path && start[-1] != '/' && start[-1] != ':')
        start--;
    char *part = kei_arena_copy(arena, start, (size_t)(end - start));
    *start = '\0';
    return part;
}

/* Reads de/lc_messages/game.po, de.po, game.de.po, game_de.po and de/game.po, in this order. */
static po_path split_path(kei_arena *arena, const char *name, ke_texts locales)
{
    char *folder = kei_arena_copy(arena, name, (size_t)(kei_path_extension(name) - name) - 1);
    char *stem = take_last_part(arena, folder);
    char *above = kei_arena_string(arena, folder);
    const char *parent = take_last_part(arena, above);
    if (!kei_ends_with(name, ".po"))
        return (po_path){ folder, stem, NULL };
    if (strcmp(parent, "lc_messages") == 0) {
        char *tag = take_last_part(arena, above);
        tag[strcspn(tag, ".")] = '\0'; /* as in de_de.utf-8 */
        return (po_path){ above, stem, tag };
    }
    if (kei_is_known_tag(stem, locales))
        return (po_path){ folder, DEFAULT_DOMAIN, stem };
    for (char *joint = stem; (joint = strpbrk(joint, "._-")); joint++) {
        /* The "es" of "ast_es" is a region. */
        if (kei_is_known_tag(joint + 1, locales) && (*joint == '.' || !kei_has_tag_shape(stem))) {
            *joint = '\0';
            return (po_path){ folder, stem, joint + 1 };
        }
    }
    if (kei_is_known_tag(parent, locales))
        return (po_path){ above, stem, parent };
    return kei_has_tag_shape(stem) ? (po_path){ folder, DEFAULT_DOMAIN, stem }
                                   : (po_path){ folder, stem, NULL };
}

static ke_texts glob_in(ke_job *job, const char *folder, const char *pattern)
{
    kei_arena *arena = kei_job_arena(job);
    const char *escaped = kei_glob_escape(arena, folder, strlen(folder));
    return ke_job_glob(job, kei_arena_format(arena, "/%s%s", escaped, pattern));
}

/* Files such as de.po take the one template of their folder, whatever its name. */
static const char *find_template(ke_job *job, const char *folder, const char *domain)
{
    static const char *const extensions[] = { "po", "pot" };
    for (size_t i = 0; i < KEI_COUNT(extensions); i++) {
        const char *name =
            kei_arena_format(kei_job_arena(job), "%s%s.%s", folder, domain, extensions[i]);
        if (ke_job_exists(job, name))
            return name;
    }
    if (strcmp(domain, DEFAULT_DOMAIN) != 0)
        return NULL;
    const ke_texts templates = glob_in(job, folder, "*.pot");
    return templates.count == 1 ? templates.items[0] : NULL;
}

static kei_po_family find_family(ke_job *job, const char *folder, const char *domain,
                                 ke_texts locales)
{
    kei_arena *arena = kei_job_arena(job);
    const ke_texts near = kei_ends_with(folder, ":") || !*folder ? ke_job_glob(job, "*.po")
                                                                 : glob_in(job, folder, "**/*.po");
    const char **files = ke_job_alloc(job, near.count, sizeof *files);
    const char **tags = ke_job_alloc(job, near.count, sizeof *tags);
    size_t count = 0;
    for (size_t i = 0; i < near.count; i++) {
        if (strcmp(domain, DEFAULT_DOMAIN) != 0 && !strstr(near.items[i], domain))
            continue;
        const po_path path = split_path(arena, near.items[i], locales);
        if (path.tag && strcmp(path.folder, folder) == 0 && strcmp(path.domain, domain) == 0) {
            files[count] = near.items[i];
            tags[count++] = path.tag;
        }
    }
    return (kei_po_family){
        .table = kei_arena_format(arena, "%s%s.po", folder, domain),
        .template = find_template(job, folder, domain),
        .files = { files, count },
        .tags = { tags, count },
    };
}

kei_po_family kei_po_family_of_source(ke_job *job)
{
    const char *name = ke_job_source_name(job);
    if (kei_word_index("po pot", kei_path_extension(name)) < 0)
        return (kei_po_family){ name, .template = name }; /* another cooker has made it */
    const ke_texts locales = ke_job_locales(job, NULL);
    const po_path path = split_path(kei_job_arena(job), name, locales);
    kei_po_family family = find_family(job, path.folder, path.domain, locales);
    if (path.tag)
        return family;
    if (family.files.count == 0)
        family = find_family(job, path.folder, DEFAULT_DOMAIN, locales);
    const bool is_its_own = family.template && strcmp(family.template, name) == 0;
    return is_its_own ? family : (kei_po_family){ name, .template = name };
}
