#include "sim/verify/compare.h"

static u32 half_distance(u32 a, u32 b) { return distance(a & 0xffff, b & 0xffff); }

/* How far apart two words are, as one number and as two halves; the type is not known here. */
static u32 spread_between(u32 a, u32 b) { return MIN(a - b, b - a); }

static bool within_spread(u32 expected, u32 got, u32 spread)
{
    /* Errors need not all lean one way in any one draw, so what was seen is doubled. */
    const u32 slack = (u32)MIN(2ULL * spread, UINT32_MAX), upper_slack = (slack + 0x8000) >> 16;
    return spread_between(expected, got) <= slack ||
           (upper_slack && half_distance(expected >> 16, got >> 16) <= upper_slack + 1);
}

static bool loses_nan(u32 expected, u32 got, u32 undefined, u32 exponent, u32 mantissa)
{
    return (expected & exponent) == exponent && (undefined & (exponent | mantissa)) == mantissa &&
           expected & mantissa && !(got & mantissa);
}

/* A NaN's payload is free, but may not be cleared, which would make it an infinity. A double's goes on in the
 * word below. */
static bool is_allowed(u32 expected, u32 got, u32 got_below, u32 valid, u32 undefined, u32 spread)
{
    if ((expected ^ got) & valid & ~undefined)
        return spread && (within_spread(expected & valid, got & valid, spread) ||
                          within_spread(expected & valid & ~undefined, got & valid & ~undefined, spread));
    return !loses_nan(expected, got, undefined, 0x7f800000, 0x7fffff) &&
           (got_below || !loses_nan(expected, got, undefined, 0x7ff00000, 0xfffff)) &&
           !loses_nan(expected, got, undefined, 0x7c00, 0x3ff) &&
           !loses_nan(expected, got, undefined, 0x7c000000, 0x3ff0000);
}

typedef struct {
    Side *sides[2];
    const Shadow *shadow;
    u32 wave;
    Difference difference;
} Search;

static bool differ(Search *search, DifferenceKind kind, u64 lanes, const Record *original, const Record *changed)
{
    search->difference =
        (Difference){kind, search->wave, lanes ? __builtin_ctzll(lanes) : -1, .records = {original, changed}};
    return true;
}

static bool pairs_by_register(const Event *a, const Event *b)
{
    return a->kind == EVENT_CALL || a->exit >= EXIT_TAIL_CALL || b->exit >= EXIT_TAIL_CALL;
}

static const ObservedWord *counterpart(const Event *ours, const Event *theirs, const ObservedWord *word)
{
    const u32 index = (u32)(word - ours->words.at);

    for (u32 step = 0; step < theirs->words.count; step++) {
        const ObservedWord *other = &theirs->words.at[(index + step) % theirs->words.count];
        if (pairs_by_register(ours, theirs) ? other->unit == word->unit
                                            : other->position == word->position && other->word == word->word)
            return other;
    }
    return NULL;
}

static bool word_differs(Search *search, const Record *const *records, const ObservedWord *word,
                         const ObservedWord *other, u64 lanes)
{
    const Event *theirs = record_event(records[1]);
    const size_t at = records[0]->first + (size_t)(word - record_event(records[0])->words.at) * MAX_LANES,
                 count = search->sides[0]->program->lanes;
    const u32 *expected = search->sides[0]->outcomes[search->wave].values.at + at;
    const u32 *got =
        search->sides[1]->outcomes[search->wave].values.at + records[1]->first + (other - theirs->words.at) * MAX_LANES;
    const ShadowWave *shadow = search->shadow ? &search->shadow->waves[search->wave] : NULL;
    const bool from_mask = word->is_lane_bit && !other->is_lane_bit && !other->place.is_row;
    const bool has_upper_half = other + 1 < theirs->words.at + theirs->words.count;
    const u32 valid = word->valid & (other->is_lane_bit ? 1 : other->valid == 0xffff ? 0xffff : ~0U);
    u32 unexplained = from_mask;

    for (size_t lane = 0; lane < count; lane++)
        unexplained |= (expected[lane] ^ got[lane]) & valid;
    /* A scalar is seen even where no lane is on. */
    EACH_BIT(lane, !unexplained ? 0 : lanes ? lanes : !word->place.is_row && !word->is_lane_bit) {
        const u32 value = from_mask ? got[lane >= 32 && has_upper_half ? MAX_LANES : 0] >> lane % 32 & 1 : got[lane];
        if (shadow && !search->difference.excuse && (expected[lane] ^ value) & valid)
            search->difference.excuse = shadow->observed_causes.at[at / MAX_LANES];
        if (is_allowed(expected[lane], value, other > theirs->words.at ? got[(i64)lane - MAX_LANES] : 0, valid,
                       shadow ? shadow->observed.at[at + lane] : 0,
                       shadow && shadow->spreads.count ? shadow->spreads.at[at + lane] : 0))
            continue;
        differ(search, DIFFERS_IN_VALUE, word->place.is_row || other->place.is_row || from_mask ? 1ULL << lane : 0,
               records[0], records[1]);
        search->difference.words[0] = word;
        search->difference.words[1] = other;
        search->difference.values[0] = expected[lane] & valid;
        search->difference.values[1] = value & valid;
        return true;
    }
    return false;
}

