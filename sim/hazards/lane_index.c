#include "sim/hazards/lane_index.h"

#include <stdlib.h>

/* In the top bits of a subject. Below them, an access has the number of its word. */
typedef enum {
    SUBJECT_GLOBAL_LOAD,
    SUBJECT_GLOBAL_STORE,
    SUBJECT_LDS_LOAD,
    SUBJECT_LDS_STORE,
    SUBJECT_BARRIER,
    SUBJECT_CALL,
    SUBJECT_START_OR_END,
} SubjectKind;

enum { SUBJECT_KIND_SHIFT = 61 };

static u64 word_number(u64 address) { return (address & low_bits(SUBJECT_KIND_SHIFT)) / sizeof(u32); }

Subject first_subject(const History *history, const Deed *deed, u32 lane, bool as_store)
{
    if (deed->kind == DEED_BARRIER)
        return (Subject)SUBJECT_BARRIER << SUBJECT_KIND_SHIFT;
    if (deed->kind == DEED_OUTSIDE)
        return (Subject)(deed->serial ? SUBJECT_CALL : SUBJECT_START_OR_END) << SUBJECT_KIND_SHIFT;
    const SubjectKind kind = (deed->space == MEMORY_LDS ? SUBJECT_LDS_LOAD : SUBJECT_GLOBAL_LOAD) + as_store;
    return (Subject)kind << SUBJECT_KIND_SHIFT | word_number(deed_address(history, deed, lane));
}

u32 subject_count(const History *history, const Deed *deed, u32 lane)
{
    if (deed->kind != DEED_ACCESS)
        return 1;
    return words_for(((u32)(deed_address(history, deed, lane) % sizeof(u32)) + deed->bytes) * 8);
}

static bool precedes(Mention a, Mention b)
{
    return a.subject != b.subject ? a.subject < b.subject : a.moment < b.moment;
}

static int compare_mentions(const void *a, const void *b)
{
    return precedes(*(const Mention *)b, *(const Mention *)a) - precedes(*(const Mention *)a, *(const Mention *)b);
}

static void add_mentions(Arena *arena, Mentions *mentions, Subject first, u32 count, Moment moment)
{
    for (u32 i = 0; i < count; i++)
        PUSH(arena, *mentions, {first + i, moment});
}

static Mentions list_mentions(Arena *arena, const History *history, u32 wave, u32 lane)
{
    const u32 deeds = history->waves[wave].deeds.count;
    Mentions mentions = {NEW(arena, Mention, deeds), .capacity = deeds};

    for (Moment moment = 0; moment < deeds; moment++) {
        const Deed *deed = &history->waves[wave].deeds.at[moment];
        if (deed->kind == DEED_MARK || !(deed->lanes >> lane & 1))
            continue;
        const u32 count = subject_count(history, deed, lane);
        if (deed->loads)
            add_mentions(arena, &mentions, first_subject(history, deed, lane, false), count, moment);
        if (deed->stores && deed->kind == DEED_ACCESS)
            add_mentions(arena, &mentions, first_subject(history, deed, lane, true), count, moment);
    }
    qsort(mentions.at, mentions.count, sizeof(Mention), compare_mentions);
    return mentions;
}

/* The place of the first that does not precede it. */
static u32 place_of(const Mentions *mentions, Mention wanted)
{
    u32 low = 0, high = mentions->count;

    while (low < high) {
        const u32 middle = low + (high - low) / 2;
        if (precedes(mentions->at[middle], wanted))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void list_atomics(Arena *arena, const History *history, u32 wave, const Mentions *mentions, Extent run,
                         Indexes *places)
{
    places->count = 0;
    for (u32 place = run.start; place < run.end; place++)
        if (history->waves[wave].deeds.at[mentions->at[place].moment].is_atomic)
            PUSH(arena, *places, place);
}

/* Where an atomic has become a loop, only its last round is sure to have done the work. */
static void pair_atomics(LaneIndex *index, const Indexes *ours, const Indexes *theirs)
{
    if (ours->count == theirs->count)
        for (u32 i = 0; i < ours->count; i++)
            index->twins[ours->at[i]] = index->theirs.at[theirs->at[i]].moment;
    else if (ours->count && ours->count < theirs->count)
        index->twins[LAST(*ours)] = index->theirs.at[LAST(*theirs)].moment;
}

/* The new code's accesses count whatever their memory operands say, as long as there are as many. */
static void pair_mentions(Arena *arena, LaneIndex *index)
{
    Indexes our_atomics = {0}, their_atomics = {0};

    for (Extent ours = {0}; ours.end < index->ours.count;) {
        const Subject subject = index->ours.at[ours.end].subject;
        const Extent theirs = {place_of(&index->theirs, (Mention){subject, 0}),
                               place_of(&index->theirs, (Mention){subject, NEVER})};
        ours = (Extent){ours.end, place_of(&index->ours, (Mention){subject, NEVER})};
        list_atomics(arena, index->original, index->wave, &index->ours, ours, &our_atomics);
        list_atomics(arena, index->changed, index->wave, &index->theirs, theirs, &their_atomics);

        const bool has_as_many = ours.end - ours.start == theirs.end - theirs.start;
        const bool goes_by_atomics = our_atomics.count && their_atomics.count >= our_atomics.count;
        for (u32 i = 0; i < ours.end - ours.start; i++)
            index->twins[ours.start + i] =
                has_as_many && !goes_by_atomics ? index->theirs.at[theirs.start + i].moment : NEVER;
        pair_atomics(index, &our_atomics, &their_atomics);
    }
}

LaneIndex lane_index_new(Arena *arena, const History *original, const History *changed, u32 wave, u32 lane)
{
    LaneIndex index = {original,
                       changed,
                       wave,
                       lane,
                       list_mentions(arena, original, wave, lane),
                       list_mentions(arena, changed, wave, lane)};

    index.twins = NEW(arena, Moment, index.ours.count);
    pair_mentions(arena, &index);
    return index;
}

Moment twin_of(const LaneIndex *index, Moment moment, bool as_store)
{
    const Deed *deed = &index->original->waves[index->wave].deeds.at[moment];
    return index
        ->twins[place_of(&index->ours, (Mention){first_subject(index->original, deed, index->lane, as_store), moment})];
}

Moment mention_after(const Mentions *mentions, Subject subject, Moment moment)
{
    const u32 place = place_of(mentions, (Mention){subject, moment + 1});
    return place < mentions->count && mentions->at[place].subject == subject ? mentions->at[place].moment : NEVER;
}

Moment mention_before(const Mentions *mentions, Subject subject, Moment moment)
{
    const u32 place = place_of(mentions, (Mention){subject, moment});
    return place && mentions->at[place - 1].subject == subject ? mentions->at[place - 1].moment : NEVER;
}
