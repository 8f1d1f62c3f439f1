/* Calls into a game's ke_io. */
#ifndef KE_RUNTIME_IO_H
#define KE_RUNTIME_IO_H

#include <ke/core.h>

/* A failure has the callback's own message, or else a general one. */
ke_status kei_io_read(const ke_io *io, uint64_t offset, void *dst, size_t size, ke_error *err);

/* Harmless on a zeroed one. */
void kei_io_close(const ke_io *io);

#endif
