/* Starting a program, for workers and for commands. */
#ifndef KE_OS_WINDOWS_LAUNCH_H
#define KE_OS_WINDOWS_LAUNCH_H

#include "os/windows/native.h"

typedef struct kei_launch {
    const wchar_t *program;
    wchar_t *line;
    wchar_t *environment;  /* optional */
    const wchar_t *folder; /* optional */
    HANDLE streams[3];     /* input, output and errors; NULL for none. It inherits nothing else. */
    HANDLE job;            /* optional */
    bool is_worker;
} kei_launch;

/* Gives the process, or NULL with the last error. */
HANDLE kei_launch_program(const kei_launch *launch);

/* A job whose processes end when it is closed, as it is when we end. NULL on failure. */
HANDLE kei_job_object_create(void);

/* What an exit code means, such as "Segmentation fault". NULL unless it is that of a crash. */
const char *kei_crash_text(DWORD exit_code);

#endif
