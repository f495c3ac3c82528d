#include "isa/mir/convention.h"

const char *call_mask(const Inst *call)
{
    EACH_OPERAND(operand, call)
        if (operand->kind == OPERAND_OTHER && starts_with(operand->text, "csr_"))
            return operand->text;
    return "csr_amdgpu";
}

bool call_preserves(const Function *caller, const Inst *call, u32 unit)
{
    (void)caller;
    return mask_preserves(call_mask(call), unit);
}

bool function_preserves(const Function *function, u32 unit)
{
    const char *convention = function->ir ? function->ir->convention : "";
    const bool has_unified_file = target_has(function->target, HAS_GFX90A);

    if (equals(convention, "amdgpu_gfx"))
        return mask_preserves(has_unified_file ? "csr_amdgpu_si_gfx_gfx90a" : "csr_amdgpu_si_gfx", unit);
    return !function->is_entry && !*convention &&
           mask_preserves(has_unified_file ? "csr_amdgpu_gfx90a" : "csr_amdgpu", unit);
}
