/* Reads a .keatlas file: which images go in. */
#include "cookers/atlas/atlas.h"

#include "base/name.h"

#include <stdlib.h>
#include <string.h>

#define IMAGE_EXTENSIONS "png jpg jpeg webp tga bmp gif psd"

/* An entry starts as a reference does: at the root, or at the file with ./ or ../ . This gives it
 * as a glob that starts at the root, or NULL where it leaves the tree. */
static const char *anchor(ke_job *job, const char *entry)
{
    kei_arena *arena = kei_job_arena(job);
    char *text = kei_arena_string(arena, entry);
    for (char *slash = text; (slash = strchr(slash, '\\'));)
        *slash = '/';
    if (strcmp(kei_path_file_name(text), ".") == 0 || strcmp(kei_path_file_name(text), "..") == 0)
        text = kei_arena_format(arena, "%s/", text);
    text += *text == '/';

    /* The folders before any wildcard are a path, found by way of a file that might be in it. */
    size_t length = strcspn(text, "*?[");
    while (length > 0 && !strchr("/:", text[length - 1]))
        length--;
    const char *probe = kei_arena_format(arena, "%.*s_", (int)length, text);
    const char *located = ke_job_locate(job, NULL, probe);
    if (!located)
        return NULL;
    return kei_arena_format(arena, "/%s%s", kei_glob_escape(arena, located, strlen(located) - 1),
                            text[length] ? text + length : "*");
}

bool kei_atlas_glob(kei_atlas_source *source, const char *text, size_t offset, kei_glob *out)
{
    ke_job *job = source->file.job;
    const char *entry = text + (*text == '!');
    const char *pattern = *entry ? anchor(job, entry) : NULL;
    ke_error err;
    if (pattern && kei_glob_compile(kei_job_arena(job), pattern, out, &err) == KE_OK)
        return true;
    if (pattern)
        kei_json_file_error(&source->file, offset, "%s", err.message);
    else
        kei_json_file_error(&source->file, offset, "\"%s\" is not a path within the source tree",
                            text);
    return false;
}

/* Entries ------------------------------------------------------------------------------------- */

static void add_member(kei_atlas_source *s, const char *name, kei_member_kind kind, bool is_named)
{
    s->members =
        kei_arena_grow(kei_job_arena(s->file.job), s->members, s->member_count, sizeof *s->members);
    s->members[s->member_count++] = (kei_member){ name, kind, .is_named = is_named };
}

static bool holds(ke_texts sorted, const char *name)
{
    return sorted.count > 0 &&
           bsearch(&name, sorted.items, sorted.count, sizeof name, kei_compare_strings);
}

static bool lies_beside_image(ke_job *job, ke_texts files, const char *name)
{
    const int stem = (int)(strlen(name) - strlen(kei_path_extension(name)));
    const char *extension = IMAGE_EXTENSIONS;
    for (size_t length; (length = kei_word_length(&extension)); extension += length) {
        if (holds(files, kei_arena_format(kei_job_arena(job), "%.*s%.*s", stem, name, (int)length,
                                          extension)))
            return true;
    }
    return false;
}

/* The files that a glob matches, and those of them that some cookers take. */
typedef struct matches {
    ke_texts files;
    ke_texts made[3]; /* into images */
    ke_texts textures;
    ke_texts raw;
} matches;

static matches find_matches(ke_job *job, const char *pattern)
{
    return (matches){
        .files = ke_job_glob(job, pattern),
        .made = {
            ke_job_glob_by_setting(job, pattern, "type", "aseprite"),
            ke_job_glob_by_setting(job, pattern, "command.output", IMAGE_EXTENSIONS " aseprite"),
            ke_job_glob_by_setting(job, pattern, "command.cooker", "texture aseprite"),
        },
        .textures = ke_job_glob_by_setting(job, pattern, "type", "texture"),
        .raw = ke_job_glob_by_setting(job, pattern, "type", "raw"),
    };
}

/* A folder gives only what is known to be an image. Whatever an entry names is taken for one,
 * unless it would be shipped as it is. */
