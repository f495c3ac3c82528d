#include "sim/cli/judge.h"

#include "isa/mir/edit.h"
#include "isa/mir/excerpt.h"
#include "isa/mir/print.h"
#include "isa/mir/read.h"
#include "sim/driver/blame.h"
#include "sim/driver/measure.h"

static const Module *usual_reference(LlcCache *compilation)
{
    const Module *module = NULL;
    const char *name;

    if (!llc_result(compilation).module)
        return NULL;
    for (u32 i = 0; !module && i < llc_reference_count(compilation); i++)
        module = llc_reference(compilation, i, &name).module;
    return module;
}

void job_hash_ir(const Options *options, Job *job)
{
    if (options->no_database)
        return;
    job->ir[0].module = job->compilation ? usual_reference(job->compilation) : job->original;
    job->ir[1].module = job->compilation ? llc_result(job->compilation).module : job->changed ?: job->original;
    for (u32 side = 0; side < 2; side++)
        if (job->ir[side].module)
            job->ir[side].content = content_of(module_ir_text(&job->arena, job->ir[side].module));
}

static void describe_version(const Options *options, Arena *arena, Version *version, const Function *function,
                             HashedIr ir)
{
    version->metrics = metrics_of(function_resources(function));
    if (options->no_database)
        return;
    version->metrics.curve = pressure_curve(arena, function);
    version->program = content_of(function_text(arena, function, false));
    version->ir = ir.module == function->module ? ir.content : content_of(module_ir_text(arena, function->module));
}

static void set_verdict(Task *task, Judgement judgement)
{
    Result *result = &task->result;

    result->verdict = verdict_name(judgement.verdict);
    result->reason = judgement.reason;
    result->blocker = judgement.blocker;
    result->trials = judgement.trials;
    result->executed = judgement.executed;
    result->executable = judgement.instructions;
    result->counterexample =
        judgement.counterexample ? counterexample_json(&task->arena, judgement.counterexample) : NULL;
    result->trial = judgement.counterexample ? judgement.counterexample->trial : NULL;
    TrialCount *counts = NEW(&task->arena, TrialCount, judgement.excuses.count);
    result->set_aside = counts;
    result->set_aside_count = judgement.excuses.count;
    EACH(count, judgement.excuses)
        *counts++ = (TrialCount){count->excuse, count->voids, count->trials};
    task->status = verdict_is_alarm(judgement.verdict)  ? STATUS_ALARM
                   : judgement.verdict == VERDICT_MATCH ? STATUS_OK
                                                        : STATUS_UNDECIDED;
}

Judgement judge_pair(const Options *options, const Job *job, Task *task, const Function *original,
                     const Function *changed, VerifyOptions how)
{
    const Function *functions[2] = {original, changed}, *either = original ? original : changed;
    Result *result = &task->result;
    Version *versions[2] = {&result->before, &result->after};
    Comparison *comparison = original && changed ? comparison_new(original, changed, how) : NULL;
    const Judgement judgement =
        comparison ? comparison_judge(comparison, &task->arena)
                   : (Judgement){VERDICT_INCONCLUSIVE, original ? "only the original has this function"
                                                                : "only the new code has this function"};

    const TargetName target =
        either ? (TargetName){either->target.processor->name, target_attributes(&task->arena, either->target)}
               : input_target(&task->arena, &job->compilation->input, task->name);

    *result = (Result){job->path,
                       task->name,
                       target.cpu,
                       target.attributes,
                       .seed = how.seed,
                       .flags = options->flags,
                       .is_own = how.placeholders_are_inputs};
    set_verdict(task, judgement);
    for (u32 side = 0; side < 2; side++) {
        Cycles cycles;
        if (functions[side])
            describe_version(options, &task->arena, versions[side], functions[side], job->ir[side]);
        if (comparison && measure_cycles(comparison, side, &cycles))
            versions[side]->metrics.values[METRIC_CYCLES] = (i64)cycles.total;
    }
    if (comparison)
        comparison_free(comparison);
    return judgement;
}

/* The next pass from place `*next` on that is to run, or NULL. */
static const Pass *next_pass(const Options *options, const Function *function, u32 *next)
{
    if (options->has_pass_list)
        return *next < options->passes.count ? options->passes.at[(*next)++] : NULL;
    while (pass_at(*next) && !pass_at(*next)->suits(function))
        ++*next;
    return pass_at((*next)++);
}

const char *optimize(const Options *options, Function *function)
{
    PassContext context = {(u32)options->vgpr_limit};
    u32 next = 0;

    for (const Pass *pass; !context.error && (pass = next_pass(options, function, &next));)
        pass_run(pass, function, &context);
    return context.error;
}

static void blame_own_pass(const Options *options, Task *task, const Function *original, VerifyOptions how)
{
    PassContext context = {(u32)options->vgpr_limit};
    Function *function = function_clone(original);
    u32 next = 0;

    for (const Pass *pass; !task->result.pass && (pass = next_pass(options, function, &next));) {
        Function *before = function_clone(function);
        pass_run(pass, function, &context);
        const Judgement judgement =
            context.changes ? verify(&task->arena, original, function, how) : (Judgement){VERDICT_MATCH};
        if (verdict_is_alarm(judgement.verdict)) {
            task->result.pass = pass->name;
            task->result.excerpt = change_excerpt(&task->arena, before, function, judgement.line);
        }
        function_free(before);
    }
    function_free(function);
}

static const char *remarks_text(Arena *arena, const PassContext *context)
{
    const char *text = "";

    EACH(remark, context->remarks)
        text = arena_printf(arena, "%sline %u: %s\n", text, remark->line, remark->text);
    return text;
}

