/* The rules of final code that need no run: waits, hazards, and what atomics ask for. */
#pragma once

#include "isa/mir/finding.h"
#include "sim/hazards/duties.h"

/* Missing waits, uncovered hazards, then unhonoured atomics, as far as they are owed. */
Findings find_breaches(Arena *arena, const Function *function, Duties duties);
/* The first in `changed` that `original` did not have already; RULE_NONE for none. `original` may be NULL. */
Finding first_new_breach(Arena *arena, const Function *original, const Function *changed, Owed owed);
