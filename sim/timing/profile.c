#include "sim/timing/profile.h"

#include "isa/mir/query.h"

#include <stdlib.h>

static int compare_numbers(u64 a, u64 b) { return (a > b) - (a < b); }

static int hottest_first(const void *a, const void *b)
{
    const Charge *first = a, *second = b;

    return compare_numbers(second->cycles.total, first->cycles.total)
               ?: compare_numbers(first->source.inst->line, second->source.inst->line);
}

static Charges sorted(Charges charges)
{
    if (charges.count)
        qsort(charges.at, charges.count, sizeof *charges.at, hottest_first);
    return charges;
}

static void add_charge(Charge *sum, const Charge *more)
{
    sum->executed = MAX(sum->executed, more->executed);
    sum->cycles.total += more->cycles.total;
    for (Spent kind = 0; kind < SPENT_KINDS; kind++)
        sum->cycles.spent[kind] += more->cycles.spent[kind];
    sum->cache_lines += more->cache_lines;
    sum->bank_conflicts += more->bank_conflicts;
}

typedef struct {
    Arena *arena;
    Names places; /* in `sums` */
    Charges sums;
} Grouping;

static void add_to_group(Grouping *grouping, const char *key, Charge charge)
{
    const u32 *place = names_get(&grouping->places, key);

    if (place && grouping->sums.at) {
        add_charge(&grouping->sums.at[*place], &charge);
        return;
    }
    names_add(grouping->arena, &grouping->places, key, strlen(key),
              arena_copy(grouping->arena, &grouping->sums.count, sizeof *place));
    PUSH(grouping->arena, grouping->sums, charge);
}

Charges profile_by_instruction(const Profile *profile)
{
    Charges ran = {0};

    EACH(charge, profile->instructions)
        if (charge->executed && charge->source.inst)
            PUSH(profile->arena, ran, *charge);
    return sorted(ran);
}

Charges profile_by_line(const Profile *profile)
{
    const Charges ran = profile_by_instruction(profile);
    Grouping grouping = {profile->arena};

    EACH(charge, ran)
        add_to_group(&grouping, arena_printf(profile->arena, "%u", charge->source.inst->line), *charge);
    return sorted(grouping.sums);
}

Charges profile_by_source(const Profile *profile)
{
    const Charges ran = profile_by_instruction(profile);
    Grouping grouping = {profile->arena};

    EACH(charge, ran) {
        const SourcePlace place = source_place(profile->arena, charge->source.function, charge->source.inst);
        charge->place = place;
        if (place.line)
            add_to_group(&grouping, arena_printf(profile->arena, "%s:%u", place.file, place.line), *charge);
    }
    return sorted(grouping.sums);
}

typedef struct {
    u32 block;
    Indexes successors; /* those still to visit */
} Visit;

/* A header is the target of an edge that a depth-first walk finds leading back. */
static const bool *find_headers(Arena *arena, const Function *function)
{
    enum { UNSEEN, OPEN, DONE };
    bool *is_header = NEW(arena, bool, function->blocks.count);
    u8 *state = NEW(arena, u8, function->blocks.count);
    VEC(Visit) path = {0};

    PUSH(arena, path, {0, block_successors(arena, function, function->blocks.at[0])});
    state[0] = OPEN;
    while (path.count) {
        Visit *visit = &LAST(path);
        if (!visit->successors.count) {
            state[visit->block] = DONE;
            path.count--;
            continue;
        }
        const u32 next = visit->successors.at[--visit->successors.count];
        is_header[next] |= state[next] == OPEN;
        if (state[next] != UNSEEN)
            continue;
        state[next] = OPEN;
        PUSH(arena, path, {next, block_successors(arena, function, function->blocks.at[next])});
    }
    return is_header;
}

LoopCounts profile_loops(const Profile *profile, const Function *function)
{
    LoopCounts loops = {0};

    if (!function->blocks.count || !profile->waves)
        return loops;
    const bool *is_header = find_headers(profile->arena, function);
    u64 *executed = NEW(profile->arena, u64, function->blocks.count);
    EACH(charge, profile->instructions) {
        if (charge->source.function != function || !charge->source.inst)
            continue;
        u64 *most = &executed[charge->source.inst->block->index];
        *most = MAX(*most, charge->executed);
    }
    EACH(block, function->blocks)
        if (is_header[(*block)->index])
            PUSH(profile->arena, loops, {*block, (double)executed[(*block)->index] / (double)profile->waves});
    return loops;
}
