/* What `ignore` hides from a job. The scan never enters an ignored folder, so this goes by spelling
 * alone: it cannot tell whether such a file exists. */
#ifndef KE_GRAPH_IGNORED_H
#define KE_GRAPH_IGNORED_H

#include "graph/task.h"

/* Adds a note to a failed task for each ignored name or glob that its errors are about. */
void kei_ignore_explain_failure(kei_thread_context *thread, kei_task *task,
                                const kei_record *record);

#endif