static bool records_differ(Search *search, const Record *original, const Record *changed, u64 lanes)
{
    const Event *ours = record_event(original), *theirs = record_event(changed);

    if (ours->kind == EVENT_CALL && !equals(ours->callee, theirs->callee))
        return differ(search, DIFFERS_IN_EVENTS, lanes, original, changed);
    EACH(word, ours->words) {
        const ObservedWord *other = counterpart(ours, theirs, word);
        if (!other && word->valid && !pairs_by_register(ours, theirs) && ours->kind != EVENT_KILL)
            return differ(search, DIFFERS_IN_EVENTS, lanes, original, changed);
        if (other && word_differs(search, (const Record *[]){original, changed}, word, other, lanes))
            return true;
    }
    return false;
}

/* Each lane must meet the same events in the same order; which lanes meet them together may change. */
static bool sequences_differ(Search *search, EventKind kind)
{
    const Outcome *ours = &search->sides[0]->outcomes[search->wave],
                  *theirs = &search->sides[1]->outcomes[search->wave];
    const u32 count = theirs->records[kind].count;
    Arena arena = {0};
    u64 on_stack[16] = {0}, *matched = count <= COUNT(on_stack) ? on_stack : NEW(&arena, u64, count);
    u32 first_open = 0;
    bool found = false;

    for (u32 i = 0; !found && i < ours->records[kind].count; i++) {
        const Record *record = &ours->records[kind].at[i];
        u64 waiting = record->lanes;
        for (u32 j = first_open; !found && waiting && j < count; j++) {
            const u64 both = waiting & theirs->records[kind].at[j].lanes & ~matched[j];
            matched[j] |= both;
            waiting &= ~both;
            found = both && records_differ(search, record, &theirs->records[kind].at[j], both);
        }
        while (first_open < count && matched[first_open] == theirs->records[kind].at[first_open].lanes)
            first_open++;
        /* EXEC is not seen where a program ends, so lanes that the new code has off there are compared as they stand.
         */
        if (!found && kind == EVENT_EXIT && count && (waiting || !record->lanes))
            found = records_differ(search, record, &LAST(theirs->records[kind]), waiting);
        else if (!found && waiting)
            found = differ(search, DIFFERS_IN_EVENTS, waiting, record, NULL);
    }
    if (!found && first_open < count && kind != EVENT_EXIT)
        found = differ(search, DIFFERS_IN_EVENTS, theirs->records[kind].at[first_open].lanes & ~matched[first_open],
                       NULL, &theirs->records[kind].at[first_open]);
    arena_free(&arena);
    return found;
}

static bool returns(const Outcome *outcome)
{
    const ExitKind exit =
        outcome->records[EVENT_EXIT].count ? record_event(&LAST(outcome->records[EVENT_EXIT]))->exit : EXIT_END;
    return exit == EXIT_RETURN || exit == EXIT_TAIL_CALL;
}

static bool exec_differs(Search *search)
{
    u64 lanes[2] = {0};

    for (u32 side = 0; side < 2; side++) {
        const Outcome *outcome = &search->sides[side]->outcomes[search->wave];
        if (!returns(outcome))
            return false;
        EACH(record, outcome->records[EVENT_EXIT])
            lanes[side] |= record->lanes;
    }
    if (lanes[0] == lanes[1])
        return false;
    differ(search, DIFFERS_IN_EXEC, lanes[0] ^ lanes[1],
           &LAST(search->sides[0]->outcomes[search->wave].records[EVENT_EXIT]),
           &LAST(search->sides[1]->outcomes[search->wave].records[EVENT_EXIT]));
    memcpy(search->difference.values, lanes, sizeof lanes);
    return true;
}