void judge_own_passes(const Options *options, const Job *job, Task *task)
{
    const Function *original = module_find(job->original, task->name);
    Function *function = function_clone(original);
    PassContext context = {(u32)options->vgpr_limit};
    VerifyOptions how = verify_options(options);
    VEC(PassChange) changes = {0};
    u32 next = 0;

    for (const Pass *pass; !context.error && (pass = next_pass(options, function, &next));) {
        pass_run(pass, function, &context);
        if (context.changes)
            PUSH(&task->arena, changes,
                 {pass->name, remarks_text(&task->arena, &context), context.changes,
                  changes.count ? LAST(changes).after : metrics_of(function_resources(original)),
                  metrics_of(function_resources(function))});
    }
    how.placeholders_are_inputs = true;
    how.inputs_as_for = function;
    if (context.error)
        task->error = arena_printf(&task->arena, "%s", context.error);
    else if (verdict_is_alarm(judge_pair(options, job, task, original, function, how).verdict))
        blame_own_pass(options, task, original, how);
    task->result.changes = changes.at;
    task->result.change_count = changes.count;
    function_free(function);
}

/* Judges against the earliest reference that exists and runs, and returns it. */
static const Function *judge_against_reference(const Options *options, const Job *job, Task *task,
                                               const Function *changed, Judgement *judgement)
{
    LlcCache *compilation = job->compilation;
    const Function *used = NULL;
    const char *failure = NULL;

    for (u32 i = 0; i < llc_reference_count(compilation) && (!used || judgement->original_is_blocked); i++) {
        const char *name;
        const Snapshot snapshot = llc_reference(compilation, i, &name);
        const Function *reference = snapshot_function(snapshot, task->name);
        failure = snapshot_failure(snapshot, task->name).reason;
        if (!reference || (!compilation->source && (reference->failed_isel || !reference->blocks.count)))
            continue;
        used = reference;
        *judgement = judge_pair(options, job, task, reference, changed, verify_options(options));
        task->result.reference = name;
    }
    if (!used) {
        *judgement = judge_pair(options, job, task, NULL, changed, verify_options(options));
        task->result.reason = arena_printf(&task->arena, "there is no reference: %s",
                                           failure ? failure : "llc did not translate the function");
    }
    return used;
}

static void judge_without_code(const Options *options, const Job *job, Task *task, LlcFailure failure)
{
    const Module *source = job->compilation->input.source;

    judge_pair(options, job, task, source ? module_find(source, task->name) : NULL, NULL, verify_options(options));
    set_verdict(task, (Judgement){llc_failure_is_crash(failure) ? VERDICT_CRASH : VERDICT_INCONCLUSIVE,
                                  arena_printf(&task->arena, "%s", failure.reason)});
    if (failure.kind == LLC_REFUSED)
        task->error = arena_printf(&task->arena, "%s: error: in '%s': %s", job->path, task->name, failure.reason);
}

void judge_llc(const Options *options, const Job *job, Task *task)
{
    LlcCache *compilation = job->compilation;
    const LlcFailure failure = llc_function_failure(compilation, task->name);
    Judgement judgement;

    if (failure.kind) {
        judge_without_code(options, job, task, failure);
        return;
    }
    const Function *changed = snapshot_function(llc_result(compilation), task->name);
    const Function *reference = judge_against_reference(options, job, task, changed, &judgement);
    if (!verdict_is_alarm(judgement.verdict))
        return;
    const Blame blame = blame_pass(&task->arena, compilation, reference, judgement.verdict, verify_options(options));
    task->result.pass = blame.pass;
    task->result.excerpt = blame.excerpt;
}

/* llc's output may have functions that the input does not seem to have. They go with the first that it has, so that
 * other shards need not compile the file to learn of them. */
static void add_unlisted_functions(const Options *options, Job *job, const Module *output)
{
    const LlcInput *input = &job->compilation->input;
    Options whole = *options;

    if (input->functions.count && !job_shard_has(job, options, options->function ?: input->functions.at[0]))
        return;
    if (input->functions.count)
        whole.shard = whole.shards = 1;
    EACH(function, output->functions)
        if ((*function)->blocks.count && !input_defines(input, (*function)->name))
            job_add_task(job, &whole, (*function)->name);
}

static void load_for_llc(const Options *options, Job *job, const char *text, size_t length)
{
    job->compilation = llc_cache_new(&options->llc, job->path, text, length);
    const LlcInput *input = &job->compilation->input;

    job->error = input->error;
    job->warning = input->warning;
    if (job->error)
        return;
    EACH(name, input->functions)
        job_add_task(job, options, *name);
    /* IR that defines nothing may still be no IR at all, which only llc can tell. */
    if (!job->tasks.count && input->functions.count)
        return;
    const Snapshot compiled = llc_result(job->compilation);
    if (compiled.failure.kind == LLC_UNREADABLE)
        job->error = compiled.failure.reason;
    else if (compiled.failure.kind == LLC_REFUSED || (compiled.failure.kind && !input->functions.count))
        job->error = arena_printf(&job->arena, "%s: error: %s", job->path, compiled.failure.reason);
    else if (compiled.module)
        add_unlisted_functions(options, job, compiled.module);
}

void job_load_text(const Options *options, Job *job, const char *text, size_t length, bool uses_llc)
{
    if (uses_llc) {
        load_for_llc(options, job, text, length);
    } else {
        job->original = module_parse(job->path, text, length);
        job->error = job->original->error || !module_set_targets(job->original, options->cpu, options->attributes)
                         ? job->original->error
                         : NULL;
        for (u32 i = 0; !job->error && i < job->original->functions.count; i++)
            job_add_task(job, options, job->original->functions.at[i]->name);
    }
    if (job->error)
        job->tasks.count = 0;
    if (job->tasks.count)
        job_hash_ir(options, job);
}
