/* The trial loop: takes trials from their sources until one fails or the evidence suffices. */
#include "isa/mir/query.h"
#include "sim/lower/program.h"
#include "sim/verify/endless.h"
#include "sim/verify/evidence.h"
#include "sim/verify/pairing.h"
#include "sim/verify/synchronisation.h"

const char *verdict_name(Verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {"match",       "mismatch",     "illegal",
                                                     "unsupported", "inconclusive", "crash"};
    return names[verdict];
}

static void lower_both(Comparison *c, const Function *original, const Function *changed)
{
    Arena scratch = {0};
    Layout layouts[2];

    pair_layouts(&scratch, original, changed, layouts);
    c->programs[0] = lower_function(original, &layouts[0]);
    trace_origins(c->programs[0], &c->origins);
    if (changed) {
        c->programs[1] = lower_function(changed, &layouts[1]);
        share_input_alignment(c->programs[1], c->programs[0]);
    }
    arena_free(&scratch);
}

static Side *covered_side(Comparison *c, RunKind kind, u32 index)
{
    Observers observers = {0};

    c->coverage[index] = coverage_new(&c->arena, c->programs[index]);
    observers_add(&observers, coverage_observer(&c->coverage[index]));
    Side *side = new_side(c, kind, &observers);
    side->moves_in_bulk = true;
    side->vigil = vigil_new(side, &c->coverage[index], &c->flow);
    return side;
}

Comparison *comparison_new(const Function *original, const Function *changed, VerifyOptions options)
{
    Arena arena = {0};
    Comparison *c = NEW(&arena, Comparison, 1);
    Setup *setup = &c->setup;

    c->arena = arena;
    c->options = options;
    c->given = given_empty();
    lower_both(c, original, changed);
    setup->original = original;
    setup->changed = changed;
    setup->reference = c->programs[0];
    setup->program = c->programs[changed != NULL];
    setup->origins = &c->origins;
    domain_init(&c->arena, &setup->domain, original, options.inputs_as_for ? options.inputs_as_for : changed,
                options.seed);
    setup_init(&c->arena, setup);
    c->original = covered_side(c, RUN_ORIGINAL, 0);
    if (!changed)
        return c;
    c->changed = covered_side(c, RUN_NEW, 1);
    c->changes = find_changes(&c->arena, setup->reference, setup->program);
    c->flow = (InputFlow){.setup = setup, .change_bits = c->changes.bits};
    c->may_have_new_poison = has_binding_freedoms(setup->program);
    c->sync = sync_check_new(setup->reference, setup->program, options.owed);
    return c;
}

/* All but the original's plain one, and the one that is watched. */
static void free_aides(Comparison *c)
{
    side_free(c->drawn);
    shadow_free(c->thawed);
    shadow_free(c->new_shadow);
    shadow_free(c->shadow);
    side_free(c->changed);
    c->drawn = c->changed = NULL;
    c->thawed = c->new_shadow = c->shadow = NULL;
}

void comparison_free(Comparison *c)
{
    sync_check_free(c->sync);
    side_free(c->watched);
    free_aides(c);
    arena_free(&c->doubts.arena);
    flow_free(&c->flow);
    arena_free(&c->given.lines.arena);
    side_free(c->original);
    program_free(c->programs[1]);
    program_free(c->programs[0]);
    Arena arena = c->arena;
    arena_free(&arena);
}

static void keep_sample(Comparison *c, const Trial *trial)
{
    c->samples[c->sample_count] = *trial;
    c->samples[c->sample_count++].is_traced = false;
    c->sample_steps = MAX(c->sample_steps, c->original->steps);
}

static Judgement stopped_by(Arena *arena, const Side *side)
{
    const Obstacle obstacle = {side->stopped->why, program_source(side->program, side->stopped->at).inst};
    return judge_obstacle(arena, obstacle, side->is_original);
}

static Judgement run_trials(Comparison *c, TrialSource *source, Evidence *evidence, Arena *arena)
{
    for (;;) {
        const Trial *trial = source->next(source);
        if (!trial || evidence_suffices(evidence, c, trial))
            return evidence_conclude(evidence, c, arena);

        Outcome outcome = run_both(c, trial);
        if (outcome.result == TRIAL_UNSUPPORTED)
            return stopped_by(arena, outcome.stop == WAVE_UNSUPPORTED ? c->original : c->changed);
        if (outcome.result == TRIAL_FAILS) {
            c->samples[THE_COUNTEREXAMPLE] = *trial;
            c->samples[THE_COUNTEREXAMPLE].is_traced = false;
            return (Judgement){VERDICT_MISMATCH};
        }
        if (outcome_counts(&outcome) && c->sample_count < MOST_SAMPLES)
            keep_sample(c, trial);
        evidence_add(evidence, c, trial, &outcome);
        if (c->sync && !c->options.skips_ordering) {
            const Judgement ordering = sync_check_trial(c->sync, c, &outcome, arena);
            if (ordering.verdict != VERDICT_MATCH)
                return ordering;
        }
        if (source->learn)
            source->learn(source, &outcome);
    }
}

