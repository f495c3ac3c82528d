/* The passes of binding, in their order. Each takes time in proportion to the steps. */
#pragma once

#include "sim/exec/bind.h"

enum { FARTHEST_PRODUCER = 96 }; /* in steps; without a limit the search for one would be quadratic */

enum { HALF_BITS = 16 };

/* What the passes know of one slot. */
typedef struct {
    u32 written_at; /* `taken`, as it was after the last step to write it */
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
    Arena scratch, part; /* the second lasts while one part of the program is bound */
    SlotFactsTable slots;
    StepFacts *facts;
    Slots reads, writes;
    u32 taken;     /* the steps that stripping has kept */
    u32 last_call; /* like `written_at`, for every slot */
    u32 runs;      /* the straight runs that have been numbered */
    u64 paged_bytes;
} Binder;

static inline bool slots_hold(const Slots *slots, u32 slot)
{
    EACH(listed, *slots)
        if (*listed == slot)
            return true;
    return false;
}

static inline const Step *step_at(const Binder *binder, u32 at) { return &binder->executable->steps.at[at].step; }

/* producers.c */
bool step_writes(Binder *binder, u32 at, u32 slot);
/* The step that wrote all lanes of a temporary, if its first operand is still the same at `reader`. */
const Step *fresh_producer(Binder *binder, u32 reader, u32 slot);

/* strip.c: appends those of the steps that are wanted, and has them read through copies. */
void strip_steps(Binder *binder, Steps steps);

/* needs.c */
void find_needs(Binder *binder);
void drop_dead_steps(Binder *binder);

/* halves.c */
bool reads_high_half(const Step *step, u32 source, bool needs_high_half);
void simplify_halves(Binder *binder, u32 at);

/* forms.c: for launches alone, since a step in a form no longer says the shapes of its operands. */
typedef enum { ORDER_FIXED, ORDER_ANY, ORDER_MIRRORED } Order;

typedef struct {
    u8 result, operands[STEP_SOURCES], order, k;
} StepForm;

void choose_forms(Binder *binder);
/* For gangs. Such a step then has no form. */
void take_shortcuts(Executable *executable);
/* NULL if it has none. */
const StepForm *form_of(const Binder *binder, const BoundStep *bound);
u32 form_number(const StepForm *form);
/* forms.def must have a row with this function and this shape of its first operand. */
Handler *form_handler(const Binder *binder, LaneId function, OperandShape first);

/* coalesce.c: drops dead steps, and has each step that computes a value write it to its register. */
void coalesce_moves(Binder *binder);

/* carries.c: drops the masks that a launch never reads, and joins the words of a sum. */
void drop_unread_carries(Binder *binder);
/* Once each step has its handler. */
void join_twins(Executable *executable);

/* paging.c: takes the executable's steps, which have their handlers. Those that last go to `kept`, and the others to a
 * new page. */
void page_bound_steps(Binder *binder, BoundSteps *kept);

/* jit/runs.c: before labels are resolved. */
void compile_runs(Binder *binder);

/* ranks.c: once labels are resolved. */
void rank_steps(Binder *binder);
