/* A campaign goes in rounds. Within one, the workers see only what earlier rounds have taught, so that the outcome
 * follows from the seed, whatever the number of threads. */
#include "sim/driver/campaign.h"

#include "isa/mir/print.h"
#include "sim/driver/clock.h"
#include "sim/driver/reduction.h"
#include "sim/driver/repeats.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A round has this share of the jobs so far, within bounds: what the first ones teach matters most. */
enum { ROUND_SHARE = 8, LARGEST_ROUND = 128 };

/* Wrong code matters more, and a crash is slow to reduce: one is reduced for each so many functions. */
enum { FUNCTIONS_PER_REDUCED_CRASH = 2000 };

/* Of one function, until it is delivered. */
typedef struct {
    InputFile file;
    Indexes choices;
    Strings opcodes;
    Cause alarm;
    const char *operations; /* set where it has a whole result */
} Note;

typedef struct {
    const CampaignSettings *settings;
    ReductionSettings reducing;
    Steering *steering;

    /* Of the round. */
    u32 first_job;
    Patterns known;
    bool reduces_crashes;
    Note *notes;

    /* Only delivery uses these. */
    Arena *arena;
    Receiver receiver;
    Haul haul;
    Names obstacles; /* how many functions each left without a verdict */
    u64 commonest_count, reduced_crashes;
    CampaignTotals totals;
} Campaign;

u32 campaign_jobs(const CampaignSettings *settings)
{
    return (u32)((settings->functions + settings->supply->per_file - 1) / settings->supply->per_file);
}

static u64 first_number(const Campaign *campaign, u32 job)
{
    return (u64)(campaign->first_job + job) * campaign->settings->supply->per_file;
}

/* Its name ends in its number. */
static u64 number_of(const Task *task) { return strtoull(strrchr(task->name, '_') + 1, NULL, 10); }
static Note *note_of(const Campaign *c, const Task *task) { return &c->notes[number_of(task) - first_number(c, 0)]; }

/* Their callees, and what the optimizer makes up, are judged as parts of them. */
static void keep_ordered_tasks(Job *job, Strings names)
{
    u32 kept = 0;

    EACH(task, job->tasks)
        EACH(name, names)
            if (equals(task->name, *name))
                job->tasks.at[kept++] = *task;
    job->tasks.count = kept;
}

static void load_job(void *context, Job *job)
{
    const Campaign *campaign = context;
    const CampaignSettings *settings = campaign->settings;
    const u64 seed = settings->judging.seed, first = first_number(campaign, job->index);
    const u32 count = (u32)MIN(settings->supply->per_file, settings->functions - first);
    Order order = {{0},
                   scramble(seed) + first,
                   settings->target,
                   settings->files,
                   campaign->steering,
                   NEW(&job->arena, Indexes, count)};
    Note *notes = &campaign->notes[first - first_number(campaign, 0)];

    for (u32 i = 0; i < count; i++)
        PUSH(&job->arena, order.names, arena_printf(&job->arena, "fuzz_%" PRIu64 "_%" PRIu64, seed, first + i));
    const InputFile file = settings->supply->write(&job->arena, &order, &job->error);
    job->path = file.path;
    if (!file.text)
        return;
    for (u32 i = 0; i < count; i++)
        notes[i] = (Note){file, order.choices[i]};
    job_compile(job, settings->optimizer, file);
    keep_ordered_tasks(job, order.names);
}

static Strings new_opcodes(Arena *arena, Compilation *compilation, const char *name)
{
    Transformation t = transformation_run(arena, compilation, name, false);
    Strings opcodes = {0};

    if (t.result)
        EACH_INST(inst, t.result)
            PUSH(arena, opcodes, arena_printf(arena, "%s", inst->opcode->name));
    transformation_end(&t);
    return opcodes;
}

static void add_to_excerpt(Task *task, const char *heading, const char *text)
{
    task->result.excerpt =
        arena_printf(&task->arena, "%s%s:\n%s", task->result.excerpt ?: "", heading, text + strspn(text, "\n"));
}

/* Gives the task the result of the reduced function. Returns whether that is an alarm. */
static bool keep_reduced(const Campaign *campaign, Task *task, Specimen specimen, Cause alarm)
{
    const Specimen reduced = reduce_alarm(&task->arena, &campaign->reducing, specimen, alarm, NULL);

    task->reduced = compile_specimen(&campaign->reducing, reduced);
    if (task->reduced->error)
        return false;
    task_judge(task, campaign->settings->judging, task->reduced);
    if (task->status != STATUS_ALARM)
        return false;
    note_of(campaign, task)->operations = reduced.operations;
    const Function *function = task->reduced->source ? module_find(task->reduced->source, task->name) : NULL;
    add_to_excerpt(task, "reduced to", function ? body_text(&task->arena, function) : reduced.text);
    return true;
}

static void keep_unreduced(const Campaign *campaign, const Job *job, Task *task, const char *operations,
                           const char *why)
{
    task_judge(task, campaign->settings->judging, job->compilation);
    if (task->status != STATUS_ALARM)
        return;
    note_of(campaign, task)->operations = operations;
    add_to_excerpt(task, "not reduced", arena_printf(&task->arena, "  %s\n", why));
}

