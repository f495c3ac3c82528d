#include "sim/cli/recorder.h"

#include "isa/mir/print.h"
#include "sim/cli/console.h"
#include "sim/cli/show.h"
#include "sim/driver/clock.h"
#include "sim/driver/llc/process.h"
#include "traces/text.h"

#include <inttypes.h>
#include <stdlib.h>

#define WHOLE_RUN "(run)"
#define WHOLE_FILE "(file)"

static bool begin_run(Recorder *recorder)
{
    const Options *options = recorder->options;
    Arena arena = {0};
    RunDescription run = {options->label, options->command_line, MIRSIM_VERSION, .seed = options->seed,
                          .trials = (u32)options->trials};
    /* Asking llc for its version takes half as long as compiling a kernel, and only the database wants it. */
    const bool needs_no_answer = options->no_database && options->uses_llc && program_exists(options->llc.program);
    const bool can_start = needs_no_answer || find_llc(&arena, options, &run.llc_version);

    if (can_start && !options->no_database && database_open(&recorder->db, options->database, DATABASE_CREATE))
        recorder->run = store_begin_run(&recorder->db, &run);
    arena_free(&arena);
    return can_start && database_ok(&recorder->db);
}

/* Until the run ends, the file says that it has not, and nothing of an earlier run. */
static bool mark_junit_unfinished(const Options *options, Strings inputs)
{
    Output output;
    Junit junit;

    if (!begin_output(&output, options->junit, options, inputs))
        return false;
    if (!output.final_path) {
        output_discard(&output);
        return true;
    }
    junit_begin(&junit);
    junit_add_error(&junit, WHOLE_RUN, "the run did not finish");
    junit_end(&junit, output.stream);
    if (end_output(&output))
        return true;
    junit_remove(options->junit);
    return false;
}

bool recorder_begin(Recorder *recorder, const Options *options, Strings inputs)
{
    *recorder = (Recorder){options, .started = seconds_now()};
    if ((options->junit && !mark_junit_unfinished(options, inputs)) || !begin_run(recorder)) {
        close_database(&recorder->db, STATUS_ERROR);
        return false;
    }
    if (options->junit)
        junit_begin(&recorder->junit);
    return true;
}

static void record_error(Recorder *recorder, const char *file, const char *message)
{
    if (recorder->run)
        store_error(&recorder->db, recorder->run, (i64)recorder->errors, file, message);
    if (recorder->options->junit)
        junit_add_error(&recorder->junit, file, message);
    recorder->errors++;
}

void recorder_count(Recorder *recorder, const Result *result)
{
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        recorder->counts[verdict] += equals(result->verdict, verdict_name(verdict));
    recorder->known_alarms += result->is_known;
}

static void print_skip(const Options *options, const Job *job, const char *reason)
{
    if (options->json) {
        print_json_line(stdout, json_pack("{so so ss so}", "file", text_json(job->path), "line",
                                          job->run_line ? json_integer(job->run_line) : json_null(), "verdict",
                                          "skipped", "reason", text_json(reason)));
        return;
    }
    print_name(stdout, job->path);
    if (job->run_line)
        printf(":%u", job->run_line);
    fputs(": skipped: ", stdout);
    print_name(stdout, reason);
    putchar('\n');
}

static void record_skip(Recorder *recorder, const Job *job)
{
    Arena arena = {0};
    const Skip skip = job->skip;
    const char *kind = skip_reason(skip.kind);
    const char *reason = skip.detail ? arena_printf(&arena, "%s: %s", kind, skip.detail) : kind;

    if (recorder->run)
        store_skip(&recorder->db, recorder->run, (i64)recorder->skip_total,
                   &(SkippedLine){job->path, job->run_line, kind, skip.detail});
    if (recorder->options->junit)
        junit_add_skip(&recorder->junit, job->path,
                       job->run_line ? arena_printf(&arena, "(line %u)", job->run_line) : WHOLE_FILE, reason);
    if (!recorder->options->quiet)
        print_skip(recorder->options, job, reason);
    recorder->skips[skip.kind]++;
    recorder->skip_total++;
    arena_free(&arena);
}

/* A file's RUN lines give each function several results, which only their flags tell apart. */
static void add_to_junit(Recorder *recorder, const Job *job, const Result *result)
{
    Arena arena = {0};
    const char *name = job->run_line ? arena_printf(&arena, "%s (%s %s)", result->function, result->mcpu, result->flags)
                                     : result->function;
    char *details;
    size_t size;
    FILE *out = open_memstream(&details, &size);

    show_result(out, result, (Style){0});
    junit_add_result(&recorder->junit, result, name, arena_adopt_stream(&arena, out, &details));
    arena_free(&arena);
}

