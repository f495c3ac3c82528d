/* What lowering must know of a function before it starts: which registers differ by lane, which can share slots,
 * which are computed for the whole wave, and where SCC matters. */
#pragma once

#include "sim/lower/lower.h"

void analyse_routine(Lower *l, Routine *routine);
bool scc_is_read_later(const Lower *l, const Inst *inst);
/* The mask that an SI_END_CF, SI_ELSE or their intrinsics bring back, or NULL. */
const Operand *restored_mask(const Inst *inst);
