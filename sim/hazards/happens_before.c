#include "sim/hazards/happens_before.h"

#include "sim/exec/lines.h"

/* Phase N of a wave ends at its barrier N, or at its end. */
typedef struct {
    u32 own;
    u32 published; /* the first phase at whose end the access is released; NEVER for none */
    u32 acquired;  /* it sees what was released at the end of any phase before this one */
    bool is_published_known, is_acquired_known;
} Phases;

/* What a wave has heard of another through atomics: 0 for nothing. */
typedef struct {
    Moment sent;     /* the other's last atomic that leads here */
    Moment received; /* the own one that read it */
} News;

typedef struct {
    u64 key;
    Moment sent[MOST_GROUP_WAVES];
} AtomicWord;

struct HappensBefore {
    const History *history;
    bool follows_atomics;
    Phases *phases[MOST_GROUP_WAVES]; /* by moment */
    News news[MOST_GROUP_WAVES][MOST_GROUP_WAVES];
    LineTable words;
};

HappensBefore *happens_before_new(Arena *arena, const History *history, bool follows_atomics)
{
    HappensBefore *order = NEW(arena, HappensBefore, 1);

    order->history = history;
    order->follows_atomics = follows_atomics;
    order->words.line_size = sizeof(AtomicWord);
    for (u32 wave = 0; wave < history->wave_count; wave++) {
        const WaveHistory *own = &history->waves[wave];
        u32 phase = 0;
        order->phases[wave] = NEW(arena, Phases, own->deeds.count);
        for (Moment moment = 0; moment < own->deeds.count; moment++) {
            order->phases[wave][moment].own = phase;
            phase += own->deeds.at[moment].kind == DEED_BARRIER;
        }
    }
    return order;
}

void happens_before_free(HappensBefore *order) { arena_free(&order->words.arena); }

void pass_atomic(HappensBefore *order, WaveMoment at)
{
    const History *history = order->history;
    const Deed *deed = &history->waves[at.wave].deeds.at[at.moment];
    News *news = order->news[at.wave];

    if (!order->follows_atomics)
        return;
    EACH_BIT(lane, deed->lanes) {
        const u64 key = deed_address(history, deed, lane) / sizeof(u32) | (u64)deed->space << LINE_SPACE_SHIFT;
        AtomicWord *word = line_get(&order->words, key, sizeof *word);
        for (u32 other = 0; other < history->wave_count; other++) {
            if (deed->loads && word->sent[other] > news[other].sent)
                news[other] = (News){word->sent[other], at.moment};
            if (deed->stores)
                word->sent[other] = other == at.wave ? at.moment : news[other].sent;
        }
    }
}

static Edge edge_with(const HappensBefore *order, Half half, WaveMoment access, Moment partner)
{
    const u64 lanes = order->history->waves[access.wave].deeds.at[access.moment].lanes;
    return (Edge){order->history, access.wave, half, access.moment, partner, SCOPE_WORKGROUP, lanes};
}

static Edge edge_at_end_of(const HappensBefore *order, Half half, WaveMoment access, u32 phase)
{
    const WaveHistory *own = &order->history->waves[access.wave];
    return edge_with(order, half, access, phase < own->barriers.count ? own->barriers.at[phase] : own->deeds.count - 1);
}

static bool holds(Edge edge) { return !edge_lacks(&edge); }

/* The least distance below `limit`, counted in phases from the access, at which the edge holds; else `limit`. It then
 * holds at any greater one, and nearly always at 0. */
static u32 distance_to_edge(const HappensBefore *order, Half half, WaveMoment access, u32 limit)
{
    const u32 own = order->phases[access.wave][access.moment].own;
    u32 low = 0, high = limit;

    for (u32 probe = 0; low < high; probe = low + (high - low) / 2) {
        if (holds(edge_at_end_of(order, half, access, half == HALF_RELEASE ? own + probe : own - 1 - probe)))
            high = probe;
        else
            low = probe + 1;
    }
    return low;
}

static u32 published_phase(HappensBefore *order, WaveMoment access)
{
    Phases *phases = &order->phases[access.wave][access.moment];

    if (!phases->is_published_known) {
        const bool has_ended = order->history->whole_phases == NEVER;
        const u32 limit = order->history->waves[access.wave].barriers.count + has_ended - phases->own;
        const u32 distance = distance_to_edge(order, HALF_RELEASE, access, limit);
        phases->published = distance < limit ? phases->own + distance : NEVER;
        phases->is_published_known = true;
    }
    return phases->published;
}

static u32 acquired_phase(HappensBefore *order, WaveMoment access)
{
    Phases *phases = &order->phases[access.wave][access.moment];

    if (!phases->is_acquired_known) {
        phases->acquired = phases->own - distance_to_edge(order, HALF_ACQUIRE, access, phases->own);
        phases->is_acquired_known = true;
    }
    return phases->acquired;
}

static bool atomics_order(const HappensBefore *order, WaveMoment first, WaveMoment second)
{
    const News news = order->news[second.wave][first.wave];

    return news.sent >= first.moment &&
           (news.sent == first.moment || holds(edge_with(order, HALF_RELEASE, first, news.sent))) &&
           holds(edge_with(order, HALF_ACQUIRE, second, news.received));
}

static Flaw flaw_by_barriers(HappensBefore *order, WaveMoment first, WaveMoment second)
{
    const u32 phase = order->phases[second.wave][second.moment].own;

    if (order->phases[first.wave][first.moment].own >= phase)
        return FLAW_UNORDERED;
    const u32 published = published_phase(order, first);
    if (published >= phase)
        return FLAW_IN_FLIGHT;
    return published < acquired_phase(order, second) ? FLAWS : FLAW_STALE;
}

Flaw flaw_between(HappensBefore *order, WaveMoment first, WaveMoment second)
{
    const Flaw flaw = flaw_by_barriers(order, first, second);
    return flaw != FLAWS && atomics_order(order, first, second) ? FLAWS : flaw;
}

Edge weak_edge(HappensBefore *order, WaveMoment first, WaveMoment second, Flaw flaw)
{
    if (flaw == FLAW_IN_FLIGHT)
        return edge_at_end_of(order, HALF_RELEASE, first, order->phases[second.wave][second.moment].own - 1);
    return edge_at_end_of(order, HALF_ACQUIRE, second, published_phase(order, first));
}
