/* A worker is the program itself, run again as WORKER_LINE. Its standard input is its channel,
 * whose first message brings the shared memory and the folder for temporary files. A process's
 * handle is the job that holds it and all that it starts. */
#include "os/process.h"

#include "base/text.h"
#include "os/command.h"
#include "os/folder.h"
#include "os/system.h"
#include "os/windows/launch.h"
#include "os/windows/pipe.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <signal.h>
#include <stdlib.h>

#define WORKER_LINE L"ke-assets --be-a-worker"
#define FOLDER_PREFIX "ke-workers-"
#define OWNER_SUFFIX ".owner"
#define KILLED STATUS_CONTROL_C_EXIT
#define QUOTA_EXCEEDED 0xc0000044
#define TICKS_IN_A_SECOND 10000000

/* Without it, a worker would do the program's own work again. */
static bool has_entry_point;

/* In the parent ------------------------------------------------------------------------------- */

struct kei_spawner {
    kei_mutex lock;
    HANDLE section;
    void *shared;
    kei_path temporary; /* the workers' TMP, or "" */
    HANDLE owner;       /* a file beside it, which goes when we do */
};

static const char *owner_path(kei_path *out, const char *folder)
{
    snprintf(out->text, sizeof out->text, "%.4000s" OWNER_SUFFIX, folder);
    return out->text;
}

static void remove_if_abandoned(void *parent, const char *name, kei_file_kind kind)
{
    kei_path folder;
    kei_path owner;
    if (kind == KEI_FILE_FOLDER && kei_starts_with(name, FOLDER_PREFIX) &&
        kei_file_stat(owner_path(&owner, kei_path_join(&folder, parent, name)), NULL) ==
            KEI_FILE_MISSING)
        kei_folder_remove_tree(folder.text, NULL);
}

/* Nothing of ours outlives a parent that is killed, so the next one clears up after it. */
static void make_temporary_folder(kei_spawner *self)
{
    kei_path path;
    kei_temporary_path(&self->temporary, FOLDER_PREFIX);
    kei_path_parent(&path, self->temporary.text);
    kei_folder_list(path.text, remove_if_abandoned, path.text, NULL);
    self->owner = kei_create_fleeting(owner_path(&path, self->temporary.text));
    if (!self->owner || kei_folder_make(self->temporary.text, NULL) != KE_OK)
        self->temporary.text[0] = '\0';
}

ke_status kei_spawner_start(const kei_spawner_desc *desc, kei_spawner **out, ke_error *err)
{
    *out = NULL;
    if (!has_entry_point)
        return kei_fail(err, KE_ERR_ARGUMENT, "on Windows, main must first call ke_cook_main");
    kei_spawner *self = calloc(1, sizeof *self);
    if (!self)
        return kei_fail_memory(err);
    kei_mutex_init(&self->lock);
    self->section = CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0,
                                       (DWORD)desc->shared_size, NULL);
    self->shared = self->section ? MapViewOfFile(self->section, FILE_MAP_WRITE, 0, 0, 0) : NULL;
    if (!self->shared) {
        kei_spawner_stop(self);
        return kei_fail_memory(err);
    }
    *out = self;
    return KE_OK;
}

void kei_spawner_stop(kei_spawner *spawner)
{
    if (spawner->temporary.text[0])
        kei_folder_remove_tree(spawner->temporary.text, NULL);
    if (spawner->shared)
        UnmapViewOfFile(spawner->shared);
    kei_close_native(spawner->owner);
    kei_close_native(spawner->section);
    free(spawner);
}

void *kei_spawner_shared(const kei_spawner *spawner)
{
    return spawner->shared;
}

static HANDLE launch_worker(HANDLE job, HANDLE pipe)
{
    kei_wide program;
    wchar_t line[] = WORKER_LINE;
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    const kei_launch launch = { program.text, line, .streams = { pipe, errors, errors }, .job = job,
                                .is_worker = true };
    const DWORD length = GetModuleFileNameW(NULL, program.text, KEI_COUNT(program.text));
    return length > 0 && length < KEI_COUNT(program.text) ? kei_launch_program(&launch) : NULL;
}

static bool greet(kei_spawner *self, kei_ipc_channel channel)
{
    kei_mutex_lock(&self->lock);
    if (!self->owner)
        make_temporary_folder(self);
    kei_ipc_message ipc = { .files = { { self->section, "" }, { GetCurrentProcess(), "" } },
                            .file_count = 2 };
    kei_path temporary = self->temporary;
    kei_append_wide(&ipc.bytes, kei_command_spell_path(temporary.text));
    kei_mutex_unlock(&self->lock);
    const bool sent = kei_ipc_send(channel, &ipc);
    kei_buffer_free(&ipc.bytes);
    return sent;
}

