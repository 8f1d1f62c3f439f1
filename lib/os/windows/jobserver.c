#include "os/jobserver.h"

#include "os/windows/native.h"

#include <stdio.h>
#include <stdlib.h>

/* Make gives the name of a semaphore. The last such option holds. */
bool kei_jobserver_join(kei_jobserver *server)
{
    static const char option[] = "--jobserver-auth=";
    *server = (kei_jobserver){ 0 };
    const char *value = NULL;
    for (const char *at = getenv("MAKEFLAGS"); at && (at = strstr(at, option));)
        value = at += strlen(option);
    if (!value)
        return false;
    char name[MAX_PATH];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(value, " "), value);
    HANDLE semaphore = OpenSemaphoreA(SEMAPHORE_MODIFY_STATE | SYNCHRONIZE, FALSE, name);
    return kei_file_adopt(&server->tokens, semaphore, "(jobserver)", "open it", NULL) == KE_OK;
}

bool kei_jobserver_take(kei_jobserver *server)
{
    const bool taken =
        server->tokens.path && WaitForSingleObject(server->tokens.handle, 0) == WAIT_OBJECT_0;
    server->held_count += taken;
    return taken;
}

void kei_jobserver_leave(kei_jobserver *server)
{
    if (server->held_count > 0)
        ReleaseSemaphore(server->tokens.handle, (LONG)server->held_count, NULL);
    server->held_count = 0;
    kei_file_close(&server->tokens, NULL);
}
