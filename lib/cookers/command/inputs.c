#include "cookers/command/inputs.h"

#include "base/hash.h"
#include "base/text.h"
#include "cookers/common/job_arena.h"
#include "os/command.h"
#include "os/listing.h"
#include "os/route.h"

#include <stdlib.h>

/* Sharing no more than one of these with the tree does not put a file beside it. */
#define COMMON_FOLDERS "/dev /dev/shm /mnt /opt /tmp /usr /usr/local /var /var/tmp"

typedef enum input_kind {
    INPUT_FILE,
    INPUT_LISTING,
    INPUT_PROGRAM,
} input_kind;

typedef struct kei_input {
    input_kind kind;
    const char *path;     /* real */
    const char *location; /* as it is recorded; NULL where it is not followed */
    const char *folder;   /* of a program: the real one in which PATH has it, or NULL */
    kei_file_kind found;  /* these three are as at the first access */
    kei_stamp stamp;
    ke_hash listing;
    bool is_near;  /* in the tree, or beside it */
    bool was_read; /* while it held bytes that the command did not put there */
    bool was_written;
    bool is_own; /* the command made or replaced it */
} kei_input;

void kei_inputs_free(kei_inputs *inputs)
{
    kei_table_free(&inputs->by_path);
    kei_table_free(&inputs->noted);
}

/* Where a path lies --------------------------------------------------------------------------- */

static const char *root_holding(const kei_inputs *inputs, const char *path)
{
    const char *deepest = NULL;
    for (size_t i = 0; i < inputs->roots.count; i++) {
        const char *root = inputs->roots.items[i];
        if (kei_path_is_within(path, root) && (!deepest || strlen(root) > strlen(deepest)))
            deepest = root;
    }
    return deepest;
}

/* These differ between machines and from run to run, and are no part of any program. */
static bool is_machine_state(const char *path)
{
    static const char *const folders[] = { "/dev", "/etc", "/proc", "/run", "/sys", "/var/cache" };
    for (size_t i = 0; i < KEI_COUNT(folders); i++) {
        if (kei_path_is_within(path, folders[i]))
            return true;
    }
    return strstr(path, "/.cache/") != NULL;
}

/* The way from the root to a path that moves with the checkout, or NULL. */
static const char *relative_location(const kei_inputs *inputs, const char *path, bool is_relative)
{
    const size_t drive = kei_path_root_length(inputs->root);
    if (kei_path_root_length(path) != drive || strncmp(path, inputs->root, drive) != 0)
        return NULL;
    kei_arena *arena = kei_job_arena(inputs->job);
    const char *up = "";
    kei_path shared;
    for (kei_path_join(&shared, inputs->root, ""); !kei_path_is_within(path, shared.text);
         kei_path_parent(&shared, shared.text))
        up = kei_arena_format(arena, "../%s", up);
    const char *home = getenv("HOME");
    const bool is_common = !shared.text[drive] ||
                           kei_word_index(COMMON_FOLDERS, shared.text) >= 0 ||
                           (home && kei_path_is_within(home, shared.text));
    if (*up && is_common && !is_relative)
        return NULL;
    const char *below = path + strlen(shared.text);
    below += *below == '/';
    return kei_arena_format(arena, "%s%s", up, *below ? below : ".");
}

/* Noting -------------------------------------------------------------------------------------- */

static kei_input *input_at(kei_inputs *inputs, input_kind kind, const char *path)
{
    const uint64_t key = XXH3_64bits_withSeed(path, strlen(path), kind);
    const uint32_t index = kei_table_add(&inputs->by_path, key, (uint32_t)inputs->count);
    if (index != KEI_ABSENT)
        return &inputs->items[index];
    kei_arena *arena = kei_job_arena(inputs->job);
    inputs->items = kei_arena_grow(arena, inputs->items, inputs->count, sizeof *inputs->items);
    kei_input *input = &inputs->items[inputs->count++];
    *input = (kei_input){ .kind = kind, .path = kei_arena_string(arena, path) };
    input->found = kei_file_stat_link(path, &input->stamp);
    return input;
}

/* One access, on its way to the file. */
typedef struct visit {
    kei_inputs *inputs;
    kei_access access;
    bool is_relative; /* it climbs out of the root with `..` */
    bool is_near;     /* it has been in the tree or beside it */
    bool is_ours;     /* it is within a cooked folder or a cache in the tree */
    bool is_wanted;   /* wherever it lies */
} visit;

