/* A Windows program gets one line of text, and splits it into arguments itself. */
#ifndef KE_OS_WINDOWS_QUOTE_H
#define KE_OS_WINDOWS_QUOTE_H

#include "base/buffer.h"

/* Appends an argument so that the C library reads it back as it is. */
void kei_quote_argument(kei_buffer *line, const char *argument);

/* The same for a batch file, whose line cmd.exe reads first. False where the argument holds a line
 * break, which nothing can carry through. */
bool kei_quote_batch_argument(kei_buffer *line, const char *argument);

#endif
