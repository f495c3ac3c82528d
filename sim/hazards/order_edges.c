/* Finds the half edges that one lane of the original asks for, and looks for each in the new code.
 *
 * A sweep goes from the partners to the accesses: backwards for releases, and forwards for acquires. A request binds
 * every access beyond it to the nearest partner of each kind. */
#include "isa/mir/query.h"
#include "sim/hazards/order.h"

typedef enum {
    PARTNER_GLOBAL,
    PARTNER_LDS,
    PARTNER_LOAD,      /* of a sequentially consistent release */
    PARTNER_NO_RESULT, /* of an acquire: such an atomic may have another counter */
    PARTNER_BARRIER,
    PARTNER_OUTSIDE,
    PARTNERS,
} PartnerKind;

enum { SHARED_SPACES = 2 };

typedef struct {
    Moment partner, request; /* NEVER for no debt */
} Debt;

typedef struct {
    const LaneIndex *index;
    const Function *function; /* the original */
    Half half;
    Scope narrowest;
    bool others_store; /* to global memory, and so a barrier may hand this wave something to publish */
    Moment nearest[SCOPES][PARTNERS];
    Debt debts[SCOPES][SHARED_SPACES][PARTNERS];
    Edge lost;
    Lacks lacks;
} Sweep;

static const MemorySpace shared_spaces[SHARED_SPACES] = {MEMORY_GLOBAL, MEMORY_LDS};

static const Deed *our_deed(const Sweep *sweep, Moment moment)
{
    return &sweep->index->original->waves[sweep->index->wave].deeds.at[moment];
}

static const SyncFacts *our_facts(const Sweep *sweep, Moment moment)
{
    return deed_facts(sweep->index->original, our_deed(sweep, moment));
}

/* PARTNERS where it can be none. */
static PartnerKind partner_kind(const Sweep *sweep, const Deed *deed)
{
    if (deed->kind != DEED_ACCESS)
        return deed->kind == DEED_BARRIER ? PARTNER_BARRIER : PARTNER_OUTSIDE;
    if (sweep->half == HALF_RELEASE && !deed->stores)
        return PARTNER_LOAD;
    if (sweep->half == HALF_ACQUIRE && !deed->loads)
        return PARTNERS;
    if (deed->space == MEMORY_LDS)
        return PARTNER_LDS;
    return sweep->half == HALF_ACQUIRE && deed->queue == QUEUE_VECTOR_STORE ? PARTNER_NO_RESULT : PARTNER_GLOBAL;
}

static Scope partner_scope(const Sweep *sweep, Moment moment)
{
    const Deed *deed = our_deed(sweep, moment);

    if (deed->kind != DEED_ACCESS)
        return SCOPE_SYSTEM;
    return MIN(our_facts(sweep, moment)->request.scope, deed->space == MEMORY_LDS ? SCOPE_WORKGROUP : SCOPE_SYSTEM);
}

static bool is_beyond_a_barrier(const Sweep *sweep, Moment partner)
{
    const Moment barrier = sweep->nearest[SCOPE_SYSTEM][PARTNER_BARRIER];
    return barrier != NEVER && (sweep->half == HALF_RELEASE ? barrier < partner : barrier > partner);
}

/* What stands at a kernel's barrier may be habit and no fence. The search for races tells whether it is needed. */
static bool is_meant_for(const Sweep *sweep, Moment request, Scope scope, Moment partner)
{
    const RequestOrigin origin = our_facts(sweep, request)->origin;
    const DeedKind kind = our_deed(sweep, partner)->kind;

    if (origin == REQUEST_IS_STATED)
        return true;
    if (kind == DEED_BARRIER && scope == SCOPE_WORKGROUP)
        return !function_is_kernel(sweep->function);
    return origin == REQUEST_FROM_CACHE_OPERATION || (kind == DEED_ACCESS && !is_beyond_a_barrier(sweep, partner));
}

static void add_debts(Sweep *sweep, Moment request, Scope scope, PartnerKind kind)
{
    const Request asked = our_facts(sweep, request)->request;
    const Moment partner = sweep->nearest[scope][kind];

    if (partner == NEVER || scope > asked.scope || !is_meant_for(sweep, request, scope, partner))
        return;
    for (u32 space = 0; space < SHARED_SPACES; space++) {
        Debt *debt = &sweep->debts[scope][space][kind];
        const bool is_owed = debt->partner == partner && our_facts(sweep, debt->request)->origin == REQUEST_IS_STATED;
        if (!is_owed && request_orders(asked, sweep->half, shared_spaces[space], our_deed(sweep, partner)))
            *debt = (Debt){partner, request};
    }
}

