#include "sim/lower/memory/scratch.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"

/* No bits for a kernel that has yet to set its descriptor up, or that makes its own, as all do outside HSA. */
static PhysReg descriptor_at_entry(const Routine *routine)
{
    const Function *function = routine->function;
    const bool is_hsa = function->module->ir.os == OS_HSA;

    if (function->is_entry)
        return routine->frame_is_lowered && is_hsa ? function->arguments[ARG_PRIVATE_BUFFER].reg : (PhysReg){0};
    return function->scratch_rsrc.unit < SGPR_COUNT ? function->scratch_rsrc : phys_reg(UNIT_SGPR, 128);
}

static bool names_a_descriptor(const Function *function)
{
    EACH_INST(inst, function)
        if (inst->opcode->traits & CALLS || inst_operand(inst, ROLE_RSRC))
            return true;
    return false;
}

void note_scratch_descriptor(Lower *l)
{
    Routine *routine = l->routine;
    const PhysReg given = descriptor_at_entry(routine);
    const PhysReg wave_offset = routine->function->arguments[ARG_WAVE_OFFSET].reg;

    if (l->target.flat_scratch || given.bits != 128 || !names_a_descriptor(routine->function))
        return;
    routine->scratch_descriptor = (Wide){NEW(&l->scratch, Val, SCRATCH_DESCRIPTOR_SGPRS), given.bits};
    for (u32 i = 0; i < SCRATCH_DESCRIPTOR_SGPRS; i++) {
        Val word = read_unit(l, given.unit + i);
        if (!i && routine->function->is_entry && wave_offset.bits)
            word = OP2(add, word, read_unit(l, wave_offset.unit));
        routine->scratch_descriptor.words[i] = scalar_at(new_slots(l, SCALAR, 1));
        queue_write(l, routine->scratch_descriptor.words[i], word);
    }
    commit_writes(l);
}

void check_scratch_descriptor(Lower *l, const Operand *descriptor)
{
    const Wide wanted = l->routine->scratch_descriptor;
    Val differs = NOTHING;

    if (!wanted.bits || !descriptor || operand_covers(descriptor, UNIT_PRIVATE_RSRC) || descriptor->flags & IS_UNDEF)
        return;
    const Wide found = read_bits(l, descriptor);
    for (u32 i = 0; i < SCRATCH_DESCRIPTOR_SGPRS; i++)
        differs = OP2(or, differs, OP2(xor, word_of(found, i), wanted.words[i]));
    fault_if(l, differs, FAULT_scratch_descriptor);
}

void check_scratch_address(Lower *l, Val scalar, Val vector, i64 offset)
{
    const Val fixed = OP2(add, scalar, constant((u32)offset));
    const bool has_both = !never(scalar) && !never(vector);

    /* From gfx12 on, every part has a sign (GCNSubtarget.h, hasSignedScratchOffsets). */
    if (target_has(l->target, HAS_GFX12))
        return;
    /* An address that is itself wild is none of the code's doing. */
    if (has_both || offset > 0) {
        const Val is_in_range = COMPARE(u32, OP2(add, fixed, vector), LESS, constant(1U << SCRATCH_ADDRESS_BITS));
        fault_if(l, OP2(and, OP2(lshr, OP2(or, scalar, vector), constant(31)), is_in_range),
                 FAULT_negative_scratch_base);
    }
    if (has_both && target_has(l->target, HAS_GFX11)) {
        const Val low_sum = OP2(add, OP2(and, fixed, constant(3)), OP2(and, vector, constant(3)));
        fault_if(l, OP2(lshr, low_sum, constant(2)), FAULT_scratch_carry);
    }
}

void check_scratch_offset(Lower *l, bool has_scalar, bool has_vector, i64 offset)
{
    const bool is_affected = (has_scalar && target_has(l->target, HAS_GFX9_ONLY)) ||
                             (has_vector && offset % 4 && target_has(l->target, HAS_GFX10_1_ONLY));

    fault_if(l, constant(offset < 0 && is_affected), FAULT_negative_scratch_offset);
}
