#include "os/windows/launch.h"

#include "runtime/bytes.h"

#include <stdlib.h>

/* PROC_THREAD_ATTRIBUTE_JOB_LIST, which is newer than some toolchains' headers. With it there is no
 * moment at which our end would leave the process behind. */
#define ATTRIBUTE_JOB_LIST 0x2000d

static HANDLE inheritable_copy(HANDLE handle)
{
    HANDLE copy = NULL;
    if (handle && handle != INVALID_HANDLE_VALUE)
        DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, TRUE,
                        DUPLICATE_SAME_ACCESS);
    return copy;
}

static bool set_attribute(const STARTUPINFOEXW *startup, DWORD_PTR name, HANDLE *handles,
                          size_t count)
{
    return count == 0 ||
           UpdateProcThreadAttribute(startup->lpAttributeList, 0, name, (void *)handles,
                                     count * sizeof *handles, NULL, NULL);
}

/* A group of its own does not hear Ctrl-C, which is the parent's to act on. Where we have no
 * console to share, a window would open for each program. A worker does not need even a hidden one.
 */
static DWORD console_flags(bool is_worker)
{
    if (GetConsoleCP() != 0)
        return is_worker ? CREATE_NEW_PROCESS_GROUP : 0;
    return is_worker ? DETACHED_PROCESS : CREATE_NO_WINDOW;
}

/* Deletes the list of attributes, which may not outlive their values. */
static HANDLE create_process(const kei_launch *launch, STARTUPINFOEXW *startup)
{
    const STARTUPINFOW *plain = &startup->StartupInfo;
    const HANDLE streams[] = { plain->hStdInput, plain->hStdOutput, plain->hStdError };
    HANDLE inherited[KEI_COUNT(streams)];
    size_t count = 0;
    for (size_t i = 0; i < KEI_COUNT(streams); i++) {
        if (streams[i])
            inherited[count++] = streams[i];
    }
    HANDLE job = launch->job;
    const DWORD flags = EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT |
                        console_flags(launch->is_worker);
    PROCESS_INFORMATION made;
    const bool is_made =
        set_attribute(startup, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited, count) &&
        set_attribute(startup, ATTRIBUTE_JOB_LIST, &job, job != NULL) &&
        CreateProcessW(launch->program, launch->line, NULL, NULL, count > 0, flags,
                       launch->environment, launch->folder, &startup->StartupInfo, &made);
    DeleteProcThreadAttributeList(startup->lpAttributeList);
    if (!is_made)
        return NULL;
    CloseHandle(made.hThread);
    return made.hProcess;
}

HANDLE kei_launch_program(const kei_launch *launch)
{
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 2, 0, &size);
    STARTUPINFOEXW startup = {
        .StartupInfo = { .cb = sizeof startup,
                         .dwFlags = STARTF_USESTDHANDLES,
                         .hStdInput = inheritable_copy(launch->streams[0]),
                         .hStdOutput = inheritable_copy(launch->streams[1]),
                         .hStdError = inheritable_copy(launch->streams[2]) },
        .lpAttributeList = malloc(size),
    };
    HANDLE process = NULL;
    if (InitializeProcThreadAttributeList(startup.lpAttributeList, 2, 0, &size))
        process = create_process(launch, &startup);
    const DWORD code = GetLastError();
    free(startup.lpAttributeList);
    SetLastError(code);
    kei_close_native(startup.StartupInfo.hStdInput);
    kei_close_native(startup.StartupInfo.hStdOutput);
    kei_close_native(startup.StartupInfo.hStdError);
    return process;
}

HANDLE kei_job_object_create(void)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
        .BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    };
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (job &&
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits))
        return job;
    kei_close_native(job);
    return NULL;
}

const char *kei_crash_text(DWORD exit_code)
{
    switch (exit_code) {
    case STATUS_ACCESS_VIOLATION:
        return "Segmentation fault";
    case STATUS_STACK_OVERFLOW:
        return "Stack overflow";
    case STATUS_ILLEGAL_INSTRUCTION:
        return "Illegal instruction";
    case STATUS_INTEGER_DIVIDE_BY_ZERO:
        return "Division by zero";
    case STATUS_FATAL_APP_EXIT:
        return "Aborted";
    default:
        return exit_code >> 28 == 0xc ? "Unhandled exception" : NULL;
    }
}
