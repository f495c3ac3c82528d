/* The number and order of one lane's volatile and atomic accesses, and which side of an acquire or a release its plain
 * ones are on. The new code's accesses count whatever their memory operands say, and may be split. */
#include "sim/verify/search.h"

enum { NOWHERE = UINT32_MAX };

/* Where in the new code's log one word is accessed; each is an index plus one, or 0. */
typedef struct {
    u64 key;
    u32 first_access, last_access, first_store, last_store;
    bool is_loaded;
} WordUse;

typedef struct {
    Search *search;
    AccessLog *ours;
    const AccessLog *theirs;
    u32 *matches; /* for each of the original's, the last of the new code's that stands for it */
    bool *is_used, marks_any;
    LineTable uses;
    Difference doubt; /* of the first load that may be dropped */
    Arena arena;
} Ordering;

static bool is_fence(const Touch *touch) { return !touch->bytes; }
static bool is_atomic(const Touch *touch) { return touch->updates || touch->order; }
static bool is_ordered(const Touch *touch) { return is_atomic(touch) || touch->is_volatile; }

/* No other thread sees the stack, so only volatility counts there, and only while its addresses stay the same. */
static bool is_comparable(const Ordering *ordering, const Touch *touch)
{
    const Setup *setup = ordering->search->sides[0]->setup;

    if (is_fence(touch) || touch->space != MEMORY_PRIVATE)
        return !is_fence(touch) && !(touch->space == MEMORY_LDS && setup->lds_is_moved);
    return touch->is_volatile && !is_atomic(touch) && setup->frames_agree && !setup->reference->grows_stack;
}

static u8 stored_byte(const AccessLog *log, const Touch *touch, u64 address)
{
    const u64 at = address - touch->address;
    return (u8)(log->values.at[touch->value_at + at / 4] >> at % 4 * 8);
}

/* An atomic that changes nothing may become an atomic load, and one whose result is unused an atomic store. */
static bool goes_the_same_way(const Touch *ours, const Touch *theirs)
{
    if (ours->updates)
        return is_atomic(theirs);
    return ours->stores ? theirs->stores : theirs->loads;
}

/* The bytes of the original's access that the other makes in the same way. */
static u64 covered_bytes(const Ordering *ordering, const Touch *ours, const Touch *theirs)
{
    const bool has_value = ours->stores && !ours->updates && !theirs->updates && !ours->has_open_value;
    const u64 start = MAX(ours->address, theirs->address);
    const u64 end = MIN(ours->address + ours->bytes, theirs->address + theirs->bytes);

    if (ours->space != theirs->space || start >= end || !goes_the_same_way(ours, theirs))
        return 0;
    if (is_atomic(ours) && end - start < ours->bytes && !theirs->is_bounded)
        return 0;
    if (has_value)
        for (u64 address = start; address < end; address++)
            if (stored_byte(ordering->ours, ours, address) != stored_byte(ordering->theirs, theirs, address))
                return 0;
    return low_bits((u32)(end - start)) << (start - ours->address);
}

/* Returns the index of the last piece. */
static u32 find_pieces(Ordering *ordering, const Touch *ours, u32 from, bool wants_marked)
{
    u32 pieces[MAX_ACCESS_WORDS * 4], count = 0;
    u64 missing = low_bits(ours->bytes);

    for (u32 i = from; missing && i < ordering->theirs->touches.count; i++) {
        const Touch *theirs = &ordering->theirs->touches.at[i];
        const u64 covered = wants_marked && !is_ordered(theirs) ? 0 : covered_bytes(ordering, ours, theirs) & missing;
        if (covered)
            pieces[count++] = i;
        missing &= ~covered;
    }
    if (missing || !count)
        return NOWHERE;
    for (u32 i = 0; i < count; i++)
        ordering->is_used[pieces[i]] = true;
    return pieces[count - 1];
}

static Difference out_of_order(const Touch *ours, const Touch *theirs, const char *deed)
{
    const Touch *blamed = theirs ? theirs : ours;

    return (Difference){DIFFERS_IN_ORDER, blamed->doer.lane,
                        .serials = {ours->doer.serial, theirs ? theirs->doer.serial : 0}, .deed = deed};
}

