#include "sim/driver/judge.h"

#include "isa/mir/legality.h"
#include "isa/mir/print.h"
#include "sim/driver/blame.h"
#include "sim/driver/chart.h"
#include "sim/driver/ir_program.h"
#include "sim/driver/measure.h"
#include "sim/driver/symptom.h"
#include "sim/hazards/breaches.h"
#include "sim/verify/real_launch.h"

/* A verdict, with what it rests on. */
typedef struct {
    Judgement judgement;
    Owed owed;
    Reference reference;    /* its function is NULL where nothing was compared */
    Comparison *comparison; /* likewise, and on a real launch */
    RealLaunch launch;
    Finding breach;    /* of the rules that need no run, where that is the verdict */
    const char *error; /* with its place */
} Decision;

static VerifyOptions verify_options(JudgeSettings settings, const Compilation *compilation)
{
    return (VerifyOptions){.seed = settings.seed,
                           .trials = settings.trials,
                           .placeholders_are_inputs = compilation->optimizer->keeps_placeholders};
}

static void decision_free(Decision *decision)
{
    if (decision->comparison)
        comparison_free(decision->comparison);
}

static Decision decision_of_failure(Failure failure)
{
    return (Decision){{failure_is_crash(failure) ? VERDICT_CRASH : VERDICT_INCONCLUSIVE, failure.reason},
                      .error = failure.error};
}

static Owed owed_by(Transformation *t, JudgeSettings settings, const Function *original)
{
    if (settings.is_final)
        return (Owed){original ? duties_shown(original) : 0, OWES_ALL};
    return transformation_owed(t, original);
}

/* These rules hold on paths that no trial takes, and where nothing could run. */
static void judge_breaches(Transformation *t, Decision *decision)
{
    if (verdict_is_alarm(decision->judgement.verdict) || decision->error || t->result->failed_isel)
        return;
    const Finding breach = first_new_breach(t->arena, decision->reference.function, t->result, decision->owed);
    if (!breach.rule)
        return;
    decision->breach = breach;
    decision->judgement = judge_finding(t->arena, t->result, breach);
}

/* Where IR leaves a choice open, right code may run otherwise than its translation, and only a match is a verdict. */
static bool settles_the_matter(Transformation *t, const Function *reference, Judgement *judgement)
{
    if (judgement->verdict == VERDICT_MATCH)
        return true;
    const char *open = ir_leaves_open(reference, t->result);
    if (!open)
        return !judgement->original_is_blocked;
    if (judgement->verdict == VERDICT_ILLEGAL && legality_regression(reference, t->result).rule)
        return true;
    if (verdict_is_alarm(judgement->verdict))
        *judgement = (Judgement){VERDICT_INCONCLUSIVE,
                                 arena_printf(t->arena, "the sides differ, but the IR leaves open %s", open)};
    return false;
}

/* Compares the result with the first reference that exists, that mirsim can run, and that settles the matter. */
static Decision decide(Transformation *t, JudgeSettings settings, VerifyOptions options)
{
    Decision decision = {{VERDICT_INCONCLUSIVE}};
    Reference reference;

    if (t->failure.kind)
        return decision_of_failure(t->failure);
    for (u32 i = 0; transformation_reference(t, i, &reference); i++) {
        if (!reference.function) {
            if (!decision.comparison)
                decision.judgement.reason = reference.absence;
            continue;
        }
        decision_free(&decision);
        options.owed = owed_by(t, settings, reference.function);
        Comparison *comparison = comparison_new(reference.function, t->result, options);
        decision = (Decision){comparison_judge(comparison, t->arena), options.owed, reference, comparison};
        if (settles_the_matter(t, reference.function, &decision.judgement))
            break;
    }
    if (!decision.comparison)
        decision.owed = owed_by(t, settings, NULL);
    judge_breaches(t, &decision);
    return decision;
}

/* Trials can say nothing of code whose results go only to inline assembly. It must then be its MIR over again. */
static bool emission_decides(const Decision *before, const Decision *after, const Function *emitted)
{
    const Judgement *seen = &after->judgement;

    if (verdict_is_alarm(seen->verdict) || after->error)
        return true;
    if (before->judgement.verdict != VERDICT_MATCH || seen->verdict == VERDICT_MATCH)
        return false;
    return !(seen->shows_nothing || seen->change_never_ran) || !emitted->emission->is_whole;
}

