#include "sim/hazards/hazard_chain.h"

HazardRows hazard_rows_of(Target target)
{
    HazardRows rows = {0};

    for (HazardId id = 0; id < HAZARD_COUNT; id++)
        if (hazard_holds_on(id, target))
            rows.ids[rows.count++] = (u16)id;
    return rows;
}

/* Chains that count nothing may live long, and repeat. Keeping one of each bounds their number. */
static void add_chain(Arena *arena, Chains *chains, const Chain *chain)
{
    if (!chain->state.states && !chain->state.valus && !chain->state.salus) {
        EACH(other, *chains) {
            if (!memcmp(&other->state, &chain->state, sizeof chain->state)) {
                *other = *chain;
                return;
            }
        }
    }
    PUSH(arena, *chains, *chain);
}

static void hold(ChainState *state, u32 which, RegExtent extent)
{
    state->extents[which] = extent;
    state->unwritten[which] = low_bits(extent.halves);
}

static void meet_link(Chain *chain, const Footprint *footprint) { chain->met[chain->state.links++] = footprint->inst; }

/* That of the link last met. */
static void open_gap(Chain *chain, const Footprint *footprint)
{
    chain->state.gap = chain->state.links - 1;

    const Gap gap = chain_gap(chain);
    chain->states_needed = (u8)(gap.states + (gap.adds_passes ? footprint->passes : 0));
    chain->state.states = chain->states_needed;
    chain->state.valus = gap.valus;
    chain->state.salus = gap.salus;
    chain->state.transcendentals = gap.transcendentals;
}

/* Whether a count that the gap keeps is used up. */
static bool runs_out(u8 *needed, u32 passed)
{
    if (!*needed)
        return false;
    *needed -= (u8)MIN(*needed, passed);
    return !*needed;
}

/* Whether nothing is left of one of its registers. A write of a half counts for the whole, as in Mesa. */
static bool is_overwritten(ChainState *state, const Footprint *footprint)
{
    for (u32 which = 0; which < COUNT(state->extents); which++) {
        if (!state->extents[which].halves)
            continue;
        EACH(touch, footprint->touches)
            if (touch->use == USE_WRITE)
                state->unwritten[which] &= ~extent_overlap(state->extents[which], extent_in_whole_units(touch->extent));
        if (!state->unwritten[which])
            return true;
    }
    return false;
}

/* Counts the instruction into the gap. False once the hazard has passed. */
static bool outlasts(Chain *chain, const Footprint *footprint)
{
    ChainState *state = &chain->state;
    const Gap gap = chain_gap(chain);

    if (gap.cures & footprint->cures_after || (footprint->is_vague && !state->states))
        return false;
    if (runs_out(&state->states, footprint->states) || runs_out(&state->valus, footprint->kinds & KIND_VALU ? 1 : 0) ||
        runs_out(&state->transcendentals, footprint->kinds & KIND_TRANS ? 1 : 0) ||
        runs_out(&state->salus, footprint->kinds & KIND_SALU && footprint->inst->opcode->row->cost == COST_SALU))
        return false;
    return gap.lingers || !is_overwritten(state, footprint);
}

static bool suits(const Link *link, const Touch *touch)
{
    return touch->use & link->uses && touch->place & link->places;
}

static u64 shared_halves(const ChainState *state, u32 which, const Touch *touch)
{
    return extent_overlap(state->extents[which], touch->extent) & state->unwritten[which];
}

static bool is_tied(const ChainState *state, Tie tie, const Footprint *footprint, const Touch *touch)
{
    const bool overlaps = shared_halves(state, 0, touch);
    const bool is_equal =
        touch->extent.start == state->extents[0].start && touch->extent.halves == state->extents[0].halves;

    switch (tie) {
    case TIE_OVERLAPS:
        return overlaps;
    case TIE_EQUALS:
        return overlaps && is_equal;
    case TIE_OVERLAPS_PARTLY:
        return overlaps && !is_equal;
    case TIE_OTHER_PASSES:
        return overlaps && is_equal && footprint->passes != state->passes;
    case TIE_OTHER_OPERATION:
        return overlaps && footprint->inst->opcode->id != state->operation;
    default:
        return true;
    }
}

/* The halves of one of the chain's registers by which the instruction is its last link. */
static u64 halves_used(const ChainState *state, u32 which, const Link *link, const Footprint *footprint)
{
    EACH(touch, footprint->touches) {
        const bool is_used = which ? shared_halves(state, which, touch) : is_tied(state, link->tie, footprint, touch);
        if (suits(link, touch) && is_used)
            return shared_halves(state, which, touch);
    }
    return 0;
}

