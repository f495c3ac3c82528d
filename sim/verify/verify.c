/* The trial loop: finds inputs on which the original is defined and ends, and judges the new code on them. */
#include "isa/mir/legality.h"
#include "isa/mir/query.h"
#include "sim/verify/comparison.h"

enum {
    ATTEMPTS_PER_TRIAL = 4,
    REPAIRS = 4,
    HOPELESS_AFTER = 64, /* attempts, with none usable or nothing to see */
    LARGEST_STEP_LIMIT = 1 << 20,
    TRAP_PERIOD = 4, /* one trial in so many is judged as it traps, and the others are bent to get past that */
    VOID_SHARE = 4,  /* with one in so many differing and void, a match would mean too little */
    DEFINEDNESS_PROBES = 8,
    LARGEST_TAMED_ALIGN = 256,
};

const char *verdict_name(Verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {"match",       "mismatch",     "illegal",
                                                     "unsupported", "inconclusive", "crash"};
    return names[verdict];
}

Comparison *comparison_new(const Function *original, const Function *changed, VerifyOptions options)
{
    Arena arena = {0};
    Comparison *c = NEW(&arena, Comparison, 1);
    Program *reference = program_decode(original, (DecodeOptions){changed, true, .rows = options.rows});
    const DecodeOptions as_new = {original, .peer_dereferences = reference->has_dereferenceable_loads,
                                  .rows = options.rows};
    Program *program = changed ? program_decode(changed, as_new) : NULL;

    c->arena = arena;
    c->options = options;
    c->setup.original = original;
    c->setup.changed = changed;
    c->setup.reference = reference;
    c->setup.program = program ? program : reference;
    trial_source_init(&c->arena, &c->setup.source, original, options.inputs_as_for ? options.inputs_as_for : changed,
                      options.seed);
    setup_init(&c->arena, &c->setup);
    c->setup.guide = c->original = side_new(&c->setup, reference, true);
    if (program) {
        c->changed = side_new(&c->setup, program, false);
        c->changed->reached = NEW(&c->arena, u32, program->sources.count + 2);
    }
    return c;
}

void comparison_free(Comparison *c)
{
    side_free(c->watched[0]);
    side_free(c->watched[1]);
    side_free(c->drawn);
    shadow_free(c->thawed);
    shadow_free(c->new_shadow);
    shadow_free(c->shadow);
    arena_free(&c->doubts.arena);
    arena_free(&c->given.lines.arena);
    side_free(c->changed);
    side_free(c->original);
    Arena arena = c->arena;
    arena_free(&arena);
}

/* What the loop has learnt so far. */
typedef struct {
    u32 attempts, counted, excused, voided, mended, probes[2];
    u32 timeouts, misalignments[2], usable;
    u64 step_limit;
    bool has_seen_something, has_seen_defined, runs_on;
    const char *obstacle, *undefinedness;
    u32 excused_by[EXCUSE_COUNT], voided_by[EXCUSE_COUNT];
} Progress;

static bool mostly(u32 failures, const Progress *progress, u32 index)
{
    return failures >= 4 && failures * 3 > MIN(progress->attempts, 48U) && index % 16;
}

/* Gives the lanes at fault the inputs of a lane that was not, or failing that switches them off. */
static bool replace_lanes(Trial *trial, const Setup *setup, u64 faulty, bool has_tried)
{
    const u64 healthy = setup->lanes[0] & ~faulty;

    if (setup->source.is_kernel)
        return trial_keep_one_lane(trial, &setup->source, 0);
    if (!healthy)
        return false;
    if (has_tried)
        trial->exec &= ~faulty;
    u64 donors = healthy;
    EACH_BIT(lane, faulty) {
        trial->generator.lane_keys[lane] = trial->generator.lane_keys[__builtin_ctzll(donors)];
        donors = donors & (donors - 1) ? donors & (donors - 1) : healthy;
    }
    return true;
}

