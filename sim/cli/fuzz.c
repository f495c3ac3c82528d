/* Generates functions in batches, since starting llc costs more than compiling one. Only findings are recorded. */
#include "isa/mir/print.h"
#include "isa/mir/read.h"
#include "sim/cli/failure.h"
#include "sim/cli/judge.h"
#include "sim/cli/progress.h"
#include "sim/cli/recorder.h"
#include "sim/fuzz/generate.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { BATCH_SIZE = 32, DEFAULT_COUNT = 1000 };

typedef struct {
    const char *text;
    u64 functions;
} Reason;

typedef struct {
    Recorder recorder;
    double deadline;
    pthread_mutex_t lock;
    Arena arena;
    Names seen; /* the signatures of findings that were delivered */
    u32 findings;
    Names reasons; /* why functions had no verdict */
    const Reason *commonest;
    u64 judged, undecided;
} Campaign;

static bool has_seen(Campaign *campaign, const char *signature, bool adds)
{
    pthread_mutex_lock(&campaign->lock);
    const bool is_known = names_get(&campaign->seen, signature);
    if (!is_known && adds)
        names_add(&campaign->arena, &campaign->seen, arena_printf(&campaign->arena, "%s", signature), strlen(signature),
                  campaign);
    pthread_mutex_unlock(&campaign->lock);
    return is_known;
}

static u64 function_count(const Options *options)
{
    return options->count ? options->count : options->seconds ? (u64)UINT32_MAX : DEFAULT_COUNT;
}

static void load(const Options *options, Job *job)
{
    Target target = target_default(processor_find(options->cpu));
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);

    target_apply_attributes(&target, options->attributes);
    for (u64 number = (u64)job->index * BATCH_SIZE;
         number < MIN((job->index + 1ULL) * BATCH_SIZE, function_count(options)); number++)
        fputs(generate_function(&job->arena,
                                arena_printf(&job->arena, "fuzz_%" PRIu64 "_%" PRIu64, options->seed, number), target,
                                scramble(options->seed) + number),
              out);
    fclose(out);
    job->path = "fuzz.mir";
    job_load_text(options, job, text, length, options->uses_llc);
    free(text);
}

static int by_text(const void *a, const void *b) { return strcmp(*(const char *const *)a, *(const char *const *)b); }

/* These are known for repeats without the cost of reducing them. */
static bool is_known_by_kind(Failure failure) { return failure.verdict == VERDICT_ILLEGAL || failure.is_hang; }

/* Findings are the same if they hang or break a rule alike, or else fail alike and are made of the same operations. */
static const char *signature(Arena *arena, const Function *function, Failure failure)
{
    Strings names = {0};
    const char *text = failure.kind;

    if (is_known_by_kind(failure))
        return text;
    PUSH(arena, names, "");
    EACH_INST(inst, function)
        if (inst->opcode->row->family != FAMILY_SPECIAL && !inst_is(inst, OP_V_MOV_B32) && !inst_is(inst, OP_S_MOV_B32))
            PUSH(arena, names, inst->opcode->row->name);
    qsort(names.at, names.count, sizeof *names.at, by_text);
    for (u32 i = 1; i < names.count; i++)
        text = equals(names.at[i], names.at[i - 1]) ? text : arena_printf(arena, "%s %s", text, names.at[i]);
    return text;
}

static const Module *job_source(const Job *job)
{
    return job->compilation ? job->compilation->input.source : job->original;
}

/* Replaces the task's result by that of the reduced function. Returns whether that is an alarm. */
static bool keep_reduced(const Campaign *campaign, const Function *function, Failure failure, Task *task)
{
    const Options *options = campaign->recorder.options;
    const char *text = reduce_failure(&task->arena, options, function, failure, campaign->deadline);
    Job reduced = {.path = "fuzz.mir"};

    job_load_text(options, &reduced, text, strlen(text), options->uses_llc);
    if (!reduced.error)
        (options->uses_llc ? judge_llc : judge_own_passes)(options, &reduced, task);
    if (task->status == STATUS_ALARM) {
        const Module *module = job_source(&reduced);
        task->text = signature(&task->arena, module_find(module, task->name), failure);
        task->result.reason = task->result.reason ? arena_printf(&task->arena, "%s", task->result.reason) : NULL;
        task->result.excerpt = arena_printf(&task->arena, "%sreduced to:\n%s", task->result.excerpt ?: "",
                                            body_text(&task->arena, module_find(module, task->name)));
        task->result.mcpu = function->target.processor->name;
    }
    module_free(reduced.original);
    llc_cache_free(reduced.compilation);
    if (reduced.arena.chunk)
        arena_absorb(&task->arena, reduced.arena);
    return task->status == STATUS_ALARM;
}

