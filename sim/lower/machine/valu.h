/* Vector ALU rows in all their forms: modifiers, SDWA, DPP, 16-bit halves, packed pairs and dual issue. */
#pragma once

#include "sim/lower/lower.h"

/* What an instruction keeps where it writes only a part, or only in some lanes. */
Val old_result(Lower *l, const Inst *inst);
/* Where one that writes a byte puts it. */
u32 result_byte_by_op_sel(const Inst *inst);
