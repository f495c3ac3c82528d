#include "sim/hazards/edges.h"

static const WaveHistory *wave_of(const Edge *edge) { return &edge->history->waves[edge->wave]; }
static const SyncFacts *facts_at(const Edge *edge, Moment moment)
{
    return deed_facts(edge->history, edge_deed(edge, moment));
}
static const ScopeRules *rules_of(const Edge *edge) { return &edge->history->side->model[edge->scope]; }

typedef struct {
    const Moment *at, *end;
} Marks;

/* A split barrier releases at its signal, and acquires at its wait. */
static Moment partner_acts_at(const Edge *edge)
{
    const Deed *partner = edge_deed(edge, edge->partner);
    return edge->half == HALF_RELEASE && partner->kind == DEED_BARRIER ? partner->arrival : edge->partner;
}

static Marks marks_within(const Edge *edge)
{
    const Moment first = MIN(edge->access, partner_acts_at(edge)), last = MAX(edge->access, partner_acts_at(edge));
    const Moment *all = wave_of(edge)->marks.at;

    if (!all)
        return (Marks){0};
    return (Marks){all + edge_deed(edge, first)->marks_before, all + edge_deed(edge, last)->marks_before};
}

#define EACH_MARK(mark, edge) for (Marks mark = marks_within(edge); mark.at != mark.end; mark.at++)

static u8 space_bit(MemorySpace space) { return space == MEMORY_LDS ? ORDERS_LDS : ORDERS_GLOBAL; }

bool request_orders(Request request, Half half, MemorySpace space, const Deed *partner)
{
    const bool is_seq_cst_load = half == HALF_RELEASE && !partner->stores;

    if (!(request.order & (half == HALF_RELEASE ? ORDER_RELEASE : ORDER_ACQUIRE)) ||
        !(request.spaces & space_bit(space)))
        return false;
    if ((request.is_one_space && space != partner->space) || (is_seq_cst_load && !request.is_sequential))
        return false;
    return half == HALF_RELEASE || partner->kind == DEED_BARRIER || request.spaces & space_bit(partner->space);
}

static bool asks_for_edge(const Edge *edge, Moment moment)
{
    const Request request = facts_at(edge, moment)->request;
    return request.scope >= edge->scope &&
           request_orders(request, edge->half, edge_deed(edge, edge->access)->space, edge_deed(edge, edge->partner));
}

static bool is_asked_for(const Edge *edge)
{
    u64 lanes = edge->lanes;

    if (asks_for_edge(edge, edge->partner))
        return true;
    EACH_MARK(mark, edge) {
        if (asks_for_edge(edge, *mark.at))
            lanes &= ~edge_deed(edge, *mark.at)->lanes;
        if (!lanes)
            return true;
    }
    return false;
}

/* Whether it goes past the caches of that scope by itself. */
static bool is_coherent(const Edge *edge, Moment moment)
{
    const Deed *deed = edge_deed(edge, moment);
    const SyncFacts *facts = facts_at(edge, moment);
    const AtomicKind kind = deed->stores ? ATOMIC_STORE : ATOMIC_LOAD;

    if (deed->kind != DEED_ACCESS)
        return false;
    if (deed->is_atomic && facts->request.scope >= edge->scope)
        return true;
    return !deed->is_atomic && rules_of(edge)->policies[kind] && facts->policy_reach >= edge->scope;
}

/* LDS takes one wave's operations in order, but a load into LDS comes by another way. */
static bool must_be_complete(const Edge *edge, Moment earlier, Moment later)
{
    const Deed *first = edge_deed(edge, earlier), *second = edge_deed(edge, later);

    if (first->space != MEMORY_LDS)
        return rules_of(edge)->drains_global;
    if (facts_at(edge, earlier)->loads_into_lds)
        return rules_of(edge)->drains_lds && !edge->history->side->awaits_waits;
    return rules_of(edge)->drains_lds && second->space != MEMORY_LDS;
}

static bool is_sent(const Edge *edge)
{
    EACH_MARK(mark, edge)
        if (facts_at(edge, *mark.at)->sends_all)
            return true;
    return false;
}

