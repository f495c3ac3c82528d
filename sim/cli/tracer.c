#include "sim/cli/tracer.h"

#include "isa/mir/print.h"
#include "sim/cli/registers.h"
#include "traces/store.h"

static bool open_destination(Tracer *tracer, const Options *options, const char *destination, Strings inputs)
{
    const bool is_database = equals(destination, "db");
    Output *output = ends_with(destination, ".json") ? &tracer->timeline : &tracer->text;
    const bool is_taken = is_database ? tracer->db.handle != NULL : output->stream != NULL;

    if (is_taken) {
        fail("--trace takes one destination of each kind");
        return false;
    }
    if (!is_database)
        return begin_output(output, destination, options, inputs);
    if (database_open(&tracer->db, options->database, DATABASE_CREATE))
        tracer->trace.run =
            store_begin_run(&tracer->db, &(RunDescription){options->label, options->command_line, MIRSIM_VERSION});
    return database_ok(&tracer->db);
}

bool tracer_begin(Tracer *tracer, const Options *options, Strings destinations, Strings inputs)
{
    *tracer = (Tracer){.side = "run", .lanes = ~0ULL};
    EACH(destination, destinations) {
        if (open_destination(tracer, options, *destination, inputs))
            continue;
        output_discard(&tracer->text);
        output_discard(&tracer->timeline);
        close_database(&tracer->db, STATUS_ERROR);
        return false;
    }
    tracer->trace = (Trace){tracer->text.stream, tracer->timeline.stream, tracer->db.handle ? &tracer->db : NULL,
                            tracer->trace.run, options->trace_mebibytes << 20};
    trace_begin(&tracer->trace);
    return true;
}

bool tracer_end(Tracer *tracer)
{
    trace_end(&tracer->trace);
    if (tracer->trace.is_cut)
        fprintf(stderr, "mirsim: the trace was cut short after %llu instructions; --trace-limit allows more\n",
                (unsigned long long)tracer->trace.steps);
    if (tracer->trace.db)
        store_finish_run(&tracer->db, tracer->trace.run);
    const bool has_text = !tracer->text.stream || end_output(&tracer->text),
               has_timeline = !tracer->timeline.stream || end_output(&tracer->timeline);
    return close_database(&tracer->db, STATUS_OK) == STATUS_OK && has_text && has_timeline;
}

static void on_instruction(void *context, const Wave *wave, const Step *retire)
{
    Tracer *tracer = context;
    const Source source = program_source(wave->program, retire);
    Arena arena = {0};
    char *buffer;
    size_t size;

    if (tracer->trace.is_cut || !source.inst)
        return;
    FILE *out = open_memstream(&buffer, &size);
    print_registers(out, wave, retire, wave_exec(wave) & tracer->lanes);
    trace_add(&tracer->trace,
              &(TraceStep){tracer->side, wave->index, source.inst->line, tracer->issue->duration, tracer->issue->cycle,
                           wave_exec(wave), source.inst->opcode->name, inst_text(&arena, source.function, source.inst),
                           arena_adopt_stream(&arena, out, &buffer)});
    arena_free(&arena);
}

void tracer_observe(Tracer *tracer, Timer *timer, Observers *observers)
{
    tracer->issue = timer_share_issues(timer);
    observers_add(observers, timer_observer(timer));
    observers_add(observers, (Observer){tracer, .instruction = on_instruction});
}