static void keep_unreduced(const Options *options, const Job *job, Task *task)
{
    Result *result = &task->result;

    task->error = NULL;
    (options->uses_llc ? judge_llc : judge_own_passes)(options, job, task);
    if (task->status != STATUS_ALARM)
        return;
    task->text = arena_printf(&task->arena, "unreduced %s %s", result->verdict, result->pass ?: "");
    result->excerpt = arena_printf(&task->arena, "%snot reduced, as it did not recur alone:\n%s", result->excerpt ?: "",
                                   body_text(&task->arena, module_find(job_source(job), task->name)));
}

/* What llc did to the function among the others of its batch. */
static Failure failure_in_batch(const Options *options, LlcCache *compilation, Task *task)
{
    const LlcFailure failure = llc_function_failure(compilation, task->name);
    VerifyOptions how = verify_options(options);

    if (failure.kind)
        return failure_without_code(&task->arena, failure);
    how.skips_explanation = true;
    const Judgement judgement = verify(&task->arena, module_find(compilation->source, task->name),
                                       snapshot_function(llc_result(compilation), task->name), how);
    return (Failure){judgement.verdict, .reason = judgement.reason};
}

static void work(const Options *options, const Job *job, Task *task)
{
    const Function *function = module_find(job_source(job), task->name);

    /* llc made it up. */
    if (!function) {
        judge_llc(options, job, task);
        return;
    }
    const Failure first = options->uses_llc ? failure_in_batch(options, job->compilation, task)
                                            : failure_of(&task->arena, options, function);
    task->result = (Result){.verdict = verdict_name(first.verdict), .reason = first.reason};
    if (!verdict_is_alarm(first.verdict) || (first.is_hang && has_seen(job->context, first.kind, false)))
        return;
    const Failure alone = options->uses_llc ? failure_of(&task->arena, options, function) : first;
    if (alone.kind && is_known_by_kind(alone) && has_seen(job->context, alone.kind, false))
        return;
    if (!alone.kind || !keep_reduced(job->context, function, alone, task))
        keep_unreduced(options, job, task);
}

static void count_reason(Campaign *campaign, const char *text)
{
    pthread_mutex_lock(&campaign->lock);
    Reason *reason = names_get(&campaign->reasons, text);
    if (!reason) {
        reason = NEW(&campaign->arena, Reason, 1);
        reason->text = arena_printf(&campaign->arena, "%s", text);
        names_add(&campaign->arena, &campaign->reasons, reason->text, strlen(text), reason);
    }
    reason->functions++;
    if (!campaign->commonest || reason->functions > campaign->commonest->functions)
        campaign->commonest = reason;
    pthread_mutex_unlock(&campaign->lock);
}

static void count_outcome(Campaign *campaign, const Result *result)
{
    if (result_is_alarm(result) || equals(result->verdict, verdict_name(VERDICT_MATCH))) {
        campaign->judged++;
        return;
    }
    campaign->undecided++;
    count_reason(campaign, result->reason ?: result->verdict);
}

/* Some generated functions are undefined on every input, so only a campaign that mostly checked nothing fails. */
static Status report_undecided(const Campaign *campaign)
{
    if (campaign->undecided <= campaign->judged)
        return STATUS_OK;
    warn_user("%s reached a verdict; the commonest reason: %s",
              campaign->judged ? "under half of the functions" : "no function", campaign->commonest->text);
    return STATUS_UNDECIDED;
}

static bool deliver(void *context, const Job *job, const Task *task)
{
    Campaign *campaign = context;

    if (!task) {
        recorder_deliver(&campaign->recorder, job, NULL);
        return false;
    }
    count_outcome(campaign, &task->result);
    if (task->text && !has_seen(campaign, task->text, true)) {
        campaign->findings++;
        if (!recorder_deliver(&campaign->recorder, job, task))
            return false;
    } else {
        recorder_count(&campaign->recorder, &task->result);
    }
    return seconds_now() < campaign->deadline;
}

static Status run(const Options *options)
{
    Campaign campaign = {.deadline = options->seconds ? seconds_now() + (double)options->seconds : INFINITY,
                         .lock = PTHREAD_MUTEX_INITIALIZER};

    if (!recorder_begin(&campaign.recorder, options, (Strings){0}, options->uses_llc))
        return STATUS_ERROR;
    Status status = batch_run(options, &(Batch){load, work, deliver}, NULL,
                              (u32)((function_count(options) + BATCH_SIZE - 1) / BATCH_SIZE), &campaign);
    status = worse_status(status, report_undecided(&campaign));
    if (!options->json)
        printf("%u distinct finding%s\n", campaign.findings, campaign.findings == 1 ? "" : "s");
    arena_free(&campaign.arena);
    return recorder_end(&campaign.recorder, status);
}

const Command command_fuzz = {"fuzz",
                              "[-- FLAGS]",
                              "Generate functions, and keep those that mirsim's passes or llc get wrong",
                              "mirsim fuzz --seconds 60 -- -mcpu=gfx942 -run-pass=si-fold-operands",
                              (FOR_VERDICTS & ~WITH_FUNCTION) | WITH_PASSES | WITH_LLC | WITH_BUDGET,
                              0,
                              0,
                              run};
