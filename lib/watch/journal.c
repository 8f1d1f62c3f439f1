#include "watch/journal.h"

#include <stdlib.h>
#include <string.h>

/* It is superseded where its entry has a later serial. */
typedef struct change {
    uint64_t serial;
    size_t entry;
} change;

#define ENTRIES(journal) KEI_ITEMS(&(journal)->entries, kei_journal_entry)
#define ENTRY_COUNT(journal) KEI_LENGTH(&(journal)->entries, kei_journal_entry)
#define CHANGES(journal) KEI_ITEMS(&(journal)->order, change)
#define CHANGE_COUNT(journal) KEI_LENGTH(&(journal)->order, change)

void kei_journal_free(kei_journal *journal)
{
    for (size_t i = 0; i < ENTRY_COUNT(journal); i++)
        free(ENTRIES(journal)[i].message);
    kei_buffer_free(&journal->entries);
    kei_buffer_free(&journal->order);
    kei_table_free(&journal->by_subject);
}

const kei_journal_entry *kei_journal_find(const kei_journal *journal, uint64_t subject)
{
    const uint32_t index = kei_table_get(&journal->by_subject, subject);
    return index == KEI_ABSENT ? NULL : &ENTRIES(journal)[index];
}

static bool is_current(const kei_journal *journal, change made)
{
    return ENTRIES(journal)[made.entry].serial == made.serial;
}

static void drop_superseded(kei_journal *journal)
{
    size_t kept = 0;
    for (size_t i = 0; i < CHANGE_COUNT(journal); i++) {
        if (is_current(journal, CHANGES(journal)[i]))
            CHANGES(journal)[kept++] = CHANGES(journal)[i];
    }
    journal->order.size = kept * sizeof(change);
}

static kei_journal_entry *claim(kei_journal *journal, uint64_t subject)
{
    const uint32_t index = kei_table_get(&journal->by_subject, subject);
    if (index != KEI_ABSENT)
        return &ENTRIES(journal)[index];
    kei_journal_entry *added = kei_buffer_extend(&journal->entries, sizeof *added);
    if (added)
        kei_table_add(&journal->by_subject, subject, (uint32_t)(added - ENTRIES(journal)));
    return added;
}

void kei_journal_put(kei_journal *journal, uint64_t subject, ke_bytes message)
{
    kei_journal_entry *entry = claim(journal, subject);
    if (!entry) {
        journal->failed = true;
        return;
    }
    entry->round = journal->round;
    if (entry->size == message.size && memcmp(entry->message, message.data, message.size) == 0)
        return;
    uint8_t *copy = realloc(entry->message, message.size);
    if (copy) {
        entry->message = memcpy(copy, message.data, message.size);
        entry->size = message.size;
        entry->serial = ++journal->serial;
        const change made = { entry->serial, (size_t)(entry - ENTRIES(journal)) };
        KEI_PUSH(&journal->order, made);
    }
    journal->failed |= !copy || journal->order.failed || journal->by_subject.failed;
    if (CHANGE_COUNT(journal) > 2 * ENTRY_COUNT(journal))
        drop_superseded(journal);
}

static size_t first_change_after(const kei_journal *journal, uint64_t serial)
{
    size_t low = 0;
    for (size_t high = CHANGE_COUNT(journal); low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (CHANGES(journal)[middle].serial <= serial)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void kei_journal_read(const kei_journal *journal, uint64_t *serial, kei_buffer *out, size_t enough)
{
    for (size_t i = first_change_after(journal, *serial);
         i < CHANGE_COUNT(journal) && out->size < enough; i++) {
        const change made = CHANGES(journal)[i];
        const kei_journal_entry *entry = &ENTRIES(journal)[made.entry];
        if (is_current(journal, made))
            kei_buffer_append(out, entry->message, entry->size);
        *serial = made.serial;
    }
}
