/* Running another program from a list of arguments, with no shell between. */
#ifndef KE_OS_COMMAND_H
#define KE_OS_COMMAND_H

#include "base/buffer.h"
#include "os/file.h"
#include "os/tracer.h"

#include <stdatomic.h>

#define KEI_COMMAND_MESSAGE_LIMIT 8192

typedef struct kei_command {
    const char *const *arguments;   /* ends with NULL; a first without a slash is sought on PATH */
    const char *const *environment; /* optional: NAME=VALUE over our own, the later winning; ends
                                       with NULL */
    const char *folder;             /* optional: where it starts */
    ke_bytes input;                 /* all of its standard input */
    const kei_file *output;         /* optional: takes its standard output, which otherwise joins
                                       its standard error and so never reaches ours */
    kei_buffer *messages;           /* optional: takes the last KEI_COMMAND_MESSAGE_LIMIT bytes of
                                       its standard error, which otherwise is ours */
    const atomic_bool *stop;        /* optional: once set, the program is asked to end */
    kei_observer *observer;         /* optional, without `stop`: told of the files that it uses */
    uint64_t file_limit;            /* optional: the bytes that any file which it writes may have,
                                       where the system has such a limit */
} kei_command;

/* Runs the program to its end. It shares our process group and limits, but no other open file,
 * and starts with default signal handling. KE_ERR_ASSET where it ran and did not exit with 0,
 * but KE_ERR_LIMIT where `file_limit` ended it; another error where it could not start. */
ke_status kei_command_run(const kei_command *command, ke_error *err);

/* The same for a line of the system's shell, /bin/sh or cmd.exe, in place of `arguments`. */
ke_status kei_command_run_script(const kei_command *command, const char *script, ke_error *err);

/* For each system's use: adds to a command's `messages`. */
void kei_command_keep_tail(kei_buffer *messages, const char *text, size_t size);

/* Respells a path as the system's programs expect it, and gives it. Harmless on NULL. */
char *kei_command_spell_path(char *path);

/* PATH, or the default. */
const char *kei_search_path(void);

/* Whether it is a file that we may run. */
bool kei_is_program(const char *path);

/* Seeks a program on PATH, for a command that starts in `folder`. `visit` is optional, and is told
 * of each place that is tried. */
bool kei_program_find(kei_path *out, const char *name, const char *folder,
                      void (*visit)(void *context, const char *path), void *context);

#endif