/* Passes add and remove KILLs freely, so they are compared only where they still line up. */
static bool kills_line_up(const Outcome *ours, const Outcome *theirs)
{
    bool line_up = ours->records[EVENT_KILL].count == theirs->records[EVENT_KILL].count;

    for (u32 i = 0; line_up && i < ours->records[EVENT_KILL].count; i++) {
        const Record *a = &ours->records[EVENT_KILL].at[i], *b = &theirs->records[EVENT_KILL].at[i];
        line_up = a->lanes == b->lanes && record_event(a)->words.count == record_event(b)->words.count;
    }
    return line_up;
}

static bool is_hidden(const Side *side, MemorySpace space, u64 address)
{
    const Extent hidden = space == MEMORY_PRIVATE ? side->memory.frame
                          : space == MEMORY_LDS   ? side->memory.foreign_lds
                                                  : (Extent){0};
    return (u32)address + 3 >= hidden.start && (u32)address < hidden.end;
}

#define EACH_WRITTEN_WORD(line, word, side) \
    for (const Line *line = (const Line *)(side)->memory.lines.lines; \
         line && line < (const Line *)line_at(&(side)->memory.lines, (side)->memory.lines.count); line++) \
        for (u32 word = 0; word < LINE_BYTES / 4; word++) \
            if (line->written >> word * 4 & 15 && \
                !is_hidden(side, key_space(line->key), key_address(line->key) + word * 4ULL))

static bool memory_differs(Search *search, u32 writer)
{
    const Side *other = search->sides[!writer];
    const Line *twin = NULL;

    EACH_WRITTEN_WORD(line, word, search->sides[writer]) {
        twin = twin && twin->key == line->key ? twin : line_find(&other->memory.lines, line->key);
        if (twin && twin->written == line->written &&
            !memcmp(twin->bytes + (size_t)word * 4, line->bytes + (size_t)word * 4, 4))
            continue;
        const MemorySpace space = key_space(line->key);
        const u64 address = key_address(line->key) + word * 4ULL;
        const u32 expected = sparse_word(&search->sides[0]->memory, space, address),
                  got = sparse_word(&search->sides[1]->memory, space, address);
        ShadowLine *shadow = NULL;
        const u32 undefined = search->shadow ? shadow_memory_word(search->shadow, line->key, word, &shadow) : 0;
        if (!is_allowed(expected, got, undefined ? sparse_word(&search->sides[1]->memory, space, address - 4) : 0, ~0U,
                        undefined, shadow ? shadow->spreads[word] : 0)) {
            search->difference =
                (Difference){DIFFERS_IN_MEMORY,
                             .lane = -1,
                             .values = {expected, got},
                             .space = space,
                             .address = address,
                             .bits = (expected ^ got) & ~undefined ? (expected ^ got) & ~undefined : expected ^ got};
            return true;
        }
    }
    return false;
}

/* The lanes of a preserved register that no longer hold what they did. */
static u64 unrestored_lanes(const Side *side, u32 index)
{
    const Place place = side->preserved.at[index].place;
    u64 lanes = 0;

    if (!returns(&side->outcomes[0]))
        return 0;
    EACH(word, record_event(&LAST(side->outcomes[0].records[EVENT_EXIT]))->words)
        if (word->unit == side->preserved.at[index].unit + 1)
            return 0;
    for (u32 lane = 0; lane < (place.is_row ? side->program->lanes : 1); lane++)
        lanes |= (u64)(wave_word(side->waves[0], place, lane) != side->entry_values.at[index * MAX_LANES + lane])
                 << lane;
    return lanes & (place.is_row ? side->stage->lanes[0] : 1);
}

