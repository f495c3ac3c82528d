/* The passes of binding, in their order. Each takes time in proportion to the steps. */
#pragma once

#include "sim/exec/bind.h"

enum { FARTHEST_PRODUCER = 96 }; /* in steps; without a limit the search for one would be quadratic */

enum { HALF_BITS = 16 };

/* What the passes know of one slot. */
typedef struct {
    u32 written_at; /* the index of the last step to write it, plus one */
    u32 copy_of;
    u32 overwritten_in; /* the straight run in which it is next written before it is read */
    bool is_temporary : 1;
    bool is_copy : 1;      /* a temporary that was moved from `copy_of` */
    bool is_absent : 1;    /* what it would be computed from was stripped */
    bool is_uniform : 1;   /* it starts a constant row with one value */
    bool is_half_bits : 1; /* and that value is 16 */
    bool is_live : 1, needs_all_lanes : 1, needs_high_half : 1;
} SlotFacts;

typedef SLOT_TABLE(SlotFacts) SlotFactsTable;

typedef struct {
    bool is_dead : 1;
    bool is_last_use : 1;     /* src0 is a temporary that nothing reads later */
    bool needs_all_lanes : 1; /* of what it writes, even those that EXEC has off */
    bool needs_high_half : 1; /* of its result's first word */
    bool owns_access : 1;     /* it has its own copy, which may be changed */
} StepFacts;

typedef struct {
    Executable *executable;
    BindOptions options;
    Arena scratch;
    SlotFactsTable slots;
    StepFacts *facts;
    Slots reads, writes;
    u32 last_call; /* like `written_at`, for every slot */
    u32 runs;      /* the straight runs that have been numbered */
} Binder;

static inline bool slots_hold(const Slots *slots, u32 slot)
{
    EACH(listed, *slots)
        if (*listed == slot)
            return true;
    return false;
}

/* strip.c: copies the program's steps that are wanted, and has them read through copies. */
void strip_steps(Binder *binder);

/* needs.c */
void find_needs(Binder *binder);
void drop_dead_steps(Binder *binder);
bool reads_high_half(const Step *step, u32 source, bool needs_high_half);
/* Whether the low half of its result is that of src0. */
bool step_keeps_low_half(const Step *step);
bool step_takes_high_half(const Binder *binder, const Step *step);
bool step_inserts_half(const Step *step);
bool step_inserts_high_half(const Step *step);

/* forms.c: for launches alone, since a step in a form no longer says the shapes of its operands. */
void choose_forms(Binder *binder);
/* Once each step has its handler: joins twins, and gives broadcasts their form. */
void finish_forms(Executable *executable);

/* coalesce.c: drops dead steps, and has each step that computes a value write it to its register. */
void coalesce_moves(Binder *binder);

/* ranks.c: once labels are resolved. */
void rank_steps(Binder *binder);
