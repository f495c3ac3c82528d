#include "sim/driver/campaign.h"

#include "isa/mir/print.h"
#include "sim/driver/clock.h"
#include "sim/driver/reduction.h"
#include "sim/fuzz/generate.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Starting llc costs more than compiling one function. */
enum { FUNCTIONS_PER_JOB = 32 };

static const char *const GENERATED_PATH = "fuzz.mir";

typedef struct {
    const CampaignSettings *settings;
    double deadline;

    /* Only delivery writes these, and the lock keeps workers from reading `seen` meanwhile. */
    Arena *arena;
    Receiver receiver;
    pthread_mutex_t lock;
    Names seen;      /* the signatures of the findings */
    Names obstacles; /* how many functions each left without a verdict */
    u64 commonest_count;
    CampaignTotals totals;
} Campaign;

u32 campaign_jobs(const CampaignSettings *settings)
{
    return (u32)((settings->functions + FUNCTIONS_PER_JOB - 1) / FUNCTIONS_PER_JOB);
}

static void generate_job(void *context, Job *job)
{
    const CampaignSettings *settings = ((const Campaign *)context)->settings;
    const u64 seed = settings->judging.seed, first = (u64)job->index * FUNCTIONS_PER_JOB;
    const u64 end = MIN(first + FUNCTIONS_PER_JOB, settings->functions);
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);

    for (u64 number = first; number < end; number++) {
        const char *name = arena_printf(&job->arena, "fuzz_%" PRIu64 "_%" PRIu64, seed, number);
        fputs(generate_function(&job->arena, name, settings->target, scramble(seed) + number), out);
    }
    fclose(out);
    job->path = GENERATED_PATH;
    job_compile(job, settings->optimizer, (InputFile){job->path, text, length});
    free(text);
}

static bool has_seen(Campaign *campaign, Arena *arena, Cause cause)
{
    const char *signature = cause_signature(arena, cause);

    pthread_mutex_lock(&campaign->lock);
    const bool is_seen = names_get(&campaign->seen, signature);
    pthread_mutex_unlock(&campaign->lock);
    return is_seen;
}

static void set_finding(Task *task, Cause cause, const char *heading, const Function *function)
{
    cause.pass = task->result.pass;
    task->cause = arena_copy(&task->arena, &cause, sizeof cause);
    task->result.excerpt =
        arena_printf(&task->arena, "%s%s:\n%s", task->result.excerpt ?: "", heading, body_text(&task->arena, function));
}

/* Gives the task the result of the reduced function. Returns whether that is an alarm. */
static bool keep_reduced(const Campaign *campaign, Task *task, const Function *function, Cause cause)
{
    const CampaignSettings *settings = campaign->settings;
    const ReductionSettings reducing = {settings->optimizer, settings->judging, campaign->deadline};
    const char *text = reduce_alarm(&task->arena, reducing, function, cause);

    task->reduced = compilation_open(settings->optimizer, (InputFile){GENERATED_PATH, text, strlen(text)});
    if (task->reduced->error)
        return false;
    task_judge(task, settings->judging, task->reduced);
    if (task->status != STATUS_ALARM)
        return false;
    const Function *reduced = module_find(task->reduced->source, task->name);
    cause.operations = essential_operations(&task->arena, reduced);
    set_finding(task, cause, "reduced to", reduced);
    return true;
}

static void keep_unreduced(const Campaign *campaign, const Job *job, Task *task, const Function *function,
                           Verdict verdict)
{
    task_judge(task, campaign->settings->judging, job->compilation);
    if (task->status == STATUS_ALARM)
        set_finding(task, (Cause){verdict}, "not reduced, as it did not recur alone", function);
}

