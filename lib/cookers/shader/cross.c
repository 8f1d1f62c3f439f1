#include "cookers/shader/cross.h"

bool kei_cross_open(kei_cross *cross, kei_spirv spirv, spvc_backend backend)
{
    spvc_parsed_ir parsed;
    *cross = (kei_cross){ 0 };
    return spvc_context_create(&cross->context) == SPVC_SUCCESS &&
           spvc_context_parse_spirv(cross->context, spirv.words, spirv.count, &parsed) ==
               SPVC_SUCCESS &&
           spvc_context_create_compiler(cross->context, backend, parsed,
                                        SPVC_CAPTURE_MODE_TAKE_OWNERSHIP,
                                        &cross->compiler) == SPVC_SUCCESS;
}

const char *kei_cross_problem(const kei_cross *cross, kei_arena *arena)
{
    if (!cross->context)
        return "out of memory";
    return kei_arena_string(arena, spvc_context_get_last_error_string(cross->context));
}

void kei_cross_close(kei_cross *cross)
{
    if (cross->context)
        spvc_context_destroy(cross->context);
}
