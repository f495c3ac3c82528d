/* Which registers survive a call. */
#pragma once

#include "isa/mir/mir.h"

/* The register mask that the call states: csr_amdgpu... */
const char *call_mask(const Inst *call);
bool call_preserves(const Function *caller, const Inst *call, u32 unit);
/* Whether the function's callers may count on finding the unit as they left it. */
bool function_preserves(const Function *function, u32 unit);
