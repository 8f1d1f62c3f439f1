/* Finding a job's result in the local cache or the remote. formats/cache.md explains the keys. */
#include "pipeline/job_run.h"

#include "base/hash.h"

enum {
    LOOKUP_DEPTH_LIMIT = 256
};

typedef enum search {
    SEARCH_LOCAL_FIRST,
    SEARCH_REMOTE_FIRST,
    SEARCH_UNREAD, /* local first, for an entry whose blobs will not be used */
} search;

ke_hash kei_job_first_key(const kei_job *job)
{
    uint8_t parts[sizeof(ke_hash) + sizeof(uint64_t) + 2];
    memcpy(parts, &job->key.source, sizeof(ke_hash));
    kei_store_u64(parts + sizeof(ke_hash), job->key.settings);
    parts[sizeof parts - 2] = (uint8_t)job->phase;
    parts[sizeof parts - 1] = KEI_ENTRY_VERSION;
    return kei_hash_chain(job->cooker->fingerprint, parts, sizeof parts);
}

static void note_damage(const kei_scheduler *scheduler, ke_hash key)
{
    kei_path path;
    kei_report_warning(scheduler->graph->diagnostics->reporter,
                       kei_cache_path(scheduler->cache, key, &path),
                       "this cache entry is damaged, and is being replaced");
}

/* A cheap job is quicker done than fetched, unless shards have just done it for this very cook. */
bool kei_job_is_worth_sharing(const kei_scheduler *scheduler, const kei_job *job)
{
    const bool cheap = job->cooker->desc.flags & KE_COOKER_CHEAP;
    if (job->phase == KEI_PHASE_ANALYSE)
        return false;
    return !cheap || scheduler->shard.count > 0 || scheduler->follows_shards;
}

static ke_status get_entry(const kei_scheduler *scheduler, const kei_job *job, ke_hash key,
                           bool remote_first, kei_entry *entry)
{
    const kei_cache *cache = scheduler->cache;
    if (remote_first && kei_cache_fetch(cache, key, &job->thread->arena, entry))
        return KE_OK;
    const ke_status status = kei_cache_get(cache, key, &job->thread->arena, entry);
    if (!kei_job_is_worth_sharing(scheduler, job))
        return status;
    if (status == KE_OK)
        kei_cache_share(cache, key, false);
    else if (!remote_first && kei_cache_fetch(cache, key, &job->thread->arena, entry))
        return KE_OK;
    return status;
}

/* Which queries a job asks is known only once it has run, so entries form a decision tree. An
 * entry whose answers all still hold is the result. Otherwise its first different answer, which
 * the cooker would meet too, leads to the next key. On a miss, `key` is where the result goes. */
static bool follow_keys(const kei_scheduler *scheduler, const kei_job *job, ke_hash *key,
                        search how, kei_entry *entry)
{
    for (unsigned depth = 0; depth < LOOKUP_DEPTH_LIMIT; depth++) {
        const ke_status status = get_entry(scheduler, job, *key, how == SEARCH_REMOTE_FIRST, entry);
        ke_hash result;
        const kei_cooker_query *different =
            status == KE_OK ? kei_job_first_difference(job, entry->record, false, &result) : NULL;
        if (status == KE_OK && !different && (how == SEARCH_UNREAD || kei_entry_is_intact(entry)))
            return true;
        if (status != KE_ERR_NOT_FOUND && !different)
            note_damage(scheduler, *key);
        kei_entry_close(entry);
        if (!different)
            return false;
        *key = kei_hash_chain(*key, different->text.data, different->text.size);
        *key = kei_hash_chain(*key, &result, sizeof result);
    }
    return false;
}

/* This machine and the remote may hold different entries at one key, which lead different ways. */
bool kei_job_look_up(const kei_scheduler *scheduler, const kei_job *job, ke_hash *key,
                     kei_entry *entry)
{
    const ke_hash first = *key;
    if (follow_keys(scheduler, job, key, SEARCH_LOCAL_FIRST, entry))
        return true;
    if (kei_hash_equal(*key, first) || !scheduler->cache->remote ||
        !kei_job_is_worth_sharing(scheduler, job))
        return false;
    *key = first;
    return follow_keys(scheduler, job, key, SEARCH_REMOTE_FIRST, entry);
}

/* Finding an entry uploads it, and those that lead to it. */
bool kei_job_offer(const kei_scheduler *scheduler, const kei_job *job)
{
    const kei_cache *cache = scheduler->cache;
    if (!scheduler->is_first_run || !cache->remote || !cache->usable ||
        !kei_remote_takes_uploads(cache->remote) || !kei_job_is_worth_sharing(scheduler, job))
        return true;
    ke_hash key = kei_job_first_key(job);
    kei_entry entry = { 0 };
    const bool found = follow_keys(scheduler, job, &key, SEARCH_UNREAD, &entry);
    kei_entry_close(&entry);
    return found || !kei_remote_takes_uploads(cache->remote);
}
