/* The two halves of a happens-before edge, each within one wave: from an access to the barrier or atomic that publishes
 * it, and from the barrier or atomic that learns of another wave's work to a later access. */
#pragma once

#include "isa/mir/finding.h"
#include "sim/hazards/history.h"

/* In the order in which the code must supply them. */
typedef enum {
    LACKS_WRITE_BACK = 1 << 0,
    LACKS_WRITE_BACK_WAIT = 1 << 1,
    LACKS_WAIT = 1 << 2,
    LACKS_SENDING = 1 << 3,
    LACKS_OUTER_INVALIDATION = 1 << 4,
    LACKS_INNER_INVALIDATION = 1 << 5,
    LACKS_WAIT_TO_INVALIDATE = 1 << 6,
    LACKS_INVALIDATION_ORDER = 1 << 7,
    LACKS_VECTOR_LOAD = 1 << 8,
    LACKS_SIGNAL = 1 << 9,
} Lack;

typedef u16 Lacks;

typedef enum { HALF_RELEASE, HALF_ACQUIRE, HALVES } Half;

typedef struct {
    const History *history;
    u32 wave;
    Half half;
    Moment access, partner; /* the partner is the barrier, atomic or outside code */
    Scope scope;
    u64 lanes;
} Edge;

static inline const Deed *edge_deed(const Edge *edge, Moment moment)
{
    return &edge->history->waves[edge->wave].deeds.at[moment];
}

/* Whether a request bears on accesses to this space, given its partner. */
bool request_orders(Request request, Half half, MemorySpace space, const Deed *partner);
/* What the code has not done for the edge. Early code need only ask for it. */
Lacks edge_lacks(const Edge *edge);
/* The first of those, as a constant for `why`, and in words that name the instructions. */
const char *lack_name(Lacks lacks);
const char *lack_text(Arena *arena, const Edge *edge, Lacks lacks);
/* Such as "the store at line 12 (DS_WRITE_B32)". */
const char *deed_text(Arena *arena, const History *history, u32 wave, Moment moment);
/* NULL for the start and the end. */
const Inst *deed_inst(const History *history, const Deed *deed);
/* To blame for what has no instruction of its own. */
const Inst *last_instruction(const Function *function);
