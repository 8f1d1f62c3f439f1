/* Under Wine, stands for the host's program of its own name: as sh.exe, it runs sh. Wine can start
 * such a program, but gives no process to wait for, and passes on none of the streams. */
#include "base/text.h"
#include "os/command.h"
#include "os/console.h"
#include "os/windows/native.h"

#include <stdio.h>
#include <stdlib.h>

#define WINE_VARIABLES "PATH HOME TEMP TMP"

/* The host's own variables have come past the tool, so the program gets those of Windows. */
static const char script[] =
    "cd \"$0\"; exec <\"$1\" >>\"$2\" 2>>\"$3\"; shift 3; "
    "exec setpriv --pdeathsig KILL env -i PATH=\"$PATH\" HOME=\"$HOME\" \"$@\"";

typedef LONG WINAPI spawn_function(char *const *words, int wait);

/* Drive Z: is the host's root. */
static char *for_host(char *word)
{
    char *drive = strstr(word, "Z:\\");
    char *path = drive ? drive : strstr(word, ".\\");
    for (char *slash = path; slash && (slash = strchr(slash, '\\'));)
        *slash = '/';
    if (drive)
        memmove(drive, drive + 2, strlen(drive + 2) + 1);
    return word;
}

static void add_variables(kei_buffer *words)
{
    for (const wchar_t *wide = GetEnvironmentStringsW(); *wide; wide += wcslen(wide) + 1) {
        char *variable = kei_narrow_copy(wide);
        char name[16];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(variable, "="), variable);
        if (*name && kei_word_index(WINE_VARIABLES, name) < 0)
            KEI_PUSH(words, variable);
    }
}

/* The file behind one of our streams, or else `otherwise`. */
static const char *file_of(DWORD stream, const char *otherwise)
{
    kei_wide wide;
    HANDLE handle = GetStdHandle(stream);
    if (GetFileType(handle) != FILE_TYPE_DISK ||
        !GetFinalPathNameByHandleW(handle, wide.text, KEI_PATH_LIMIT, 0))
        return otherwise;
    return for_host(kei_narrow_copy(wide.text + strlen("\\\\?\\")));
}

static void pass_on_errors(const char *path)
{
    kei_arena arena = { 0 };
    ke_bytes said;
    if (kei_file_load(&arena, path, &said, NULL) == KE_OK)
        fwrite(said.data, 1, said.size, stderr);
    kei_file_remove(path, NULL);
}

int main(int count, char **given)
{
    kei_console_start(&count, &given);
    kei_path errors;
    kei_path folder;
    kei_temporary_path(&errors, "errors-");
    kei_path_absolute(&folder, "");
    char program[MAX_PATH];
    GetModuleFileNameA(NULL, program, sizeof program);
    char *name = strrchr(program, '\\') + 1;
    name[strlen(name) - strlen(".exe")] = '\0';

    const char *const start[] = {
        "/bin/sh",
        "-c",
        script,
        folder.text + strlen("Z:"),
        file_of(STD_INPUT_HANDLE, "/dev/null"),
        file_of(STD_OUTPUT_HANDLE, errors.text + strlen("Z:")),
        errors.text + strlen("Z:"),
    };
    kei_buffer words = { 0 };
    kei_buffer_append(&words, start, sizeof start);
    add_variables(&words);
    KEI_PUSH(&words, name);
    for (int i = 1; i < count; i++) {
        const char *word = for_host(given[i]);
        KEI_PUSH(&words, word);
    }
    kei_buffer_extend(&words, sizeof(char *));

    void (*const found)(void) =
        (void (*)(void))GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
    const LONG status = ((spawn_function *)found)(KEI_ITEMS(&words, char *), true);
    pass_on_errors(errors.text);
    return status;
}
