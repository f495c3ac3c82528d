/* Finds the functions that make llc fail on a module, so that the others can be compiled without them. */
#pragma once

#include "sim/driver/llc/failure.h"

/* Compiles the module with only the functions that are kept. */
typedef LlcFailure Attempt(void *context, const bool *is_kept);

/* `whole` is how llc failed on all of them. Sets `failures`, one for each function, so that those without one compile
 * together. Returns the failure where it is not any function's. */
LlcFailure isolate(Arena *arena, Strings functions, LlcFailure whole, Attempt *attempt, void *context,
                   LlcFailure *failures);
