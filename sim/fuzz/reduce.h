/* Cuts a function down while it keeps failing. */
#pragma once

#include "isa/mir/mir.h"

typedef bool StillFails(void *context, const Function *candidate);

/* Returns a clone to free, on which no single edit still fails. */
Function *reduce_function(const Function *function, StillFails *still_fails, void *context);
