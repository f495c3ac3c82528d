/* Runs a result's stored programs on its stored values. Where it has none, the failure is searched for again. */
#include "isa/mir/read.h"
#include "sim/cli/show.h"
#include "sim/cli/tracer.h"
#include "traces/store.h"

#include <inttypes.h>

static Status step_through(const Options *options, Comparison *comparison, i32 lane)
{
    const char *standard_output = "-";
    const bool has_destinations = options->traces.count;
    Strings destinations = options->traces;
    Tracer tracer;

    if (!has_destinations && !options->json)
        destinations = (Strings){&standard_output, 1, 1};
    if (!tracer_begin(&tracer, options, destinations, (Strings){0}))
        return STATUS_ERROR;
    if (lane >= 0 && !has_destinations)
        tracer.lanes = 1ULL << lane % (i32)comparison_lanes(comparison);
    for (u32 side = 0; side < 2; side++) {
        Timer *timer = timer_new(false);
        Observers observers = {0};
        tracer_observe(&tracer, timer, &observers);
        tracer.side = side ? "after" : "before";
        comparison_watch(comparison, side, THE_COUNTEREXAMPLE, &observers);
        timer_free(timer);
    }
    return tracer_end(&tracer) ? STATUS_ALARM : STATUS_ERROR;
}

static void print_heading(const Judgement *judgement)
{
    printf("\nThe stored programs on %s, step by step",
           judgement->is_replayed ? "the stored values" : "values that were found again");
    if (judgement->counterexample->lane >= 0)
        printf(" in lane %d", judgement->counterexample->lane);
    puts(":");
}

static Status replay(const Options *options, const StoredResult *stored, Module *const *modules)
{
    const Result *result = &stored->result;
    const Function *original = module_find(modules[0], result->function),
                   *changed = module_find(modules[1], result->function);
    Arena arena = {0};
    Status status = STATUS_UNDECIDED;

    if (!original || !changed)
        return fail("the stored programs lack %s", result->function);
    Comparison *comparison = comparison_new(original, changed,
                                            (VerifyOptions){result->seed, stored->trials_asked, result->is_own,
                                                            .skips_legality = true, .stored_trial = result->trial});
    const Judgement judgement = comparison_judge(comparison, &arena);
    if (judgement.counterexample) {
        if (!options->json && !options->traces.count)
            print_heading(&judgement);
        status = step_through(options, comparison, judgement.counterexample->lane);
    } else {
        fprintf(stderr,
                "mirsim: this version's verdict on the stored programs is %s, so there is nothing to step through\n",
                verdict_name(judgement.verdict));
    }
    comparison_free(comparison);
    arena_free(&arena);
    return status;
}

static Status show_and_replay(const Options *options, const StoredResult *stored)
{
    const Result *result = &stored->result;
    const char *texts[2] = {result->before.program.text, result->after.program.text};
    Module *modules[2] = {0};
    Status status = STATUS_OK;

    if (!result->counterexample || !texts[0] || !texts[1])
        return fail("result %" PRId64 " has no counterexample: its verdict is %s", stored->id, result->verdict);
    if (options->json)
        print_json_line(stdout, result_json(result));
    else
        show_result(stdout, result, (Style){wants_colour(stdout)});
    if (result_is_of_launch(result)) {
        warn_user("a launch's buffers are not stored, so there is nothing to step through; "
                  "give that launch and --trace to 'mirsim run' on each file. It was: %s",
                  result->flags);
        return STATUS_UNDECIDED;
    }
    for (u32 side = 0; side < 2; side++) {
        const InputFile file = {side ? "(stored new code)" : "(stored original)", texts[side], strlen(texts[side])};
        modules[side] = load_program(file, (TargetName){result->mcpu, result->mattr});
        if (modules[side]->error)
            status = report_error(modules[side]->error);
    }
    if (status == STATUS_OK)
        status = replay(options, stored, modules);
    module_free(modules[0]);
    module_free(modules[1]);
    return status;
}

static Status run(const Options *options)
{
    Database db;
    StoredResult stored;
    Status status = STATUS_ERROR;
    u64 id = 0;

    if (options->operands.count && (!parse_unsigned(options->operands.at[0], &id) || !id))
        return fail("'%s' is no result id; to choose by name, give --function", options->operands.at[0]);
    if (database_open(&db, options->database, DATABASE_READ) &&
        store_load(&db, (i64)id, options->function, options->label, &stored)) {
        status = show_and_replay(options, &stored);
        stored_result_free(&stored);
    }
    return close_database(&db, status);
}

const Command command_replay = {"replay",
                                "[RESULT_ID]",
                                "Step through a stored counterexample, by default the latest",
                                "mirsim replay --function saxpy",
                                WITH_FUNCTION | WITH_DATABASE | WITH_LABEL | WITH_JSON | WITH_TRACE,
                                0,
                                1,
                                run};
