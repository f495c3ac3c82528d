/* Calls to functions inside and outside the file. What an outside one does is up to whoever observes the call. */
#pragma once

#include "sim/lower/lower.h"

/* A new one waits its turn to be lowered. */
Routine *routine_for(Lower *l, const Function *function);
/* An intrinsic's result, under the ranges that the IR's calls of it state. */
Val with_promised_result(Lower *l, Val value, u32 bits);
