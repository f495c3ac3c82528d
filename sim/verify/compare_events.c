/* Exits, calls and the other events of two runs, lane by lane. */
#include "sim/verify/search.h"

enum { FURTHEST_KILL = 64 };

static bool events_mismatch(Search *search, DifferenceKind kind, u64 lanes, const Record *original,
                            const Record *changed)
{
    return found(search,
                 (Difference){kind, lanes ? __builtin_ctzll(lanes) : -1,
                              .spots = {{original, search->wave, UINT32_MAX}, {changed, search->wave, UINT32_MAX}}});
}

static bool pairs_by_register(const Event *a, const Event *b)
{
    return a->kind == EVENT_CALL || a->exit >= EXIT_TAIL_CALL || b->exit >= EXIT_TAIL_CALL;
}

const ObservedWord *counterpart(const Event *ours, const Event *theirs, const ObservedWord *word)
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

static u32 differing_bits(const u32 *a, const u32 *b, size_t count)
{
    u32 bits = 0;

    if (!memcmp(a, b, count * sizeof *a))
        return 0;
    for (size_t lane = 0; lane < count; lane++)
        bits |= a[lane] ^ b[lane];
    return bits;
}

static bool row_differs(Search *search, Spot *spots, u64 lanes)
{
    const ObservedWord *word = spot_word(spots[0]), *other = spot_word(spots[1]);
    const u32 *expected = record_row(search->sides[0], search->wave, spots[0].record, spots[0].row);
    const u32 *got = record_row(search->sides[1], search->wave, spots[1].record, spots[1].row);
    const bool from_mask = word && word->is_lane_bit && !other->is_lane_bit && !other->place.is_row;
    const bool has_upper_half = spots[1].row + 1 < spots[1].record->rows;
    u32 valid = word ? meant_bits(word) : ~0U, unexplained = from_mask;

    if (other && (other->is_lane_bit || other->valid == UINT16_MAX))
        valid &= other->is_lane_bit ? 1 : UINT16_MAX;
    unexplained |= differing_bits(expected, got, search->sides[0]->program->lanes) & valid;
    if (!unexplained && (!search->shadow || needs_no_look(search, spot_openness(search->shadow, spots[0]).mark)))
        return false;
    /* A scalar is seen even where no lane is on. */
    if (!lanes && word && !word->place.is_row && !word->is_lane_bit)
        lanes = 1;
    if (!from_mask)
        lanes = lanes_to_look_at(search, spots[0], expected, got, valid, lanes);
    EACH_BIT(lane, lanes) {
        const u32 value = from_mask ? got[lane >= 32 && has_upper_half ? MAX_LANES : 0] >> lane % 32 & 1 : got[lane];
        spots[0].lane = spots[1].lane = (u32)lane;
        if (word_differs(search, spots, expected[lane], value, valid))
            return true;
    }
    return false;
}

/* Only an argument that is undefined may be left out. */
static bool is_missed(const Search *search, Spot spot, u64 lanes)
{
    const Event *event = record_event(spot.record);
    const ObservedWord *word = spot_word(spot);

    if (!meant_bits(word) || event->kind == EVENT_KILL || search->new_shadow)
        return false;
    if (event->kind != EVENT_CALL)
        return !word->is_ambient;
    EACH_BIT(lane, lanes) {
        spot.lane = (u32)lane;
        if (!search->shadow || word->valid & ~spot_openness(search->shadow, spot).undefined)
            return true;
    }
    return false;
}

static bool is_same_callee(const OutsideCall *ours, const OutsideCall *theirs)
{
    return !ours->name || !theirs->name || equals(ours->name, theirs->name);
}

static bool records_differ(Search *search, const Record *original, const Record *changed, u64 lanes)
{
    const Event *ours = record_event(original), *theirs = record_event(changed);
    Spot spots[] = {{original, search->wave}, {changed, search->wave}};

    if (ours->call && !is_same_callee(ours->call, theirs->call))
        return events_mismatch(search, DIFFERS_IN_EVENTS, lanes, original, changed);
    EACH(word, ours->words) {
        const ObservedWord *other = counterpart(ours, theirs, word);
        spots[0].row = (u32)(word - ours->words.at);
        if (other) {
            spots[1].row = (u32)(other - theirs->words.at);
            if (row_differs(search, spots, lanes))
                return true;
        } else if ((ours->call || !pairs_by_register(ours, theirs)) && is_missed(search, spots[0], lanes)) {
            events_mismatch(search, DIFFERS_IN_EVENTS, lanes, original, changed);
            search->difference.spots[0].row = spots[0].row;
            return true;
        }
    }
    for (u32 i = 0; i < MIN(original->rows - ours->words.count, changed->rows - theirs->words.count); i++) {
        spots[0].row = ours->words.count + i;
        spots[1].row = theirs->words.count + i;
        if (row_differs(search, spots, lanes))
            return true;
    }
    return false;
}

