#include "runtime/io.h"

#include "runtime/error.h"

ke_status kei_io_read(const ke_io *io, uint64_t offset, void *dst, size_t size, ke_error *err)
{
    ke_error cause;
    cause.message[0] = '\0';
    const ke_status status = io->read(io->user, offset, dst, size, &cause);
    if (status == KE_OK)
        return KE_OK;
    /* To our caller, "not found" would mean that there is no such asset. */
    const ke_status passed_on = status == KE_ERR_NOT_FOUND ? KE_ERR_IO : status;
    if (cause.message[0])
        return kei_fail(err, passed_on, "%s", cause.message);
    return kei_fail(err, passed_on, "the read callback failed: %s", ke_status_text(status));
}

void kei_io_close(const ke_io *io)
{
    if (io->close)
        io->close(io->user);
}
