/* Makes the operands of comparisons equal. It measures how their difference moves with one input, solves for zero as if
 * that were linear, and goes on from the result. What it has solved stays, so that conditions come to hold together. */
#include "sim/inputs/source.h"

enum {
    MOST_PROBES = 12,  /* for one comparison and input */
    MOST_ATTEMPTS = 3, /* inputs for one comparison */
    STRIDE_GROWTH = 4, /* in bits, where a step changes nothing */
    NEAR_CHANGE = 8,   /* instructions */
};

typedef struct {
    const Seed *seed; /* a trial in which it ran; NULL once it has had its turn */
    bool has_had_turn;
} Goal;

typedef enum { PICKING, MEASURING, PROBING, SOLVING, PASSING, FALLING_SHORT, WRAPPING } Phase;

typedef struct {
    TrialSource source;
    Arena *arena;
    const Setup *setup;
    InputFlow *flow;
    VEC(Goal) goals;    /* by site */
    const Seed *latest; /* with all that has been solved so far */
    u64 pinned;         /* the inputs that took */
    Random random;

    Trial trial;
    Phase phase;
    const Seed *base;
    u32 site, input, attempts, probes;
    u64 tried;
    u32 value, stride, solution;
    u32 half, gap; /* one word of the difference at a time */
} SearchSource;

static const ComparisonSite *site_of(const SearchSource *search) { return &search->flow->sites.at[search->site]; }

/* Lower is sooner. */
static u32 rank_of(const SearchSource *search, const ComparisonSite *site)
{
    const u32 serial = site->serial, end = search->setup->program->own_sources;
    u32 distance = 0;

    if (site->is_original)
        return site->was_equal ? 4 * NEAR_CHANGE : 3 * NEAR_CHANGE;
    while (distance < NEAR_CHANGE && serial + distance < end && !search->flow->change_bits[serial + distance])
        distance++;
    return distance + (site->was_equal && distance ? NEAR_CHANGE : 0);
}

static bool pick_site(SearchSource *search)
{
    u32 best = UINT32_MAX;

    for (u32 i = 0; i < search->goals.count; i++) {
        const Goal *goal = &search->goals.at[i];
        const u32 rank = goal->seed && !goal->has_had_turn ? rank_of(search, &search->flow->sites.at[i]) : UINT32_MAX;
        if (rank < best) {
            best = rank;
            search->site = i;
        }
    }
    if (best == UINT32_MAX)
        return false;
    search->goals.at[search->site].has_had_turn = true;
    search->base = search->latest ? search->latest : search->goals.at[search->site].seed;
    search->attempts = 0;
    search->tried = 0;
    return true;
}

/* One that nothing solved so far rests on, and that is no pointer, if there is a choice. */
static bool pick_input(SearchSource *search)
{
    const u64 left = site_of(search)->inputs & ~search->tried;
    u64 choices = left & ~search->pinned ? left & ~search->pinned : left, pointers = 0;
    u32 found = 0;

    if (!left || search->attempts++ == MOST_ATTEMPTS)
        return false;
    EACH_BIT(index, choices)
        pointers |= search->flow->inputs[index].uses & USE_HIGH_ADDRESS ? 1ULL << index : 0;
    choices = choices & ~pointers ? choices & ~pointers : choices;
    EACH_BIT(index, choices)
        if (one_in(&search->random, ++found))
            search->input = (u32)index;
    search->tried |= 1ULL << search->input;
    search->value = search->base->values[search->input];
    search->probes = 0;
    search->stride = 1;
    search->phase = MEASURING;
    return true;
}

static u32 value_to_try(const SearchSource *search)
{
    switch (search->phase) {
    case PROBING:
        return search->value + search->stride;
    case SOLVING:
        return search->solution;
    case PASSING:
        return search->solution + search->stride;
    case FALLING_SHORT:
        return search->solution - search->stride;
    case WRAPPING:
        return search->solution ^ 1U << 31;
    default:
        return search->value;
    }
}

static const Trial *next(TrialSource *source)
{
    SearchSource *search = (SearchSource *)source;

    while (search->phase == PICKING && !(search->base && pick_input(search)))
        if (!pick_site(search))
            return NULL;
    search->trial = search->base->trial;
    search->trial.is_traced = true;
    trial_set_input(&search->trial, &search->setup->domain, search->flow->inputs[search->input], value_to_try(search));
    search->flow->focus = search->site + 1;
    return &search->trial;
}