static void try_last_link(Arena *arena, Chain chain, const Link *link, const Footprint *footprint, Chains *complete)
{
    for (u32 which = 0; which < COUNT(chain.state.extents); which++) {
        if (!link->uses || !chain.state.extents[which].halves)
            continue;
        chain.state.unwritten[which] = halves_used(&chain.state, which, link, footprint);
        if (!chain.state.unwritten[which])
            return;
    }
    chain.met[chain.state.links] = footprint->inst;
    PUSH(arena, *complete, chain);
}

/* Adds a longer chain for a link in the middle, met by way of `touch` if it asks for a register. */
static void lengthen(Arena *arena, Chains *longer, Chain chain, const Footprint *footprint, const Touch *touch)
{
    const Link *link = &hazard(chain.state.hazard)->links[chain.state.links];

    if (touch && link->tie == TIE_SECOND) {
        if (is_overwritten(&chain.state, footprint))
            return;
        hold(&chain.state, 1, touch->extent);
    } else if (touch && link->tie != TIE_NONE) {
        chain.state.unwritten[0] = shared_halves(&chain.state, 0, touch);
    }
    meet_link(&chain, footprint);
    if (!gap_is_empty(link->gap))
        open_gap(&chain, footprint);
    else if (!outlasts(&chain, footprint))
        return;
    PUSH(arena, *longer, chain);
}

/* Whether the chain can still lead to something that those made from it cannot. */
static bool try_next_link(Arena *arena, const Chain *chain, const Footprint *footprint, Offspring *offspring)
{
    const Hazard *row = hazard(chain->state.hazard);
    const Link *link = &row->links[chain->state.links];
    const u32 known = offspring->longer.count;

    if (!(footprint->kinds & link->kinds))
        return true;
    if (hazard_ends_at(row, chain->state.links)) {
        try_last_link(arena, *chain, link, footprint, &offspring->complete);
        return true;
    }
    if (!link->uses)
        lengthen(arena, &offspring->longer, *chain, footprint, NULL);
    EACH(touch, footprint->touches)
        if (suits(link, touch) && is_tied(&chain->state, link->tie, footprint, touch))
            lengthen(arena, &offspring->longer, *chain, footprint, touch);

    const bool only_marks = gap_is_empty(link->gap) && (!link->uses || link->tie == TIE_NONE);
    return !only_marks || offspring->longer.count == known;
}

void chains_advance(Arena *arena, Chains *chains, const Footprint *footprint, Offspring *offspring)
{
    u32 kept = 0;

    offspring->longer.count = offspring->complete.count = 0;
    if (!footprint->states)
        return;
    EACH(chain, *chains) {
        if (footprint->is_opaque || chain_gap(chain).cures & footprint->cures_before)
            continue;
        if (try_next_link(arena, chain, footprint, offspring) && outlasts(chain, footprint))
            chains->at[kept++] = *chain;
    }
    chains->count = kept;
    EACH(chain, offspring->longer)
        add_chain(arena, chains, chain);
}

static void start_chain(Arena *arena, Chains *chains, HazardId id, const Footprint *footprint, const Touch *touch)
{
    Chain chain = {.state.hazard = (u16)id, .start = footprint->inst};

    if (touch)
        hold(&chain.state, 0, touch->extent);
    if (hazard(id)->links[1].tie == TIE_OTHER_OPERATION)
        chain.state.operation = (u16)footprint->inst->opcode->id;
    if (hazard(id)->links[1].tie == TIE_OTHER_PASSES)
        chain.state.passes = footprint->passes;
    meet_link(&chain, footprint);
    open_gap(&chain, footprint);
    add_chain(arena, chains, &chain);
}

void chains_start(Arena *arena, Chains *chains, const Footprint *footprint, const HazardRows *rows)
{
    if (footprint->is_opaque)
        return;
    for (u32 i = 0; i < rows->count; i++) {
        const Link *first = &hazard(rows->ids[i])->links[0];
        if (!(footprint->kinds & first->kinds))
            continue;
        if (!first->uses)
            start_chain(arena, chains, rows->ids[i], footprint, NULL);
        EACH(touch, footprint->touches)
            if (suits(first, touch))
                start_chain(arena, chains, rows->ids[i], footprint, touch);
    }
}