static void pass_partner(Sweep *sweep, Moment moment)
{
    const PartnerKind kind = partner_kind(sweep, our_deed(sweep, moment));

    if (kind == PARTNERS)
        return;
    for (Scope scope = sweep->narrowest; scope <= partner_scope(sweep, moment); scope++) {
        sweep->nearest[scope][kind] = moment;
        add_debts(sweep, moment, scope, kind);
    }
}

static void pass_fence(Sweep *sweep, Moment moment)
{
    for (Scope scope = sweep->narrowest; scope < SCOPES; scope++)
        for (PartnerKind kind = 0; kind < PARTNERS; kind++)
            add_debts(sweep, moment, scope, kind);
}

static bool is_start_or_end(const Deed *deed) { return deed->kind == DEED_OUTSIDE && !deed->serial; }

static bool has_something_to_order(const Sweep *sweep, const Deed *access)
{
    return access->kind == DEED_ACCESS || (access->kind == DEED_BARRIER && sweep->others_store);
}

/* What may be held against the new code. The cache operations themselves are owed even to code that is not seen; their
 * timing only where some access is seen to depend on it. */
static Lacks lacks_that_count(const Sweep *sweep, Moment moment, Debt debt, Scope scope)
{
    const Deed *access = our_deed(sweep, moment), *partner = our_deed(sweep, debt.partner);
    const bool is_atomics_own = debt.request == debt.partner;
    Lacks lacks = UINT16_MAX;

    /* A kernel's workgroup has nothing before its start or after its end. */
    if (scope == SCOPE_WORKGROUP && !is_atomics_own && sweep->function->is_entry &&
        (is_start_or_end(access) || is_start_or_end(partner)))
        return 0;
    if (scope == SCOPE_WORKGROUP && access->kind == DEED_BARRIER)
        return 0;
    if (sweep->half == HALF_RELEASE && is_atomics_own && !partner->stores &&
        !our_facts(sweep, moment)->request.is_sequential)
        return 0;
    if (!has_something_to_order(sweep, access))
        lacks &= (Lacks) ~(LACKS_WRITE_BACK_WAIT | LACKS_INVALIDATION_ORDER);
    if (our_facts(sweep, debt.request)->origin != REQUEST_IS_STATED &&
        (access->kind == DEED_OUTSIDE || partner->kind == DEED_OUTSIDE))
        lacks &= (Lacks) ~(LACKS_WAIT | LACKS_WAIT_TO_INVALIDATE | LACKS_INVALIDATION_ORDER);
    /* A scalar load is right for memory that nothing in reach stores to. */
    if (partner->kind != DEED_ACCESS || scope == SCOPE_WORKGROUP || takes_noalias_pointers(sweep->function))
        lacks &= (Lacks)~LACKS_VECTOR_LOAD;
    return lacks;
}

/* NEVER where the original has the same word between the request and its partner too, so that neither can be told. */
static Moment counterpart(const Sweep *sweep, Subject subject, Debt debt, Moment their_partner)
{
    const LaneIndex *index = sweep->index;

    if (sweep->half == HALF_RELEASE) {
        const bool is_in_doubt = mention_after(&index->ours, subject, debt.request) < debt.partner;
        return is_in_doubt ? NEVER : mention_before(&index->theirs, subject, their_partner);
    }
    const bool is_in_doubt = mention_after(&index->ours, subject, debt.partner) < debt.request;
    return is_in_doubt ? NEVER : mention_after(&index->theirs, subject, their_partner);
}

static void compare_edges(Sweep *sweep, const Edge *ours, const Edge *theirs, Lacks counted)
{
    const bool is_on_its_side =
        sweep->half == HALF_RELEASE ? theirs->access < theirs->partner : theirs->access > theirs->partner;

    if (sweep->lacks || theirs->access == NEVER || !is_on_its_side)
        return;
    const Lacks lacks = edge_lacks(theirs) & counted;
    const Lacks already = lacks ? edge_lacks(ours) : 0;
    /* What follows the signal in the original is not released by that barrier at all. */
    sweep->lacks = already == LACKS_SIGNAL ? 0 : lacks & (Lacks)~already;
    sweep->lost = *theirs;
}