void search_offer(TrialSource *source, const Trial *trial)
{
    SearchSource *search = (SearchSource *)source;
    const Seed *seed = NULL;

    while (search->goals.count < search->flow->sites.count)
        PUSH(search->arena, search->goals, {0});
    for (u32 i = 0; i < search->goals.count; i++) {
        if (search->goals.at[i].seed || !search->flow->sites.at[i].closest.is_seen)
            continue;
        seed = seed ? seed : seed_of(search->arena, trial, search->flow);
        search->goals.at[i].seed = seed;
    }
}

/* Of an odd number, modulo 2 to the 32. Each round doubles the bits that are right. */
static u32 inverse(u32 odd)
{
    u32 result = odd;

    for (u32 right_bits = 3; right_bits < 32; right_bits *= 2)
        result *= 2 - odd * result;
    return result;
}

/* `slope` is what one stride adds to the gap. An even one is taken for that of a field that starts at a lower bit. */
static bool solve(SearchSource *search, u32 slope)
{
    const u32 zeros = (u32)__builtin_ctz(slope), wanted = 0 - search->gap;
    const u32 finer = MIN(zeros, (u32)__builtin_ctz(search->stride));

    if (wanted & low_bits(zeros)) {
        search->stride >>= finer;
        slope = (u32)((i32)slope >> finer);
    }
    const u32 shared = (u32)__builtin_ctz(slope);
    if (wanted & low_bits(shared))
        return false;
    search->solution =
        search->value + (u32)((i32)wanted >> shared) * inverse((u32)((i32)slope >> shared)) * search->stride;
    return true;
}

static u32 half_of_gap(const SearchSource *search, Instance instance)
{
    const u32 bits = site_of(search)->bits;
    return (u32)((u64)sign_extend(instance.gap, bits) >> search->half * 32);
}

static void accept_solution(SearchSource *search)
{
    const Seed *seed = seed_of(search->arena, &search->trial, search->flow);
    const bool undoes_another = search->pinned >> search->input & 1;

    search->solution = value_to_try(search);
    search->base = seed;
    search->pinned = (undoes_another ? 0 : search->pinned) | 1ULL << search->input;
    search->latest = seed;
}

static Phase after_measuring(SearchSource *search, bool counts)
{
    const Instance closest = site_of(search)->closest;
    const Seed *own = search->goals.at[search->site].seed;

    if (!counts || !closest.is_seen) {
        if (search->base == own)
            return PICKING;
        search->base = own;
        search->pinned = 0;
        search->value = own->values[search->input];
        return MEASURING;
    }
    if (!closest.gap) {
        accept_solution(search);
        return PASSING;
    }
    search->flow->focused = closest;
    search->half = !(u32)closest.gap;
    search->gap = half_of_gap(search, closest);
    return PROBING;
}

static Phase after_probing(SearchSource *search, bool counts)
{
    const Instance focused = search->flow->focused;
    const u32 slope = counts && focused.is_seen ? half_of_gap(search, focused) - search->gap : 0;

    if (slope && solve(search, slope))
        return SOLVING;
    search->stride <<= STRIDE_GROWTH;
    return search->stride ? PROBING : PICKING;
}

static Phase after_solving(SearchSource *search, bool counts)
{
    const Instance focused = search->flow->focused, closest = site_of(search)->closest;

    if (!counts || !closest.is_seen)
        return PICKING;
    if (!closest.gap) {
        accept_solution(search);
        return PASSING;
    }
    if (!focused.is_seen)
        return PICKING;
    /* The other word is another input's. */
    if (!half_of_gap(search, focused)) {
        accept_solution(search);
        return PICKING;
    }
    search->value = search->solution;
    search->gap = half_of_gap(search, focused);
    return PROBING;
}

static bool learn(TrialSource *source, const Outcome *outcome)
{
    SearchSource *search = (SearchSource *)source;
    const bool counts = outcome_counts(outcome);

    search->flow->focus = 0;
    switch (search->phase) {
    case MEASURING:
        search->phase = after_measuring(search, counts);
        break;
    case PROBING:
        search->phase = after_probing(search, counts);
        break;
    case SOLVING:
        search->phase = after_solving(search, counts);
        break;
    case PASSING:
        search->phase = FALLING_SHORT;
        return false;
    case FALLING_SHORT:
        search->phase = WRAPPING;
        return false;
    default:
        search->phase = PICKING;
        search->base = NULL;
        return false;
    }
    if (search->phase != PASSING && ++search->probes >= MOST_PROBES)
        search->phase = PICKING;
    return false;
}

TrialSource *search_source(Arena *arena, const Setup *setup, InputFlow *flow)
{
    SearchSource *search = NEW(arena, SearchSource, 1);

    search->source = (TrialSource){next, learn};
    search->arena = arena;
    search->setup = setup;
    search->flow = flow;
    search->random.state = setup->domain.seed;
    return &search->source;
}
