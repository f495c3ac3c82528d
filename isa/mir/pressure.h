/* Register pressure before allocation, and what a function takes of the machine after it. */
#pragma once

#include "isa/mir/liveness.h"
#include "isa/occupancy.h"

typedef struct {
    u32 sgprs, vgprs, agprs;
} Pressure;

/* Called for each instruction, last first, with the pressure there and the words live after it. */
typedef void PressureVisitor(void *context, const Inst *inst, Pressure pressure, const u64 *live);

/* Counts virtual registers while there are any, and then physical ones. One that may go to either vector file counts as
 * a VGPR. */
Pressure pressure_walk(const Liveness *liveness, PressureVisitor *visit, void *context);

typedef struct {
    Pressure registers; /* for each file, the peak while it has virtual registers, then the number used */
    u32 instructions, spills, scratch_bytes;
    Occupancy occupancy;
} Resources;

Resources function_resources(const Function *function);
/* The same, for a launch that asks for more LDS than the function's own. */
Resources launch_resources(const Function *function, u32 dynamic_lds);
