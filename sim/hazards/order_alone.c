#include "sim/hazards/order_alone.h"

#include "isa/mir/query.h"
#include "isa/mir/waiting.h"
#include "sim/hazards/order.h"

enum { IN_GLOBAL, IN_LDS, SHARED_SPACES, NOT_SHARED = SHARED_SPACES };

/* What may hold on some path. Each is an instruction that makes it so, or NULL. */
typedef struct {
    /* Accesses that may be in flight: the last to raise the counter, and an earlier one. */
    const Inst *last[SHARED_SPACES][COUNTERS], *earlier[SHARED_SPACES][COUNTERS];
    const Inst *not_written_back[SCOPES]; /* any instruction, from the start until a write-back */
    const Inst *dirty[SCOPES];            /* a store */
    const Inst *being_written_back;       /* likewise */
    const Inst *acquiring[SHARED_SPACES]; /* an atomic that is not complete */
    const Inst *stale[CACHE_ACTIONS];     /* an acquire that has yet to get this invalidation */
} Doubts;

enum { DOUBTS = sizeof(Doubts) / sizeof(const Inst *) };

typedef union {
    Doubts named;
    const Inst *all[DOUBTS];
} State;

typedef struct {
    Arena *arena;
    const Function *function;
    const ScopeRules *model;
    Scope narrowest;
    bool owes_waits;
    Findings *findings; /* NULL until the states have settled */
} Walk;

/* A FLAT access that may reach either counts as global, which asks more but for its counter. */
static u32 space_of(const Inst *inst)
{
    const MemoryOperand *memory = inst->memory;
    const u32 family = inst->opcode->row->family;

    if (!opcode_is_memory(inst->opcode) || (family != FAMILY_VMEM && family != FAMILY_DS) || inst_field(inst, ROLE_GDS))
        return NOT_SHARED;
    if (family == FAMILY_DS || inst_loads_into_lds(inst) || (memory && memory->space == SPACE_LDS))
        return IN_LDS;
    if (!memory)
        return inst->opcode->segment == SEGMENT_GLOBAL ? IN_GLOBAL : NOT_SHARED;
    const bool is_constant =
        memory->is_invariant || memory->space == SPACE_CONSTANT || memory->space == SPACE_CONSTANT32;
    return is_constant || memory->space == SPACE_PRIVATE || inst->opcode->segment == SEGMENT_SCRATCH ? NOT_SHARED
                                                                                                     : IN_GLOBAL;
}

static Scope scope_of(const Walk *walk, const Inst *inst)
{
    const Scope scope =
        MIN(atomic_request(inst->memory).scope, space_of(inst) == IN_LDS ? SCOPE_WORKGROUP : SCOPE_SYSTEM);
    return space_of(inst) == NOT_SHARED || scope < walk->narrowest ? SCOPE_WAVE : scope;
}

static bool may_reach(const Walk *walk, const Inst *inst, u32 space)
{
    const u32 of_lds = 1U << QUEUE_LDS | 1U << QUEUE_FLAT_LDS;
    return space == space_of(inst) || (space == IN_LDS && inst_queues(inst, walk->function->target) & of_lds);
}

/* Where it goes to that space. */
static Counter counter_of(const Walk *walk, const Inst *inst, u32 space)
{
    const Target target = walk->function->target;
    const bool only_stores = !inst->results && atomic_kind_of(inst) != ATOMIC_LOAD;
    const CostClass unit = space == IN_LDS && !inst_loads_into_lds(inst) ? COST_LDS : COST_VMEM;

    return queue_counter(queue_of_unit(unit, only_stores, target), target);
}

static bool orders_space(const Inst *atomic, u32 space)
{
    return !atomic->memory->scope.is_one_space || space_of(atomic) == space;
}

static bool is_coherent(const Walk *walk, const Inst *inst, Scope scope)
{
    const AtomicKind kind = atomic_kind_of(inst);

    if (kind == ATOMIC_UPDATE && !atomic_request(inst->memory).order)
        return true;
    return scope_of(walk, inst) >= scope || (kind != ATOMIC_UPDATE && walk->model[scope].policies[kind] &&
                                             policy_reach(walk->model, kind, cache_policy_of(inst)) >= scope);
}

