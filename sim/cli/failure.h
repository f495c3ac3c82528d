/* How a function fails under the chosen optimizer, and shrinking it while it fails that way. */
#pragma once

#include "sim/cli/cli.h"

typedef struct {
    Verdict verdict;
    const char *kind;   /* the rule, what differs, or how llc died; NULL where nothing is wrong */
    const char *reason; /* why there is no verdict */
    bool is_hang;
} Failure;

/* An llc that dies without any function has found no fault in this one. */
Failure failure_without_code(Arena *arena, LlcFailure failure);
/* Judges the function as it would be printed. */
Failure failure_of(Arena *arena, const Options *options, const Function *function);
/* Returns the text of a whole file. Past the deadline, a time as seconds_now gives it, no more is cut. */
const char *reduce_failure(Arena *arena, const Options *options, const Function *function, Failure failure,
                           double deadline);