ke_status kei_process_spawn(kei_spawner *spawner, kei_process *process, ke_error *err)
{
    kei_ipc_channel other_end;
    if (kei_ipc_open(&process->channel, &other_end, err) != KE_OK)
        return KE_ERR_IO;
    HANDLE job = kei_job_object_create();
    HANDLE worker = job ? launch_worker(job, kei_pipe_of(other_end)->pipe) : NULL;
    kei_pipe_of(process->channel)->peer = worker;
    const ke_status status = worker && greet(spawner, process->channel)
                                 ? KE_OK
                                 : kei_fail_last_error(err, "worker", "start it");
    kei_ipc_close(&other_end);
    if (status == KE_OK) {
        process->handle = job;
    } else {
        kei_close_native(job);
        kei_ipc_close(&process->channel);
    }
    return status;
}

kei_ending kei_process_reap(kei_spawner *spawner, kei_process *process)
{
    (void)spawner;
    if (!process->handle)
        return (kei_ending){ 0 };
    HANDLE worker = kei_pipe_of(process->channel)->peer;
    DWORD code = KILLED;
    TerminateJobObject(process->handle, KILLED);
    WaitForSingleObject(worker, INFINITE);
    GetExitCodeProcess(worker, &code);
    kei_close_native(process->handle);
    kei_ipc_close(&process->channel);
    process->handle = NULL;
    return (kei_ending){
        .out_of_cpu_time = code == QUOTA_EXCEEDED || code == ERROR_NOT_ENOUGH_QUOTA,
        .killed = code == KILLED,
        .crash = kei_crash_text(code),
        .exit_status = (int)code,
    };
}

/* In a worker --------------------------------------------------------------------------------- */

/* A second job, inside the first: our holding that one open would let us outlive the parent. */
static HANDLE limiting_job;

static _Noreturn void end_with(DWORD code)
{
    for (;;)
        TerminateProcess(GetCurrentProcess(), code); /* NOLINT(bugprone-signal-handler) */
}

/* These two end it with no dialogue that would wait for an answer. */

static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception)
{
    end_with(exception->ExceptionRecord->ExceptionCode);
}

static void on_signal(int number)
{
    end_with(number == SIGSEGV ? STATUS_ACCESS_VIOLATION : STATUS_FATAL_APP_EXIT);
}

/* The system may put a folder before the program's name. */
bool kei_process_is_worker(void)
{
    has_entry_point = true;
    const wchar_t *found = wcsstr(GetCommandLineW(), WORKER_LINE);
    return found && wcscmp(found, WORKER_LINE) == 0;
}

void kei_process_serve(const kei_spawner_desc *desc)
{
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    SetUnhandledExceptionFilter(on_exception);
    signal(SIGABRT, on_signal);
    signal(SIGSEGV, on_signal);
    limiting_job = CreateJobObjectW(NULL, NULL);
    AssignProcessToJobObject(limiting_job, GetCurrentProcess());

    const kei_ipc_channel parent = kei_ipc_adopt(GetStdHandle(STD_INPUT_HANDLE));
    kei_ipc_message ipc = { 0 };
    if (!parent.handle || !kei_ipc_receive(parent, &ipc) || ipc.file_count != 2)
        end_with(EXIT_FAILURE);
    SetHandleInformation(kei_pipe_of(parent)->pipe, HANDLE_FLAG_INHERIT, 0);
    kei_pipe_of(parent)->peer = ipc.files[1].handle;
    void *shared = MapViewOfFile(ipc.files[0].handle, FILE_MAP_WRITE, 0, 0, 0);
    if (!shared)
        end_with(EXIT_FAILURE);
    const wchar_t *temporary = KEI_ITEMS(&ipc.bytes, wchar_t);
    if (*temporary) {
        SetEnvironmentVariableW(L"TMP", temporary);
        SetEnvironmentVariableW(L"TEMP", temporary);
    }
    desc->run(desc->context, shared, parent);
    kei_process_end();
}

/* The limits hold for each process of the job, and count only time in user mode. */
void kei_process_limit(uint64_t cpu_seconds, uint64_t memory)
{
    FILETIME unused;
    FILETIME user = { 0 };
    GetProcessTimes(GetCurrentProcess(), &unused, &unused, &unused, &user);
    const uint64_t used = (uint64_t)user.dwHighDateTime << 32 | user.dwLowDateTime;
    const uint64_t allowed = (KEI_MIN(cpu_seconds, UINT32_MAX) + 1) * TICKS_IN_A_SECOND;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
        .BasicLimitInformation = { .PerProcessUserTimeLimit.QuadPart = (int64_t)(used + allowed),
                                   .LimitFlags = JOB_OBJECT_LIMIT_PROCESS_TIME |
                                                 JOB_OBJECT_LIMIT_PROCESS_MEMORY },
        .ProcessMemoryLimit = memory,
    };
    SetInformationJobObject(limiting_job, JobObjectExtendedLimitInformation, &limits,
                            sizeof limits);
}

void kei_process_end(void)
{
    end_with(0);
}
