/* Runs another program, without a shell, on text in memory. */
#pragma once

#include "isa/base.h"

typedef struct {
    const char *output, *errors;
    size_t output_length;
    const char *failure; /* "crashed (...)", "timed out ..." and the like; NULL for exit status 0 */
    bool never_started;
} Process;

/* The first word is looked up in PATH. */
Process process_run(Arena *arena, Strings words, const char *input, size_t input_length, u32 seconds);
