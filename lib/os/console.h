/* The standard streams and Ctrl-C. These belong to the whole process, so only cmd/ uses them. */
#ifndef KE_OS_CONSOLE_H
#define KE_OS_CONSOLE_H

#include <ke/core.h>

/* Call it first. The three streams are then open, and a write that cannot be done fails instead of
 * ending the process. It makes main's arguments UTF-8. */
void kei_console_start(int *count, char ***words);

/* Whether standard error is a terminal that understands escape sequences. */
bool kei_console_is_terminal(void);

/* Writes to standard output, and flushes it. KE_ERR_CANCELLED where its reader has gone. */
ke_status kei_console_write(ke_bytes bytes, ke_error *err);

/* Has the next Ctrl-C or request to end call `handler`; a second of the same kind ends the process.
 * It may run in a signal handler, or on a thread of its own. NULL restores the default. */
void kei_console_on_interrupt(void (*handler)(void));

#endif
