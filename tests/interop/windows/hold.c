/* Holds a file as another Windows program would, until the file "release" appears.
 *
 *     hold scan FILE        reads, and lets others only read, as a virus scanner or fopen does
 *     hold map FILE         has it mapped, as the runtime does
 *     hold edit FILE TEXT   shares nothing, and writes half of the text at once and half at the end
 *
 * It makes the file "held" once it has the other. */
#include "os/system.h"
#include "os/windows/native.h"

static bool write_text(HANDLE file, const char *text, size_t size)
{
    DWORD written;
    return WriteFile(file, text, (DWORD)size, &written, NULL);
}

static bool map(const char *path)
{
    kei_os_file file;
    return kei_os_open(&file, path, NULL) == KE_OK && kei_os_map(&file);
}

static HANDLE open_as(const char *role, const char *path)
{
    if (strcmp(role, "edit") == 0)
        return CreateFileA(path, GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL);
    if (strcmp(role, "scan") == 0)
        return CreateFileA(path, GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
    return map(path) ? NULL : INVALID_HANDLE_VALUE;
}

int main(int count, char **words)
{
    const char *text = count > 3 ? words[3] : "";
    const size_t half = strlen(text) / 2;
    HANDLE file = open_as(words[1], words[2]);
    if (file == INVALID_HANDLE_VALUE || (*text && !write_text(file, text, half)))
        return 1;
    kei_file_save("held", (ke_bytes){ 0 }, NULL);
    while (kei_file_stat("release", NULL) == KEI_FILE_MISSING)
        kei_sleep(20 * KEI_MILLISECOND);
    return *text && !write_text(file, text + half, strlen(text + half));
}
