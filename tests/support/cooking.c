#include "cooking.h"

#include "base/glob.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "cookers/builtin.h"
#include "fuzz.h"
#include "worker/job_state.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

/* The pipeline's side ------------------------------------------------------------------------- */

static const cooking_desc *_Atomic current;

static void put(kei_ipc_message *result, const char *text)
{
    kei_buffer_append(&result->bytes, text, strlen(text) + 1);
}

static const cooking_file *find_file(const cooking_desc *desc, const char *name)
{
    for (size_t i = 0; i < desc->file_count; i++) {
        if (strcmp(desc->files[i].name, name) == 0)
            return &desc->files[i];
    }
    return NULL;
}

static void query_file(ke_bytes bytes, kei_ipc_message *result, kei_file *file)
{
    FUZZ_REQUIRE(kei_file_create_in_memory(file, NULL) == KE_OK);
    FUZZ_REQUIRE(kei_file_write(file, bytes.data, bytes.size, NULL) == KE_OK);
    kei_put_blob(&result->bytes, &(kei_blob){ 0, bytes.size, kei_hash_of(bytes.data, bytes.size) });
    result->files[result->file_count++] = *file;
}

static void query_list(const cooking_desc *desc, kei_cooker_query_kind kind, const char *text,
                       kei_ipc_message *result)
{
    kei_arena arena = { 0 };
    kei_glob glob = { 0 };
    FUZZ_REQUIRE(kind != KEI_QUERY_GLOB || kei_glob_compile(&arena, text, &glob, NULL) == KE_OK);
    const char **names = KEI_NEW(&arena, const char *, desc->file_count);
    size_t count = 0;
    for (size_t i = 0; i < desc->file_count; i++) {
        const char *name = desc->files[i].name;
        if (kind == KEI_QUERY_GLOB ? kei_glob_matches(&glob, name)
                                   : strcmp(kei_path_file_name(name), text) == 0)
            names[count++] = name;
    }
    kei_sort(names, count, sizeof *names, kei_compare_strings);
    for (size_t i = 0; i < count; i++)
        put(result, names[i]);
    kei_arena_free(&arena);
}

static bool has_title(const cooking_file *file, const char *title, kei_arena *arena)
{
    const char *file_name = kei_path_file_name(file->name);
    if (kei_starts_with(file_name, title) && file_name[strlen(title)] == '.')
        return true;
    kei_json *root;
    ke_bytes text;
    if (kei_text_decode(arena, file->bytes, &text, NULL) != KE_OK ||
        kei_json_outline(arena, text, "name", &root, NULL) != KE_OK)
        return false;
    const char *name = kei_json_string(kei_json_member(root, "name"));
    return name && strcasecmp(name, title) == 0;
}

static void query_title(const cooking_desc *desc, const char *title, kei_ipc_message *result)
{
    kei_arena arena = { 0 };
    const char *extension = title + strlen(title) + 1;
    for (const cooking_file *file = desc->files; file < desc->files + desc->file_count; file++) {
        if (strcmp(kei_path_extension(file->name), extension) == 0 &&
            has_title(file, title, &arena)) {
            put(result, file->name);
            break;
        }
    }
    kei_arena_free(&arena);
}

static const char *cooker_name_for(const char *name)
{
    for (const ke_cooker *const *cooker = kei_builtin_cookers; *cooker; cooker++) {
        const char *extensions = (*cooker)->extensions;
        if (extensions && kei_word_index(extensions, kei_path_extension(name)) >= 0)
            return (*cooker)->name;
    }
    return "raw";
}

