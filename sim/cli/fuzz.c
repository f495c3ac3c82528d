/* Generates functions in batches, since starting llc costs more than compiling one. Only findings are recorded. */
#include "isa/mir/generate.h"
#include "sim/cli/failure.h"
#include "sim/cli/judge.h"
#include "sim/cli/progress.h"
#include "sim/cli/recorder.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { BATCH_SIZE = 32, DEFAULT_COUNT = 1000 };

typedef struct {
    Recorder recorder;
    double deadline;
    pthread_mutex_t lock;
    Arena arena;
    Names seen; /* the signatures of findings that were delivered */
    u32 findings;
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

/* Findings are the same if they break a rule alike, or else fail alike and are made of the same operations. */
static const char *signature(Arena *arena, const Function *function, Failure failure)
{
    Strings names = {0};
    const char *text = failure.kind;

    if (failure.verdict == VERDICT_ILLEGAL)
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

/* Replaces the task's result by that of the reduced function. */
static void keep_finding(const Campaign *campaign, const Function *function, Failure failure, Task *task)
{
    const Options *options = campaign->recorder.options;
    const char *text = reduce_failure(&task->arena, options, function, failure, campaign->deadline);
    Job reduced = {.path = "fuzz.mir"};

    job_load_text(options, &reduced, text, strlen(text), options->uses_llc);
    if (!reduced.error) {
        const Module *module = options->uses_llc ? reduced.compilation->source : reduced.original;
        (options->uses_llc ? judge_llc : judge_own_passes)(options, &reduced, task);
        task->text = signature(&task->arena, module_find(module, task->name), failure);
        task->result.reason = task->result.reason ? arena_printf(&task->arena, "%s", task->result.reason) : NULL;
        task->result.excerpt = arena_printf(&task->arena, "%sreduced to:\n%s", task->result.excerpt ?: "",
                                            body_text(&task->arena, module_find(module, task->name)));
        task->result.mcpu = function->target.processor->name;
        task->status = STATUS_ALARM;
    }
    module_free(reduced.original);
    compilation_free(reduced.compilation);
    if (reduced.arena.chunk)
        arena_absorb(&task->arena, reduced.arena);
}

static void work(const Options *options, const Job *job, Task *task)
{
    const Function *function = module_find(options->uses_llc ? job->compilation->source : job->original, task->name);
    const Module *compiled = options->uses_llc ? compilation_result(job->compilation).module : NULL;
    const Function *changed = compiled ? module_find(compiled, task->name) : NULL;
    VerifyOptions how = verify_options(options);

    how.skips_explanation = true;
    const Verdict in_batch = changed ? verify(&task->arena, function, changed, how).verdict : VERDICT_MISMATCH;
    const Failure failure =
        verdict_is_alarm(in_batch) ? failure_of(&task->arena, options, function) : (Failure){in_batch};
    task->result.verdict = verdict_name(failure.verdict);
    /* A broken rule is known for a repeat without the cost of reducing it. */
    if (failure.kind && !(failure.verdict == VERDICT_ILLEGAL && has_seen(job->context, failure.kind, false)))
        keep_finding(job->context, function, failure, task);
}

static bool deliver(void *context, const Job *job, const Task *task)
{
    Campaign *campaign = context;

    if (!task)
        return false;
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

    if (!options->cpu)
        return fail("fuzz needs a target: give --mcpu");
    if (!recorder_begin(&campaign.recorder, options, (Strings){0}, options->uses_llc))
        return STATUS_ERROR;
    const Status status = batch_run(options, &(Batch){load, work, deliver}, NULL,
                                    (u32)((function_count(options) + BATCH_SIZE - 1) / BATCH_SIZE), &campaign);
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
