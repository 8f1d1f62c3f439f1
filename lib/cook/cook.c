/* <ke/cook.h>: the pipeline joined to the built-in cookers, which it does not know itself. */
#include <ke/cook.h>

#include "cookers/builtin.h"
#include "os/process.h"
#include "pipeline/pipeline.h"
#include "runtime/memory.h"
#include "worker/worker.h"

const char *ke_severity_name(ke_severity severity)
{
    if (severity == KE_SEVERITY_ERROR)
        return "error";
    return severity == KE_SEVERITY_WARNING ? "warning" : "note";
}

void ke_cook_main(const ke_cooker *const *cookers, size_t cooker_count)
{
    if (!kei_process_is_worker())
        return;
    /* A failure leaves it unlike the parent's, which each job then reports. */
    static kei_registry registry;
    kei_registry_fill(&registry, kei_builtin_cookers, cookers, cooker_count, NULL);
    kei_process_serve(&(kei_spawner_desc){ .run = kei_worker_main, .context = &registry });
}

static ke_status cook(const ke_cook_desc *desc, ke_cook_summary *summary, ke_error *err)
{
    kei_pipeline_options options = { .built_in = kei_builtin_cookers };
    ke_status status = kei_desc_copy(&options.desc, sizeof options.desc, desc, err);
    if (status != KE_OK)
        return status;
    options.listener.message = options.desc.on_message;
    options.listener.user = options.desc.user;
    kei_pipeline *pipeline;
    status = kei_pipeline_open(&options, &pipeline, err);
    if (status == KE_OK)
        status = kei_pipeline_run(pipeline, summary, err);
    kei_pipeline_close(pipeline);
    return status;
}

ke_status ke_cook(const ke_cook_desc *desc, ke_cook_summary *summary, ke_error *err)
{
    ke_cook_summary counts = { 0 };
    ke_error cause;
    const ke_status status = cook(desc, &counts, &cause);
    if (summary)
        *summary = counts;
    if (status != KE_OK && err)
        *err = cause;
    return status;
}