static void consider(kei_atlas_source *s, const matches *m, const char *name, bool is_named)
{
    const char *extension = kei_path_extension(name);
    const bool is_made =
        holds(m->made[0], name) || holds(m->made[1], name) || holds(m->made[2], name);
    const bool is_image =
        kei_word_index(IMAGE_EXTENSIONS, extension) >= 0 ||
        ((is_named || kei_word_index("aseprite ase", extension) >= 0) && holds(m->textures, name));
    if (is_made || is_image)
        add_member(s, name, is_made ? KEI_MEMBER_OUTPUT : KEI_MEMBER_FILE, is_named);
    else if (strcmp(extension, "json") == 0 &&
             (is_named || lies_beside_image(s->file.job, m->files, name)))
        add_member(s, name, KEI_MEMBER_SHEET, is_named);
    else if (is_named && !holds(m->raw, name))
        add_member(s, name, KEI_MEMBER_OUTPUT, is_named);
}

static size_t add_matches(kei_atlas_source *s, const char *pattern)
{
    const matches found = find_matches(s->file.job, pattern);
    const char *folded = kei_name_fold(kei_job_arena(s->file.job), pattern);
    const char *named = folded ? kei_path_extension(folded) : "";
    const size_t before = s->member_count;
    for (size_t i = 0; i < found.files.count; i++) {
        const char *name = found.files.items[i];
        consider(s, &found, name, *named && strcmp(named, kei_path_extension(name)) == 0);
    }
    return s->member_count - before;
}

/* An image within another source, such as "crate.glb#image/wood". */
static bool add_labelled(kei_atlas_source *s, const char *text)
{
    ke_job *job = s->file.job;
    const char *name = ke_job_locate(job, NULL, text);
    const size_t length = name ? strlen(name) - strlen(kei_name_label_part(name)) : 0;
    if (!name || !name[length] ||
        !ke_job_exists(job, kei_arena_copy(kei_job_arena(job), name, length)))
        return false;
    add_member(s, name, KEI_MEMBER_OUTPUT, true);
    return true;
}

static void remove_matches(kei_atlas_source *s, const kei_glob *glob)
{
    size_t kept = 0;
    for (size_t i = 0; i < s->member_count; i++) {
        if (!kei_glob_matches(glob, s->members[i].name))
            s->members[kept++] = s->members[i];
    }
    s->member_count = kept;
}

static void report_no_match(kei_atlas_source *s, const char *text, size_t offset)
{
    const char *beside = kei_arena_format(kei_job_arena(s->file.job), "./%s", text);
    const char *pattern = anchor(s->file.job, beside);
    const bool meant = pattern && add_matches(s, pattern) > 0;
    kei_json_file_error(&s->file, offset, "\"%s\" matches no image%s", text,
                        kei_suggestion(s->file.job, meant ? beside : NULL));
}

static void apply_entry(kei_atlas_source *s, const char *text, size_t offset)
{
    kei_glob glob;
    if (!kei_atlas_glob(s, text, offset, &glob))
        return;
    if (*text == '!')
        remove_matches(s, &glob);
    else if (add_matches(s, anchor(s->file.job, text)) == 0 && !add_labelled(s, text))
        report_no_match(s, text, offset);
}

static void apply_value(kei_atlas_source *s, const kei_json *value)
{
    if (value->kind == KEI_JSON_STRING)
        apply_entry(s, value->text, value->offset);
    else
        kei_json_file_error(&s->file, value->offset, "expected a folder or a glob, not %s",
                            kei_json_kind_text(value->kind));
}

static void apply_file(kei_atlas_source *s)
{
    const kei_json *sprites = kei_json_member(s->root, "sprites");
    KEI_JSON_EACH(member, s->root) {
        if (kei_word_index("$schema sprites pivots borders clips", member->key) >= 0 &&
            member == kei_json_member(s->root, member->key))
            continue;
        kei_json_file_error(&s->file, member->key_offset,
                            "unexpected key \"%s\"; an atlas has \"sprites\", \"pivots\", "
                            "\"borders\" and \"clips\", and takes its atlas.* settings from a rule "
                            "or a sidecar",
                            member->key);
    }
    if (s->file.failed)
        return;
    if (!sprites) {
        apply_entry(s, "./", s->root->offset);
    } else if (sprites->kind != KEI_JSON_ARRAY) {
        apply_value(s, sprites);
    } else {
        KEI_JSON_EACH(item, sprites)
            apply_value(s, item);
    }
    if (s->member_count == 0 && !s->file.failed)
        kei_json_file_error(&s->file, sprites ? sprites->offset : 0, "no sprite is selected");
}

