/* The timing model's figures, one row for each family of targets. docs/timing.md says where each comes from. */
#pragma once

#include "isa/opcode.h"

typedef struct {
    u16 issue, latency; /* cycles until the wave may issue again, and until the result may be used */
} Cost;

typedef struct {
    Cost costs[COST_COUNT]; /* for one pass of a vector instruction; memory rows are for a hit in the first cache */
    u16 trans_busy;         /* where nonzero, transcendentals run on a side unit for this long */
    u16 l2_latency, memory_latency;
    u16 line_bytes, cycles_per_line;
    u32 l1_lines, l2_lines;
    u8 native_lanes; /* a wider wave issues each vector instruction in two passes */
    u8 lds_banks;    /* of a word each; as many lanes are served together */
} Parameters;

const Parameters *parameters_for(Target target);
/* That of the class, but for the rows that differ from theirs. */
Cost row_cost(Target target, const Operation *row, CostClass class);
/* How long a matrix instruction holds its pipe, and how much of that keeps other vector work out. */
Cost matrix_cost(Target target, const Operation *row, u32 cbsz, u32 blgp);