static void report(const Walk *walk, const Inst *atomic, const char *why, const Inst *other, const char *text)
{
    EACH(finding, *walk->findings)
        if (finding->inst == atomic)
            return;
    PUSH(walk->arena, *walk->findings,
         {RULE_ORDERING, why, atomic, .earlier = other,
          .message =
              arena_printf(walk->arena, "it asks for %s scope, and %s", scope_name(scope_of(walk, atomic)), text)});
}

/* `other` may be NULL. */
static void report_lack(const Walk *walk, const Inst *atomic, Lack lack, const char *what, const Inst *other)
{
    const char *place = lack == LACKS_WRITE_BACK ? "before it" : "after it";

    if (other)
        place = arena_printf(walk->arena, "between it and %s at line %u", inst_name(other), other->line);
    report(walk, atomic, lack_name(lack), other, arena_printf(walk->arena, "%s is missing %s", what, place));
}

static void report_wait(const Walk *walk, const Inst *atomic, Lack lack, Counter counter, const Inst *other)
{
    if (walk->findings)
        report_lack(walk, atomic, lack,
                    arena_printf(walk->arena, "a wait on %s%s", counter_name(counter, walk->function->target),
                                 lack == LACKS_WRITE_BACK_WAIT ? " after the write-back" : ""),
                    other);
}

static void report_operation(const Walk *walk, const Inst *atomic, CacheAction action, const Inst *other)
{
    static const Lack lacks[CACHE_ACTIONS] = {LACKS_WRITE_BACK, LACKS_OUTER_INVALIDATION, LACKS_INNER_INVALIDATION};
    const CacheOperation wanted = walk->model[scope_of(walk, atomic)].operations[action];

    if (walk->findings)
        report_lack(walk, atomic, lacks[action], cache_operation_text(walk->arena, walk->function->target, wanted),
                    other);
}

static void check_policy(const Walk *walk, const Inst *atomic)
{
    const Scope scope = scope_of(walk, atomic);
    const AtomicKind kind = atomic_kind_of(atomic);

    if (!walk->findings || space_of(atomic) != IN_GLOBAL ||
        policy_reach(walk->model, kind, cache_policy_of(atomic)) >= scope)
        return;
    const char *bits = policy_text(walk->arena, walk->function->target, walk->model[scope].policies[kind]);
    report(walk, atomic, "an atomic has too narrow a scope", NULL, arena_printf(walk->arena, "lacks %s", bits));
}

static bool must_drain(const Walk *walk, const Inst *atomic, u32 space, Counter counter)
{
    const ScopeRules *rules = &walk->model[scope_of(walk, atomic)];

    if (!orders_space(atomic, space))
        return false;
    if (space == IN_GLOBAL)
        return rules->drains_global;
    if (counter != queue_counter(QUEUE_LDS, walk->function->target))
        return rules->drains_lds && walk->owes_waits;
    return rules->drains_lds && space_of(atomic) != IN_LDS;
}

static void check_release(const Walk *walk, const Doubts *doubts, const Inst *atomic)
{
    const Scope scope = scope_of(walk, atomic);

    if (walk->model[scope].operations[CACHE_WRITE_BACK].is_needed) {
        if (doubts->dirty[scope] || doubts->not_written_back[scope])
            report_operation(walk, atomic, CACHE_WRITE_BACK, doubts->dirty[scope]);
        if (doubts->being_written_back)
            report_wait(walk, atomic, LACKS_WRITE_BACK_WAIT, write_back_counter(walk->function->target),
                        doubts->being_written_back);
    }
    for (u32 space = 0; space < SHARED_SPACES; space++) {
        for (Counter counter = 0; counter < COUNTERS; counter++) {
            const Inst *access = doubts->last[space][counter] ?: doubts->earlier[space][counter];
            if (access && must_drain(walk, atomic, space, counter))
                report_wait(walk, atomic, LACKS_WAIT, counter, access);
        }
    }
}

/* `user` is NULL at an exit. */
static void check_invalidated(const Walk *walk, const Doubts *doubts, const Inst *user)
{
    for (CacheAction action = CACHE_INVALIDATE_OUTER; action <= CACHE_INVALIDATE_INNER; action++)
        if (doubts->stale[action] && !(user && is_coherent(walk, user, scope_of(walk, doubts->stale[action]))))
            report_operation(walk, doubts->stale[action], action, user);
}

