/* What each instruction of a program asks for, and does, to order memory between waves. */
#pragma once

#include "isa/mir/ordering.h"
#include "sim/hazards/duties.h"
#include "sim/step/program.h"

/* Final code has no fences left, so they are told from what they turned into. */
typedef enum { REQUEST_IS_STATED, REQUEST_FROM_CACHE_OPERATION, REQUEST_FROM_WAIT } RequestOrigin;

typedef struct {
    Request request;
    u8 origin;
    u8 reach[CACHE_ACTIONS]; /* the widest scope that it does each for */
    u8 policy_reach;         /* of an access: the widest scope that its cache policy is enough for */
    Queues queues;
    Wait wait;
    bool waits, sends_all, invalidates_scalars;
    bool signals, awaits_signals; /* the halves of a split barrier */
    bool is_mark;                 /* no access, and it bears on ordering by more than a count */
    bool is_generic, is_scalar_load, loads_into_lds, calls_outside;
} SyncFacts;

typedef struct {
    const Program *program;
    const ScopeRules *model; /* NULL where the processor has none */
    SyncFacts *at;           /* by serial */
    bool is_expanded;        /* its requests count for nothing: it must have done what they take */
    bool awaits_waits;       /* it has yet to get the waits that only si-insert-waitcnts adds */
    bool has_requests;       /* at workgroup scope or wider */
} SyncProgram;

/* Of the original and the new code. What cannot be told is not asked by the first, and is granted to the second. */
void sync_programs(Arena *arena, const Program *const programs[2], Owed owed, SyncProgram sides[2]);
/* Whether it has a barrier, a fence, an atomic or a cache operation. */
bool program_may_synchronise(const Program *program, Duties duties);
/* The bits of a machine access or a cache operation. */
u32 cache_policy_of(const Inst *inst);
AtomicKind atomic_kind_of(const Inst *inst);
