/* Every failure goes through kei_error_set, so one breakpoint there catches them all. */
#ifndef KE_RUNTIME_ERROR_H
#define KE_RUNTIME_ERROR_H

#include <ke/core.h>

void kei_error_set(ke_error *err, ke_status status, const char *format, ...) KE_PRINTF(3, 4);

/* Fills `err`, if there is one, and gives `status`. A macro so that analysers see the value. */
#define kei_fail(err, status, ...) (kei_error_set((err), (status), __VA_ARGS__), (status))

#define kei_fail_memory(err) kei_fail((err), KE_ERR_MEMORY, "out of memory")

/* Puts "<text>: " before the message that `err` already holds. */
void kei_error_prefix(ke_error *err, const char *format, ...) KE_PRINTF(2, 3);

#endif