/* Each lane must meet the same events in the same order; which lanes meet them together may change. */
static bool sequences_differ(Search *search, EventKind kind, u64 *matched)
{
    const Shown *ours = &search->sides[0]->shown[search->wave], *theirs = &search->sides[1]->shown[search->wave];
    const u32 count = theirs->records[kind].count;
    u32 first_open = 0;

    EACH(record, ours->records[kind]) {
        u64 waiting = record->lanes;
        for (u32 j = first_open; waiting && j < count; j++) {
            const u64 both = waiting & theirs->records[kind].at[j].lanes & ~matched[j];
            matched[j] |= both;
            waiting &= ~both;
            if (both && records_differ(search, record, &theirs->records[kind].at[j], both))
                return true;
        }
        while (first_open < count && matched[first_open] == theirs->records[kind].at[first_open].lanes)
            first_open++;
        /* EXEC is not seen where a program ends, so lanes that the new code has off there are compared as they stand.
         */
        if (kind == EVENT_EXIT && count && (waiting || !record->lanes)) {
            if (records_differ(search, record, &LAST(theirs->records[kind]), waiting))
                return true;
        } else if (waiting) {
            return events_mismatch(search, DIFFERS_IN_EVENTS, waiting, record, NULL);
        }
    }
    if (first_open == count || kind == EVENT_EXIT)
        return false;
    const Record *added = &theirs->records[kind].at[first_open];
    return events_mismatch(search, DIFFERS_IN_EVENTS, added->lanes & ~matched[first_open], NULL, added);
}

static bool have_one_shape(const Record *a, const Record *b) { return a->lanes == b->lanes && a->rows == b->rows; }

/* The KILLs of the side that has more. */
typedef struct {
    u32 side, count, next;
    const Record *at;
    bool *is_taken;
} Kills;

/* Looks outward from where the last one was found. Returns whether it has a like; else `first` is how the nearest of
 * its shape differs, if there is one. */
static bool take_like(Search *search, Kills *kills, const Record *kill, u32 reach, Difference *first)
{
    for (u32 step = 0; step < 2 * reach; step++) {
        const u32 index = step % 2 ? kills->next - 1 - step / 2 : kills->next + step / 2;
        if (index >= kills->count || kills->is_taken[index] || !have_one_shape(kill, &kills->at[index]))
            continue;
        const Record *other = &kills->at[index];
        Search attempt = *search;
        if (!records_differ(&attempt, kills->side ? kill : other, kills->side ? other : kill, kill->lanes)) {
            *search = attempt;
            kills->is_taken[index] = true;
            kills->next = index + 1;
            return true;
        }
        if (!first->kind)
            *first = attempt.difference;
    }
    return false;
}

/* Passes add, remove and reorder KILLs, which have no side effects. Each on the side that has fewer must have a like of
 * its own on the other, unless that has none of its shape. */
static bool kills_differ(Search *search)
{
    const Shown *shown[] = {&search->sides[0]->shown[search->wave], &search->sides[1]->shown[search->wave]};
    const u32 fewer = shown[1]->records[EVENT_KILL].count < shown[0]->records[EVENT_KILL].count;
    const u32 count = shown[!fewer]->records[EVENT_KILL].count;
    const bool has_many_spare = count - shown[fewer]->records[EVENT_KILL].count > FURTHEST_KILL;
    Arena arena = {0};
    Kills kills = {!fewer, count, 0, shown[!fewer]->records[EVENT_KILL].at, NEW(&arena, bool, count)};
    bool differ = false;

    EACH(kill, shown[fewer]->records[EVENT_KILL]) {
        Difference first = {SAME};
        if (take_like(search, &kills, kill, MIN(count, FURTHEST_KILL), &first) || !first.kind || has_many_spare)
            continue;
        if (!take_like(search, &kills, kill, count, &first)) {
            differ = found(search, first);
            break;
        }
    }
    arena_free(&arena);
    return differ;
}

bool events_differ(Search *search, EventKind kind)
{
    const u32 count = search->sides[1]->shown[search->wave].records[kind].count;
    Arena arena = {0};

    if (!count && !search->sides[0]->shown[search->wave].records[kind].count)
        return false;
    if (kind == EVENT_KILL)
        return kills_differ(search);
    u64 on_stack[4] = {0};
    const bool differ = sequences_differ(search, kind, count <= COUNT(on_stack) ? on_stack : NEW(&arena, u64, count));
    arena_free(&arena);
    return differ;
}

bool exec_differs(Search *search)
{
    const Record *last[2];
    u64 lanes[2] = {0};

    for (u32 side = 0; side < 2; side++) {
        const Shown *shown = &search->sides[side]->shown[search->wave];
        if (!shown->records[EVENT_EXIT].count)
            return false;
        last[side] = &LAST(shown->records[EVENT_EXIT]);
        if (record_event(last[side])->exit != EXIT_RETURN && record_event(last[side])->exit != EXIT_TAIL_CALL)
            return false;
        EACH(record, shown->records[EVENT_EXIT])
            lanes[side] |= record->lanes;
    }
    if (lanes[0] == lanes[1])
        return false;
    events_mismatch(search, DIFFERS_IN_EXEC, lanes[0] ^ lanes[1], last[0], last[1]);
    memcpy(search->difference.values, lanes, sizeof lanes);
    return true;
}
