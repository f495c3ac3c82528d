/* Register pressure before allocation, and what a function takes of the machine after it. */
#pragma once

#include "isa/mir/liveness.h"
#include "isa/occupancy.h"

typedef struct {
    u32 sgprs, vgprs, agprs;
} Pressure;

/* The count for a register that may go to these files. */
u32 *pressure_of_file(Pressure *pressure, u8 files);

/* Raises the count of the operand's file to the end of its register. */
void count_physical(Pressure *used, const Operand *operand);

/* Called for each instruction, last first, with the pressure there and the words live after it. */
typedef void PressureVisitor(void *context, const Inst *inst, Pressure pressure, const u64 *live);

/* Counts virtual registers while there are any, and then physical ones. One that may go to either vector file counts as
 * a VGPR. */
Pressure pressure_walk(const Liveness *liveness, PressureVisitor *visit, void *context);

typedef enum {
    IN_WORDS,
    /* As the allocator sees it: two 16-bit registers share a VGPR, physical registers count beside virtual ones, and an
     * early-clobber result cannot take a source's place. */
    IN_HALVES,
} PressureUnit;

enum { HALVES_PER_WORD = 2 };

/* A walk from the end of each block to its start, for callers that take the steps themselves. */
typedef struct {
    const Liveness *liveness;
    PressureUnit unit;
    u8 *file;   /* of each word; 0 for those that are not followed */
    u8 *weight; /* 0 also for SCC, VCC and their kin */
    u64 *live;
    u32 live_words;
    Pressure now;
} PressureWalk;

PressureWalk pressure_walk_new(Arena *arena, const Liveness *liveness, PressureUnit unit);
void pressure_enter(PressureWalk *walk, const Block *block);
/* Returns the pressure at the instruction. `visit` may be NULL. */
Pressure pressure_step_back(PressureWalk *walk, const Inst *inst, PressureVisitor *visit, void *context);
void pressure_leave(PressureWalk *walk, const Block *block);
/* Returns the peak. */
Pressure pressure_walk_all(PressureWalk *walk, PressureVisitor *visit, void *context);

typedef struct {
    Pressure registers; /* for each file, the peak while it has virtual registers, then the number used */
    u32 instructions, spills, scratch_bytes;
    Occupancy occupancy;
} Resources;

/* What decides its occupancy, if it takes these registers. */
Demand function_demand(const Function *function, Pressure registers);
Resources function_resources(const Function *function);
/* The same, for a launch that asks for more LDS than the function's own. With 0 work-items, any size that it allows. */
Resources launch_resources(const Function *function, u32 dynamic_lds, u32 block_items);
