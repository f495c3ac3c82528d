/* The scalar instructions that read and write MODE. */
#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/lowerings.h"

enum { HARDWARE_REGISTER_MODE = 1 };

typedef struct {
    u32 offset, bits;
} Field;

static Field mode_field(Lower *l, u32 selector)
{
    const Field field = {selector >> 6 & 31, (selector >> 11 & 31) + 1};

    if ((selector & 63) != HARDWARE_REGISTER_MODE)
        unsupported(l, "%s of hardware register %u", l->inst->opcode->name, selector & 63);
    return (Field){field.offset, MIN(field.bits, 32 - field.offset)};
}

void lower_set_mode(Lower *l, const Inst *inst)
{
    enum { FLAT_SCRATCH_LOW = 20 /* and the high half after it */ };
    const bool is_intrinsic = inst_is_generic(inst);

    /* A kernel's prologue on gfx10. Scratch here needs no base. */
    if (inst_is(inst, OP_S_SETREG_B32) && (immediate_at(l, 1) & 62) == FLAT_SCRATCH_LOW)
        return;
    const Field field = inst_is(inst, OP_S_DENORM_MODE)  ? (Field){MODE_DENORM_F32, 4}
                        : inst_is(inst, OP_S_ROUND_MODE) ? (Field){MODE_ROUND_F32, 4}
                                                         : mode_field(l, immediate_at(l, 1));
    const Val old = read_unit(l, UNIT_MODE),
              mode = with_field(l, old, uniform(l, low(narrow(read_bits(l, operand_at(l, is_intrinsic ? 2 : 0))))),
                                field.offset, field.bits);

    if (field.offset + field.bits > MODE_DX10_CLAMP && field.offset <= MODE_IEEE)
        stop_if(l, OP2(and, OP2(xor, old, mode), constant(3U << MODE_DX10_CLAMP)), STEP_UNSUPPORTED,
                "a change of MODE's IEEE or clamp bit");
    write_unit(l, UNIT_MODE, mode);
}

void lower_get_mode(Lower *l, const Inst *inst)
{
    const Field field = mode_field(l, immediate_at(l, inst->explicit_count - 1));
    write_value(l, operand_at(l, 0), bit_field(l, read_unit(l, UNIT_MODE), field.offset, field.bits, false));
}