/* Runs the original, bending the trial a few times if it does not end well. */
static WaveStatus find_usable(Comparison *c, Trial *trial, Progress *progress, u32 index)
{
    const u32 align = c->setup.reference->largest_align;
    u32 level =
        mostly(progress->misalignments[1], progress, index) ? 2 : mostly(progress->misalignments[0], progress, index);
    bool is_small = mostly(progress->timeouts, progress, index), has_replaced = false;

    for (u32 repair = 0;; repair++) {
        if (is_small)
            trial_make_small(trial);
        if (level)
            trial_align(trial, align, level);
        const WaveStatus status = run_original(c, trial);
        const Wave *stopped = c->original->trapped && index % TRAP_PERIOD ? c->original->trapped : c->original->stopped;
        if (!stopped || status == WAVE_UNSUPPORTED)
            return status;
        progress->voided_by[stopped->excuse] += stopped->excuse != EXCUSE_none;
        progress->obstacle = stopped->why;
        progress->runs_on = status == WAVE_OUT_OF_STEPS;
        if (repair == REPAIRS || (status == WAVE_OUT_OF_STEPS && is_small))
            return status;
        if (status == WAVE_OUT_OF_STEPS) {
            progress->timeouts++;
            is_small = true;
        } else if (stopped->excuse == EXCUSE_misaligned_access && level < 2) {
            level += level || c->setup.reference->loads_pointers ? 1 : 2;
            progress->misalignments[level - 1]++;
        } else if (replace_lanes(trial, &c->setup, stopped->faulty_lanes & c->setup.lanes[0], has_replaced)) {
            has_replaced = true;
        } else if (!is_small) {
            is_small = true;
        } else {
            return status;
        }
    }
}

static void keep_sample(Comparison *c, const Trial *trial)
{
    c->samples[c->sample_count++] = *trial;
    c->sample_steps = MAX(c->sample_steps, c->original->steps);
}

static void note_counted(Comparison *c, const Trial *trial, Progress *progress, TrialResult result)
{
    progress->counted++;
    progress->excused += result == TRIAL_EXCUSED;
    progress->has_seen_something = progress->has_seen_something || shows_something(c->original, NULL);
    if (c->sample_count < MOST_SAMPLES)
        keep_sample(c, trial);
    const bool has_one_lane = __builtin_popcountll(c->setup.lanes[0]) == 1;
    if (progress->has_seen_defined || !(progress->excused + progress->voided) ||
        (result == TRIAL_SAME && progress->probes[has_one_lane]++ >= DEFINEDNESS_PROBES))
        return;
    const Shadow *shadow = result == TRIAL_SAME ? run_shadow(c) : c->shadow;
    progress->has_seen_defined = shadow && !shadow->voided && shows_something(shadow->side, shadow);
}

static u32 count_executed(const Side *side)
{
    u32 executed = 0;

    for (u32 serial = 1, end = 0; serial < side->program->own_sources; serial++) {
        end = MAX(end, side->reached[serial]);
        executed += serial < end;
    }
    return executed;
}

static bool is_hopeless(const Comparison *c, const Progress *progress)
{
    if (!progress->usable)
        return progress->attempts >= HOPELESS_AFTER || progress->step_limit > LARGEST_STEP_LIMIT;
    if (progress->attempts != HOPELESS_AFTER)
        return false;
    const bool has_run_everything = c->changed && count_executed(c->changed) + 1 == c->changed->program->own_sources;
    return !progress->counted ||
           (!progress->has_seen_something && has_run_everything && !c->changed->program->has_stores);
}

static Judgement unsupported_by(Arena *arena, const Side *side)
{
    const Source source = program_source(side->program, side->stopped->at);
    const char *intrinsic = source.inst ? inst_intrinsic(source.inst) : NULL;

    return (Judgement){VERDICT_UNSUPPORTED, arena_printf(arena, "%s has no semantics", side->stopped->why),
                       arena_printf(arena, "%s%s", intrinsic ? "llvm." : "",
                                    intrinsic     ? intrinsic
                                    : source.inst ? source.inst->opcode->name
                                                  : ""),
                       .original_is_blocked = side->program == side->setup->reference};
}

