#include "sim/lower/lowerings.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/control/device.h"
#include "sim/lower/generic/fixed_point.h"
#include "sim/lower/machine/compute.h"

static void lower_unknown(Lower *l, const Inst *inst) { unsupported(l, "%s", inst->opcode->name); }

typedef struct {
    Lowering *lower;
    u32 argument;
} Row;

static const Row lowerings[] = {
#define VALU(...) {lower_valu},
#define SALU(...) {lower_salu},
#define VMEM(...) {lower_vmem},
#define DS(...) {lower_ds},
#define SMEM(...) {lower_smem},
#define MATRIX(...) {lower_matrix},
#define CONVERSION(...) {lower_conversion},
#define SPECIAL(name, operands, feature, cost, traits, lowering, ...) {lower_##lowering, __VA_ARGS__},
#define GENERIC(name, traits, lowering, ...) {lower_##lowering, __VA_ARGS__},
#include "isa/operations.def"
    {lower_unknown},
};

static const Row intrinsic_lowerings[] = {
#define ALU(...) {lower_alu_intrinsic},
#define BUFFER(...) {lower_buffer_intrinsic},
#define INTRINSIC(id, name, traits, lowering, ...) {lower_##lowering, __VA_ARGS__},
#include "isa/intrinsics.def"
    {lower_unsupported},
};

LaneId float_lane(OperationId id) { return lowerings[id].argument; }

LaneId arithmetic_lane(const Inst *inst)
{
    const OperationId id = inst->opcode->id;

    if (lowerings[id].lower == lower_valu)
        return valu_lane(id);
    if (lowerings[id].lower == lower_salu)
        return salu_lane(id);
    return lowerings[id].lower == lower_float ? float_lane(id) : LANE_none;
}

static void lower_by(Lower *l, const Inst *inst, Row row)
{
    l->inst = inst;
    l->argument = row.argument;
    row.lower(l, inst);
}

void lower_instruction(Lower *l, const Inst *inst)
{
    lower_by(l, inst, inst->opcode->dual[0] ? (Row){lower_dual} : lowerings[inst->opcode->id]);
}

void lower_intrinsic(Lower *l, const Inst *inst)
{
    const Intrinsic *intrinsic = inst_intrinsic(inst);
    lower_by(l, inst, intrinsic_lowerings[intrinsic ? intrinsic->id : INTRINSIC_UNKNOWN]);
}

void lower_unsupported(Lower *l, const Inst *inst) { unsupported(l, "%s", inst_name(inst)); }
