/* A module opened with SPIRV-Cross, and a walk over its instructions for what that does not list.
 */
#ifndef KE_COOKERS_SHADER_CROSS_H
#define KE_COOKERS_SHADER_CROSS_H

#include "cookers/shader/compiler.h"

#include <spirv_cross/spirv_cross_c.h>

#define KEI_SPIRV_HEADER_WORDS 5

/* `at` points to the first word of each instruction of a module that our compiler made. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `at` is declared here */
#define KEI_SPIRV_EACH(at, spirv)                                     \
    for (const uint32_t *at = (spirv).words + KEI_SPIRV_HEADER_WORDS; \
         (at) < (spirv).words + (spirv).count; (at) += kei_spirv_length(at))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline SpvOp kei_spirv_opcode(const uint32_t *instruction)
{
    return (SpvOp)(*instruction & SpvOpCodeMask);
}

static inline uint32_t kei_spirv_length(const uint32_t *instruction)
{
    return *instruction >> SpvWordCountShift;
}

typedef struct kei_cross {
    spvc_context context;
    spvc_compiler compiler;
} kei_cross;

/* Close it whether or not this succeeds. */
bool kei_cross_open(kei_cross *cross, kei_spirv spirv, spvc_backend backend);

/* Why the last call failed, in `arena`. */
const char *kei_cross_problem(const kei_cross *cross, kei_arena *arena);

void kei_cross_close(kei_cross *cross);

#endif
