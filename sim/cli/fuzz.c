#include "sim/cli/console.h"
#include "sim/cli/recorder.h"
#include "sim/driver/campaign.h"

enum { DEFAULT_COUNT = 1000 };

static const Supply *supply_of(const Options *options)
{
    if (options->operands.count)
        return &supply_of_mutants;
    return options->fuzzes_ir ? &supply_of_ir : &supply_of_mir;
}

/* A folder gives its files of IR. */
static Strings files_to_mutate(Arena *arena, const Options *options)
{
    Strings files = {0};

    EACH(operand, options->operands) {
        const Strings found = find_inputs(arena, (Strings){operand, 1, 1}, true);
        const u32 before = files.count;
        EACH(path, found)
            if (!ends_with(*path, ".mir"))
                PUSH(arena, files, *path);
        if (files.count == before)
            PUSH(arena, files, *operand);
    }
    return files;
}

static CampaignSettings campaign_settings(Arena *arena, const Options *options)
{
    CampaignSettings settings = {.optimizer = options->optimizer,
                                 .supply = supply_of(options),
                                 .files = files_to_mutate(arena, options),
                                 .judging = judge_settings(options),
                                 .target = target_default(processor_find(options->cpu)),
                                 .functions = options->count,
                                 .seconds = options->seconds,
                                 .selection = selection_of(options),
                                 .threads = (u32)options->threads};

    target_apply_attributes(&settings.target, options->attributes);
    if (!settings.functions)
        settings.functions = options->seconds ? UINT32_MAX : DEFAULT_COUNT;
    return settings;
}

static bool record_findings(void *context, const Job *job, const Task *task)
{
    if (!task || task->is_finding)
        return recorder_deliver(context, job, task);
    recorder_count(context, &task->result);
    return true;
}

/* Some generated functions are undefined on every input, so only a campaign that mostly checked nothing fails. */
static Status report_undecided(const CampaignTotals *totals)
{
    if (totals->undecided <= totals->judged)
        return STATUS_OK;
    warn_user("%s reached a verdict; the commonest reason: %s",
              totals->judged ? "under half of the functions" : "no function", totals->commonest_obstacle);
    return STATUS_UNDECIDED;
}

static Status run(const Options *options)
{
    Arena arena = {0};
    const CampaignSettings settings = campaign_settings(&arena, options);
    Recorder recorder;
    Console console;

    if (!recorder_begin(&recorder, options, settings.files)) {
        arena_free(&arena);
        return STATUS_ERROR;
    }
    const Receiver receiver = console_begin(&console, options, campaign_jobs(&settings), record_findings, &recorder);
    console.prints_matches = false;
    const CampaignTotals totals = campaign_run(&arena, &settings, receiver);
    Status status = console_end(&console, totals.batch);
    status = worse_status(status, report_undecided(&totals));
    if (!options->json && totals.opcodes)
        printf("%u opcodes in the new code\n", totals.opcodes);
    if (!options->json)
        printf("%u distinct finding%s\n", totals.causes, plural(totals.causes));
    arena_free(&arena);
    return recorder_end(&recorder, status);
}

const Command command_fuzz = {"fuzz",
                              "[--ir [PATH...]] [-- FLAGS]",
                              "Generate functions, and keep those that mirsim's passes or llc get wrong",
                              "mirsim fuzz --ir --seconds 60 -- -mcpu=gfx942",
                              (FOR_VERDICTS & ~WITH_FUNCTION) | WITH_PASSES | WITH_LLC | WITH_BUDGET,
                              0,
                              UINT32_MAX,
                              run};