static void follow(visit *self, kei_input *input)
{
    const char *relative = relative_location(self->inputs, input->path, self->is_relative);
    self->is_near |= relative || root_holding(self->inputs, input->path);
    input->is_near |= self->is_near;
    const bool is_followed = self->is_near || (self->is_wanted && !is_machine_state(input->path));
    if (input->location || !is_followed)
        return;
    input->location = relative ? relative : input->path;
    if (input->kind == INPUT_LISTING)
        input->listing = kei_listing_hash(input->path);
}

static void on_step(void *context, const char *path, kei_file_kind kind)
{
    visit *self = context;
    const char *root = kind == KEI_FILE_FOLDER ? root_holding(self->inputs, path) : NULL;
    if (root)
        self->is_ours = strcmp(root, path) != 0 && (self->is_ours || kei_is_marked(path));
    if (kind == KEI_FILE_LINK && !self->is_ours && !kei_path_is_within(path, self->inputs->scratch))
        follow(self, input_at(self->inputs, INPUT_FILE, path));
}

/* The folders above the tree and the scratch folder are always there, and have this run's names. */
static bool is_no_input(const visit *self, const char *real)
{
    const kei_inputs *inputs = self->inputs;
    const bool is_above =
        kei_path_is_within(inputs->root, real) || kei_path_is_within(inputs->scratch, real);
    return self->is_ours || strcmp(real, inputs->source) == 0 ||
           kei_path_is_within(real, inputs->scratch) ||
           (is_above && self->access != KEI_ACCESS_LIST);
}

static void note_file(kei_inputs *inputs, kei_access access, const char *path)
{
    const bool reads = access == KEI_ACCESS_READ || access == KEI_ACCESS_RUN;
    const bool is_in_root = kei_path_is_within(path, inputs->root);
    visit self = {
        .inputs = inputs,
        .access = access,
        .is_relative = is_in_root && strstr(path + strlen(inputs->root), "/..") != NULL,
        .is_wanted = reads && kei_file_stat(path, NULL) == KEI_FILE_REGULAR,
    };
    kei_path real;
    if (access == KEI_ACCESS_UNLINK) {
        kei_route_follow(&real, kei_path_parent(&real, path), on_step, &self);
        kei_path_join(&real, real.text, kei_path_file_name(path));
    } else {
        kei_route_follow(&real, path, on_step, &self);
    }
    if (is_no_input(&self, real.text))
        return;
    kei_input *input =
        input_at(inputs, access == KEI_ACCESS_LIST ? INPUT_LISTING : INPUT_FILE, real.text);
    follow(&self, input);
    if (access == KEI_ACCESS_RUN && self.is_wanted && !input->location)
        input->location = input->path;
    input->was_read |= reads && !input->is_own && input->found == KEI_FILE_REGULAR;
    if (access >= KEI_ACCESS_MODIFY) {
        input->was_written = true;
        input->is_own |= access != KEI_ACCESS_MODIFY || input->found == KEI_FILE_MISSING;
    }
}

static void note_program(kei_inputs *inputs, const char *name)
{
    kei_input *input = input_at(inputs, INPUT_PROGRAM, name);
    if (input->location)
        return;
    input->location = input->path;
    input->path = "";
    kei_path path;
    kei_path real;
    if (kei_program_find(&path, name, inputs->root, NULL, NULL)) {
        kei_arena *arena = kei_job_arena(inputs->job);
        kei_route_follow(&real, path.text, NULL, NULL);
        input->path = kei_arena_string(arena, real.text);
        kei_route_follow(&real, kei_path_parent(&path, path.text), NULL, NULL);
        input->folder = kei_arena_string(arena, real.text);
    }
    input->found = kei_file_stat_link(input->path, &input->stamp);
}

typedef struct search {
    const char *path;
    bool is_tried;
} search;

static void compare_candidate(void *context, const char *path)
{
    search *self = context;
    self->is_tried |= strcmp(path, self->path) == 0;
}

/* Whether a shell that seeks a program on PATH would come by here. */
static bool is_on_search_path(const kei_inputs *inputs, const char *path)
{
    kei_path other;
    search self = { path, false };
    if (*kei_path_file_name(path) && strstr(kei_search_path(), kei_path_parent(&other, path)))
        kei_program_find(&other, kei_path_file_name(path), inputs->root, compare_candidate, &self);
    return self.is_tried;
}

static bool may_be_program(kei_access access, const char *path)
{
    return access == KEI_ACCESS_EXAMINE || access == KEI_ACCESS_RUN ||
           (access == KEI_ACCESS_READ && kei_is_program(path));
}

void kei_inputs_note(void *context, kei_access access, const char *path)
{
    kei_inputs *inputs = context;
    const uint64_t key = XXH3_64bits_withSeed(path, strlen(path), access);
    /* Below /proc, one spelling may name other files as time goes by. */
    if (kei_table_add(&inputs->noted, key, 0) != KEI_ABSENT && !kei_starts_with(path, "/proc/"))
        return;
    const bool is_program = may_be_program(access, path) && is_on_search_path(inputs, path);
    if (is_program)
        note_program(inputs, kei_path_file_name(path));
    if (!is_program || root_holding(inputs, path))
        note_file(inputs, access, path);
}

