#include "sim/hazards/order.h"

#include "isa/mir/query.h"

enum { MOST_FOLLOWED_LANES = 6 };

Scope narrowest_scope(const Function *function)
{
    u32 least, most;

    function_block_sizes(function, &least, &most);
    return most <= function->target.lanes ? SCOPE_AGENT : SCOPE_WORKGROUP;
}

bool takes_noalias_pointers(const Function *function)
{
    if (function->ir)
        EACH(argument, function->ir->arguments)
            if (argument->noalias)
                return true;
    return false;
}

static AtomicKind kind_of(const Deed *deed)
{
    if (!deed->stores)
        return ATOMIC_LOAD;
    return deed->loads ? ATOMIC_UPDATE : ATOMIC_STORE;
}

/* The widest scope at which the atomic itself is coherent, or in early code will be. */
static Scope coherent_scope(const History *history, const Deed *deed)
{
    const SyncProgram *side = history->side;
    const SyncFacts *facts = deed_facts(history, deed);

    if (side->is_expanded || facts->is_scalar_load)
        return facts->policy_reach;
    const u8 policy = side->model[facts->request.order ? facts->request.scope : SCOPE_WAVE].policies[kind_of(deed)];
    return MAX(policy_reach(side->model, kind_of(deed), policy), facts->policy_reach);
}

static Finding describe_scope(Arena *arena, const History *changed, const Deed *deed, Scope scope)
{
    const SyncProgram *side = changed->side;
    const u8 policy = side->model[scope].policies[kind_of(deed)];
    const bool lacks_bits = side->is_expanded && !deed_facts(changed, deed)->is_scalar_load;
    const char *lack = lacks_bits ? policy_text(arena, side->program->function->target, policy) : "that scope";

    return (Finding){RULE_ORDERING, "an atomic has too narrow a scope", deed_inst(changed, deed),
                     .message =
                         arena_printf(arena, "the original's atomic is coherent at %s scope, and this one lacks %s",
                                      scope_name(scope), lack)};
}

static Finding lost_scope(Arena *arena, const LaneIndex *index)
{
    const History *original = index->original, *changed = index->changed;
    const WaveHistory *own = &original->waves[index->wave];
    const Scope narrowest = narrowest_scope(original->side->program->function);

    for (Moment moment = 0; moment < own->deeds.count; moment++) {
        const Deed *deed = &own->deeds.at[moment];
        const Request request = deed_facts(original, deed)->request;
        if (deed->kind != DEED_ACCESS || deed->space != MEMORY_GLOBAL || deed->is_inert || !request.order ||
            !(deed->lanes >> index->lane & 1))
            continue;
        const Scope scope = MIN(request.scope, coherent_scope(original, deed));
        const Moment twin = twin_of(index, moment, deed->stores);
        if (scope < narrowest || twin == NEVER)
            continue;
        const Deed *theirs = &changed->waves[index->wave].deeds.at[twin];
        if (coherent_scope(changed, theirs) < scope)
            return describe_scope(arena, changed, theirs, scope);
    }
    return (Finding){RULE_NONE};
}

static Finding follow_lane(Arena *arena, const History *original, const History *changed, u32 wave, u32 lane)
{
    Arena scratch = {0};
    const LaneIndex index = lane_index_new(&scratch, original, changed, wave, lane);
    Finding finding = lost_barrier(arena, &index);

    if (!finding.rule && original->side->model && changed->side->model) {
        finding = lost_edge(arena, &index);
        if (!finding.rule)
            finding = lost_scope(arena, &index);
    }
    arena_free(&scratch);
    return finding;
}

typedef struct {
    u64 lanes[MOST_GROUP_WAVES];
    u32 count;
} Followed;

static void add_unmet_requests(const History *original, u32 wave, bool *is_met, Followed *followed)
{
    EACH(deed, original->waves[wave].deeds) {
        if (is_met[deed->serial] || !deed_facts(original, deed)->request.scope || !deed->lanes)
            continue;
        if (!(deed->lanes & followed->lanes[wave]) && followed->count < MOST_FOLLOWED_LANES) {
            followed->lanes[wave] |= deed->lanes & -deed->lanes;
            followed->count++;
        }
        is_met[deed->serial] = deed->lanes & followed->lanes[wave];
    }
}

static Followed choose_lanes(const History *original, u32 choice)
{
    const Program *program = original->side->program;
    Arena scratch = {0};
    bool *is_met = NEW(&scratch, bool, program->sources.count + 1);
    Followed followed = {0};

    for (u32 wave = 0; wave < original->wave_count; wave++) {
        add_unmet_requests(original, wave, is_met, &followed);
        if (wave == choice / program->lanes % original->wave_count)
            followed.lanes[wave] |= 1ULL << choice % program->lanes;
    }
    arena_free(&scratch);
    return followed;
}

Finding lost_ordering(Arena *arena, const History *original, const History *changed, u32 choice)
{
    if (original->whole_phases != NEVER || changed->whole_phases != NEVER ||
        original->side->program->lanes != changed->side->program->lanes)
        return (Finding){RULE_NONE};

    const Followed followed = choose_lanes(original, choice);
    for (u32 wave = 0; wave < original->wave_count; wave++) {
        EACH_BIT(lane, followed.lanes[wave] & original->waves[wave].deeds.at[0].lanes) {
            const Finding finding = follow_lane(arena, original, changed, wave, (u32)lane);
            if (finding.rule)
                return finding;
        }
    }
    return (Finding){RULE_NONE};
}
