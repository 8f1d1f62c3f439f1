#include "os/jobserver.h"

#include "base/text.h"
#include "os/posix/native.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_pipe(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode);
}

static bool open_named_pipe(const char *name, int own[2])
{
    kei_path path;
    struct stat status;
    snprintf(path.text, sizeof path.text, "%.*s", (int)strcspn(name, " "), name);
    if (stat(path.text, &status) != 0 || !S_ISFIFO(status.st_mode))
        return false;
    own[0] = open(path.text, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    own[1] = fcntl(own[0], F_DUPFD_CLOEXEC, 0);
    return true;
}

/* Make closes the pipe for a recipe that it does not know to be a make, and the numbers may then be
 * some other files'. */
static bool open_inherited_pipe(const char *numbers, int own[2])
{
    char *comma;
    int inherited[2] = { (int)strtol(numbers, &comma, 10) };
    if (*comma != ',')
        return false;
    inherited[1] = (int)strtol(comma + 1, NULL, 10);
    return is_pipe(inherited[0]) && is_pipe(inherited[1]) && kei_reopen_pipe(inherited, own);
}

/* Make gives "fifo:PATH", or the two ends of a pipe as "R,W". The last such option holds. */
static bool open_jobserver(int own[2])
{
    static const char option[] = "--jobserver-auth=";
    const char *value = NULL;
    for (const char *at = getenv("MAKEFLAGS"); at && (at = strstr(at, option));)
        value = at += strlen(option);
    if (!value)
        return false;
    return kei_starts_with(value, "fifo:") ? open_named_pipe(value + strlen("fifo:"), own)
                                           : open_inherited_pipe(value, own);
}

bool kei_jobserver_join(kei_jobserver *server)
{
    *server = (kei_jobserver){ 0 };
    int own[2];
    if (!open_jobserver(own))
        return false;
    kei_file_adopt(&server->tokens, own[0], "(jobserver)", "open it", NULL);
    kei_file_adopt(&server->returns, own[1], "(jobserver)", "open it", NULL);
    if (!server->tokens.path || !server->returns.path)
        kei_jobserver_leave(server);
    return server->tokens.path != NULL;
}

/* It asks first, since a descriptor that is shared with Make may be one that waits. */
bool kei_jobserver_take(kei_jobserver *server)
{
    struct pollfd tokens = { .fd = kei_descriptor(server->tokens.handle), .events = POLLIN };
    const bool taken = server->tokens.path && server->held_count < sizeof server->held &&
                       poll(&tokens, 1, 0) > 0 &&
                       read(tokens.fd, &server->held[server->held_count], 1) == 1;
    server->held_count += taken;
    return taken;
}

void kei_jobserver_leave(kei_jobserver *server)
{
    if (server->returns.path)
        kei_file_write(&server->returns, server->held, server->held_count, NULL);
    server->held_count = 0;
    kei_file_close(&server->tokens, NULL);
    kei_file_close(&server->returns, NULL);
}