static void query_query(kei_cooker_query_kind kind, const char *text, kei_ipc_message *result,
                        kei_file *opened)
{
    const cooking_desc *desc = current;
    const cooking_file *file = find_file(desc, text);
    if (kind == KEI_QUERY_SOURCE_NAME) {
        put(result, desc->files[0].name);
    } else if (kind == KEI_QUERY_ASSET_NAME) {
        put(result, desc->files[0].name);
        put(result, "");
    } else if (kind == KEI_QUERY_EXTENSION) {
        put(result, kei_path_extension(desc->files[0].name));
    } else if (kind == KEI_QUERY_POOLS || (kind == KEI_QUERY_EXISTS && file)) {
        put(result, "");
    } else if (kind == KEI_QUERY_FILE && file) {
        query_file(file->bytes, result, opened);
    } else if (kind == KEI_QUERY_RESOLVE && file) {
        put(result, file->name);
        put(result, cooker_name_for(file->name));
    } else if (kind == KEI_QUERY_LOCALES) {
        put(result, "en");
        put(result, "de");
    } else if (kind == KEI_QUERY_TITLE) {
        query_title(desc, text, result);
    } else if (kind == KEI_QUERY_GLOB || kind == KEI_QUERY_FIND_FILES) {
        query_list(desc, kind, text, result);
    }
}

static kei_ipc_channel channels[2]; /* the job's, and the pipeline's */

static void *serve(void *unused)
{
    kei_ipc_message query = { 0 };
    kei_ipc_message result = { 0 };
    while (kei_ipc_receive(channels[1], &query)) {
        kei_reader in = kei_reader_from(kei_buffer_bytes(&query.bytes));
        FUZZ_REQUIRE(kei_read_u8(&in) == KEI_WORKER_QUERY);
        const kei_cooker_query_kind kind = kei_read_u8(&in);
        kei_file opened = { 0 };
        query_query(kind, (const char *)kei_take_bytes(&in).data, &result, &opened);
        FUZZ_REQUIRE(kei_ipc_send(channels[1], &result));
        kei_file_close(&opened, NULL);
    }
    return unused;
}

static void start_serving(void)
{
    pthread_t thread;
    FUZZ_REQUIRE(kei_ipc_open(&channels[0], &channels[1], NULL) == KE_OK);
    FUZZ_REQUIRE(pthread_create(&thread, NULL, serve, NULL) == 0);
    pthread_detach(thread);
}

/* The worker's side --------------------------------------------------------------------------- */

typedef struct budget {
    size_t left;
    jmp_buf spent;
} budget;

static void run_out(void *user)
{
    longjmp(((budget *)user)->spent, 1);
}

static void spend(void *user, size_t size)
{
    budget *memory = user;
    if (size > memory->left)
        run_out(memory);
    memory->left -= size;
}

static const char *given_value(kei_arena *arena, const char *lines, const ke_setting *setting)
{
    const char *value = setting->initial ? setting->initial : "";
    const size_t key_length = strlen(setting->key);
    for (const char *line = lines; line && *line;) {
        const size_t length = strcspn(line, "\n");
        if (strncmp(line, setting->key, key_length) == 0 && line[key_length] == '=')
            value = kei_arena_copy(arena, line + key_length + 1, length - key_length - 1);
        line += length + (line[length] == '\n');
    }
    return value;
}

static void set_values(ke_job *job, kei_arena *arena, const char *lines)
{
    for (size_t i = 0; i < job->cooker->setting_count; i++) {
        const ke_setting *setting = &job->cooker->settings[i];
        const char *text = given_value(arena, lines, setting);
        FUZZ_REQUIRE(kei_setting_parse(setting, arena, text, &job->request.values[i], NULL) ==
                     KE_OK);
    }
}

/* False where memory ran out. */
static bool call_cooker(ke_job *job, const cooking_desc *desc)
{
    budget memory = { .left = desc->memory ? desc->memory : SIZE_MAX };
    job->arena = (kei_arena){ .on_exhausted = run_out, .on_growth = spend, .user = &memory };
    if (setjmp(memory.spent))
        return false;
    const ke_status status = desc->analyse ? job->cooker->analyse(job) : job->cooker->cook(job);
    FUZZ_REQUIRE(status == KE_OK || job->error_count > 0);
    FUZZ_REQUIRE(job->error_count > 0 || desc->analyse || job->labels.count > 0);
    return true;
}