static Judgement conclude(Arena *arena, const Progress *progress)
{
    const char *undefined = arena_printf(arena, "the sides differ, but only where the original is undefined%s%s",
                                         progress->undefinedness ? ": " : "", progress->undefinedness ?: ""),
               *why = NULL;

    if (!progress->counted)
        why = progress->voided ? undefined
                               : arena_printf(arena, "no trial was usable: %s%s",
                                              progress->runs_on ? "the original never ended, as " : "",
                                              progress->obstacle ? progress->obstacle : "none was asked for");
    else if (!progress->has_seen_something)
        why = "nothing is observed: no store, and no register at an exit";
    else if (progress->excused + progress->voided && !progress->has_seen_defined)
        why = undefined;
    else if (progress->voided * VOID_SHARE >= progress->voided + progress->counted)
        why = arena_printf(arena, "the sides differ in %u of %u trials, but the original is undefined in those: %s",
                           progress->voided, progress->voided + progress->counted, progress->undefinedness);
    return (Judgement){why ? VERDICT_INCONCLUSIVE : VERDICT_MATCH, why};
}

/* Until some trial has ended, the code may just be long. */
static void raise_step_limit(Progress *progress, WaveStatus status)
{
    const u32 patience = progress->step_limit < 20000 ? 12 : 2;

    if (!progress->usable && status == WAVE_OUT_OF_STEPS && progress->attempts % patience == 0)
        progress->step_limit *= 8;
}

static TrialResult tamed(Comparison *c, Trial *trial, TrialResult result)
{
    while (result == TRIAL_WILD) {
        trial_tame(trial, c->wishes, MIN(c->setup.reference->largest_promised_align, LARGEST_TAMED_ALIGN));
        result = run_trial(c, trial);
    }
    return result;
}

/* One lane's undefined behaviour, or one wild value's, should not hide what is wrong for the others. */
static TrialResult judge_and_mend(Comparison *c, Trial *trial, Progress *progress)
{
    TrialResult result = tamed(c, trial, judge_changed(c));

    if (result != TRIAL_VOID)
        return result;
    const ExcuseId excuse = c->voided;
    progress->voided_by[excuse]++;
    progress->undefinedness = excuse_of(excuse)->text;
    if (progress->voided > HOPELESS_AFTER / 4 && !progress->mended)
        return result;
    if (trial_keep_one_lane(trial, &c->setup.source, c->setup.followed_lane))
        result = tamed(c, trial, run_trial(c, trial));
    if (result == TRIAL_VOID || result == TRIAL_UNUSABLE) {
        trial_make_small(trial);
        result = tamed(c, trial, run_trial(c, trial));
    }
    progress->mended += result <= TRIAL_EXCUSED;
    return result == TRIAL_UNUSABLE ? TRIAL_VOID : result;
}

