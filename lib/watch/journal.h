/* The latest message about each subject, in the order of their last change. A client is only a
 * place in this order, so one that lags costs no memory, and skips what has been superseded. */
#ifndef KE_WATCH_JOURNAL_H
#define KE_WATCH_JOURNAL_H

#include "base/buffer.h"
#include "base/table.h"

typedef struct kei_journal_entry {
    uint8_t *message;
    size_t size;
    uint64_t serial;
    uint64_t round; /* in which it was last put, changed or not */
} kei_journal_entry;

/* A zeroed journal is ready to use. */
typedef struct kei_journal {
    kei_buffer entries;
    kei_table by_subject;
    kei_buffer order;
    uint64_t serial; /* of the last change */
    uint64_t round;  /* the caller's */
    bool failed;     /* memory ran out */
} kei_journal;

void kei_journal_free(kei_journal *journal);

/* The subject's entry, or NULL. It moves when another subject is added. */
const kei_journal_entry *kei_journal_find(const kei_journal *journal, uint64_t subject);

void kei_journal_put(kei_journal *journal, uint64_t subject, ke_bytes message);

/* Appends the messages after `*serial`, and moves that on, until `out` has `enough` bytes. */
void kei_journal_read(const kei_journal *journal, uint64_t *serial, kei_buffer *out, size_t enough);

#endif