static ke_bytes read_blob(const ke_job *job, const kei_blob *blob, kei_arena *arena)
{
    uint8_t *data = kei_arena_alloc(arena, blob->size, 1);
    FUZZ_REQUIRE(data &&
                 kei_file_read_at(&job->entry, blob->offset, data, blob->size, NULL) == KE_OK);
    return (ke_bytes){ data, blob->size };
}

static void take_results(const ke_job *job, cooking_result *result)
{
    kei_arena *arena = &result->arena;
    const ke_bytes bytes = { kei_arena_copy(arena, job->record.data, job->record.size),
                             job->record.size };
    const kei_record *record = result->record = kei_record_parse(arena, bytes);
    FUZZ_REQUIRE(record);
    for (size_t i = 0; !result->error && i < record->message_count; i++) {
        if (record->messages[i].severity == KE_SEVERITY_ERROR)
            result->error = record->messages[i].text;
    }
    result->products = KEI_NEW(arena, ke_product, record->product_count);
    for (size_t i = 0; i < record->product_count; i++) {
        const kei_product *made = &record->products[i];
        result->products[i] = (ke_product){ .name = made->label,
                                            .type = made->type,
                                            .bytes = read_blob(job, &made->blob, arena),
                                            .meta = made->meta };
    }
    result->children = KEI_NEW(arena, ke_bytes, record->child_count);
    for (size_t i = 0; i < record->child_count; i++)
        result->children[i] = read_blob(job, &record->children[i].blob, arena);
}

static void check_products(const ke_cooker *cooker, const cooking_result *result)
{
    for (size_t i = 0; cooker->check && i < result->record->product_count; i++) {
        const ke_product *product = &result->products[i];
        ke_error err;
        if (cooker->check(product, &err) != KE_OK) {
            fprintf(stderr, "error: the %s \"%s\" was cooked, but does not open: %s\n",
                    product->type, product->name, err.message);
            abort();
        }
    }
}

bool cooking_run(const cooking_desc *desc, cooking_result *result)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    static kei_pool_shared shared = { .cores = 1 };
    pthread_once(&started, start_serving);
    current = desc;
    *result = (cooking_result){ 0 };

    const ke_bytes source = desc->files[0].bytes;
    uint8_t *padded = fuzz_copy(source.data, source.size, KEI_FILE_PADDING);
    ke_job job = {
        .shared = &shared,
        .parent = channels[0],
        .request.phase = desc->analyse ? KEI_PHASE_ANALYSE : KEI_PHASE_COOK,
        .cooker = desc->cooker,
        .source = { padded, source.size },
    };
    FUZZ_REQUIRE(kei_file_create_in_memory(&job.entry, NULL) == KE_OK);
    set_values(&job, &result->arena, desc->settings);
    result->out_of_memory = !call_cooker(&job, desc);
    take_results(&job, result);

    kei_file_close(&job.entry, NULL);
    kei_buffer_free(&job.ipc.bytes);
    kei_buffer_free(&job.record);
    kei_buffer_free(&job.results);
    kei_table_free(&job.asked);
    kei_table_free(&job.labels);
    kei_table_free(&job.messages);
    kei_job_free_memory(&job);
    free(padded);

    if (result->error || result->out_of_memory)
        return false;
    check_products(desc->cooker, result);
    return true;
}

void cooking_free(cooking_result *result)
{
    kei_arena_free(&result->arena);
}

void cooking_split(ke_bytes input, cooking_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const bool more = i + 1 < count && input.size > 0;
        const uint8_t *end = more ? memchr(input.data, '\f', input.size) : NULL;
        const size_t size = end ? (size_t)(end - input.data) : input.size;
        const size_t taken = size + (end != NULL);
        files[i].bytes = (ke_bytes){ input.data, size };
        input = (ke_bytes){ input.data + taken, input.size - taken };
    }
}
