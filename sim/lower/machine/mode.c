/* The scalar instructions that read and write MODE, and read other hardware registers. */
#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/control/device.h"
#include "sim/lower/lowerings.h"

static BitField selected_field(Lower *l, u32 selector)
{
    if (hwreg_id(selector) != HWREG_MODE)
        unsupported(l, "%s of hardware register %u", l->inst->opcode->name, hwreg_id(selector));
    return hwreg_field(selector);
}

static BitField written_field(Lower *l, const Inst *inst)
{
    if (inst_is(inst, OP_S_DENORM_MODE))
        return (BitField){MODE_DENORM_F32, MODE_PAIR_BITS};
    if (inst_is(inst, OP_S_ROUND_MODE))
        return (BitField){MODE_ROUND_F32, MODE_PAIR_BITS};
    return selected_field(l, immediate_at(l, 1));
}

/* As a kernel's prologue does on gfx10. Scratch here needs no base. */
static bool sets_up_flat_scratch(Lower *l, const Inst *inst)
{
    if (!inst_is(inst, OP_S_SETREG_B32))
        return false;
    const u32 id = hwreg_id(immediate_at(l, 1));
    return id == HWREG_FLAT_SCR_LO || id == HWREG_FLAT_SCR_HI;
}

/* No access breaks the protection of memory here. Before gfx9, global wave sync clears the flag, and repeats while it
 * is set. */
static bool names_memory_violation(Target target, u32 selector)
{
    enum { MEM_VIOL = 8 };
    const BitField field = hwreg_field(selector);

    return !target_has(target, HAS_GFX12) && hwreg_id(selector) == HWREG_TRAP_STATUS && field.offset == MEM_VIOL &&
           field.bits == 1;
}

static bool clears_memory_violation(Lower *l, const Inst *inst)
{
    return inst_is(inst, OP_S_SETREG_IMM32_B32) && !immediate_at(l, 0) &&
           names_memory_violation(l->target, immediate_at(l, 1));
}

void lower_set_mode(Lower *l, const Inst *inst)
{
    const u32 fixed_bits = target_has(l->target, HAS_GFX12) ? 0 : 1U << MODE_DX10_CLAMP | 1U << MODE_IEEE;

    if (sets_up_flat_scratch(l, inst) || clears_memory_violation(l, inst))
        return;
    const BitField field = written_field(l, inst);
    const Val old = read_unit(l, UNIT_MODE), value = uniform(l, low(value_of(l, inst_intrinsic(inst) ? 2 : 0)));
    const Val mode = with_field(l, old, value, field.offset, field.bits);

    if (low_bits(field.bits) << field.offset & fixed_bits)
        stop_if(l, OP2(and, OP2(xor, old, mode), constant(fixed_bits)), STEP_UNSUPPORTED,
                "a change of MODE's IEEE or clamp bit");
    write_unit(l, UNIT_MODE, mode);
}

void lower_get_mode(Lower *l, const Inst *inst)
{
    const u32 selector = immediate_at(l, inst->explicit_count - 1), id = hwreg_id(selector);
    const BitField field = hwreg_field(selector);
    Val value = NOTHING;

    if (id == HWREG_MODE)
        value = read_unit(l, UNIT_MODE);
    else if (!names_memory_violation(l->target, selector))
        value = read_device_register(l, id);
    write_value(l, operand_at(l, 0), bit_field(l, value, field.offset, field.bits, false));
}
