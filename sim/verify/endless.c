#include "sim/verify/endless.h"

enum {
    FIRST_LOOK = 8, /* instructions, beyond the program's length */
    LOOK_GROWTH = 4,
    MOST_VISITS = 12, /* to the jump, in one look */
};

/* What grows while the state repeats. */
typedef struct {
    u64 steps, work;
    u32 values, records[EVENT_KINDS];
} Counts;

typedef VEC(u8) Bytes;

struct Vigil {
    Side *side;
    Coverage *coverage;
    InputFlow *flow;

    /* Where the present look began. `jump` is NULL between looks. */
    const Step *jump, *target;
    u32 entered;
    u32 *file;
    u64 last_step;
    u32 visits;

    /* The rest is dearer to compare, and is noted only once the registers have repeated. */
    bool has_rest;
    Bytes lines, taints, stored_taints;
    Indexes site_runs;
    Counts counts;
};

Vigil *vigil_new(Side *side, Coverage *coverage, InputFlow *flow)
{
    if (!side->program->has_loops || side->callees)
        return NULL;
    Vigil *vigil = NEW(&side->arena, Vigil, 1);
    *vigil =
        (Vigil){side, coverage, flow, .file = arena_reserve(&side->arena, side->program->slot_count * sizeof(u32))};
    return vigil;
}

static bool is_traced(const Vigil *vigil) { return vigil->side->follower.context == vigil->flow; }

static void sleep_until(Vigil *vigil, Wave *wave, u64 steps)
{
    vigil->jump = NULL;
    wave->step_limit = MIN(steps, vigil->side->step_limit);
}

void vigil_start(Vigil *vigil)
{
    const Side *side = vigil->side;

    if (side->setup->wave_count == 1 && (!side->follower.step || is_traced(vigil)))
        sleep_until(vigil, side->waves[0], FIRST_LOOK + side->program->sources.count);
}

static size_t file_bytes(const Wave *wave) { return wave->program->slot_count * sizeof *wave->file; }

static void begin_look(Vigil *vigil, Wave *wave, const Step *jump, const Step *target)
{
    vigil->jump = jump;
    vigil->target = target;
    vigil->entered = wave->entered;
    vigil->last_step = LOOK_GROWTH * wave->steps;
    vigil->visits = 0;
    vigil->has_rest = false;
    memcpy(vigil->file, wave->file, file_bytes(wave));
    wave->step_limit = 0;
}

static Counts counts_now(const Vigil *vigil, const Wave *wave)
{
    const Shown *shown = &vigil->side->shown[0];
    Counts counts = {wave->steps, vigil->coverage->work, shown->values.count};

    for (u32 kind = 0; kind < EVENT_KINDS; kind++)
        counts.records[kind] = shown->records[kind].count;
    return counts;
}

static u64 periods_within(u64 limit, u64 before, u64 now)
{
    return now == before ? UINT64_MAX : (limit - MIN(now, limit)) / (now - before);
}

static void skip_periods(Vigil *vigil, Wave *wave)
{
    const Counts before = vigil->counts, now = counts_now(vigil, wave);
    Shown *shown = &vigil->side->shown[0];
    u64 periods = MIN(periods_within(vigil->side->step_limit, before.steps, now.steps),
                      periods_within(MOST_OBSERVED_VALUES, before.values, now.values));

    for (u32 kind = 0; kind < EVENT_KINDS; kind++)
        periods = MIN(periods, periods_within(MOST_OBSERVED_WORDS, before.records[kind], now.records[kind]));
    wave->steps += periods * (now.steps - before.steps);
    vigil->coverage->work += periods * (now.work - before.work);
    shown->skipped_values = (u32)periods * (now.values - before.values);
    for (u32 kind = 0; kind < EVENT_KINDS; kind++)
        shown->skipped_records[kind] = (u32)periods * (now.records[kind] - before.records[kind]);
    for (u32 i = 0; i < vigil->site_runs.count; i++) {
        ComparisonSite *site = &vigil->flow->sites.at[i];
        site->runs += (u32)periods * (site->runs - vigil->site_runs.at[i]);
        site->most_runs = MAX(site->most_runs, site->runs);
    }
}

/* Notes them for the next time. */
static bool bytes_repeat(Arena *arena, Bytes *noted, const void *bytes, size_t size)
{
    if (noted->count == size && (!size || !memcmp(noted->at, bytes, size)))
        return true;
    if (size > noted->capacity)
        *noted = (Bytes){arena_reserve(arena, 2 * size), .capacity = (u32)(2 * size)};
    if (size)
        memcpy(noted->at, bytes, size);
    noted->count = (u32)size;
    return false;
}

static bool flow_repeats(Vigil *vigil, const Wave *wave)
{
    const InputFlow *flow = vigil->flow;
    Arena *arena = &vigil->side->arena;
    const bool taints = bytes_repeat(arena, &vigil->taints, flow->taints.at,
                                     wave->program->slot_numbers.count * sizeof(Taint)),
               stored_taints = bytes_repeat(arena, &vigil->stored_taints, flow->stored, sizeof flow->stored);

    return taints && stored_taints && vigil->site_runs.count == flow->sites.count;
}

static void note_counts(Vigil *vigil, const Wave *wave)
{
    vigil->has_rest = true;
    vigil->counts = counts_now(vigil, wave);
    vigil->site_runs.count = 0;
    if (is_traced(vigil))
        EACH(site, vigil->flow->sites)
            PUSH(&vigil->side->arena, vigil->site_runs, site->runs);
}

static bool rest_repeats(Vigil *vigil, const Wave *wave)
{
    Side *side = vigil->side;
    const LineTable *table = &side->memory.lines;

    sparse_settle(&side->memory);
    const bool memory = bytes_repeat(&side->arena, &vigil->lines, table->lines, table->count * sizeof(Line)),
               flow = !is_traced(vigil) || flow_repeats(vigil, wave);
    if (vigil->has_rest && memory && flow)
        return true;
    note_counts(vigil, wave);
    return false;
}

bool vigil_extend(Vigil *vigil, Wave *wave, const Step *jump, const Step *target)
{
    if (wave->steps > vigil->side->step_limit)
        return false;
    /* The file does not hold the state of a call, or of a block move. */
    if (!target || wave->calls.activations.count)
        return true;
    if (!vigil->jump) {
        begin_look(vigil, wave, jump, target);
        return true;
    }
    const bool is_back = jump == vigil->jump && target == vigil->target && wave->entered == vigil->entered;
    vigil->visits += is_back;
    if (is_back && !memcmp(vigil->file, wave->file, file_bytes(wave)) && rest_repeats(vigil, wave)) {
        skip_periods(vigil, wave);
        sleep_until(vigil, wave, UINT64_MAX);
    } else if (vigil->visits == MOST_VISITS || wave->steps > vigil->last_step) {
        sleep_until(vigil, wave, wave->steps * LOOK_GROWTH);
    }
    return true;
}
