/* Fast-math flags mostly allow something only between two operations that both have them. This finds such pairs. */
#pragma once

#include "sim/lower/lower.h"

void link_fast_math(Lower *l, Routine *routine);

/* For the instruction being lowered. */
u8 fast_math_links(const Lower *l);
/* What !fpmath allows it, if it is a G_FDIV or a G_FSQRT as `id` says. */
u32 allowed_ulps(Lower *l, OperationId id);
/* Whether it adds a register to itself, which may be fused as a product with 2. */
bool is_doubling(const Inst *inst);