static void check_acquired(const Walk *walk, const Doubts *doubts, const Inst *access)
{
    for (u32 space = 0; space < SHARED_SPACES; space++) {
        const Inst *atomic = doubts->acquiring[space];
        if (atomic && orders_space(atomic, space_of(access)) && (space == IN_GLOBAL || space_of(access) == IN_GLOBAL))
            report_wait(walk, atomic, LACKS_WAIT, counter_of(walk, atomic, space), access);
    }
    if (space_of(access) == IN_GLOBAL && atomic_kind_of(access) != ATOMIC_STORE)
        check_invalidated(walk, doubts, access);
}

static void start_acquire(const Walk *walk, Doubts *doubts, const Inst *atomic)
{
    const ScopeRules *rules = &walk->model[scope_of(walk, atomic)];

    if (space_of(atomic) == IN_GLOBAL && rules->drains_global)
        doubts->acquiring[IN_GLOBAL] = atomic;
    if (may_reach(walk, atomic, IN_LDS) && rules->drains_lds && !atomic->memory->scope.is_one_space)
        doubts->acquiring[IN_LDS] = atomic;
    for (CacheAction action = CACHE_INVALIDATE_OUTER; action <= CACHE_INVALIDATE_INNER; action++)
        if (rules->operations[action].is_needed && orders_space(atomic, IN_GLOBAL))
            doubts->stale[action] = atomic;
}

static void pass_access(const Walk *walk, Doubts *doubts, const Inst *inst)
{
    const u32 order = scope_of(walk, inst) ? inst->memory->order : 0;
    const AtomicKind kind = atomic_kind_of(inst);

    check_acquired(walk, doubts, inst);
    if (order)
        check_policy(walk, inst);
    if (order & ORDER_RELEASE && kind != ATOMIC_LOAD)
        check_release(walk, doubts, inst);
    if (order & ORDER_ACQUIRE && kind != ATOMIC_STORE)
        start_acquire(walk, doubts, inst);
    for (u32 space = 0; space < SHARED_SPACES; space++)
        if (may_reach(walk, inst, space))
            doubts->last[space][counter_of(walk, inst, space)] = inst;
    if (space_of(inst) == IN_GLOBAL && kind != ATOMIC_LOAD)
        for (Scope scope = SCOPE_WORKGROUP; scope < SCOPES; scope++)
            if (!is_coherent(walk, inst, scope))
                doubts->dirty[scope] = inst;
}

static void pass_cache_operation(const Walk *walk, Doubts *doubts, const Inst *inst)
{
    const u32 policy = cache_policy_of(inst);
    const Scope written = cache_operation_reach(walk->model, CACHE_WRITE_BACK, inst->opcode->id, policy);

    for (Scope scope = SCOPE_WORKGROUP; scope <= written; scope++) {
        if (walk->model[scope].operations[CACHE_WRITE_BACK].is_needed && doubts->dirty[scope])
            doubts->being_written_back = doubts->dirty[scope];
        doubts->dirty[scope] = doubts->not_written_back[scope] = NULL;
    }
    for (CacheAction action = CACHE_INVALIDATE_OUTER; action <= CACHE_INVALIDATE_INNER; action++) {
        const Inst *atomic = doubts->stale[action];
        if (!atomic || cache_operation_reach(walk->model, action, inst->opcode->id, policy) < scope_of(walk, atomic))
            continue;
        if (doubts->acquiring[IN_GLOBAL] == atomic)
            report_wait(walk, atomic, LACKS_WAIT_TO_INVALIDATE, counter_of(walk, atomic, IN_GLOBAL), inst);
        if (doubts->acquiring[IN_LDS] == atomic && walk->model[SCOPE_WORKGROUP].operations[action].is_needed)
            report_wait(walk, atomic, LACKS_WAIT_TO_INVALIDATE, counter_of(walk, atomic, IN_LDS), inst);
        doubts->stale[action] = NULL;
    }
}

