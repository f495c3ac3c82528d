/* Foretells how many registers llc will allocate. Tuples, alignment and gaps make that more than the peak pressure. */
#pragma once

#include "isa/mir/pressure.h"

/* Whether it is still in SSA form, or has registers without a class. */
bool awaits_coalescing(const Function *function);
/* For each file, the highest register used, plus one. Code that still has to be coalesced gets its peak pressure. */
Pressure allocation_estimate(const Function *function);