static void collect_debt(Sweep *sweep, Moment moment, Debt debt, Scope scope)
{
    const LaneIndex *index = sweep->index;
    const Deed *access = our_deed(sweep, moment);
    const Lacks counted = lacks_that_count(sweep, moment, debt, scope);
    const Edge ours = {index->original, index->wave, sweep->half, moment, debt.partner, scope, 1ULL << index->lane};
    Edge theirs = ours;

    theirs.history = index->changed;
    theirs.partner = twin_of(index, debt.partner, sweep->half == HALF_RELEASE && our_deed(sweep, debt.partner)->stores);
    if (!counted || theirs.partner == NEVER)
        return;
    if (access->kind != DEED_ACCESS) {
        theirs.access = twin_of(index, moment, false);
        compare_edges(sweep, &ours, &theirs, counted);
        return;
    }
    const Subject first = first_subject(index->original, access, index->lane, access->stores);
    for (u32 i = 0; i < subject_count(index->original, access, index->lane); i++) {
        theirs.access = counterpart(sweep, first + i, debt, theirs.partner);
        compare_edges(sweep, &ours, &theirs, counted);
    }
}

static void collect_debts(Sweep *sweep, Moment moment)
{
    const u32 space = our_deed(sweep, moment)->space == MEMORY_LDS;

    for (Scope scope = SCOPE_SYSTEM; scope >= sweep->narrowest; scope--)
        for (PartnerKind kind = 0; kind < PARTNERS; kind++)
            if (sweep->debts[scope][space][kind].partner != NEVER)
                collect_debt(sweep, moment, sweep->debts[scope][space][kind], scope);
}

static void run_sweep(Sweep *sweep)
{
    const u32 count = sweep->index->original->waves[sweep->index->wave].deeds.count;

    memset(sweep->nearest, UINT8_MAX, sizeof sweep->nearest);
    memset(sweep->debts, UINT8_MAX, sizeof sweep->debts);
    for (u32 i = 0; i < count && !sweep->lacks; i++) {
        const Moment moment = sweep->half == HALF_RELEASE ? count - 1 - i : i;
        const Deed *deed = our_deed(sweep, moment);
        if (!(deed->lanes >> sweep->index->lane & 1) || deed->is_inert)
            continue;
        if (deed->kind == DEED_MARK) {
            pass_fence(sweep, moment);
        } else {
            collect_debts(sweep, moment);
            pass_partner(sweep, moment);
        }
    }
}

static bool others_store(const History *history, u32 wave)
{
    for (u32 other = 0; other < history->wave_count; other++)
        EACH(deed, history->waves[other].deeds)
            if (other != wave && deed->kind == DEED_ACCESS && deed->space == MEMORY_GLOBAL && deed->stores &&
                !deed->is_atomic)
                return true;
    return false;
}

static Finding describe(Arena *arena, const Edge *edge, Lacks lacks)
{
    const History *history = edge->history;
    const Moment first = MIN(edge->access, edge->partner), second = MAX(edge->access, edge->partner);
    const Inst *earlier = deed_inst(history, edge_deed(edge, first)),
               *later = deed_inst(history, edge_deed(edge, second));
    const char *message = arena_printf(arena, "the original %s at %s scope, and %s is missing between %s and %s",
                                       edge->half == HALF_RELEASE ? "releases" : "acquires", scope_name(edge->scope),
                                       lack_text(arena, edge, lacks), deed_text(arena, history, edge->wave, first),
                                       deed_text(arena, history, edge->wave, second));

    if (!later)
        return (Finding){RULE_ORDERING, lack_name(lacks), earlier ?: last_instruction(history->side->program->function),
                         .message = message};
    return (Finding){RULE_ORDERING, lack_name(lacks), later, .earlier = earlier, .message = message};
}

Finding lost_edge(Arena *arena, const LaneIndex *index)
{
    const Function *function = index->original->side->program->function;

    for (Half half = 0; half < HALVES; half++) {
        Sweep sweep = {index, function, half, narrowest_scope(function), others_store(index->original, index->wave)};
        run_sweep(&sweep);
        if (sweep.lacks)
            return describe(arena, &sweep.lost, sweep.lacks);
    }
    return (Finding){RULE_NONE};
}