/* Where the emitted code has the last word, `t` becomes the step that made it. */
static Decision decide_to_the_end(Transformation *t, JudgeSettings settings, VerifyOptions options)
{
    Decision decision = decide(t, settings, options);
    Transformation emission;

    if (verdict_is_alarm(decision.judgement.verdict) || decision.error || !transformation_emit(t, &emission))
        return decision;
    Decision last = decide(&emission, settings, options);
    if (!emission_decides(&decision, &last, emission.result)) {
        decision_free(&last);
        return decision;
    }
    decision_free(&decision);
    *t = emission;
    return last;
}

/* Returns an error with its place, or NULL. */
static const char *fit_launch(Arena *arena, const Launch *launch, LaunchSide *side)
{
    const Function *function = side->function;
    const char *misfit = launch_grid(arena, launch, function, &side->grid);

    return misfit ? arena_printf(arena, "%s:%u: error: %s", function->module->path, function->line, misfit) : NULL;
}

static Decision decide_on_launch(Transformation *t, JudgeSettings settings)
{
    Decision decision = {{VERDICT_INCONCLUSIVE}};
    RealLaunch *launch = &decision.launch;

    if (t->failure.kind)
        return decision_of_failure(t->failure);
    transformation_reference(t, 0, &decision.reference);
    if (!decision.reference.function)
        return (Decision){{VERDICT_INCONCLUSIVE, decision.reference.absence}};
    *launch = (RealLaunch){{decision.reference.function},
                           {t->result},
                           settings.launch->buffer_names,
                           settings.tolerance,
                           owed_by(t, settings, decision.reference.function)};
    decision.owed = launch->owed;
    decision.error =
        fit_launch(t->arena, settings.launch, &launch->before) ?: fit_launch(t->arena, settings.launch, &launch->after);
    if (!decision.error)
        decision.judgement = judge_real_launch(t->arena, launch);
    judge_breaches(t, &decision);
    return decision;
}

static bool measure_side(const Decision *decision, bool is_changed, Cycles *cycles, Profile *profile)
{
    if (decision->comparison)
        return measure_cycles(decision->comparison, is_changed, cycles, profile);
    return measure_launch_cycles(is_changed ? &decision->launch.after : &decision->launch.before, cycles, profile);
}

static const char *flags_of(const Transformation *t, JudgeSettings settings)
{
    if (!settings.launch)
        return t->compilation->optimizer->flags;
    if (!settings.tolerance.type)
        return settings.launch->flags;
    return arena_printf(t->arena, "%s --tolerance=%s", settings.launch->flags,
                        tolerance_text(t->arena, settings.tolerance));
}

static const Inst *faulty_inst(const Judgement *judgement, bool is_changed)
{
    const Counterexample *example = judgement->counterexample;

    if (example)
        return is_changed ? example->after.inst : example->before.inst;
    return is_changed ? judgement->inst : NULL;
}

static Version describe_version(const Transformation *t, JudgeSettings settings, const Function *function,
                                const Decision *decision, bool is_changed)
{
    Version version = {0};
    Arena scratch = {0};
    Profile profile = {&scratch};
    Cycles cycles;

    if (!function)
        return version;
    version.metrics = metrics_of(function_resources(function));
    if (measure_side(decision, is_changed, &cycles, settings.keeps_programs ? &profile : NULL))
        version.metrics.values[METRIC_CYCLES] = (i64)cycles.total;
    if (settings.keeps_programs) {
        version.metrics.curve = chart_json(t->arena, function, &profile, faulty_inst(&decision->judgement, is_changed));
        version.program = content_of(function_text(t->arena, function, false));
        version.ir = compilation_ir(t->compilation, function->module);
    }
    arena_free(&scratch);
    return version;
}