/* `id` is 0 where it was not stored. */
static void print_result(const Options *options, const Job *job, const Result *result, i64 id)
{
    if (options->json) {
        json_t *object = result_json(result);
        json_object_set_new(object, "result_id", id ? json_integer(id) : json_null());
        print_json_line(stdout, object);
    } else {
        show_result(stdout, result, (Style){wants_colour(stdout), options->verbose, .has_flags = job->run_line});
        if (id && result->counterexample && !result_is_of_launch(result))
            printf("  to step through it: mirsim replay %" PRId64 "\n", id);
    }
    fflush(stdout);
}

bool recorder_deliver(void *context, const Job *job, const Task *task)
{
    Recorder *recorder = context;
    const Options *options = recorder->options;

    if (job->skip.kind) {
        record_skip(recorder, job);
        return database_ok(&recorder->db);
    }
    if (!task && !job->error) {
        recorder->empty_files++;
        if (options->junit)
            junit_add_skip(&recorder->junit, job->path, WHOLE_FILE, "it holds no functions");
        return true;
    }
    if (!task || task->error) {
        record_error(recorder, job->path, task ? task->error : job->error);
        return database_ok(&recorder->db);
    }
    const i64 id = recorder->run ? store_result(&recorder->db, recorder->run, recorder->position++, &task->result) : 0;
    if (!database_ok(&recorder->db))
        return false;
    recorder_count(recorder, &task->result);
    if (options->junit)
        add_to_junit(recorder, job, &task->result);
    if (options->quiet && task->status == STATUS_OK)
        return true;
    print_result(options, job, &task->result, id);
    return true;
}

static void print_summary(const Recorder *recorder)
{
    const char *separator = ":";
    u64 total = 0;

    for (SkipKind kind = 0; kind < SKIP_KINDS; kind++)
        if (recorder->skips[kind])
            printf("%" PRIu64 " skipped: %s\n", recorder->skips[kind], skip_reason(kind));
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        total += recorder->counts[verdict];
    printf("%" PRIu64 " function%s in %.1f s", total, plural((i64)total), seconds_now() - recorder->started);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (!recorder->counts[verdict])
            continue;
        printf("%s %" PRIu64 " %s", separator, recorder->counts[verdict], verdict_name(verdict));
        separator = ",";
    }
    if (recorder->known_alarms)
        printf("; %" PRIu64 " known", recorder->known_alarms);
    if (recorder->errors)
        printf("; %" PRIu64 " error%s", recorder->errors, plural((i64)recorder->errors));
    if (recorder->skip_total)
        printf("; %" PRIu64 " skip%s", recorder->skip_total, plural((i64)recorder->skip_total));
    if (recorder->empty_files)
        printf("; %" PRIu64 " file%s without functions", recorder->empty_files, plural((i64)recorder->empty_files));
    if (recorder->run && database_ok(&recorder->db)) {
        printf("; run %" PRId64 " in ", recorder->run);
        print_name(stdout, recorder->options->database);
    }
    putchar('\n');
}

Status recorder_end(Recorder *recorder, Status status)
{
    const Options *options = recorder->options;

    if (status == STATUS_ERROR && !recorder->errors && options->function)
        record_error(recorder, WHOLE_RUN, "no function has the name that --function gives");
    if (recorder->run)
        store_finish_run(&recorder->db, recorder->run);
    if (!database_ok(&recorder->db))
        record_error(recorder, WHOLE_RUN, recorder->db.error);
    if (options->junit) {
        Output output;
        const bool is_open = begin_output(&output, options->junit, options, (Strings){0});
        if (status == STATUS_UNDECIDED && !recorder->junit.tests)
            junit_add_skip(&recorder->junit, WHOLE_RUN, WHOLE_FILE, "no function reached a verdict");
        junit_end(&recorder->junit, output.stream);
        status = is_open && end_output(&output) ? status : STATUS_ERROR;
    }
    /* A part of the work says nothing of causes elsewhere. */
    if (options->shards == 1 && !options->function)
        warn_of_absent_causes(&options->known);
    if (!options->json)
        print_summary(recorder);
    return close_database(&recorder->db, status);
}

Status record_files(const Options *options, const Optimizer *optimizer, Strings paths, Strings inputs)
{
    Recorder recorder;
    Console console;

    if (!recorder_begin(&recorder, options, inputs))
        return STATUS_ERROR;
    const Receiver receiver = console_begin(&console, options, paths.count, recorder_deliver, &recorder);
    const BatchTotals totals = batch_judge(batch_of(options, paths), optimizer, judge_settings(options), receiver);
    return recorder_end(&recorder, console_end(&console, totals));
}

Status record_operands(const Options *options)
{
    Arena arena = {0};
    const Strings paths = find_inputs(&arena, options->operands, options->optimizer->reads_ir);
    const Status status = record_files(options, options->optimizer, paths, paths);

    arena_free(&arena);
    return status;
}