static bool is_out_of_order(const Ordering *ordering, const Touch *ours, const Touch *theirs, const char *deed)
{
    return found(ordering->search, out_of_order(ours, theirs, deed));
}

/* The pieces of one instruction have no order among themselves. */
static bool continues_instruction(const Touch *touch, const Touch *earlier)
{
    return earlier && touch->doer.serial == earlier->doer.serial && touch->step_number > earlier->step_number;
}

/* How often a lane tries a compare-and-swap depends on the order in which contending lanes land, which is free. So only
 * its last try counts. */
static bool is_tried_again(const AccessLog *log, const Touch *touch)
{
    const Touch *next = touch + 1;

    if (!touch->is_contended)
        return false;
    while (next <= &LAST(log->touches) && is_fence(next))
        next++;
    return next <= &LAST(log->touches) && next->step_number == touch->step_number && next->address == touch->address;
}

static bool loses_an_access(Ordering *ordering)
{
    const Touch *earlier = NULL;
    u32 from = 0, next = 0;

    for (u32 i = 0; i < ordering->ours->touches.count; i++) {
        const Touch *touch = &ordering->ours->touches.at[i];
        ordering->matches[i] = NOWHERE;
        if (!is_comparable(ordering, touch) || !is_ordered(touch) || is_tried_again(ordering->ours, touch))
            continue;
        from = continues_instruction(touch, earlier) ? from : next;
        earlier = touch;
        u32 match = ordering->marks_any ? find_pieces(ordering, touch, from, true) : NOWHERE;
        if (match == NOWHERE)
            match = find_pieces(ordering, touch, from, false);
        if (match == NOWHERE)
            return is_out_of_order(ordering, touch, NULL,
                                   is_atomic(touch) ? "drops, splits or moves an atomic access"
                                                    : "drops, changes or moves a volatile access");
        ordering->matches[i] = match;
        next = MAX(next, match + 1);
    }
    return false;
}

/* An atomic may become a loop, which loads and tries again. */
static bool repeats_an_access(Ordering *ordering)
{
    const AccessLog *theirs = ordering->theirs;

    if (ordering->search->sides[0]->program->has_block_moves)
        return false;
    EACH(touch, ordering->ours->touches)
        if (touch->updates)
            return false;
    for (u32 i = 0; i < theirs->touches.count; i++) {
        const Touch *touch = &theirs->touches.at[i];
        if (ordering->is_used[i] || !is_ordered(touch) || touch->updates || !is_comparable(ordering, touch))
            continue;
        EACH(known, ordering->ours->touches)
            if (is_comparable(ordering, known) && is_ordered(known) && covered_bytes(ordering, known, touch))
                return is_out_of_order(ordering, known, touch, "repeats a volatile or atomic access");
    }
    return false;
}

static u64 word_key(const Touch *touch, u64 address) { return address / 4 | (u64)touch->space << LINE_SPACE_SHIFT; }

#define EACH_WORD(address, touch) \
    for (u64 address = (touch)->address & ~3ULL; address < (touch)->address + (touch)->bytes; address += 4)

static void list_uses(Ordering *ordering)
{
    for (u32 i = 1; i <= ordering->theirs->touches.count; i++) {
        const Touch *touch = &ordering->theirs->touches.at[i - 1];
        EACH_WORD(address, touch) {
            WordUse *use = line_get(&ordering->uses, word_key(touch, address), sizeof *use);
            use->first_access = use->first_access ? use->first_access : i;
            use->last_access = i;
            use->is_loaded |= touch->loads && !touch->is_invariant;
            if (touch->stores) {
                use->first_store = use->first_store ? use->first_store : i;
                use->last_store = i;
            }
        }
    }
}

/* Whether other threads could tell when it happens. */
static bool is_shared_plain_access(const Ordering *ordering, const Touch *touch)
{
    const u32 high = (u32)(touch->address >> 32);

    if (is_ordered(touch) || touch->is_invariant || touch->space == MEMORY_PRIVATE || !is_comparable(ordering, touch))
        return false;
    if (touch->stores ? touch->has_open_value : touch->is_unused)
        return false;
    return !(high >= NOALIAS_FIRST && high < NOALIAS_END) &&
           !sparse_is_given(&ordering->search->sides[0]->memory, touch->address);
}

