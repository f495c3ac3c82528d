/* A function or shader runs as one wave, so the others that its barriers are for are not seen. Each access must then
 * stay between the same two barriers. */
#include "isa/mir/query.h"
#include "sim/hazards/order.h"

static const WaveHistory *wave_of(const LaneIndex *index, const History *history)
{
    return &history->waves[index->wave];
}

/* Barriers with no access between them do the work of one. */
static u32 count_needed_barriers(const WaveHistory *own)
{
    bool has_accessed = false;
    u32 count = 0;

    EACH(deed, own->deeds) {
        count += deed->kind == DEED_BARRIER && has_accessed;
        if (deed->kind != DEED_MARK && !deed->is_inert)
            has_accessed = deed->kind != DEED_BARRIER;
    }
    return count;
}

static Finding dropped_barrier(Arena *arena, const LaneIndex *index)
{
    const u32 needed = count_needed_barriers(wave_of(index, index->original));
    const u32 passed = wave_of(index, index->changed)->barriers.count;

    if (passed >= needed)
        return (Finding){RULE_NONE};
    return (Finding){RULE_RACE, "a barrier is dropped", last_instruction(index->changed->side->program->function),
                     .message =
                         arena_printf(arena, "the original passes %u barrier%s between accesses, and the new code %u",
                                      needed, needed == 1 ? "" : "s", passed)};
}

static bool is_mentioned_in_phase(const Mentions *mentions, const WaveHistory *own, Subject subject, u32 phase)
{
    const Moment start = phase ? own->barriers.at[phase - 1] : 0;
    const Moment end = phase < own->barriers.count ? own->barriers.at[phase] : NEVER;

    return mention_after(mentions, subject, start) < end;
}

static u32 phase_of(const WaveHistory *own, Moment moment)
{
    u32 low = 0, high = own->barriers.count;

    while (low < high) {
        const u32 middle = low + (high - low) / 2;
        if (own->barriers.at[middle] < moment)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The new code's access to the subject in the nearest phase on either side, if the original has none there. */
static Moment stray_access(const LaneIndex *index, Subject subject, u32 phase)
{
    const WaveHistory *ours = wave_of(index, index->original), *theirs = wave_of(index, index->changed);
    const Moment start = phase ? theirs->barriers.at[phase - 1] : 0;
    const Moment nearest[] = {mention_before(&index->theirs, subject, start),
                              mention_after(&index->theirs, subject, start)};

    for (u32 i = 0; i < COUNT(nearest); i++)
        if (nearest[i] != NEVER && !is_mentioned_in_phase(&index->ours, ours, subject, phase_of(theirs, nearest[i])))
            return nearest[i];
    return NEVER;
}

static Finding moved_access(Arena *arena, const LaneIndex *index)
{
    const WaveHistory *ours = wave_of(index, index->original), *theirs = wave_of(index, index->changed);

    EACH(mention, index->ours) {
        const Deed *deed = &ours->deeds.at[mention->moment];
        const u32 phase = phase_of(ours, mention->moment);
        if (deed->kind != DEED_ACCESS || deed->is_inert ||
            is_mentioned_in_phase(&index->theirs, theirs, mention->subject, phase))
            continue;
        const Moment stray = stray_access(index, mention->subject, phase);
        if (stray == NEVER)
            continue;
        const bool is_late = phase_of(theirs, stray) > phase;
        const Moment barrier = theirs->barriers.at[is_late ? phase : phase - 1];
        return (Finding){
            RULE_RACE, "an access has crossed a barrier", deed_inst(index->changed, &theirs->deeds.at[stray]),
            .message =
                arena_printf(arena, "%s belongs %s %s", deed_text(arena, index->changed, index->wave, stray),
                             is_late ? "before" : "after", deed_text(arena, index->changed, index->wave, barrier))};
    }
    return (Finding){RULE_NONE};
}

Finding lost_barrier(Arena *arena, const LaneIndex *index)
{
    const Function *function = index->original->side->program->function;
    const u32 barriers = wave_of(index, index->original)->barriers.count;

    if (function_is_kernel(function) || narrowest_scope(function) > SCOPE_WORKGROUP)
        return (Finding){RULE_NONE};
    if (wave_of(index, index->original)->signal && !wave_of(index, index->changed)->signal)
        return (Finding){RULE_RACE, "a barrier's signal is dropped",
                         last_instruction(index->changed->side->program->function),
                         .message = "the original ends with a barrier signalled, and the new code does not"};
    if (!barriers)
        return (Finding){RULE_NONE};
    if (wave_of(index, index->changed)->barriers.count != barriers)
        return dropped_barrier(arena, index);
    return takes_noalias_pointers(function) ? (Finding){RULE_NONE} : moved_access(arena, index);
}
