/* What a command reads. It opens files by itself, so they are recorded with the job on its behalf.
 */
#ifndef KE_COOKERS_COMMAND_READS_H
#define KE_COOKERS_COMMAND_READS_H

#include <ke/cooker.h>

typedef struct kei_command_reads {
    ke_job *job;
    const char *root;    /* where the command starts */
    const char *scratch; /* its own temporary folder */
    int64_t started;     /* by kei_command_clock */
} kei_command_reads;

/* Now, on the clock of file stamps, which lags behind the system's. */
int64_t kei_command_clock(void);

/* Keeps the scripts that `command.run` names from being shipped. */
ke_status kei_command_absorb_scripts(ke_job *job);

/* Both are called once the command has ended, and fail where a file changed while it ran. The first
 * records the source and the files of `command.run` and `command.reads`. */
ke_status kei_command_record_named(const kei_command_reads *reads);
ke_status kei_command_record_depfile(const kei_command_reads *reads, const char *path);

#endif