static void examine(void *context, const Job *job, Task *task)
{
    Campaign *campaign = context;
    const CampaignSettings *settings = campaign->settings;
    const Function *function = module_find(job->compilation->source, task->name);

    /* The optimizer made it up. */
    if (!function) {
        task_judge(task, settings->judging, job->compilation);
        return;
    }
    const Screening first = screen_function(&task->arena, settings->judging, job->compilation, task->name);
    task->result = (Result){.verdict = verdict_name(first.cause.verdict), .reason = first.obstacle};
    if (!verdict_is_alarm(first.cause.verdict))
        return;
    /* Trying it alone would cost the whole time limit again. */
    if (first.cause.is_hang && has_seen(campaign, &task->arena, first.cause))
        return;
    const Cause alone = screen_alone(&task->arena, settings->judging, settings->optimizer, function).cause;
    if (cause_is_known_by_kind(alone) && has_seen(campaign, &task->arena, alone))
        return;
    if (!alone.kind || !keep_reduced(campaign, task, function, alone))
        keep_unreduced(campaign, job, task, function, first.cause.verdict);
}

static void count_obstacle(Campaign *campaign, const char *obstacle)
{
    u64 *count = names_get(&campaign->obstacles, obstacle);

    if (!count) {
        count = NEW(campaign->arena, u64, 1);
        names_add(campaign->arena, &campaign->obstacles, arena_printf(campaign->arena, "%s", obstacle),
                  strlen(obstacle), count);
    }
    ++*count;
    if (*count <= campaign->commonest_count)
        return;
    campaign->commonest_count = *count;
    if (!campaign->totals.commonest_obstacle || !equals(campaign->totals.commonest_obstacle, obstacle))
        campaign->totals.commonest_obstacle = arena_printf(campaign->arena, "%s", obstacle);
}

static void count_result(Campaign *campaign, const Result *result)
{
    if (result_is_alarm(result) || equals(result->verdict, verdict_name(VERDICT_MATCH))) {
        campaign->totals.judged++;
    } else {
        campaign->totals.undecided++;
        count_obstacle(campaign, result->reason ?: result->verdict);
    }
}

/* Returns whether it is new. */
static bool add_finding(Campaign *campaign, Cause cause)
{
    Arena scratch = {0};
    const char *signature = cause_signature(&scratch, cause);
    const bool is_new = !names_get(&campaign->seen, signature);

    if (is_new) {
        pthread_mutex_lock(&campaign->lock);
        names_add(campaign->arena, &campaign->seen, arena_printf(campaign->arena, "%s", signature), strlen(signature),
                  campaign);
        pthread_mutex_unlock(&campaign->lock);
        campaign->totals.findings++;
    }
    arena_free(&scratch);
    return is_new;
}

static bool deliver(void *context, const Job *job, const Task *task)
{
    Campaign *campaign = context;
    const Receiver *receiver = &campaign->receiver;

    /* What keeps one file from compiling would do so for all. */
    if (!task) {
        receiver->deliver(receiver->context, job, NULL);
        return false;
    }
    Task delivered = *task;
    count_result(campaign, &task->result);
    if (task->cause && !add_finding(campaign, *task->cause))
        delivered.cause = NULL;
    return receiver->deliver(receiver->context, job, &delivered) && seconds_now() < campaign->deadline;
}

static void advance(void *context, double jobs, u64 functions)
{
    const Receiver *receiver = &((const Campaign *)context)->receiver;
    receiver->advance(receiver->context, jobs, functions);
}

CampaignTotals campaign_run(Arena *arena, const CampaignSettings *settings, Receiver receiver)
{
    const Batch batch = {NULL, campaign_jobs(settings), settings->selection, settings->threads};
    Campaign campaign = {settings, INFINITY, arena, receiver, PTHREAD_MUTEX_INITIALIZER};

    if (settings->seconds)
        campaign.deadline = seconds_now() + (double)settings->seconds;
    campaign.totals.batch =
        batch_run(batch, (Worker){generate_job, examine, &campaign}, (Receiver){deliver, advance, &campaign});
    return campaign.totals;
}
