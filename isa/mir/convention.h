/* Which registers survive a call. */
#pragma once

#include "isa/mir/mir.h"

/* The name of the call's register mask: csr_amdgpu... For a CustomRegMask, that of the callee's convention. */
const char *call_mask(const Inst *call);
bool call_preserves(const Function *caller, const Inst *call, u32 unit);
/* Whether the function's callers may count on finding the unit as they left it. */
bool function_preserves(const Function *function, u32 unit);
/* The name of the mask that goes with the function's calling convention, AGPRs apart. `function` may be NULL. */
const char *convention_mask(const IrSymbol *function);
