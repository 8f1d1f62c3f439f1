/* ke-assets with a cooker for .job files, whose lines each call one part of <ke/cooker.h> or
 * misbehave in one way. The main product is the job's flavour and all that it has learnt. */
#include "base/buffer.h"
#include "os/file.h"
#include "os/system.h"
#include "pipeline/pipeline.h"

#include <ke/cook.h>

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct script {
    ke_job *job;
    const char *file;
    ke_place at;
    kei_buffer text;
    kei_buffer dependencies;
    int depth;
} script;

typedef struct line {
    const char *verb;
    const char *first;
    const char *second;
} line;

typedef void line_reader(script *self, const line *words);

static bool is(const line *words, const char *verb)
{
    return strcmp(words->verb, verb) == 0;
}

static void read_lines(script *self, const char *file, ke_bytes bytes, line_reader *read)
{
    char *rest = memcpy(ke_job_alloc(self->job, bytes.size + 1, 1), bytes.data, bytes.size);
    for (uint32_t number = 1; rest; number++) {
        char *text = strsep(&rest, "\n");
        line words = { .verb = strsep(&text, " ") };
        words.first = text ? strsep(&text, " ") : "";
        words.second = text ? text : "";
        self->file = file;
        self->at = (ke_place){ .file = file, .line = number };
        read(self, &words);
    }
}

static void include(script *self, const line *words, line_reader *read)
{
    const char *name = ke_job_beside(self->job, self->file, words->first);
    ke_bytes bytes;
    if (!ke_job_read(self->job, name, &bytes)) {
        kei_buffer_text(&self->text, "(missing)");
    } else if (self->depth < 3) {
        self->depth++;
        read_lines(self, name, bytes, read);
        self->depth--;
    }
}

static void analyse_line(script *self, const line *words)
{
    ke_job *job = self->job;
    if (is(words, "include")) {
        ke_job_absorb(job, ke_job_beside(job, self->file, words->first));
        include(self, words, analyse_line);
    } else if (is(words, "use")) {
        char settings[256];
        snprintf(settings, sizeof settings, "job.flavour=%s", words->second);
        ke_job_use(job, ke_job_locate(job, self->file, words->first), words->second,
                   words->second[0], settings);
    }
}

static void refer(script *self, const line *words)
{
    const ke_reference reference = {
        .name = ke_job_locate(self->job, self->file, words->first),
        .uuid = is(words, "ref") && *words->second ? words->second : NULL,
        .use = is(words, "use") ? words->second : NULL,
    };
    ke_target target;
    if (!ke_job_resolve(self->job, &reference, &target)) {
        const char *nearest = ke_job_nearest(self->job, reference.name);
        ke_job_error(self->job, &self->at, "no %s; nearest is %s", words->first,
                     nearest ? nearest : "none");
        return;
    }
    const ke_product_dependency dependency = { .name = target.name, .line = self->at.line };
    KEI_PUSH(&self->dependencies, dependency);
    kei_buffer_format(&self->text, "<%s>", target.name);
}

/* Both items must be running at once, or the first waits for ever. */
static void meet(void *arrived, size_t index)
{
    (void)index;
    atomic_fetch_add((atomic_int *)arrived, 1);
    while (atomic_load((atomic_int *)arrived) < 2)
        kei_sleep(KEI_MILLISECOND);
}

static const char *or_dash(const char *text)
{
    return text ? text : "-";
}

static void look_up(script *self, const line *words)
{
    ke_job *job = self->job;
    if (is(words, "title")) {
        ke_title_match match;
        const bool found = ke_job_find_title(job, NULL, words->first, words->second, &match);
        kei_buffer_format(&self->text, "[%d %s %s %s]", found, or_dash(match.name),
                          or_dash(match.tied_with), or_dash(match.suggestion));
    } else if (is(words, "explain")) {
        ke_unresolved why;
        ke_job_explain_unresolved(job, &(ke_reference){ .name = words->first }, &why);
        kei_buffer_format(&self->text, "[%s %s %s]", or_dash(why.absorbed_by),
                          or_dash(why.absorbing_cooker), or_dash(why.nearest_declared));
    } else if (is(words, "path")) {
        const char *path = ke_job_disk_path(job, *words->first ? words->first : NULL);
        kei_buffer_format(&self->text, "[%s]", or_dash(path));
    } else if (is(words, "roots")) {
        const ke_texts roots = ke_job_roots(job);
        for (size_t i = 0; i < roots.count; i++)
            kei_buffer_format(&self->text, "[%s]", roots.items[i]);
    }
}

static void depend_on_disk(ke_job *job, const line *words)
{
    if (is(words, "on-file"))
        ke_job_depend_on_file(job, words->first);
    if (is(words, "on-files"))
        ke_job_depend_on_files(job,
                               (ke_texts){ (const char *[]){ words->first, words->second }, 2 });
    if (is(words, "on-listing"))
        ke_job_depend_on_listing(job, words->first);
    if (is(words, "on-program"))
        ke_job_depend_on_program(job, words->first, NULL);
    if (is(words, "on-search-paths"))
        ke_job_depend_on_search_paths(job);
    if (is(words, "on-tree"))
        ke_job_depend_on_tree(job, strtoll(words->first, NULL, 10));
}

typedef struct counter {
    int count;
    char log[256];
} counter;

static void log_count(void *local)
{
    const counter *self = local;
    FILE *log = fopen(self->log, "ab");
    if (log) {
        fprintf(log, "%d\n", self->count);
        fclose(log);
    }
}