/* The new code's access that stands for it, if that and all like it lie on the wrong side of the barrier; else NULL. */
static const Touch *crossing(const Ordering *ordering, const Touch *touch, u32 barrier, bool belongs_after)
{
    u32 first = NOWHERE, last = 0;

    EACH_WORD(address, touch) {
        const WordUse *use = line_find(&ordering->uses, word_key(touch, address));
        if (!use || (touch->stores ? !use->first_store : !use->is_loaded))
            continue;
        first = MIN(first, touch->stores ? use->first_store : use->first_access);
        last = MAX(last, touch->stores ? use->last_store : use->last_access);
    }
    if (!last || (belongs_after ? last > barrier : first <= barrier + 1))
        return NULL;
    return &ordering->theirs->touches.at[(belongs_after ? last : first) - 1];
}

static bool overlaps(const Touch *a, const Touch *b)
{
    return a->space == b->space && a->address < b->address + b->bytes && b->address < a->address + a->bytes;
}

/* Whether the new code's load has another of the original's to stand for, on its own side of the barrier. */
static bool has_other_claim(const Ordering *ordering, const Touch *load, const Touch *theirs, const Touch *barrier)
{
    EACH(other, ordering->ours->touches)
        if ((other < barrier) != (load < barrier) && other->loads && overlaps(other, theirs))
            return true;
    return false;
}

/* A load that may be dropped is only noted, and under a disturbance passed over, since its value then tells. */
static bool crosses(Ordering *ordering, Touch *touch, const Touch *barrier, bool is_acquire)
{
    if (!ordering->uses.count)
        list_uses(ordering);

    const Touch *moved = crossing(ordering, touch, ordering->matches[barrier - ordering->ours->touches.at], is_acquire);
    if (!moved)
        return false;
    const Difference difference =
        out_of_order(touch, moved, is_acquire ? "moves an access above an acquire" : "moves an access below a release");
    if (touch->stores || !has_other_claim(ordering, touch, moved, barrier))
        return found(ordering->search, difference);
    touch->may_be_dropped = true;
    if (!ordering->doubt.kind && !ordering->search->sides[0]->setup->disturbance.flipped_bits)
        ordering->doubt = difference;
    return false;
}

/* Walks away from the barriers: forwards from each acquire, or backwards from each release. A fence makes one of the
 * nearest atomic on its other side. */
static bool crosses_a_barrier(Ordering *ordering, u8 order)
{
    const bool forwards = order == ORDER_ACQUIRE;
    const u32 count = ordering->ours->touches.count;
    const Touch *barrier = NULL, *atomic = NULL;

    for (u32 step = 0; step < count; step++) {
        const u32 i = forwards ? step : count - 1 - step;
        Touch *touch = &ordering->ours->touches.at[i];
        if (is_fence(touch)) {
            barrier = touch->order & order && atomic ? atomic : barrier;
        } else if (is_atomic(touch) && ordering->matches[i] != NOWHERE) {
            atomic = (forwards ? touch->loads : touch->stores) ? touch : atomic;
            barrier = touch->order & order && atomic ? atomic : barrier;
        } else if (barrier && is_shared_plain_access(ordering, touch) && crosses(ordering, touch, barrier, forwards)) {
            return true;
        }
    }
    return false;
}

bool order_differs(Search *search)
{
    AccessLog *ours = &search->sides[0]->log;
    const AccessLog *theirs = &search->sides[1]->log;

    if (!ours->touches.count || ours->overflowed || theirs->overflowed)
        return false;
    Ordering ordering = {search, ours, theirs, .uses.line_size = sizeof(WordUse)};
    ordering.matches = NEW(&ordering.arena, u32, ours->touches.count);
    ordering.is_used = NEW(&ordering.arena, bool, theirs->touches.count);
    EACH(touch, theirs->touches)
        ordering.marks_any |= is_ordered(touch);

    const bool differs = loses_an_access(&ordering) || repeats_an_access(&ordering) ||
                         crosses_a_barrier(&ordering, ORDER_ACQUIRE) || crosses_a_barrier(&ordering, ORDER_RELEASE);
    arena_free(&ordering.uses.arena);
    arena_free(&ordering.arena);
    ordering.doubt.needs_values = true;
    return differs || (ordering.doubt.kind && found(search, ordering.doubt));
}
