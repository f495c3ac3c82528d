#include "sim/verify/series.h"

enum {
    LEAST_VARIETY = 3,    /* probes that differ from the commonest value */
    VARIETY_PER_MISS = 8, /* a twin may differ where the fault showed and did no harm */
    HALF_BITS = 16,
};

SeriesLog series_log(Arena *arena, const Program *program)
{
    return (SeriesLog){arena, NEW(arena, SeriesRange, program->sources.count)};
}

static void note_word(const SeriesLog *log, const Wave *wave, const ObservedWord *word, Series *series)
{
    for (u32 i = 0; i < LANES_PER_TRIAL; i++) {
        const u32 lane = log->lanes[i];
        if (word->place.is_row && !(wave_exec(wave) >> lane & 1))
            continue;
        const u32 value = wave_word(wave, word->place, lane) & word->valid;
        if (log->first_probe == PROBES) {
            series->failing = value;
            series->has_failing = true;
        } else {
            series->at[log->first_probe + i] = value;
            series->known |= 1ULL << (log->first_probe + i);
        }
    }
}

static void note_results(void *context, const Wave *wave, const Step *retire)
{
    SeriesLog *log = context;
    const Event *event = retire->event;
    SeriesRange *range = &log->ranges[retire->serial];

    log->overflowed |= !range->count && log->series.count + event->words.count > MOST_SERIES;
    if (wave->index != log->wave || log->overflowed)
        return;
    if (!range->count) {
        *range = (SeriesRange){log->series.count, event->words.count};
        EACH(word, event->words)
            PUSH(log->arena, log->series, {.valid = word->is_lane_bit ? 0 : word->valid});
    }
    for (u32 i = 0; i < MIN(range->count, event->words.count); i++)
        note_word(log, wave, &event->words.at[i], &log->series.at[range->first + i]);
}

Observer series_observer(SeriesLog *log) { return (Observer){log, .instruction = note_results}; }

static u32 variety_of(const Series *series)
{
    u32 commonest = 0;

    EACH_BIT(probe, series->known) {
        u32 same = 0;
        EACH_BIT(other, series->known)
            same += series->at[other] == series->at[probe];
        commonest = MAX(commonest, same);
    }
    return (u32)__builtin_popcountll(series->known) - commonest;
}

static bool is_twin(const Series *ours, const Series *theirs, u32 shift, u32 most_misses)
{
    u32 misses = (u32)__builtin_popcountll(ours->known & ~theirs->known);

    EACH_BIT(probe, ours->known & theirs->known) {
        misses += (theirs->at[probe] >> shift & ours->valid) != ours->at[probe];
        if (misses > most_misses)
            break;
    }
    return misses <= most_misses;
}

static Fate fate_of_word(const Series *ours, const SeriesLog *changed)
{
    const u32 variety = variety_of(ours), last_shift = ours->valid >> HALF_BITS ? 0 : HALF_BITS;
    bool has_twin = false;

    if (!ours->has_failing)
        return FATE_KEPT;
    if (ours->valid <= 1)
        return FATE_LOST;
    EACH(theirs, changed->series) {
        for (u32 shift = 0; shift <= last_shift; shift += HALF_BITS) {
            if (!is_twin(ours, theirs, shift, variety / VARIETY_PER_MISS))
                continue;
            if (theirs->has_failing && (theirs->failing >> shift & ours->valid) == ours->failing)
                return FATE_KEPT;
            has_twin = true;
        }
    }
    return has_twin && variety >= LEAST_VARIETY ? FATE_BROKEN : FATE_LOST;
}

Fate fate_of(const SeriesLog *original, u32 serial, const SeriesLog *changed)
{
    const SeriesRange range = original->ranges[serial];
    Fate worst = range.count ? FATE_KEPT : FATE_LOST;

    for (u32 i = 0; i < range.count; i++) {
        const Fate fate = fate_of_word(&original->series.at[range.first + i], changed);
        worst = MAX(worst, fate);
    }
    return worst;
}

bool series_varies(const SeriesLog *log, u32 serial)
{
    const SeriesRange range = log->ranges[serial];

    for (u32 i = 0; i < range.count; i++)
        if (variety_of(&log->series.at[range.first + i]) >= LEAST_VARIETY)
            return true;
    return false;
}