static void pursue_alarm(const Campaign *campaign, const Job *job, Task *task)
{
    const ReductionSettings *reducing = &campaign->reducing;
    const Note *note = note_of(campaign, task);
    const u64 draw = scramble(reducing->judging.seed ^ scramble(number_of(task)));
    const char *error = NULL;

    if (is_likely_repeat(campaign->known, note->alarm, "", draw))
        return;
    if (note->alarm.is_hang || (note->alarm.verdict == VERDICT_CRASH && !campaign->reduces_crashes)) {
        keep_unreduced(campaign, job, task, "", "wrong code comes first; 'mirsim reduce' takes this result's id");
        return;
    }
    const Specimen specimen =
        reducing->language->extract(&task->arena, note->file, task->name, reducing->target, &error);
    if (!specimen.text) {
        keep_unreduced(campaign, job, task, "", error);
        return;
    }
    if (is_likely_repeat(campaign->known, note->alarm, specimen.operations, draw))
        return;
    const Cause alone = screen_specimen(&task->arena, reducing, specimen).cause;
    if (!cause_is_same_kind(alone, note->alarm) || !keep_reduced(campaign, task, specimen, alone))
        keep_unreduced(campaign, job, task, specimen.operations, "it did not recur alone");
}

static void examine(void *context, const Job *job, Task *task)
{
    const Campaign *campaign = context;
    const Screening first = screen_function(&task->arena, campaign->settings->judging, job->compilation, task->name);
    Note *note = note_of(campaign, task);

    task->result = (Result){.verdict = verdict_name(first.cause.verdict), .reason = first.obstacle};
    note->alarm = first.cause;
    if (campaign->steering)
        note->opcodes = new_opcodes(&task->arena, job->compilation, task->name);
    if (verdict_is_alarm(first.cause.verdict))
        pursue_alarm(campaign, job, task);
    task->result.file = job->path;
}

static void count_obstacle(Campaign *campaign, const char *obstacle)
{
    u64 *count = names_get(&campaign->obstacles, obstacle);

    campaign->totals.undecided++;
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

static bool has_time(const Campaign *campaign) { return seconds_now() < campaign->reducing.deadline; }

static bool deliver(void *context, const Job *job, const Task *task)
{
    Campaign *campaign = context;
    const Receiver *receiver = &campaign->receiver;

    /* What keeps one file from compiling would do so for all, unless they come from different files. */
    if (!task)
        return receiver->deliver(receiver->context, job, NULL) && campaign->settings->files.count > 1 &&
               has_time(campaign);
    const Note *note = note_of(campaign, task);
    const bool matches = equals(task->result.verdict, verdict_name(VERDICT_MATCH));
    Task delivered = *task;

    if (matches || result_is_alarm(&task->result))
        campaign->totals.judged++;
    else
        count_obstacle(campaign, task->result.reason ?: task->result.verdict);
    campaign->reduced_crashes += task->reduced && note->alarm.verdict == VERDICT_CRASH;
    delivered.is_finding =
        note->operations && haul_add(&campaign->haul, note->alarm, note->operations, task->result.cause);
    if (campaign->steering)
        steering_learn(campaign->steering, note->choices, note->opcodes, !matches);
    return receiver->deliver(receiver->context, job, &delivered) && has_time(campaign);
}

static void advance(void *context, double jobs, u64 functions)
{
    const Campaign *campaign = context;
    campaign->receiver.advance(campaign->receiver.context, campaign->first_job + jobs,
                               campaign->totals.batch.functions + functions);
}

static void run_round(Campaign *campaign, u32 jobs)
{
    const CampaignSettings *settings = campaign->settings;
    BatchTotals *sum = &campaign->totals.batch;
    Arena arena = {0};

    campaign->notes = NEW(&arena, Note, jobs * settings->supply->per_file);
    campaign->reduces_crashes = campaign->reduced_crashes <= sum->functions / FUNCTIONS_PER_REDUCED_CRASH;
    campaign->known = (Patterns){0};
    EACH(pattern, campaign->haul.patterns)
        PUSH(&arena, campaign->known, *pattern);
    const BatchTotals round = batch_run((Batch){NULL, jobs, settings->selection, settings->threads},
                                        (Worker){load_job, examine, campaign}, (Receiver){deliver, advance, campaign});
    sum->functions += round.functions;
    sum->is_stopped = round.is_stopped;
    sum->has_error |= round.has_error;
    campaign->first_job += jobs;
    if (campaign->steering)
        steering_update(campaign->steering);
    arena_free(&arena);
}

CampaignTotals campaign_run(Arena *arena, const CampaignSettings *settings, Receiver receiver)
{
    const Supply *supply = settings->supply;
    const TargetName target = {settings->target.processor->name, target_attributes(arena, settings->target)};
    const double deadline = settings->seconds ? seconds_now() + (double)settings->seconds : INFINITY;
    const u32 jobs = campaign_jobs(settings);
    Campaign campaign = {settings,
                         {settings->optimizer, supply->language, target, settings->judging, deadline},
                         supply->new_steering ? supply->new_steering(arena) : NULL,
                         .arena = arena,
                         .receiver = receiver,
                         .haul = {arena}};

    while (campaign.first_job < jobs && !campaign.totals.batch.is_stopped) {
        const u32 size = MIN(1 + campaign.first_job / ROUND_SHARE, (u32)LARGEST_ROUND);
        run_round(&campaign, MIN(size, jobs - campaign.first_job));
    }
    campaign.totals.causes = campaign.haul.causes;
    campaign.totals.opcodes = campaign.steering ? steering_opcodes(campaign.steering) : 0;
    return campaign.totals;
}
