/* The passes of binding, in their order. Each takes time in proportion to the steps. */
#pragma once

#include "sim/exec/bind.h"

/* What the passes know of one slot. */
typedef struct {
    u32 written_at; /* the index of the last step to write it, plus one */
    u32 copy_of;
    bool is_temporary : 1;
    bool is_copy : 1, is_spread : 1; /* a temporary that was moved or broadcast from `copy_of` */
    bool is_absent : 1;              /* what it would be computed from was stripped */
    bool is_live : 1, needs_all_lanes : 1;
} SlotFacts;

typedef struct {
    bool is_dead : 1;
    bool is_last_use : 1;     /* a move from a temporary that nothing reads later */
    bool needs_all_lanes : 1; /* of what it writes, even those that EXEC has off */
    bool owns_access : 1;     /* it has its own copy, which may be changed */
} StepFacts;

typedef struct {
    Executable *executable;
    BindOptions options;
    Arena scratch;
    SlotFacts *slots;
    StepFacts *facts;
    Slots reads, writes;
    u32 last_call; /* like `written_at`, for every slot */
} Binder;

/* Copies the program's steps that are wanted, and has them read through copies. */
void strip_steps(Binder *binder);
void find_dead_steps(Binder *binder);
/* Drops those, and has each step that computes a value write it to its register. */
void coalesce_moves(Binder *binder);
