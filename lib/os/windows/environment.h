/* The environment that another program starts with. */
#ifndef KE_OS_WINDOWS_ENVIRONMENT_H
#define KE_OS_WINDOWS_ENVIRONMENT_H

#include "base/buffer.h"

/* Ours, as CreateProcessW takes it, with a kei_command's `environment` over it. */
void kei_environment_block(kei_buffer *out, const char *const *extra);

#endif
