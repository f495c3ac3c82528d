/* One side of a comparison: a program, its waves and memory, and what its last run let the world see. */
#pragma once

#include "sim/exec/sparse.h"
#include "sim/verify/trial.h"

enum { MOST_WAVES = 32 };

/* An event as it happened: MAX_LANES values for each of its words, from `first` in the outcome's pool. */
typedef struct {
    const Op *op;
    u64 lanes;
    u32 first;
} Record;

typedef struct {
    VEC(Record) records[EVENT_KINDS];
    Indexes values;
} Outcome;

typedef struct {
    _Alignas(64) u32 values[MAX_LANES];
    u64 serial;
} InputRow;

/* What both sides are given. */
typedef struct {
    const Function *original, *changed;
    const Program *reference; /* the original's, whose use of pointers shapes the inputs */
    TrialSource source;
    u32 frame_size, frame_align, bound_arguments;
    Extent foreign_lds;
    KernargLayout layout;
    u32 explicit_bytes;
    Region dispatch[3]; /* kernel arguments, packet and queue; no bytes where nothing reads them */
    u32 item_ids[MOST_WAVES][3][MAX_LANES];
    u64 lanes[MOST_WAVES];
    u32 wave_count;
    const Trial *trial;
    Arena *arena;
    InputRow **input_rows; /* by unit */
    u64 serial;            /* of the trial that is set */
} Stage;

typedef struct {
    Arena arena;
    const Stage *stage;
    Program *program;
    Bindings bindings;
    SparseMemory memory;
    Wave *waves[MOST_WAVES];
    Outcome outcomes[MOST_WAVES];
    Hooks hooks; /* `event` is called after the side has recorded it */
    Memory *memory_override;
    u32 *reached;
    u64 step_limit, steps;

    VEC(Input) preserved; /* registers that the calling convention makes it restore */
    Indexes entry_values; /* MAX_LANES for each of them */
    const Wave *stopped;  /* NULL if all waves ended */
} Side;

/* The stage's functions, `reference` and `source` must be set. */
void stage_init(Arena *arena, Stage *stage, const Program *changed);
void stage_set_trial(Stage *stage, const Trial *trial);
static inline u32 stage_frame_base(const Stage *stage)
{
    return stage->original->is_entry ? 0 : stage->trial->frame_step * stage->frame_align;
}

/* Takes over the program. */
Side *side_new(const Stage *stage, Program *program, bool is_original);
void side_free(Side *side);
void side_start(Side *side);
void side_finish(Side *side);
static inline void side_run(Side *side) { side_start(side), side_finish(side); }
static inline WaveStatus side_status(const Side *side) { return side->stopped ? side->stopped->status : WAVE_ENDED; }
static inline const Event *record_event(const Record *record) { return record->op->data; }
