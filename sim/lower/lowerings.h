/* The lowerings that the tables of operations and intrinsics name, and the choice among them. */
#pragma once

#include "sim/lower/lower.h"

void lower_instruction(Lower *l, const Inst *inst);
Lowering lower_valu, lower_dual, lower_salu, lower_vmem, lower_ds, lower_smem, lower_matrix, lower_conversion;
LaneId float_lane(OperationId id);
/* The lane function of an ALU instruction or a generic float one, else LANE_none. */
LaneId arithmetic_lane(const Inst *inst);

#define VALU(...)
#define SALU(...)
#define VMEM(...)
#define DS(...)
#define SMEM(...)
#define MATRIX(...)
#define CONVERSION(...)
#define SPECIAL(name, operands, feature, cost, traits, lowering, ...) Lowering lower_##lowering;
#define GENERIC(name, traits, lowering, ...) Lowering lower_##lowering;
#include "isa/operations.def"

Lowering lower_alu_intrinsic, lower_buffer_intrinsic;
#define ALU(...)
#define BUFFER(...)
#define INTRINSIC(id, name, traits, lowering, ...) Lowering lower_##lowering;
#include "isa/intrinsics.def"
