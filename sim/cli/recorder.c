#include "sim/cli/recorder.h"

#include "sim/cli/progress.h"
#include "sim/cli/show.h"

#include <inttypes.h>
#include <stdlib.h>

static bool begin_run(Recorder *recorder, bool uses_llc)
{
    const Options *options = recorder->options;
    Arena arena = {0};
    const char *failure = NULL, *version = uses_llc ? llc_version(&arena, &options->llc, &failure) : NULL;
    const bool has_optimizer = !uses_llc || version;

    if (!has_optimizer)
        fail("%s %s; name your llc with --llc or $LLC", options->llc.program, failure);
    else if (!options->no_database && database_open(&recorder->db, options->database, DATABASE_CREATE))
        recorder->run =
            store_begin_run(&recorder->db, &(RunDescription){options->label, options->command_line, MIRSIM_VERSION,
                                                             version, options->seed, (u32)options->trials});
    arena_free(&arena);
    return has_optimizer && database_ok(&recorder->db);
}

bool recorder_begin(Recorder *recorder, const Options *options, Strings inputs, bool uses_llc)
{
    *recorder = (Recorder){options, .started = seconds_now()};
    if (!begin_run(recorder, uses_llc) ||
        (options->junit && !begin_output(&recorder->junit_file, options->junit, options, inputs))) {
        close_database(&recorder->db, STATUS_ERROR);
        return false;
    }
    /* Only now known to be writable: it is opened again at the end, so that a kill leaves no half file. */
    output_discard(&recorder->junit_file);
    if (options->junit)
        junit_begin(&recorder->junit);
    return true;
}

void recorder_count(Recorder *recorder, const Result *result)
{
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        recorder->counts[verdict] += equals(result->verdict, verdict_name(verdict));
}

static void add_to_junit(Recorder *recorder, const Result *result)
{
    char *details;
    size_t size;
    FILE *out = open_memstream(&details, &size);

    show_result(out, result, (Style){0});
    fclose(out);
    junit_add_result(&recorder->junit, result, details);
    free(details);
}

bool recorder_deliver(void *context, const Job *job, const Task *task)
{
    Recorder *recorder = context;
    const Options *options = recorder->options;

    if (!task || task->error) {
        if (recorder->run)
            store_error(&recorder->db, recorder->run, (i64)recorder->errors, job->path,
                        task ? task->error : job->error);
        recorder->errors++;
        if (options->junit)
            junit_add_error(&recorder->junit, job->path, task ? task->error : job->error);
        return database_ok(&recorder->db);
    }
    const i64 id = recorder->run ? store_result(&recorder->db, recorder->run, recorder->position++, &task->result) : 0;
    if (!database_ok(&recorder->db))
        return false;
    recorder_count(recorder, &task->result);
    if (options->junit)
        add_to_junit(recorder, &task->result);
    if (options->quiet && task->status == STATUS_OK)
        return true;
    if (options->json) {
        json_t *object = result_json(&task->result);
        json_object_set_new(object, "result_id", id ? json_integer(id) : json_null());
        print_json_line(stdout, object);
    } else {
        show_result(stdout, &task->result, (Style){wants_colour(stdout), options->verbose});
        if (id && task->result.counterexample)
            printf("  to step through it: mirsim replay %" PRId64 "\n", id);
    }
    fflush(stdout);
    return true;
}

static void print_summary(const Recorder *recorder)
{
    u64 total = 0;

    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        total += recorder->counts[verdict];
    printf("%" PRIu64 " function%s in %.1f s", total, total == 1 ? "" : "s", seconds_now() - recorder->started);
    for (Verdict verdict = 0, shown = 0; verdict < VERDICT_COUNT; verdict++)
        if (recorder->counts[verdict])
            printf("%s %" PRIu64 " %s", shown++ ? "," : ":", recorder->counts[verdict], verdict_name(verdict));
    if (recorder->errors)
        printf("; %" PRIu64 " error%s", recorder->errors, recorder->errors == 1 ? "" : "s");
    if (recorder->run && database_ok(&recorder->db))
        printf("; run %" PRId64 " in %s", recorder->run, recorder->options->database);
    putchar('\n');
}

Status recorder_end(Recorder *recorder, Status status)
{
    const Options *options = recorder->options;

    if (recorder->run)
        store_finish_run(&recorder->db, recorder->run);
    if (options->junit) {
        const bool is_open = begin_output(&recorder->junit_file, options->junit, options, (Strings){0});
        junit_end(&recorder->junit, recorder->junit_file.stream);
        status = is_open && end_output(&recorder->junit_file) ? status : STATUS_ERROR;
    }
    if (!options->json)
        print_summary(recorder);
    return close_database(&recorder->db, status);
}

Status record_batch(const Options *options, const Batch *batch, bool uses_llc)
{
    Arena arena = {0};
    Status status = STATUS_OK;
    const Strings paths = find_inputs(&arena, options->operands, uses_llc, &status);
    Recorder recorder;

    if (recorder_begin(&recorder, options, paths, uses_llc))
        status =
            recorder_end(&recorder, worse_status(status, batch_run(options, batch, paths.at, paths.count, &recorder)));
    else
        status = STATUS_ERROR;
    arena_free(&arena);
    return status;
}
