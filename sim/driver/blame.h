/* Finds the first pass of llc's pipeline whose output is wrong. */
#pragma once

#include "sim/driver/llc/cache.h"

typedef struct {
    const char *pass; /* NULL where llc lists no passes */
    const char *excerpt;
} Blame;

/* `verdict` is the alarm that the compilation's result raises against `reference`. */
Blame blame_pass(Arena *arena, LlcCache *compilation, const Function *reference, Verdict verdict,
                 VerifyOptions options);
