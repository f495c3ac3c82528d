/* What a vector ALU row computes from its sources, for an instruction or for the generic code that stands for one. */
#pragma once

#include "sim/lower/lower.h"

typedef struct {
    OperationId id;
    Val sources[3]; /* with their modifiers applied */
    Val condition;  /* of V_DIV_FMAS */
    u32 k;
    bool clamps;
    Val *carry; /* where set, receives each lane's second result */
} Computation;
Val compute_row(Lower *l, Computation computation);

/* Whether it is a minimum, a maximum or a median of floats, whose constant is the second. */
bool picks_a_float(LaneId lane);
u32 nan_rules(const Lower *l);
Val with_halves_flushed(Lower *l, Val halves);
bool honours_float_clamp(const Lower *l, OperationId id);
/* The last two columns of its row. */
LaneId valu_lane(OperationId id);
u32 valu_constant(OperationId id);
LaneId salu_lane(OperationId id);
