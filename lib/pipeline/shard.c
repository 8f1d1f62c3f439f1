#include "pipeline/shard.h"

#include "base/hash.h"
#include "pipeline/task.h"

#include <stdio.h>

/* The division -------------------------------------------------------------------------------- */

static int compare_tasks(const void *first, const void *second)
{
    const kei_task *a = *(kei_task *const *)first;
    const kei_task *b = *(kei_task *const *)second;
    const uint64_t a_cost = kei_task_cost(a);
    const uint64_t b_cost = kei_task_cost(b);
    return a_cost != b_cost ? (a_cost < b_cost) - (a_cost > b_cost) : strcmp(a->name, b->name);
}

/* Costliest first, each to the shard with the least so far (Graham, 1969). Gives the size of this
 * shard's share, which is moved to the front. */
static size_t divide(kei_task **tasks, size_t count, kei_shard shard)
{
    uint64_t loads[KEI_SHARD_LIMIT] = { 0 };
    size_t kept = 0;
    kei_sort(tasks, count, sizeof *tasks, compare_tasks);
    for (size_t i = 0; i < count; i++) {
        unsigned lightest = 0;
        for (unsigned other = 1; other < shard.count; other++)
            lightest = loads[other] < loads[lightest] ? other : lightest;
        loads[lightest] += kei_task_cost(tasks[i]);
        if (lightest + 1 == shard.number)
            tasks[kept++] = tasks[i];
    }
    return kept;
}

/* The notes: an entry with one message, whose line is the count of shards ---------------------- */

static ke_hash key_of_note(const kei_build *build, unsigned number)
{
    char text[64];
    snprintf(text, sizeof text, "shard %u of tree %s", number,
             kei_id_to_text(build->tree.names_key).text);
    return kei_hash_chain_text(kei_hash_of(text, strlen(text)), build->config->profile);
}

static kei_hash_text own_fingerprint(const kei_build *build)
{
    return kei_hash_to_text(kei_registry_fingerprint(build->config->registry));
}

static void leave_note(kei_build *build, kei_shard shard)
{
    kei_cache *cache = &build->pipeline->cache;
    const ke_hash key = key_of_note(build, shard.number);
    const kei_hash_text fingerprint = own_fingerprint(build);
    kei_buffer record = { 0 };
    kei_record_message(&record, &(ke_message){ .line = shard.count, .text = fingerprint.text });
    kei_draft draft = { 0 };
    if (kei_cache_draft(cache, key, &draft, NULL) == KE_OK &&
        kei_entry_finish(&draft.file, key, &record, NULL) == KE_OK) {
        kei_cache_keep(cache, key, &draft);
        kei_cache_share(cache, key, true);
    }
    kei_draft_discard(&draft);
    kei_buffer_free(&record);
}

static const ke_message *read_note(kei_build *build, unsigned number)
{
    kei_cache *cache = &build->pipeline->cache;
    const ke_hash key = key_of_note(build, number);
    kei_entry entry;
    if (!kei_cache_fetch(cache, key, &build->arena, &entry) &&
        kei_cache_get(cache, key, &build->arena, &entry) != KE_OK)
        return NULL;
    const ke_message *note = entry.record->messages;
    kei_entry_close(&entry);
    return note;
}

bool kei_build_check_shards(kei_build *build)
{
    const kei_hash_text own = own_fingerprint(build);
    const ke_message *first = read_note(build, 1);
    for (unsigned number = 1; first && number <= KEI_MIN(first->line, KEI_SHARD_LIMIT); number++) {
        const ke_message *note = number == 1 ? first : read_note(build, number);
        if (!note || strcmp(note->text, own.text) == 0)
            continue;
        char text[256];
        snprintf(text, sizeof text,
                 "shard %u/%u last ran with the fingerprint %.32s, not %s, so some of its work is "
                 "done again; compare `ke-assets --version` on the machines",
                 number, first->line, note->text, own.text);
        kei_pipeline_tell(build->pipeline,
                          &(ke_message){ .severity = KE_SEVERITY_WARNING, .text = text });
        return false;
    }
    return first != NULL;
}

void kei_build_run_shard(kei_build *build)
{
    const kei_shard shard = build->pipeline->options.shard;
    kei_buffer list = { 0 };
    for (size_t i = 0; i < KEI_TASK_COUNT(build); i++) {
        kei_task *task = KEI_TASKS(build)[i];
        task->reason = "it is in this shard";
        if (task->shipped && task->cooker->desc.cook)
            KEI_PUSH(&list, task);
    }
    if (list.failed)
        kei_build_abort_for_memory(build);
    kei_task **tasks = KEI_ITEMS(&list, kei_task *);
    const size_t count = divide(tasks, KEI_LENGTH(&list, kei_task *), shard);
    kei_build_run_tasks(build, tasks, count);
    leave_note(build, shard);

    build->summary.failed = build->problem_count;
    for (size_t i = 0; i < count; i++) {
        build->summary.cooked += tasks[i]->outcome == KEI_OUTCOME_COOKED;
        build->summary.cached += tasks[i]->outcome == KEI_OUTCOME_CACHED;
        build->summary.failed += tasks[i]->outcome == KEI_OUTCOME_FAILED;
    }
    kei_buffer_free(&list);
}