static bool preserved_differs(Search *search)
{
    const Side *original = search->sides[0], *changed = search->sides[1];

    for (u32 i = 0; i < changed->preserved.count; i++) {
        const Input input = changed->preserved.at[i];
        u64 lanes = unrestored_lanes(changed, i);
        for (u32 j = 0; lanes && j < original->preserved.count; j++)
            lanes = original->preserved.at[j].unit == input.unit && unrestored_lanes(original, j) ? 0 : lanes;
        if (!lanes)
            continue;
        const u32 lane = (u32)__builtin_ctzll(lanes);
        search->difference =
            (Difference){DIFFERS_IN_PRESERVED, .lane = input.place.is_row ? (i32)lane : -1, .unit = input.unit,
                         .values = {changed->entry_values.at[i * MAX_LANES + lane],
                                    wave_word(changed->waves[0], input.place, lane)}};
        return true;
    }
    return false;
}

static bool events_differ(Search *search)
{
    const Outcome *ours = &search->sides[0]->outcomes[search->wave],
                  *theirs = &search->sides[1]->outcomes[search->wave];

    for (u32 kind = EVENT_KINDS; kind--;)
        if ((ours->records[kind].count || theirs->records[kind].count) &&
            (kind != EVENT_KILL || kills_line_up(ours, theirs)) && sequences_differ(search, kind))
            return true;
    return exec_differs(search);
}

Difference find_difference(Side *original, Side *changed, const Shadow *shadow)
{
    Search search = {{original, changed}, shadow};

    if (changed->stopped)
        return (Difference){DIFFERS_IN_ENDING, changed->stopped->index, .lane = -1};
    for (; search.wave < original->stage->wave_count; search.wave++)
        if (events_differ(&search))
            return search.difference;
    if (!sparse_same_stores(&original->memory, &changed->memory)) {
        sparse_settle(&original->memory);
        sparse_settle(&changed->memory);
        if (memory_differs(&search, 0) || memory_differs(&search, 1))
            return search.difference;
    }
    preserved_differs(&search);
    return search.difference;
}

static bool record_shows_something(const Record *record, const ShadowWave *shadow)
{
    const Event *event = record_event(record);

    for (u32 i = 0; i < event->words.count && event->exit != EXIT_TAIL_CALL; i++)
        EACH_BIT(lane, record->lanes ? record->lanes : !event->words.at[i].place.is_row)
            if (event->words.at[i].valid & (shadow ? ~shadow->observed.at[record->first + i * MAX_LANES + lane] : ~0U))
                return true;
    return event->kind == EVENT_CALL || event->exit == EXIT_TAIL_CALL;
}

bool shows_something(Side *side, const Shadow *shadow)
{
    for (u32 wave = 0; wave < side->stage->wave_count; wave++)
        for (u32 kind = 0; kind < EVENT_KINDS; kind++)
            EACH(record, side->outcomes[wave].records[kind])
                if (record_shows_something(record, shadow ? &shadow->waves[wave] : NULL))
                    return true;
    sparse_settle(&side->memory);
    EACH_WRITTEN_WORD(line, word, side) {
        ShadowLine *unused;
        const u32 undefined = shadow ? shadow_memory_word(shadow, line->key, word, &unused) : 0;
        for (u32 i = 0; i < 4; i++)
            if (line->written >> (word * 4 + i) & 1 && (u8) ~(undefined >> i * 8))
                return true;
    }
    return false;
}

bool widen_spreads(Shadow *shadow, Side *leaning)
{
    Side *side = shadow->side;

    sparse_settle(&side->memory);
    sparse_settle(&leaning->memory);
    if (leaning->stopped || leaning->memory.lines.count != side->memory.lines.count)
        return false;
    for (u32 wave = 0; wave < side->stage->wave_count; wave++) {
        const Indexes *values = &side->outcomes[wave].values, *others = &leaning->outcomes[wave].values;
        Indexes *spreads = &shadow->waves[wave].spreads;
        if (values->count != others->count)
            return false;
        while (spreads->count < values->count)
            PUSH(&side->arena, *spreads, 0);
        for (u32 i = 0; i < values->count; i++)
            spreads->at[i] = MAX(spreads->at[i], spread_between(values->at[i], others->at[i]));
    }
    EACH_WRITTEN_WORD(line, word, side) {
        const u64 address = key_address(line->key) + word * 4ULL;
        ShadowLine *marks = line_find(&shadow->lines, line->key);
        if (!marks || !line_find(&leaning->memory.lines, line->key))
            return false;
        marks->spreads[word] =
            MAX(marks->spreads[word], spread_between(sparse_word(&side->memory, key_space(line->key), address),
                                                     sparse_word(&leaning->memory, key_space(line->key), address)));
    }
    return true;
}
