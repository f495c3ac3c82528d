/* What both sides of a comparison are given: a trial's values, shaped to keep the promises that the original makes. */
#pragma once

#include "sim/inputs/origins.h"
#include "sim/inputs/trial.h"

enum { MOST_WAVES = 32, NO_TWIN = -1 };

typedef struct {
    _Alignas(64) u32 values[MAX_LANES];
    u64 serial;     /* of the trial that they are for */
    u32 name, keep; /* of an input step */
} InputRow;

/* Loads of the original that find their words changed, as if by another thread. */
typedef struct {
    VEC(struct DisturbedLoad {
        u32 number; /* in the access log */
        u32 serial;
    }) loads;
    u32 flipped_bits; /* 0 where there is none */
} Disturbance;

typedef struct Setup {
    const Function *original, *changed;
    const Program *reference; /* the original's, whose use of pointers shapes the inputs */
    const Program *program;   /* the new code's, or with none the original's again */
    const Origins *origins;   /* of the reference */
    InputDomain domain;

    bool starts_stack; /* its frame is the first */
    u32 frame_size;
    u32 foreign_private; /* private pointers from outside point above this */
    i32 *twins;          /* for each of the original's stack objects, the same one in the new code */
    bool frames_agree;   /* each has a twin, at its own address */
    Extent foreign_lds;  /* which only the new code has */
    bool lds_is_private, lds_is_moved;

    u32 bound_arguments;
    ArgumentRegisters arguments; /* of a function that is no kernel */
    bool has_noalias_segments;   /* pointers to LDS or the stack */
    KernargLayout layout;
    u32 explicit_bytes;
    Region dispatch[3]; /* kernel arguments, packet and queue; no bytes where nothing reads them */

    const Trial *trial;
    u64 serial; /* of the trial that is set */
    u32 item_ids[MOST_WAVES][3][MAX_LANES];
    u64 lanes[MOST_WAVES];
    u32 wave_count;
    u32 followed_lane; /* see AccessLog */
    Disturbance disturbance;
    Arena *arena;
    InputRow **input_rows; /* by unit, and then a cache for input steps */
} Setup;

/* The setup's functions, programs, `origins` and `domain` must be set. */
void setup_init(Arena *arena, Setup *setup);
void setup_set_trial(Setup *setup, const Trial *trial);
/* Gives a register its value at entry. */
void setup_set_input(const Setup *setup, Wave *wave, const Input *input);
/* Whether trials choose its value, which the launch or the calling convention does not. */
bool input_is_free(const Program *program, const Bindings *bindings, const Input *input);
/* The value of an input step, or its row. */
const u32 *setup_step_values(const Setup *setup, const Wave *wave, const Step *step);
/* The name under which a register's value is drawn and stored: the waves of a workgroup get values of their own. */
static inline u32 input_name(u32 wave, u32 unit) { return unit + wave * 4 * UNIT_COUNT; }

static inline u32 setup_frame_base(const Setup *setup)
{
    return setup->starts_stack ? 0 : setup->trial->frame_step * STACK_ALIGN;
}

/* By how much the program moves its frame up from the base. */
static inline u32 setup_realignment(const Setup *setup, const Program *program)
{
    return -setup_frame_base(setup) & (program->own_align - 1);
}

/* Where one of the program's stack objects lies in this trial. */
static inline Extent setup_object(const Setup *setup, const Program *program, u32 index)
{
    const FrameObject *object = &program->objects.at[index];
    const u32 base = setup_frame_base(setup) + (object->declared->is_fixed ? 0 : setup_realignment(setup, program));
    return (Extent){base + object->extent.start, base + object->extent.end};
}

/* The original's object that holds the address, or failing that ends at it; else -1. */
i32 setup_object_at(const Setup *setup, u32 address);
