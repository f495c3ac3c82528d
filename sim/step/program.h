/* A function and those that it calls, lowered to steps. It is the same for either side and any command. */
#pragma once

#include "sim/step/step_list.h"

typedef struct {
    const Function *function;
    const Inst *inst;
} Source;

typedef struct {
    u32 start, end;
} Extent;

/* A stack object. A fixed one is placed from the stack pointer at entry, and any other from there rounded up to the
 * frame's alignment. */
typedef struct {
    Extent extent;
    const StackObject *declared;
} FrameObject;

/* What launches give to generic code, which asks by meaning and not by register. */
typedef struct {
    Place place[2];
    bool is_used;
} LaunchValue;

typedef struct Program {
    Arena arena;
    const Function *function;
    u32 lanes;
    StepList steps;
    u32 label_count;
    VEC(struct FunctionLabels {
        const Function *function;
        Label entry;
        Label first_block; /* those of the others follow */
    }) functions;          /* in the order of their steps */
    VEC(Source) sources;   /* by serial, from 1 */
    u32 own_sources;       /* the first so many are the function's own, the rest its callees' */

    u32 slot_count;
    SlotNumbers slot_numbers;
    VEC(struct Preset {
        Place place;
        u32 value;
        const u32 *by_lane; /* NULL unless the lanes differ */
    }) presets;
    Slots rows;              /* the first slot of each */
    Slots temporaries;       /* each is written before it is read, within one instruction */
    Place units[UNIT_COUNT]; /* slot 0 where a unit is never named */
    u64 written_units[UNIT_COUNT / 64];
    VEC(Input) inputs;
    VEC(Place) undefined_places; /* virtual registers that can be read where nothing wrote them */
    LaunchValue launch_values[ARG_COUNT];
    Place assembly_runs[2]; /* counts that inline assembly keeps, from 0; slot 0 where there is none */
    u32 stack_unit;
    u32 clock_reads;             /* a row that starts at 0; slot 0 where no clock is read */
    u32 spare_rows;              /* eight, for whoever steps through the program */
    u32 callee_row, callee_mask; /* for whoever stands in for an outside function */

    VEC(FrameObject) objects; /* one for each of the function's, empty where it lives in registers */
    u32 frame_size, frame_align;
    u32 own_align; /* to which the function under test rounds its frame up */
    u32 lds_size;
    Indexes symbols; /* the numbers of those that it names */

    bool has_ordered_accesses, has_block_moves, has_dereferenceable_loads, uses_apertures;
    bool has_barriers, has_stores, has_calls, has_global_atomics, has_loops;
    bool has_inside_calls, has_outside_calls, grows_stack;
    bool writes_idle_lanes; /* of a virtual register, by an operation that ignores EXEC */
} Program;

/* Stack objects of the two sides are the same one if they have the same key. */
static inline const char *stack_object_key(Arena *arena, const StackObject *object)
{
    return arena_printf(arena, "%s %u %u", object->name, *object->name ? 0 : object->id, object->size);
}

void program_free(Program *program);

static inline Source program_source(const Program *program, const Step *step)
{
    return program->sources.at[step->serial];
}
