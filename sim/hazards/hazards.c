#include "sim/hazards/hazards.h"

#include "sim/hazards/hazard_search.h"

enum { MOST_NOP_STATES = 16 };

static const char *nops_text(Arena *arena, u32 states)
{
    if (states <= MOST_NOP_STATES)
        return arena_printf(arena, "S_NOP %u", states - 1);
    return arena_printf(arena, "S_NOP %u and %s", MOST_NOP_STATES - 1, nops_text(arena, states - MOST_NOP_STATES));
}

static const char *cover_text(Arena *arena, const Chain *chain)
{
    const u32 missing = chain->state.states;
    const DependencyCounter *counter = dependency_counter_for(chain_gap(chain).cures);

    if (missing)
        return arena_printf(arena, "%u wait state%s missing, of %u; %s would do", missing,
                            missing == 1 ? " is" : "s are", chain->states_needed, nops_text(arena, missing));
    if (counter)
        return arena_printf(arena, "a wait for %s(0) is missing; S_WAITCNT_DEPCTR %u would do", counter->name,
                            UINT16_MAX & ~(u32)counter->mask);
    if (chain->state.valus)
        return "a VALU between them is missing; V_NOP would do";
    return "XNACK may replay the clause; S_NOP 0 would end it";
}

static const char *inst_place(Arena *arena, const Inst *inst)
{
    return inst->line ? arena_printf(arena, "%s at line %u", inst->opcode->name, inst->line) : inst->opcode->name;
}

/* The first run of the halves that are at stake. */
static const char *register_text(Arena *arena, const ChainState *state, u32 which)
{
    const u32 skipped = (u32)__builtin_ctzll(state->unwritten[which]);
    RegExtent extent = {(u16)(state->extents[which].start + skipped)};

    for (u64 rest = state->unwritten[which] >> skipped; rest & 1; rest >>= 1)
        extent.halves++;
    return extent_text(arena, extent);
}

static const char *message_of(Arena *arena, const Uncovered *uncovered)
{
    const Chain *chain = &uncovered->chain;
    const Inst *last = chain->met[chain->state.links];
    const char *text = hazard(chain->state.hazard)->what;

    if (chain->state.extents[1].halves)
        text = arena_printf(arena, "%s (%s, %s)", text, register_text(arena, &chain->state, 0),
                            register_text(arena, &chain->state, 1));
    else if (chain->state.extents[0].halves)
        text = arena_printf(arena, "%s (%s)", text, register_text(arena, &chain->state, 0));
    if (last != uncovered->inst)
        text = arena_printf(arena, "in the callee's %s, %s", inst_place(arena, last), text);
    for (u32 i = 0; i < chain->state.links; i++) {
        const bool is_in_callee = !i && chain->met[0] != chain->start;
        text = arena_printf(arena, "%s%s %s%s", text, i ? " and" : ", after", is_in_callee ? "the callee's " : "",
                            inst_place(arena, chain->met[i]));
    }
    return arena_printf(arena, "%s: %s", text, cover_text(arena, chain));
}

/* Whether the cover for one makes that for the other needless. Of equals, the table's first stands. */
static bool supersedes(const Chain *one, const Chain *other)
{
    if (one->state.states != other->state.states)
        return other->state.states && one->state.states > other->state.states;
    return chain_gap(one).cures == chain_gap(other).cures && one->state.hazard < other->state.hazard;
}

/* Those of one instruction are neighbours. */
static bool is_superseded(UncoveredHazards all, const Uncovered *first, const Uncovered *one)
{
    for (const Uncovered *other = first; other < all.at + all.count; other++) {
        if (other->inst != one->inst)
            break;
        if (supersedes(&other->chain, &one->chain))
            return true;
    }
    return false;
}

Findings find_hazards(Arena *arena, const Function *function)
{
    Arena scratch = {0};
    const UncoveredHazards all = search_hazards(&scratch, function);
    const Uncovered *first = all.at;
    Findings findings = {0};

    EACH(one, all) {
        if (one->inst != first->inst)
            first = one;
        if (!is_superseded(all, first, one))
            PUSH(arena, findings,
                 (Finding){RULE_HAZARD, hazard(one->chain.state.hazard)->what, one->inst, .earlier = one->chain.start,
                           .message = message_of(arena, one)});
    }
    arena_free(&scratch);
    return findings;
}
