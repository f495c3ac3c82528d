/* Which registers survive a call. */
#pragma once

#include "isa/mir/mir.h"

/* Whether dispatch pointers and ids go along with the arguments, as in all conventions but amdgpu_gfx. */
bool call_passes_launch_arguments(const Inst *call);
bool call_preserves(const Function *caller, const Inst *call, u32 unit);
/* Whether the function's callers may count on finding the unit as they left it. */
bool function_preserves(const Function *function, u32 unit);