static Result describe(const Transformation *t, JudgeSettings settings, const Decision *decision)
{
    const Compilation *compilation = t->compilation;
    const Function *original = decision->reference.function;
    TargetName target = t->target;

    if (t->failure.kind && compilation->source)
        original = module_find(compilation->source, t->name);
    original = t->emitted_from ?: original;
    const Function *either = original ?: t->result;
    if (either)
        target = (TargetName){either->target.processor->name, target_attributes(t->arena, either->target)};

    Result result = {.file = compilation->path,
                     .function = t->name,
                     .mcpu = target.cpu,
                     .mattr = target.attributes,
                     .flags = flags_of(t, settings),
                     .is_own = compilation->optimizer->keeps_placeholders,
                     .seed = settings.seed,
                     .reference = decision->reference.name,
                     .changes = t->changes.at,
                     .change_count = t->changes.count,
                     .note = t->note};
    record_judgement(t->arena, &result, &decision->judgement);
    /* A launch's verdict is about its buffers, whatever the rest of the code does. */
    if (settings.launch)
        result.untested = (Untested){0};
    result.before = describe_version(t, settings, original, decision, false);
    result.after = describe_version(t, settings, t->result, decision, true);
    /* So that it can be reduced later. */
    if (!original && compilation->ir_text && settings.keeps_programs && verdict_is_alarm(decision->judgement.verdict))
        result.before = (Version){.ir = content_of(compilation->ir_text), .program = content_of("")};
    return result;
}

static void explain_alarm(Transformation *t, const Decision *decision, VerifyOptions options, Result *result)
{
    const Judgement *alarm = &decision->judgement;
    const Function *reference = decision->reference.function;

    if (!t->result) {
        result->pass = t->emitted_from ? transformation_stages(t).at->pass : NULL;
        result->cause = cause_name(t->arena, NULL, t->failure.signature);
        return;
    }
    options.owed = decision->owed;
    const Blame found = decision->breach.rule ? blame_breach(t, reference, decision->breach, decision->owed)
                                              : blame(t, reference, alarm, options);
    result->pass = found.pass;
    result->excerpt = found.excerpt;
    result->cause = cause_name(t->arena, found.pass,
                               alarm->rule ?: mismatch_symptom(t->arena, decision->comparison, alarm, found, options));
}

Ruling judge_function(Arena *arena, JudgeSettings settings, Compilation *compilation, const char *name)
{
    VerifyOptions options = verify_options(settings, compilation);
    Transformation t = transformation_run(arena, compilation, name, true);
    Decision decision = settings.launch ? decide_on_launch(&t, settings) : decide_to_the_end(&t, settings, options);
    Ruling ruling = {decision.judgement.verdict, describe(&t, settings, &decision), decision.error};

    if (verdict_is_alarm(ruling.verdict))
        explain_alarm(&t, &decision, options, &ruling.result);
    decision_free(&decision);
    transformation_end(&t);
    return ruling;
}

static Screening undecided(Arena *arena, Verdict verdict, const char *obstacle)
{
    return (Screening){{verdict}, obstacle ? arena_printf(arena, "%s", obstacle) : NULL};
}

static Screening screening_of(const Transformation *t, const Decision *decision)
{
    const Verdict verdict = decision->judgement.verdict;

    switch (verdict) {
    case VERDICT_MISMATCH:
        return (Screening){{verdict, "different results"}};
    case VERDICT_ILLEGAL:
        return (Screening){{verdict, decision->judgement.rule}};
    case VERDICT_CRASH:
        /* An optimizer that dies without any function has found no fault in this one. */
        if (t->failure.needs_no_function)
            return undecided(t->arena, VERDICT_INCONCLUSIVE, t->failure.reason);
        return (Screening){
            {verdict, arena_printf(t->arena, "%s", t->failure.signature), .is_hang = t->failure.kind == FAILURE_HUNG}};
    default:
        return undecided(t->arena, verdict, decision->judgement.reason);
    }
}

Screening screen_function(Arena *arena, JudgeSettings settings, Compilation *compilation, const char *name)
{
    VerifyOptions options = verify_options(settings, compilation);
    Transformation t = transformation_run(arena, compilation, name, false);

    options.skips_explanation = true;
    Decision decision = decide_to_the_end(&t, settings, options);
    const Screening screening = screening_of(&t, &decision);
    decision_free(&decision);
    transformation_end(&t);
    return screening;
}
