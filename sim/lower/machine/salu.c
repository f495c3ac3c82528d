/* Scalar ALU rows. */
#include "sim/lower/analysis.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/float/arithmetic.h"
#include "sim/lower/lowerings.h"
#include "sim/lower/machine/compute.h"

static const struct {
    u16 lane, scc, k;
} semantics[] = {
#define SALU(name, d, a, b, c, feature, traits, lane, scc, k) [OP_##name] = {LANE_##lane, LANE_##scc, k},
#include "isa/salu.def"
#undef SALU
};

static Val read_source(Lower *l, const Opcode *opcode, u32 source)
{
    const Operand *operand = operand_for(l, ROLE_SRC0 + source);
    const Register *reg = register_of(l, operand);
    const ValueType type = opcode->row->sources[source];

    if (opcode->traits & SIMM16 && operand->kind == OPERAND_IMMEDIATE)
        return constant((u32)simm16_value(opcode->row, operand->value));
    if (reg && reg->is_lane_bool)
        return read_mask(l, operand);
    return type == T_I64 ? read_as(l, operand, type) : low(read_as(l, operand, type));
}

static Val exec_as(ValueType type)
{
    return type == T_I64 ? pair(scalar_at(SLOT_EXEC), scalar_at(SLOT_EXEC + 1)) : scalar_at(SLOT_EXEC);
}

static Val second_source(Lower *l, const Opcode *opcode)
{
    const Operation *row = opcode->row;

    if (row->traits & WRITES_EXEC)
        return exec_as(row->result);
    if (row->sources[1])
        return read_source(l, opcode, 1);
    /* S_CMOV chooses between its source and its old result. */
    return row->traits & READS_SCC ? narrow(read_old(l, operand_at(l, 0))) : NOTHING;
}

static void write_result(Lower *l, Val value)
{
    const Operand *result = operand_at(l, 0);
    const Register *reg = register_of(l, result);

    if (reg && reg->is_lane_bool)
        write_mask(l, result, value);
    else
        write_value(l, result, value);
}

static void lower_scalar_float(Lower *l, const Opcode *opcode)
{
    const Operation *row = opcode->row;
    const LaneId lane = row->result ? semantics[opcode->id].lane : semantics[opcode->id].scc;
    const u32 k = picks_a_float(lane) ? nan_rules(l) : semantics[opcode->id].k;
    Val sources[3] = {NOTHING};

    for (u32 i = 0; i < operation_source_count(row); i++)
        sources[i] = read_source(l, opcode, i);
    if (row->sources[0] == T_V2F16)
        sources[0] = OP2(lshr, sources[0], constant(16));
    const Val result = arithmetic(l, lane, 0, sources[0], sources[1], sources[2], k);
    if (!row->result)
        write_unit(l, UNIT_SCC, result);
    else if (row->result == T_V2F16)
        write_result(l, with_halves_flushed(l, result));
    else
        write_result(l, row->result == T_F16 ? OP1(zext16, result) : result);
}

static void lower_scalar_integer(Lower *l, const Inst *inst)
{
    const Opcode *opcode = inst->opcode;
    const Operation *row = opcode->row;
    const LaneId lane = semantics[opcode->id].lane, scc_lane = semantics[opcode->id].scc;
    const u32 k = semantics[opcode->id].k;
    const bool writes_exec = row->traits & WRITES_EXEC, reversed = row->traits & REVERSED;
    const Val a = read_source(l, opcode, 0);
    const Val old_scc = row->traits & READS_SCC ? read_unit(l, UNIT_SCC) : NOTHING;
    const Val b = second_source(l, opcode);
    const Val scc = scc_lane ? emit(l, scc_lane, a, b, old_scc, k) : NOTHING;
    Val result = NOTHING;

    if (row->result)
        result = arithmetic(l, lane, 0, reversed ? b : a, reversed ? a : b, old_scc, writes_exec ? 0 : k);
    if (row->result != T_I64)
        result = low(result);
    if (row->traits & WRITES_SCC) {
        l->writes_are_unread = !scc_is_read_later(l, inst);
        write_unit(l, UNIT_SCC, scc_lane ? scc : any_set(l, result));
        l->writes_are_unread = false;
    }
    if (row->result)
        write_result(l, writes_exec && !k ? exec_as(row->result) : result);
    if (!writes_exec)
        return;
    write_unit(l, UNIT_EXEC, low(result));
    if (row->result == T_I64)
        write_unit(l, UNIT_EXEC + 1, high(result));
}

void lower_salu(Lower *l, const Inst *inst)
{
    if (operation_has_floats(inst->opcode->row))
        lower_scalar_float(l, inst->opcode);
    else
        lower_scalar_integer(l, inst);
}

LaneId salu_lane(OperationId id) { return semantics[id].lane; }
