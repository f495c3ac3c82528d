#include "sim/verify/synchronisation.h"

#include "isa/mir/query.h"
#include "sim/hazards/order.h"
#include "sim/hazards/races.h"
#include "sim/verify/comparison.h"
#include "sim/verify/pairing.h"

enum {
    SIDES = 2,
    WORK_SHARE = 24,        /* one part in so many of the trials' work is run again */
    MOST_NOVEL_TRIALS = 12, /* beyond that share, for new code that they reach or for more waves */
    NOVEL_WORK_SHARE = 4,   /* of the budget */
};

struct SyncCheck {
    Arena arena;
    SyncProgram programs[SIDES];
    History histories[SIDES];
    bool checks_order; /* as well as races */
    Side *sides[SIDES];

    /* Of the trials that have been checked. */
    u64 work;
    u32 novel_trials, most_waves;
    u32 covered[2]; /* by the last with one wave, and by the last with more */
};

SyncCheck *sync_check_new(const Program *original, const Program *changed, Owed owed)
{
    if (!program_may_synchronise(original, owed.original))
        return NULL;
    Arena arena = {0};
    SyncCheck *check = NEW(&arena, SyncCheck, 1);

    check->arena = arena;
    sync_programs(&check->arena, (const Program *[]){original, changed}, owed, check->programs);
    check->checks_order = (check->programs[0].has_requests && check->programs[0].model) ||
                          (original->has_barriers && !function_is_kernel(original->function));
    if (check->checks_order || original->has_barriers)
        return check;
    sync_check_free(check);
    return NULL;
}

void sync_check_free(SyncCheck *check)
{
    if (!check)
        return;
    for (u32 i = 0; i < SIDES; i++) {
        side_free(check->sides[i]);
        history_free(&check->histories[i]);
    }
    Arena arena = check->arena;
    arena_free(&arena);
}

static bool may_race(const SyncCheck *check, u32 waves)
{
    return waves > 1 && check->programs[0].program->has_barriers;
}

static Finding compare_histories(const SyncCheck *check, u32 choice, Arena *arena)
{
    const History *original = &check->histories[0], *changed = &check->histories[1];
    Finding finding = {RULE_NONE};

    if (may_race(check, original->wave_count))
        finding = new_race(arena, original, changed);
    if (!finding.rule && check->checks_order && original->wave_count == changed->wave_count)
        finding = lost_ordering(arena, original, changed, choice);
    return finding;
}

static u32 covered_by(const Comparison *c) { return coverage_count(&c->coverage[0]) + coverage_count(&c->coverage[1]); }

static bool is_worth_checking(SyncCheck *check, const Comparison *c)
{
    const u32 waves = c->setup.wave_count;

    if (!check->checks_order && !may_race(check, waves))
        return false;
    /* A kernel with barriers shows more with several waves. */
    const bool is_weak = c->setup.domain.runs_whole_group && waves < check->most_waves && waves == 1;
    if (!is_weak && (check->work + c->original_work) * WORK_SHARE <= c->work)
        return true;
    if (check->novel_trials == MOST_NOVEL_TRIALS)
        return false;
    const bool has_more_waves = MIN(waves, 2U) > check->most_waves;
    const bool is_affordable = check->work * NOVEL_WORK_SHARE < work_budget(c);
    const bool is_novel =
        has_more_waves || (is_affordable && (waves > check->most_waves || covered_by(c) > check->covered[waves > 1]));
    check->novel_trials += is_novel;
    return is_novel;
}

static bool record_side(SyncCheck *check, Comparison *c, u32 index)
{
    const Side *plain = index ? c->changed : c->original;
    History *history = &check->histories[index];

    if (!check->sides[index]) {
        Observers observers = {0};
        observers_add(&observers, history_observer(history));
        check->sides[index] = new_side(c, index ? RUN_NEW : RUN_ORIGINAL, &observers);
    }
    Side *side = check->sides[index];
    history_reset(history, &check->programs[index], c->setup.wave_count);
    side->step_limit = plain->step_limit;
    side_run(side);
    if (side->stopped || side->trapped)
        return false;
    history_close(history);
    return true;
}