void kei_inputs_declare(kei_inputs *inputs, const char *path)
{
    kei_path joined;
    kei_path_join(&joined, kei_path_is_absolute(path) ? "" : inputs->root, path);
    kei_path_normalise(joined.text);
    kei_inputs_note(inputs, KEI_ACCESS_READ, joined.text);
}

void kei_inputs_declare_program(kei_inputs *inputs, const char *program)
{
    if (strchr(program, '/'))
        kei_inputs_declare(inputs, program);
    else
        note_program(inputs, program);
}

/* Recording ----------------------------------------------------------------------------------- */

/* Outside the tree, a file that it reads and then writes is its settings or its cache. */
static bool is_recorded(const kei_input *input)
{
    return input->location && (!input->was_written || (input->was_read && input->is_near));
}

static bool is_changed(const kei_inputs *inputs, const kei_input *input)
{
    kei_stamp now;
    const kei_file_kind found = kei_file_stat_link(input->path, &now);
    if (input->kind == INPUT_LISTING)
        return found == KEI_FILE_FOLDER &&
               !kei_hash_equal(kei_listing_hash(input->path), input->listing);
    if (found != KEI_FILE_REGULAR && found != KEI_FILE_LINK)
        return found != input->found;
    return !kei_stamp_equal(&now, &input->stamp) || kei_stamp_is_since(&now, inputs->started);
}

const char *kei_inputs_first_changed(const kei_inputs *inputs, bool *is_listing)
{
    const kei_input *changed = NULL;
    for (size_t i = 0; i < inputs->count && (!changed || *is_listing); i++) {
        const kei_input *input = &inputs->items[i];
        if (is_recorded(input) && !input->was_written && is_changed(inputs, input)) {
            changed = input;
            *is_listing = input->kind == INPUT_LISTING;
        }
    }
    return changed ? changed->location : NULL;
}

/* Sorted, since a program's threads and children come in any order. */
static int compare_inputs(const void *first, const void *second)
{
    const kei_input *a = first;
    const kei_input *b = second;
    return a->kind != b->kind ? (int)b->kind - (int)a->kind : strcmp(a->location, b->location);
}

/* Two installations may have one launcher, as Python's virtual environments do. So a program that
 * reads files from around itself is another program in another folder. */
static bool reads_around_itself(const kei_inputs *inputs, const kei_input *program)
{
    kei_path installation;
    kei_path real_installation;
    kei_path_parent(&installation, program->folder);
    kei_path_parent(&real_installation, kei_path_parent(&real_installation, program->path));
    for (const kei_input *input = inputs->items; input < inputs->items + inputs->count; input++) {
        const bool is_around = kei_path_is_within(input->path, installation.text) ||
                               kei_path_is_within(input->path, real_installation.text);
        if (is_around && input->kind == INPUT_FILE && input->was_read && is_recorded(input) &&
            (!root_holding(inputs, input->path) || root_holding(inputs, program->folder)))
            return true;
    }
    return false;
}

static const char *home_of(const kei_inputs *inputs, const kei_input *program)
{
    if (!program->folder || !reads_around_itself(inputs, program))
        return NULL;
    const char *relative = relative_location(inputs, program->folder, false);
    return relative ? relative : program->folder;
}

void kei_inputs_record(const kei_inputs *inputs)
{
    kei_input *sorted = ke_job_alloc(inputs->job, inputs->count, sizeof *sorted);
    size_t count = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        if (is_recorded(&inputs->items[i]))
            sorted[count++] = inputs->items[i];
    }
    kei_sort(sorted, count, sizeof *sorted, compare_inputs);

    ke_job_depend_on_search_paths(inputs->job);
    const char **distant = ke_job_alloc(inputs->job, count, sizeof *distant);
    size_t distant_count = 0;
    for (const kei_input *input = sorted; input < sorted + count; input++) {
        if (input->kind == INPUT_PROGRAM)
            ke_job_depend_on_program(inputs->job, input->location, home_of(inputs, input));
        else if (input->kind == INPUT_LISTING)
            ke_job_depend_on_listing(inputs->job, input->location);
        else if (!kei_path_is_absolute(input->location) || input->is_near)
            ke_job_depend_on_file(inputs->job, input->location);
        else
            distant[distant_count++] = input->location;
    }
    ke_job_depend_on_files(inputs->job, (ke_texts){ distant, distant_count });
}
