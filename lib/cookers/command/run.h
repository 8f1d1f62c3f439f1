/* Runs a program on the job's source, follows what it reads, and hands its result on. */
#ifndef KE_COOKERS_COMMAND_RUN_H
#define KE_COOKERS_COMMAND_RUN_H

#include <ke/cooker.h>

/* The first five are as the `command.*` settings. No text is NULL. */
typedef struct kei_converter_call {
    ke_texts arguments;
    ke_texts environment;
    ke_texts reads;
    const char *extension;
    const char *cooker;
    ke_bytes input; /* its standard input */
    uint64_t file_limit;
    const char *program_key; /* this and the next two are for messages */
    const char *limit_advice;
    const char *failure_advice;
    /* It starts lines of its standard error with `ke-assets warning: ` or `ke-assets error: `, and
     * the rest is shown only where it fails without such an error. */
    bool diagnoses;
} kei_converter_call;

ke_status kei_run_converter(ke_job *job, const kei_converter_call *converter);

#endif
