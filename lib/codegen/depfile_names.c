#include "codegen/depfile_names.h"

#include "base/hash.h"
#include "base/text.h"
#include "os/folder.h"

/* CMake reads the escapes for `#` and `$`, but hands the names to Ninja without them. */
#define PLAIN_PUNCTUATION " !()+,-./@_{}~"

/* Make would replace `tools` with a copy of a newer `tools.sh`, or compile `tools.c` to it. */
#define BUILT_IN_SOURCES "sh c cc cpp C o s S f F m p r mod y l w"

static bool is_plain(char c)
{
    const char lower = kei_ascii_lower(c);
    return (lower >= 'a' && lower <= 'z') || (c >= '0' && c <= '9') || (uint8_t)c >= 0x80 ||
           strchr(PLAIN_PUNCTUATION, c);
}

/* Make and Ninja read the colon of "C:/" as it is. */
static size_t drive_length(const char *path)
{
    return path[0] != '/' ? kei_path_root_length(path) : 0;
}

/* The length of a path up to the end of the last part that cannot be spelt. Make takes "a(b)" for a
 * member of an archive. */
static size_t awkward_length(const char *path)
{
    size_t length = strlen(path);
    if (kei_ends_with(path, ")") || kei_ends_with(path, " "))
        return length;
    const size_t drive = drive_length(path);
    while (length > drive && is_plain(path[length - 1]))
        length--;
    return length > drive ? length + strcspn(path + length, "/") : 0;
}

void kei_depfile_escape(kei_buffer *out, const char *path)
{
    kei_buffer_append(out, path, drive_length(path));
    for (const char *c = path + drive_length(path); *c; c++) {
        if (strchr(" #:$", *c))
            kei_buffer_u8(out, *c == '$' ? '$' : '\\');
        kei_buffer_u8(out, (uint8_t)*c);
    }
}

void kei_depfile_names_start(kei_depfile_names *names, const char *depfile)
{
    *names = (kei_depfile_names){ 0 };
    kei_path path;
    kei_path here;
    kei_buffer name = { 0 };
    kei_buffer_format(&name, ".ke-links-%s",
                      kei_id_to_text(ke_id_of(kei_path_file_name(depfile))).text);
    kei_path_absolute(&path, depfile);
    kei_path_join(&path, kei_path_parent(&path, path.text), kei_buffer_string(&name));
    /* Where the build's own folder has an awkward name, the path starts there. */
    if (awkward_length(path.text) > 0 &&
        kei_path_is_within(path.text, kei_path_absolute(&here, "")))
        kei_path_join(&names->folder, ".", path.text + strlen(here.text) + 1);
    else
        names->folder = path;
    if (name.failed || awkward_length(names->folder.text) > 0)
        names->folder.text[0] = '\0';
    kei_buffer_free(&name);
}

void kei_depfile_names_expect(kei_depfile_names *names, const char *path)
{
    const char *extension = kei_path_extension(path);
    if (*extension && kei_word_index(BUILT_IN_SOURCES, extension) >= 0)
        kei_table_add(&names->remakable, XXH3_64bits(path, (size_t)(extension - 1 - path)), 0);
}

static bool make_link(kei_depfile_names *names, const char *target, kei_path *link)
{
    const uint64_t id = XXH3_64bits(target, strlen(target));
    kei_path_join(link, names->folder.text, kei_id_to_text(id).text);
    if (kei_table_get(&names->links, id) != KEI_ABSENT)
        return true;
    kei_path found;
    const bool is_there = kei_path_read_link(&found, link->text) && strcmp(found.text, target) == 0;
    if (!is_there && (kei_folder_make(names->folder.text, NULL) != KE_OK ||
                      kei_file_link_symbolically(target, link->text, NULL) != KE_OK))
        return false;
    kei_table_add(&names->links, id, 0);
    return !names->links.failed;
}

bool kei_depfile_names_spell(kei_depfile_names *names, const char *path, kei_buffer *out)
{
    const bool is_remakable =
        kei_table_get(&names->remakable, XXH3_64bits(path, strlen(path))) != KEI_ABSENT;
    const size_t length = is_remakable ? strlen(path) : awkward_length(path);
    if (length > 0) {
        kei_path target;
        kei_path link;
        kei_path_join(&target, path, "");
        target.text[length] = '\0';
        if (!names->folder.text[0] || !make_link(names, target.text, &link))
            return false;
        kei_depfile_escape(out, link.text);
    }
    kei_depfile_escape(out, path + length);
    return true;
}

static void remove_if_unused(void *context, const char *name, kei_file_kind kind)
{
    (void)kind;
    const kei_depfile_names *names = context;
    kei_path link;
    kei_path target;
    if (!kei_path_read_link(&target, kei_path_join(&link, names->folder.text, name)))
        return;
    const uint64_t id = XXH3_64bits(target.text, strlen(target.text));
    if (strcmp(name, kei_id_to_text(id).text) == 0 &&
        kei_table_get(&names->links, id) == KEI_ABSENT)
        kei_file_remove(link.text, NULL);
}

void kei_depfile_names_finish(kei_depfile_names *names)
{
    if (names->folder.text[0] &&
        kei_folder_list(names->folder.text, remove_if_unused, names, NULL) == KE_OK)
        kei_folder_prune(names->folder.text);
    kei_table_free(&names->links);
    kei_table_free(&names->remakable);
}