static Judgement run_trials(Comparison *c, Arena *arena, Progress *progress)
{
    Trial *trial = &c->samples[THE_COUNTEREXAMPLE];
    const u32 wanted = c->changed ? c->options.trials : MOST_SAMPLES;

    progress->step_limit = c->setup.reference->has_loops
                               ? MIN(1000 + 40ULL * c->setup.reference->sources.count, LARGEST_STEP_LIMIT)
                               : UINT32_MAX;
    while (progress->counted < wanted && progress->attempts < (u64)wanted * ATTEMPTS_PER_TRIAL + HOPELESS_AFTER) {
        const u32 index = progress->attempts++;
        trial_generate(trial, &c->setup.source, index);
        /* What many lanes leave open, such as the order of their atomics, one lane does not. */
        if (progress->excused > DEFINEDNESS_PROBES && !progress->has_seen_defined && index % 2)
            trial_keep_one_lane(trial, &c->setup.source, trial->lane_choice % c->setup.source.lanes);
        c->original->step_limit = progress->step_limit * (progress->usable && index % 32 == 16 ? 8 : 1);
        const WaveStatus status = find_usable(c, trial, progress, index);
        if (status == WAVE_UNSUPPORTED)
            return unsupported_by(arena, c->original);
        raise_step_limit(progress, status);
        progress->usable += status == WAVE_ENDED;

        TrialResult result = status == WAVE_ENDED ? TRIAL_SAME : TRIAL_UNUSABLE;
        if (status == WAVE_ENDED && c->changed)
            result = judge_and_mend(c, trial, progress);
        if (result == TRIAL_UNSUPPORTED)
            return unsupported_by(arena, c->changed);
        if (result == TRIAL_FAILS) {
            progress->counted++;
            return (Judgement){VERDICT_MISMATCH};
        }
        progress->voided += result == TRIAL_VOID;
        if (result == TRIAL_EXCUSED) {
            progress->excused_by[c->difference.excuse]++;
            progress->undefinedness =
                progress->voided ? progress->undefinedness : excuse_of(c->difference.excuse)->text;
        }
        if (result <= TRIAL_EXCUSED)
            note_counted(c, trial, progress, result);
        if ((c->setup.reference->has_loops || progress->usable || progress->attempts >= HOPELESS_AFTER) &&
            is_hopeless(c, progress))
            break;
    }
    return conclude(arena, progress);
}

static bool replays_failure(Comparison *c)
{
    Trial *trial = &c->samples[THE_COUNTEREXAMPLE];
    return c->options.stored_trial && load_trial(c, c->options.stored_trial, trial) &&
           run_trial(c, trial) == TRIAL_FAILS;
}

Judgement comparison_judge(Comparison *c, Arena *arena)
{
    const Function *original = c->setup.original, *changed = c->setup.changed;
    Progress progress = {0};

    if (original->failed_isel || (changed && changed->failed_isel))
        return (Judgement){VERDICT_INCONCLUSIVE, "instruction selection failed"};
    if (changed && changed->target.lanes != original->target.lanes)
        return (Judgement){VERDICT_INCONCLUSIVE, "the two sides have different wave sizes"};

    const Finding finding =
        changed && !c->options.skips_legality ? legality_regression(original, changed) : (Finding){0};
    if (finding.rule)
        return (Judgement){
            VERDICT_ILLEGAL,
            arena_printf(arena, "%s: %s", rule_name(finding.rule), finding_message(arena, changed, finding)),
            .line = finding.inst->line};
    const bool is_replayed = changed && replays_failure(c);
    Judgement judgement =
        is_replayed ? (Judgement){VERDICT_MISMATCH, .is_replayed = true} : run_trials(c, arena, &progress);
    judgement.trials = progress.counted;
    for (ExcuseId id = 0; id < EXCUSE_COUNT; id++) {
        if (progress.excused_by[id])
            PUSH(arena, judgement.excuses, {excuse_of(id)->name, false, progress.excused_by[id]});
        if (progress.voided_by[id])
            PUSH(arena, judgement.excuses, {excuse_of(id)->name, true, progress.voided_by[id]});
    }
    if (changed) {
        judgement.executed = count_executed(c->changed);
        judgement.instructions = c->changed->program->own_sources - 1;
    }
    if (judgement.verdict == VERDICT_MISMATCH) {
        /* So that a function that fails at once still has its cycles measured. */
        if (!c->sample_count)
            keep_sample(c, &c->samples[THE_COUNTEREXAMPLE]);
        explain_failure(c, arena, &judgement);
    }
    return judgement;
}

u32 comparison_lanes(const Comparison *c) { return c->setup.reference->lanes; }

u32 comparison_samples(const Comparison *c) { return c->sample_count; }

bool comparison_watch(Comparison *c, bool changed, u32 sample, Hooks hooks)
{
    side_free(c->watched[!changed]);
    c->watched[!changed] = NULL;
    Side *side = c->watched[changed] =
        c->watched[changed] ? c->watched[changed] : new_side(c, !changed, (DecodeOptions){.is_watched = true});

    side->hooks = hooks;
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
