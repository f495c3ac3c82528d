#include "sim/cli/failure.h"

#include "isa/mir/edit.h"
#include "isa/mir/print.h"
#include "sim/cli/judge.h"
#include "sim/cli/progress.h"
#include "sim/fuzz/reduce.h"

static Failure compare(Arena *arena, const Function *original, const Function *changed, VerifyOptions how)
{
    how.skips_explanation = true;
    const Judgement judgement = verify(arena, original, changed, how);

    if (judgement.verdict == VERDICT_ILLEGAL)
        return (Failure){VERDICT_ILLEGAL, legality_regression(original, changed).why};
    return (Failure){judgement.verdict, judgement.verdict == VERDICT_MISMATCH ? "different results" : NULL,
                     judgement.reason};
}

static Failure under_own_passes(Arena *arena, const Options *options, const Function *function)
{
    Function *changed = function_clone(function);
    VerifyOptions how = verify_options(options);

    how.placeholders_are_inputs = true;
    const char *error = optimize(options, changed);
    const Failure failure = error ? (Failure){VERDICT_INCONCLUSIVE, .reason = arena_printf(arena, "%s", error)}
                                  : compare(arena, function, changed, how);
    function_free(changed);
    return failure;
}

Failure failure_without_code(Arena *arena, LlcFailure failure)
{
    if (llc_failure_is_crash(failure) && !failure.needs_no_function)
        return (Failure){VERDICT_CRASH, arena_printf(arena, "%s", failure.signature),
                         .is_hang = failure.kind == LLC_HUNG};
    return (Failure){VERDICT_INCONCLUSIVE, .reason = arena_printf(arena, "%s", failure.reason)};
}

static Failure under_llc(Arena *arena, const Options *options, const Function *function)
{
    const char *text = function_text(arena, function, true);
    Llc llc = options->llc;

    llc.cpu = function->target.processor->name;
    llc.attributes = llc.attributes ?: target_attributes(arena, function->target);
    LlcCache *compilation = llc_cache_new(&llc, "reduced.mir", text, strlen(text));
    const LlcFailure of_llc = compilation->input.error ? (LlcFailure){LLC_UNREADABLE, compilation->input.error}
                                                       : llc_function_failure(compilation, function->name);
    Failure failure;
    if (of_llc.kind) {
        failure = failure_without_code(arena, of_llc);
    } else {
        const Function *changed = snapshot_function(llc_result(compilation), function->name);
        failure = compare(arena, module_find(compilation->source, function->name), changed, verify_options(options));
    }
    llc_cache_free(compilation);
    return failure;
}

Failure failure_of(Arena *arena, const Options *options, const Function *function)
{
    return (options->uses_llc ? under_llc : under_own_passes)(arena, options, function);
}

typedef struct {
    const Options *options;
    Failure failure;
    double deadline;
} Goal;

static bool still_fails(void *context, const Function *candidate)
{
    const Goal *goal = context;
    Arena arena = {0};
    const Failure failure =
        seconds_now() < goal->deadline ? failure_of(&arena, goal->options, candidate) : (Failure){0};
    const bool is_same =
        failure.kind && failure.verdict == goal->failure.verdict && equals(failure.kind, goal->failure.kind);

    arena_free(&arena);
    return is_same;
}

const char *reduce_failure(Arena *arena, const Options *options, const Function *function, Failure failure,
                           double deadline)
{
    Function *reduced = reduce_function(function, still_fails, &(Goal){options, failure, deadline});
    const char *text = function_text(arena, reduced, true);

    function_free(reduced);
    return text;
}