static Judgement judge_by(Comparison *c, TrialSource *source, Arena *arena)
{
    Evidence evidence = {c->changed ? c->options.trials : MOST_SAMPLES};
    Judgement judgement = run_trials(c, source, &evidence, arena);

    evidence_report(&evidence, arena, &judgement);
    if (c->changed) {
        judgement.executed = coverage_count(&c->coverage[1]);
        judgement.instructions = c->changed->program->own_sources - 1;
        if (c->changes.any && (judgement.verdict == VERDICT_MATCH || judgement.verdict == VERDICT_INCONCLUSIVE))
            judgement.gaps = list_gaps(arena, &c->changes, c->coverage, &c->flow);
    }
    if (judgement.verdict == VERDICT_MISMATCH) {
        /* So that a function that fails at once still has its cycles measured. */
        if (!c->sample_count)
            keep_sample(c, &c->samples[THE_COUNTEREXAMPLE]);
        explain_failure(c, arena, &judgement);
    }
    return judgement;
}

/* A match here means that there is no verdict without trials. */
static Judgement judge_without_trials(const Comparison *c, Arena *arena)
{
    const Function *original = c->setup.original, *changed = c->setup.changed;

    if (original->failed_isel || (changed && changed->failed_isel))
        return (Judgement){VERDICT_INCONCLUSIVE, "instruction selection failed"};
    if (!changed)
        return (Judgement){VERDICT_MATCH};
    if (changed->target.lanes != original->target.lanes)
        return (Judgement){VERDICT_INCONCLUSIVE, "the two sides have different wave sizes"};

    const Judgement legality = c->options.skips_legality ? (Judgement){0} : judge_legality(arena, original, changed);
    if (legality.verdict != VERDICT_MATCH)
        return legality;
    const Obstacle obstacle = find_obstacle(c->setup.reference, changed);
    return obstacle.what ? judge_obstacle(arena, obstacle, true) : (Judgement){VERDICT_MATCH};
}

static Judgement judge_by_all_sources(Comparison *c, Arena *arena)
{
    Judgement judgement = judge_without_trials(c, arena);

    if (judgement.verdict != VERDICT_MATCH)
        return judgement;
    if (c->changed && c->options.stored_trial) {
        judgement = judge_by(c, stored_source(&c->arena, &c->setup.domain, c->options.stored_trial, &c->given), arena);
        judgement.is_replayed = true;
        if (judgement.verdict == VERDICT_MISMATCH)
            return judgement;
    }
    if (c->options.source)
        return judge_by(c, c->options.source(&c->arena, &c->setup), arena);
    return judge_by(c, all_sources(&c->arena, &c->setup, &c->flow, c->changes.any), arena);
}

Judgement comparison_judge(Comparison *c, Arena *arena)
{
    const Judgement judgement = judge_by_all_sources(c, arena);

    /* Only a counterexample is run on them again. */
    if (judgement.verdict != VERDICT_MISMATCH)
        free_aides(c);
    return judgement;
}

u32 comparison_lanes(const Comparison *c) { return c->setup.reference->lanes; }

u32 comparison_samples(const Comparison *c) { return c->sample_count; }

static bool is_watched_by(const Side *side, bool changed, const Observers *observers)
{
    return side && side->is_original != changed && side->given_observers == observers->count &&
           !memcmp(side->observers.at, observers->at, observers->count * sizeof(Observer));
}

void comparison_end_watch(Comparison *c)
{
    side_free(c->watched);
    c->watched = NULL;
}

bool comparison_watch(Comparison *c, bool changed, u32 sample, const Observers *observers)
{
    if (!is_watched_by(c->watched, changed, observers)) {
        comparison_end_watch(c);
        c->watched = new_side(c, changed ? RUN_NEW : RUN_ORIGINAL, observers);
    }
    Side *side = c->watched;
    if (sample == THE_COUNTEREXAMPLE || c->original->callees)
        run_original(c, &c->samples[sample]);
    else
        setup_set_trial(&c->setup, &c->samples[sample]);
    side->step_limit = patience_after(sample == THE_COUNTEREXAMPLE ? c->original->steps : c->sample_steps);
    side_run(side);
    return !side->stopped;
}

Judgement verify(Arena *arena, const Function *original, const Function *changed, VerifyOptions options)
{
    Comparison *comparison = comparison_new(original, changed, options);
    const Judgement judgement = comparison_judge(comparison, arena);

    comparison_free(comparison);
    return judgement;
}