/* Any count but 0 is taken to complete all but the last access, which raises no false alarm. */
static void pass_wait(const Walk *walk, Doubts *doubts, Wait wait)
{
    for (Counter counter = 0; counter < COUNTERS; counter++) {
        if (wait.allowed[counter] == ANY_COUNT)
            continue;
        for (u32 space = 0; space < SHARED_SPACES; space++) {
            doubts->earlier[space][counter] = NULL;
            if (!wait.allowed[counter])
                doubts->last[space][counter] = NULL;
            const Inst *atomic = doubts->acquiring[space];
            if (atomic && counter_of(walk, atomic, space) == counter && doubts->last[space][counter] != atomic)
                doubts->acquiring[space] = NULL;
        }
        if (counter == write_back_counter(walk->function->target))
            doubts->being_written_back = NULL;
    }
}

static void age_accesses(const Walk *walk, Doubts *doubts, const Inst *inst)
{
    const Target target = walk->function->target;

    EACH_BIT(queue, inst_queues(inst, target)) {
        const Counter counter = queue_counter((Queue)queue, target);
        for (u32 space = 0; space < SHARED_SPACES; space++) {
            doubts->earlier[space][counter] = doubts->last[space][counter] ?: doubts->earlier[space][counter];
            doubts->last[space][counter] = NULL;
        }
    }
}

/* A callee may do anything, and so is given the benefit of every doubt. */
static void pass_block(const Walk *walk, Doubts *doubts, const Block *block)
{
    for (const Inst *inst = block->first; inst; inst = inst->next) {
        age_accesses(walk, doubts, inst);
        if (space_of(inst) != NOT_SHARED)
            pass_access(walk, doubts, inst);
        else if (inst->opcode->traits & CONTROLS_CACHE)
            pass_cache_operation(walk, doubts, inst);
        else if (inst->opcode->traits & CALLS)
            *doubts = (Doubts){0};
        else if (inst_is_exit(inst))
            check_invalidated(walk, doubts, NULL);
        else
            pass_wait(walk, doubts, inst_wait(inst, walk->function->target));
    }
}

/* Returns whether `into` has gained anything. */
static bool join(State *into, const State *from)
{
    bool has_grown = false;

    for (u32 i = 0; i < DOUBTS; i++) {
        has_grown |= from->all[i] && !into->all[i];
        into->all[i] = into->all[i] ?: from->all[i];
    }
    return has_grown;
}

static State *settle(Arena *arena, const Walk *walk, bool *is_reached)
{
    const Function *function = walk->function;
    State *starts = NEW(arena, State, function->blocks.count);
    Indexes *successors = NEW(arena, Indexes, function->blocks.count), waiting = {0};

    EACH(block, function->blocks)
        successors[(*block)->index] = block_successors(arena, function, *block);
    for (Scope scope = 0; scope < SCOPES; scope++)
        starts->named.not_written_back[scope] = last_instruction(function);
    is_reached[0] = true;
    PUSH(arena, waiting, 0);
    while (waiting.count) {
        const u32 index = waiting.at[--waiting.count];
        State state = starts[index];
        pass_block(walk, &state.named, function->blocks.at[index]);
        EACH(next, successors[index]) {
            if (join(&starts[*next], &state) || !is_reached[*next])
                PUSH(arena, waiting, *next);
            is_reached[*next] = true;
        }
    }
    return starts;
}

static bool has_scoped_atomic(const Walk *walk)
{
    EACH_INST(inst, walk->function)
        if (inst->memory && inst->memory->order && scope_of(walk, inst))
            return true;
    return false;
}

Findings find_unhonoured_atomics(Arena *arena, const Function *function, Duties duties)
{
    Walk walk = {arena, function, memory_model_of(function->target), narrowest_scope(function), duties & OWES_WAITS};
    Findings findings = {0};
    Arena scratch = {0};

    if (!(duties & OWES_ORDERING) || !walk.model || !has_scoped_atomic(&walk))
        return findings;
    bool *is_reached = NEW(&scratch, bool, function->blocks.count);
    State *starts = settle(&scratch, &walk, is_reached);
    walk.findings = &findings;
    EACH(block, function->blocks)
        if (is_reached[(*block)->index])
            pass_block(&walk, &starts[(*block)->index].named, *block);
    arena_free(&scratch);
    return findings;
}
