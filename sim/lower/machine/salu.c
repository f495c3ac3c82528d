/* Scalar ALU rows. */
#include "sim/lower/analysis.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/float/arithmetic.h"
#include "sim/lower/lowerings.h"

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