/* The members ---------------------------------------------------------------------------------- */

static int compare_members(const void *first, const void *second)
{
    return strcmp(((const kei_member *)first)->name, ((const kei_member *)second)->name);
}

static void merge_repeats(kei_atlas_source *s)
{
    kei_sort(s->members, s->member_count, sizeof *s->members, compare_members);
    size_t kept = 0;
    for (size_t i = 0; i < s->member_count; i++) {
        if (kept > 0 && compare_members(&s->members[kept - 1], &s->members[i]) == 0)
            s->members[kept - 1].is_named |= s->members[i].is_named;
        else
            s->members[kept++] = s->members[i];
    }
    s->member_count = kept;
}

static bool parse(kei_json_file *file, kei_json **root)
{
    ke_error err;
    if (kei_json_file_open(file) != KE_OK)
        return false;
    if (kei_json_parse(kei_job_arena(file->job), file->text, root, &err) == KE_OK)
        return true;
    kei_json_file_fail(file, &err);
    return false;
}

/* JSON that was not named may be anything, and its own cook reports its faults. */
static bool open_sheet(kei_atlas_source *s, kei_member *member)
{
    kei_json_file *file = ke_job_alloc(s->file.job, 1, sizeof *file);
    *file =
        (kei_json_file){ s->file.job, member->name, .muted = s->file.muted || !member->is_named };
    kei_json *root;
    if (parse(file, &root) && !kei_is_sheet(root))
        kei_json_file_error(file, 0, "this is no sprite sheet: it has no \"frames\" and \"image\"");
    s->file.failed |= file->failed && member->is_named;
    file->muted = s->file.muted;
    member->sheet_file = file;
    member->sheet = file->failed ? NULL : root;
    return member->sheet != NULL;
}

/* A sheet's frames take the place of its image. One that was not named follows that image. */
static void settle_sheets(kei_atlas_source *s)
{
    bool *dropped = ke_job_alloc(s->file.job, s->member_count, sizeof *dropped);
    for (size_t i = 0; i < s->member_count; i++) {
        kei_member *member = &s->members[i];
        if (member->kind != KEI_MEMBER_SHEET)
            continue;
        const ke_texts images = open_sheet(s, member) ? kei_sheet_images(member) : (ke_texts){ 0 };
        dropped[i] = !member->is_named;
        for (size_t n = 0; n < images.count; n++) {
            const kei_member *image = bsearch(&(kei_member){ .name = images.items[n] }, s->members,
                                              s->member_count, sizeof *image, compare_members);
            if (image) {
                dropped[image - s->members] = true;
                dropped[i] = false;
            }
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < s->member_count; i++) {
        if (!dropped[i])
            s->members[kept++] = s->members[i];
    }
    s->member_count = kept;
}

ke_status kei_atlas_select(ke_job *job, bool muted, kei_atlas_source *out)
{
    *out = (kei_atlas_source){ .file = { .job = job, .muted = muted } };
    if (kei_is_aseprite(ke_job_source(job))) {
        add_member(out, ke_job_source_name(job), KEI_MEMBER_SOURCE, true);
        return KE_OK;
    }
    kei_json *root;
    if (!parse(&out->file, &root))
        return KE_ERR_ASSET;
    if (root->kind != KEI_JSON_OBJECT)
        return kei_json_file_error(&out->file, root->offset, "expected an object with \"sprites\"");
    if (kei_is_sheet(root)) {
        add_member(out, ke_job_source_name(job), KEI_MEMBER_SHEET, true);
        out->members->sheet_file = &out->file;
        out->members->sheet = root;
        return KE_OK;
    }
    out->root = root;
    apply_file(out);
    merge_repeats(out);
    settle_sheets(out);
    return out->file.failed ? KE_ERR_ASSET : KE_OK;
}
