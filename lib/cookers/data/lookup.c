/* Finds the prefab that a name means. A file called after the prefab is tried first, so that the
 * usual case depends on that file alone and not on every prefab in the tree. */
#include "cookers/data/family.h"

#include "project/name.h"

#include <string.h>

typedef struct search {
    ke_job *job;
    const char *from;   /* the file that asks */
    const char *wanted; /* folded */
    const char *best;
    const char *rival; /* as near as `best` */
    size_t nearness;   /* of `best`; 0 while there is none */
    kei_nearest nearest;
} search;

/* The "name" in a prefab's file, or NULL. */
static const char *declared_name(ke_job *job, const char *file)
{
    kei_json_file json = { .job = job, .name = file, .muted = true };
    kei_json *root;
    if (kei_json_file_open(&json) != KE_OK ||
        kei_json_outline(kei_job_arena(job), json.text, "name", &root, NULL) != KE_OK)
        return NULL;
    return kei_json_string(kei_json_member(root, "name"));
}

static bool share_a_root(ke_job *job, const char *first, const char *second)
{
    return strcmp(ke_job_locate(job, first, "_"), ke_job_locate(job, second, "_")) == 0;
}

/* More for the root and each folder that two files share, and more again where the candidate is no
 * deeper. The asking file itself is the last resort. */
static size_t nearness_of(ke_job *job, const char *from, const char *candidate)
{
    if (strcmp(from, candidate) == 0)
        return 1;
    if (!share_a_root(job, from, candidate))
        return 2;
    size_t nearness = 3;
    for (; *from && *from == *candidate; from++, candidate++)
        nearness += *from == '/' ? 2 : 0;
    return nearness + (strchr(candidate, '/') == NULL);
}

static void offer(search *s, const char *file)
{
    const size_t nearness = nearness_of(s->job, s->from, file);
    if (nearness == s->nearness)
        s->rival = file;
    if (nearness > s->nearness) {
        s->best = file;
        s->rival = NULL;
        s->nearness = nearness;
    }
}

static void offer_by_declared_name(search *s, ke_texts files, bool take_nameless)
{
    for (size_t i = 0; i < files.count; i++) {
        const char *name = declared_name(s->job, files.items[i]);
        const char *folded = name ? kei_name_fold(kei_job_arena(s->job), name) : NULL;
        if (folded ? strcmp(folded, s->wanted) == 0 : take_nameless)
            offer(s, files.items[i]);
        else if (name)
            kei_nearest_offer(&s->nearest, name);
    }
}

static ke_status find_by_name(const kei_family *family, const kei_json *value, kei_link *link)
{
    ke_job *job = family->job;
    kei_arena *arena = kei_job_arena(job);
    search s = {
        .job = job,
        .from = link->place.file ? link->place.file : ke_job_source_name(job),
        .wanted = kei_name_fold(arena, value->text),
        .nearest.wanted = value->text,
    };
    const ke_texts namesakes =
        ke_job_find_files(job, kei_arena_format(arena, "%s.keprefab", s.wanted));
    offer_by_declared_name(&s, namesakes, true);
    if (s.nearness == 0)
        offer_by_declared_name(&s, ke_job_glob(job, "*.keprefab"), false);
    const bool undeclared = s.nearness == 0;
    for (size_t i = 0; undeclared && i < namesakes.count; i++)
        offer(&s, namesakes.items[i]);

    if (s.nearness == 0)
        return kei_family_error(family, value, "there is no prefab called \"%s\"%s", value->text,
                                kei_suggestion(job, s.nearest.best));
    if (s.rival)
        return kei_family_error(family, value, "\"%s\" could be %s or %s; give its path",
                                value->text, s.best, s.rival);
    link->name = s.best;
    return KE_OK;
}

static bool is_path(ke_job *job, const char *text)
{
    const char *extension = kei_name_fold(kei_job_arena(job), kei_path_extension(text));
    return strpbrk(text, "/\\") || kei_word_index("keprefab kescene", extension) >= 0;
}

static ke_status read_link(const kei_family *family, const kei_json *value, kei_link *link)
{
    const kei_link *reference = kei_family_link(family, value);
    if (reference && reference->kind == KEI_LINK_REFERENCE) {
        *link = *reference;
        return KE_OK;
    }
    if (value->kind != KEI_JSON_STRING)
        return kei_family_error(family, value, "\"%s\" must be a prefab's name or a reference",
                                value->key);
    kei_relative *file = kei_family_file_at(family, value->offset);
    *link = (kei_link){
        .kind = KEI_LINK_REFERENCE,
        .place = kei_json_file_place(&file->json, value->offset - file->origin),
        .text = value->text,
    };
    if (!is_path(family->job, value->text))
        return find_by_name(family, value, link);
    link->name = ke_job_locate(family->job, file->json.name, value->text);
    return KE_OK;
}

ke_status kei_family_find_prefab(const kei_family *family, const kei_json *value, kei_link *link,
                                 ke_target *target)
{
    if (read_link(family, value, link) != KE_OK)
        return KE_ERR_ASSET;
    if (!kei_link_find(family->job, link, target))
        return kei_family_error(family, value, "%s", kei_link_fault(family->job, link));
    if (kei_word_index("prefab scene", target->cooker) < 0)
        return kei_family_error(family, value, "%s is not a prefab: its type is %s", target->name,
                                target->cooker);
    return KE_OK;
}
