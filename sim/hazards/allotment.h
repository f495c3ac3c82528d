/* Whether a kernel's descriptor gives it all that its code needs. */
#pragma once

#include "isa/mir/finding.h"

/* None for a function without a descriptor. */
Findings find_shortfalls(Arena *arena, const Function *function);