/* Races of the original's own are told apart byte by byte, so they void nothing here. */
static bool original_is_defined(Comparison *c)
{
    const Shadow *shadow = run_shadow(c, TO_THE_END);
    return (!shadow->voided || shadow->voided == EXCUSE_race) && !shadow->is_steered;
}

/* Where a race of the original's has made the values differ, the new code may still have another. */
Judgement sync_check_trial(SyncCheck *check, Comparison *c, const Outcome *outcome, Arena *arena)
{
    const bool has_raced =
        outcome->result == TRIAL_VOID && outcome->excuse == EXCUSE_race && may_race(check, c->setup.wave_count);

    if (!(outcome_counts(outcome) || has_raced) || c->original->trapped || !is_worth_checking(check, c))
        return (Judgement){VERDICT_MATCH};
    check->work += 2 * c->original_work;
    if (!record_side(check, c, 0) || !record_side(check, c, 1))
        return (Judgement){VERDICT_MATCH};

    const Finding finding = has_raced ? new_race(arena, &check->histories[0], &check->histories[1])
                                      : compare_histories(check, (u32)scramble(c->setup.trial->round), arena);
    if (finding.rule)
        return original_is_defined(c) ? judge_finding(arena, c->setup.changed, finding) : (Judgement){VERDICT_MATCH};
    check->most_waves = MAX(check->most_waves, c->setup.wave_count);
    check->covered[c->setup.wave_count > 1] = covered_by(c);
    return (Judgement){VERDICT_MATCH};
}

static bool has_other_barriers(const Comparison *c)
{
    for (u32 i = 0; i < c->setup.wave_count; i++)
        if (c->original->waves[i]->barriers != c->changed->waves[i]->barriers)
            return true;
    return false;
}

bool race_may_explain_difference(SyncCheck *check, Comparison *c)
{
    Arena scratch = {0};
    bool has_race = false;

    if (c->setup.wave_count == 1 || c->changed->stopped || !has_other_barriers(c) || !record_side(check, c, 0))
        return false;
    const Races races = find_races(&scratch, &check->histories[0]);
    EACH(race, races)
        has_race |= race->flaw == FLAW_UNORDERED && !race->both_store;
    arena_free(&scratch);
    return has_race;
}

static bool record_group(SyncCheck *check, u32 index, Grid grid, u64 group)
{
    const Program *program = check->programs[index].program;
    History *history = &check->histories[index];
    Arena scratch = {0};

    history_reset(history, &check->programs[index],
                  target_waves_for(program->function->target, block_items(&grid.geometry)));
    grid.observers = (Observers){0};
    observers_add(&grid.observers, history_observer(history));
    grid.runs_one_group = true;
    grid.only_group = group;
    const bool has_ended = !grid_run(&scratch, program, &grid).error;
    arena_free(&scratch);
    if (has_ended)
        history_close(history);
    return has_ended;
}

/* The first, the last and one between them: edges of the grid take paths of their own. */
Judgement sync_check_launch(SyncCheck *check, const Grid grids[2], Arena *arena)
{
    const u32 *size = grids[0].geometry.grid;
    const u64 last = (u64)size[0] * size[1] * size[2] - 1, groups[] = {0, last / 2, last};

    for (u32 i = 0; i < COUNT(groups); i++) {
        if (i && groups[i] == groups[i - 1])
            continue;
        if (!record_group(check, 0, grids[0], groups[i]) || !record_group(check, 1, grids[1], groups[i]))
            continue;
        const Finding finding = compare_histories(check, (u32)scramble(i + 1), arena);
        if (finding.rule)
            return judge_finding(arena, check->programs[1].program->function, finding);
    }
    return (Judgement){VERDICT_MATCH};
}
