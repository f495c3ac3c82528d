/* The hardware's rules for addresses in scratch, which a trial checks as faults. */
#pragma once

#include "sim/lower/lower.h"

void note_scratch_descriptor(Lower *l);
void check_scratch_descriptor(Lower *l, const Operand *descriptor);
void check_scratch_address(Lower *l, Val scalar, Val vector, i64 offset);
void check_scratch_offset(Lower *l, bool has_scalar, bool has_vector, i64 offset);