static Lacks drain_lacks(const Edge *edge)
{
    const bool at_barrier = edge_deed(edge, edge->partner)->kind == DEED_BARRIER;
    const Deed *access = edge_deed(edge, edge->access);
    const bool must_complete = must_be_complete(edge, edge->access, edge->partner);

    if (access->completed <= partner_acts_at(edge))
        return 0;
    if (!at_barrier || !rules_of(edge)->barrier_needs_sent || facts_at(edge, edge->access)->loads_into_lds)
        return must_complete ? LACKS_WAIT : 0;
    if (is_sent(edge))
        return 0;
    if (must_complete)
        return LACKS_WAIT | LACKS_SENDING;
    return edge->history->side->awaits_waits ? 0 : LACKS_SENDING;
}

/* NEVER where there is none at or after `from`. */
static Moment first_doing(const Edge *edge, CacheAction action, Moment from)
{
    EACH_MARK(mark, edge)
        if (*mark.at >= from && facts_at(edge, *mark.at)->reach[action] >= edge->scope)
            return *mark.at;
    return NEVER;
}

/* A write-back takes in the wave's earlier stores without a wait between them. */
static Lacks write_back_lacks(const Edge *edge)
{
    const Deed *access = edge_deed(edge, edge->access);

    if (!rules_of(edge)->operations[CACHE_WRITE_BACK].is_needed || !access->stores || access->space != MEMORY_GLOBAL ||
        !edge_deed(edge, edge->partner)->stores || is_coherent(edge, edge->access))
        return 0;
    const Moment write_back = first_doing(edge, CACHE_WRITE_BACK, 0);
    if (write_back == NEVER)
        return LACKS_WRITE_BACK | LACKS_WRITE_BACK_WAIT;
    return edge_deed(edge, write_back)->completed > partner_acts_at(edge) ? LACKS_WRITE_BACK_WAIT : 0;
}

/* `from` is when the partner is complete, where that matters. */
static Lacks invalidation_lacks(const Edge *edge, Moment from)
{
    static const Lacks absences[CACHE_ACTIONS] = {
        [CACHE_INVALIDATE_OUTER] = LACKS_OUTER_INVALIDATION, [CACHE_INVALIDATE_INNER] = LACKS_INNER_INVALIDATION};
    Moment in_order = from;
    Lacks lacks = 0;

    for (CacheAction action = CACHE_INVALIDATE_OUTER; action <= CACHE_INVALIDATE_INNER; action++) {
        if (!rules_of(edge)->operations[action].is_needed)
            continue;
        if (first_doing(edge, action, 0) == NEVER)
            lacks |= absences[action];
        if (first_doing(edge, action, from) == NEVER)
            lacks |= LACKS_WAIT_TO_INVALIDATE;
        in_order = first_doing(edge, action, in_order);
        if (in_order == NEVER)
            lacks |= LACKS_INVALIDATION_ORDER;
    }
    return lacks;
}

static Lacks acquire_lacks(const Edge *edge)
{
    const Deed *access = edge_deed(edge, edge->access), *partner = edge_deed(edge, edge->partner);
    const Moment from = must_be_complete(edge, edge->partner, edge->access) ? partner->completed : edge->partner;
    const Lacks lacks = from > edge->access ? LACKS_WAIT : 0;

    if (!access->loads || access->space != MEMORY_GLOBAL || is_coherent(edge, edge->access))
        return lacks;
    return lacks | invalidation_lacks(edge, from);
}

/* No fence reaches the scalar cache, which is only for memory that does not change. */
static Lacks scalar_lacks(const Edge *edge)
{
    if (edge->half != HALF_ACQUIRE || !facts_at(edge, edge->access)->is_scalar_load)
        return 0;
    EACH_MARK(mark, edge)
        if (facts_at(edge, *mark.at)->invalidates_scalars)
            return 0;
    return LACKS_VECTOR_LOAD;
}

Lacks edge_lacks(const Edge *edge)
{
    const SyncProgram *side = edge->history->side;

    if (!side->model)
        return 0;
    if (edge->half == HALF_RELEASE && edge->access > partner_acts_at(edge))
        return LACKS_SIGNAL;
    if (!side->is_expanded && is_asked_for(edge))
        return scalar_lacks(edge);
    if (edge->half == HALF_RELEASE)
        return drain_lacks(edge) | write_back_lacks(edge);
    return acquire_lacks(edge) | scalar_lacks(edge);
}