static void manage_memory(ke_job *job, const line *words)
{
    if (is(words, "count")) {
        counter *local = ke_job_local(job, sizeof *local, log_count);
        snprintf(local->log, sizeof local->log, "%s", words->first);
        local->count++;
    }
    if (is(words, "reserve"))
        ke_job_reserve(job, (size_t)strtoull(words->first, NULL, 10) << 20);
    if (is(words, "out-of-memory"))
        ke_job_out_of_memory(job);
}

static void misbehave(script *self, const line *words)
{
    if (is(words, "crash"))
        raise(SIGSEGV);
    if (is(words, "exit"))
        _Exit(3);
    if (is(words, "hog"))
        ke_job_alloc(self->job, strtoul(words->first, NULL, 10), 1 << 20);
    if (is(words, "sleep"))
        kei_sleep(strtol(words->first, NULL, 10) * KEI_MILLISECOND);
    /* Changes a file under the job, and only the first time that it is run. */
    if (is(words, "rename"))
        kei_file_rename(words->first, words->second, NULL);
    while (is(words, "spin"))
        kei_now();
    /* Tells the test that this job has been run, and how often. */
    FILE *log = is(words, "log") ? fopen(words->first, "ab") : NULL;
    if (log) {
        fprintf(log, "%s\n", words->second);
        fclose(log);
    }
}

static void cook_line(script *self, const line *words)
{
    ke_job *job = self->job;
    const ke_bytes rest = { (const uint8_t *)words->second, strlen(words->second) };
    if (is(words, "say")) {
        kei_buffer_text(&self->text, words->first);
    } else if (is(words, "name")) {
        kei_buffer_text(&self->text, ke_job_product_name(job, NULL));
    } else if (is(words, "include")) {
        include(self, words, cook_line);
    } else if (is(words, "glob")) {
        const ke_texts names = ke_job_glob(job, words->first);
        for (size_t i = 0; i < names.count; i++)
            kei_buffer_format(&self->text, "[%s]", names.items[i]);
    } else if (is(words, "ref") || is(words, "use")) {
        refer(self, words);
    } else if (is(words, "product")) {
        ke_job_emit(job,
                    &(ke_product_desc){ sizeof(ke_product_desc), words->first, .bytes = rest });
    } else if (is(words, "child")) {
        ke_job_spawn(job, &(ke_child_desc){ sizeof(ke_child_desc), words->first, .extension = "job",
                                            .bytes = rest });
    } else if (is(words, "warn")) {
        ke_job_warning(job, &self->at, "%s", words->first);
    } else if (is(words, "error")) {
        ke_job_error(job, &self->at, "%s", words->first);
    } else if (is(words, "parallel")) {
        atomic_int arrived = 0;
        ke_job_parallel(job, 2, meet, &arrived);
    } else {
        look_up(self, words);
        depend_on_disk(job, words);
        manage_memory(job, words);
        misbehave(self, words);
    }
}

static ke_status analyse(ke_job *job)
{
    script self = { .job = job };
    read_lines(&self, NULL, ke_job_source(job), analyse_line);
    kei_buffer_free(&self.text);
    return KE_OK;
}

static ke_status cook(ke_job *job)
{
    script self = { .job = job };
    kei_buffer_format(&self.text, "%s:", ke_job_text(job, "job.flavour"));
    read_lines(&self, NULL, ke_job_source(job), cook_line);
    const ke_product_desc product = {
        .struct_size = sizeof product,
        .extension = "txt",
        .bytes = kei_buffer_bytes(&self.text),
        .dependencies = KEI_ITEMS(&self.dependencies, ke_product_dependency),
        .dependency_count = KEI_LENGTH(&self.dependencies, ke_product_dependency),
    };
    const ke_status status = ke_job_emit(job, &product);
    kei_buffer_free(&self.text);
    kei_buffer_free(&self.dependencies);
    return status;
}

static void describe_libraries(void *user, char *text, size_t size)
{
    (void)user;
    const char *version = getenv("TEST_LIBRARY_VERSION");
    snprintf(text, size, "%s", version ? version : "");
}

static const ke_setting settings[] = {
    { .key = "job.flavour", .initial = "plain", .mobile = "small", .help = "Starts the product." },
    { .key = "job.count",
      .kind = KE_SETTING_INTEGER,
      .initial = "1",
      .minimum = 1,
      .maximum = 9,
      .help = "Only changes the key." },
};

static const ke_cooker job_cooker = {
    .struct_size = sizeof(ke_cooker),
    .name = "job",
    .extensions = "job",
    .settings = settings,
    .setting_count = sizeof settings / sizeof *settings,
    .analyse = analyse,
    .cook = cook,
    .describe_libraries = describe_libraries,
    .arguments = "- job.flavour",
};

static const ke_cooker *const cookers[] = { &job_cooker };

void __real_ke_cook_main(const ke_cooker *const *given, size_t count);
void __wrap_ke_cook_main(const ke_cooker *const *given, size_t count);

void __wrap_ke_cook_main(const ke_cooker *const *given, size_t count)
{
    (void)given;
    (void)count;
    __real_ke_cook_main(cookers, 1);
}

ke_status __real_kei_pipeline_open(const kei_pipeline_options *options, kei_pipeline **out,
                                   ke_error *err);
ke_status __wrap_kei_pipeline_open(const kei_pipeline_options *options, kei_pipeline **out,
                                   ke_error *err);

ke_status __wrap_kei_pipeline_open(const kei_pipeline_options *options, kei_pipeline **out,
                                   ke_error *err)
{
    kei_pipeline_options extended = *options;
    extended.desc.cookers = cookers;
    extended.desc.cooker_count = 1;
    return __real_kei_pipeline_open(&extended, out, err);
}
