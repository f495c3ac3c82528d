/* One side of a comparison: a program, its waves and memory, and what its last run let the world see. */
#pragma once

#include "sim/inputs/setup.h"
#include "sim/verify/access_log.h"
#include "sim/verify/changes.h"
#include "sim/verify/runs.h"
#include "sim/verify/sparse.h"

/* An event as it happened: rows of MAX_LANES values, from `first` in the shown pool. There is one for each of its
 * words, and after a call's come those of its arguments on the stack, and of the stack objects that it can read. */
typedef struct {
    const Step *step;
    u64 lanes;
    u32 first, rows, stack_rows;
} Record;

typedef struct {
    VEC(Record) records[EVENT_KINDS];
    Indexes values;
    u32 skipped_values, skipped_records[EVENT_KINDS]; /* by a run that will never end */
} Shown;

enum { MOST_OBSERVED_WORDS = 1 << 16, MOST_OBSERVED_VALUES = MOST_OBSERVED_WORDS * MAX_LANES };

/* Whoever follows a side's run step by step. Any callback may be NULL. */
typedef struct {
    void *context;
    const Step *(*step)(void *context, Wave *wave, const Step *step); /* runs it */
    void (*event)(void *context, Wave *wave, const Step *step);       /* once the side has recorded it */
    void (*row)(void *context, const Wave *wave, Place place);        /* for each row that the side records */
} Follower;

typedef struct Side {
    Arena arena;
    const Setup *setup;
    const struct Side *guide; /* the original's side, whose run says what the new code's callees look at */
    const Program *program;
    Executable *executable;
    Observers observers; /* those that it was given, then its own */
    u32 given_observers;
    bool is_original, moves_in_bulk;
    Bindings bindings;
    SparseMemory memory;
    AccessLog log;
    Faults faults;
    struct Callees *callees; /* where it calls outside the file */
    struct Vigil *vigil;     /* where its endless runs are cut short */
    Wave *waves[MOST_WAVES];
    Shown shown[MOST_WAVES];

    Follower follower;
    Memory *memory_override;
    u64 step_limit, steps;

    VEC(Input) preserved; /* registers that the calling convention makes it restore, in some lanes or all */
    Indexes entry_values; /* MAX_LANES for each of them */
    u32 return_address[2];
    u32 declared_stack;  /* the bytes that it may use */
    const Wave *stopped; /* NULL if all waves ended, or one trapped */
    const Wave *trapped;
} Side;

Side *side_new(const Setup *setup, RunKind kind, const Observers *observers, const struct RowHandlers *rows,
               const Changes *changes);
void side_free(Side *side);
void side_start(Side *side);
void side_finish(Side *side);
void side_grow_pool(Side *side, Indexes *pool);
static inline u32 *side_add_row(Side *side, Indexes *pool)
{
    if (pool->count == pool->capacity)
        side_grow_pool(side, pool);
    pool->count += MAX_LANES;
    return pool->at + pool->count - MAX_LANES;
}
/* Appends a register's lanes to the wave's pool of values. */
void side_record_row(Side *side, const Wave *wave, Place place);
/* dropped_loads.c: sparse_load, under the setup's disturbance. */
bool load_disturbed(Wave *wave, const WaveAccess *made, u32 *const *words);
static inline void side_run(Side *side) { side_start(side), side_finish(side); }
static inline WaveStatus side_status(const Side *side) { return side->stopped ? side->stopped->status : WAVE_ENDED; }
static inline const Event *record_event(const Record *record) { return record->step->event; }
static inline const u32 *record_row(const Side *side, u32 wave, const Record *record, u32 row)
{
    return side->shown[wave].values.at + record->first + (size_t)row * MAX_LANES;
}
