/* Runs another program, without a shell, on text in memory. */
#pragma once

#include "isa/base.h"

typedef struct {
    const char *output, *errors;
    size_t output_length;
    const char *failure; /* "crashed (...)", "timed out ..." and the like; NULL for exit status 0 */
    int status;
    bool never_started, timed_out;
    bool died; /* of a signal, perhaps mirsim's; a shell's status for that counts too */
} Process;

/* Whether it is an executable file, by its path or in PATH. */
bool program_exists(const char *name);
/* The first word is looked up in PATH. Neither the program nor its children outlive the call, or this process. */
Process process_run(Arena *arena, Strings words, const char *input, size_t input_length, u32 seconds);
