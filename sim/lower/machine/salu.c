/* Scalar ALU rows, and the scalar instructions that touch MODE. */
#include "sim/lower/lower.h"

enum { HARDWARE_REGISTER_MODE = 1 };

static const struct {
    u16 lane, scc, k;
} semantics[] = {
#define SALU(name, d, a, b, feature, traits, lane, scc, k) [OP_##name] = {LANE_##lane, LANE_##scc, k},
#include "isa/salu.def"
#undef SALU
};

static Val read_source(Lower *l, const Opcode *opcode, u32 source)
{
    const Operand *operand = operand_for(l, ROLE_SRC0 + source);
    const Register *reg = register_of(l, operand);
    const ValueType type = opcode->row->sources[source];

    if (opcode->traits & SIMM16 && operand->kind == OPERAND_IMMEDIATE)
        return low(constant(ends_with(opcode->row->name, "U32") ? (u64)operand->value & 0xffff
                                                                : (u64)sign_extend((u64)operand->value, 16)));
    if (reg && reg->is_lane_bool)
        return read_mask(l, operand);
    return type == T_I64 ? read_as(l, operand, type) : low(read_as(l, operand, type));
}

void lower_salu(Lower *l, const Inst *inst)
{
    const Opcode *opcode = inst->opcode;
    const Operation *row = opcode->row;
    const u32 k = semantics[opcode->id].k;
    const bool saves_exec = row->traits & WRITES_EXEC, reversed = row->traits & REVERSED;
    const Val exec = row->result == T_I64 ? pair(scalar_at(SLOT_EXEC), scalar_at(SLOT_EXEC + 1)) : scalar_at(SLOT_EXEC);
    Val sources[] = {read_source(l, opcode, 0), exec, row->traits & READS_SCC ? read_unit(l, UNIT_SCC) : NOTHING};

    if (!saves_exec)
        sources[1] = row->sources[1]           ? read_source(l, opcode, 1)
                     : row->traits & READS_SCC ? narrow(read_old(l, operand_at(l, 0)))
                                               : NOTHING;

    const bool sets_scc = row->traits & WRITES_SCC;
    Val scc = sets_scc && semantics[opcode->id].scc
                  ? emit(l, semantics[opcode->id].scc, sources[0], sources[1], sources[2], k)
                  : NOTHING;
    Val result = row->result ? arithmetic(l, semantics[opcode->id].lane, 0, sources[reversed], sources[!reversed],
                                          sources[2], saves_exec ? 0 : k)
                             : NOTHING;

    result = row->result == T_I64 ? result : low(result);
    if (sets_scc) {
        l->writes_are_unread = !scc_is_read_later(l, inst);
        write_unit(l, UNIT_SCC, semantics[opcode->id].scc ? scc : any_set(l, result));
        l->writes_are_unread = false;
    }
    if (row->result) {
        const Register *reg = register_of(l, operand_at(l, 0));
        (reg && reg->is_lane_bool ? write_mask : write_value)(l, operand_at(l, 0), saves_exec && !k ? exec : result);
    }
    for (u32 i = 0; saves_exec && i < type_bits(row->result) / 32; i++)
        write_unit(l, UNIT_EXEC + i, i ? high(result) : low(result));
}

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
