/* Stands in for the functions outside the file: each reads and writes all that the IR lets it reach.
 *
 * Global memory and LDS are read by leaving their stores behind (see sparse.h). Of the stack, a callee is shown its
 * arguments and the objects that have escaped. The original's run decides which those are, for both sides. */
#pragma once

#include "sim/verify/side.h"

enum { MOST_ESCAPING_OBJECTS = 64 };

/* Part of one of the original's stack objects, as one callee sees it. */
typedef struct {
    u32 object;
    u32 unit, lane, offset; /* an argument that points so far into it; `unit` is as in ObservedWord, or 0 */
    u64 lanes;
    bool is_read, is_written;
} Window;

typedef struct {
    u64 lanes;
    u32 stack_words;
    u32 first_window, window_count;
} CallPlan;

typedef struct Callees {
    Side *side;
    u32 calls[MOST_WAVES][MAX_LANES];         /* that touch memory */
    u32 writing_calls[MOST_WAVES][MAX_LANES]; /* that can have an effect */
    u32 calls_writing_anywhere[MAX_LANES];
    VEC(CallPlan) plans[MOST_WAVES];
    VEC(Window) windows;

    u64 escaped[MOST_ESCAPING_OBJECTS];  /* in which lanes callees may have kept the object's address */
    u64 together[MOST_ESCAPING_OBJECTS]; /* the objects that were in reach at the same time */
    u64 mortal;                          /* those whose lifetime has ended at some point */
    u32 starts[MOST_ESCAPING_OBJECTS];   /* where they are on this side */
    u64 is_placed;

    u32 total;
    bool is_divergent; /* some lanes called without the others */
    bool has_readers;  /* a callee only read memory, so that its results follow from all of it */
} Callees;

Callees *callees_new(Side *side);
void callees_reset(Callees *callees);
/* Adds what the callee sees to the record, and has it write memory and results. False if the call is no event, as it
 * has no effect and may be dropped. */
bool run_callee(Callees *callees, Wave *wave, Record *record);
void end_object(Callees *callees, Wave *wave, const Step *step);
static inline bool has_effects(const OutsideCall *call) { return call->promises->effects & WRITES_MEMORY; }

/* callee_stack.c */
/* For the original, plans the call. For the new code, finds that plan, or returns NULL. */
const CallPlan *plan_call(Callees *callees, const Wave *wave, const Record *record);
void read_stack(Callees *callees, Wave *wave, Record *record, const CallPlan *plan);
void write_stack(Callees *callees, Wave *wave, const Record *record, const CallPlan *plan);
/* A value that the lane's current callee leaves behind. */
u32 callee_value(const Callees *callees, const Wave *wave, u64 lane, u32 name);
