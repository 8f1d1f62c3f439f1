#include "cookers/common/info.h"

#include <string.h>

const char *kei_info_text(ke_job *job, json_t *info)
{
    kei_buffer json = { 0 };
    kei_json_dump(&json, info, JSON_COMPACT);
    if (json.failed)
        ke_job_out_of_memory(job);
    char *text = memcpy(ke_job_alloc(job, json.size + 1, 1), json.data, json.size);
    text[json.size] = '\0';
    kei_buffer_free(&json);
    return text;
}
