#include "sim/cli/tracer.h"

#include "isa/mir/print.h"
#include "traces/store.h"

static bool open_destination(Tracer *tracer, const Options *options, const char *destination, Strings inputs)
{
    Output *output = ends_with(destination, ".json") ? &tracer->timeline : &tracer->text;

    if (equals(destination, "db") ? tracer->db.handle != NULL : output->stream != NULL)
        return !fail("--trace takes one destination of each kind");
    if (!equals(destination, "db"))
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

static u32 word_in_lane(const Wave *wave, const ObservedWord *word, u64 lane)
{
    return wave_word(wave, word->place, lane) & word->valid;
}

static void print_value(FILE *out, const Wave *wave, const ObservedWord *words, u32 count, u64 lane)
{
    fputs("0x", out);
    for (u32 i = count; i--;)
        fprintf(out, i + 1 == count ? "%x" : "%08x", word_in_lane(wave, &words[i], lane));
}

static void print_register(FILE *out, const Wave *wave, const ObservedWord *words, u32 count, u64 lanes)
{
    const u64 first = lanes ? (u64)__builtin_ctzll(lanes) : 0;
    bool is_uniform = true;

    EACH_BIT(lane, lanes)
        for (u32 i = 0; i < count; i++)
            is_uniform &= word_in_lane(wave, &words[i], lane) == word_in_lane(wave, &words[i], first);
    if (is_uniform) {
        print_value(out, wave, words, count, first);
        return;
    }
    EACH_BIT(lane, lanes) {
        fprintf(out, "%s%u:", lane == first ? "[" : " ", (u32)lane);
        print_value(out, wave, words, count, lane);
    }
    fputc(']', out);
}

void print_registers(FILE *out, const Wave *wave, const Step *step, u64 lanes)
{
    const Event *event = step->event;
    const char *separator = "";

    for (u32 first = 0, end; first < event->words.count; first = end) {
        const ObservedWord *words = &event->words.at[first];
        for (end = first + 1; end < event->words.count && event->words.at[end].operand == words->operand;)
            end++;
        if (!words->operand || (words->place.is_row && !lanes))
            continue;
        fputs(separator, out);
        operand_print_name(out, program_source(wave->program, step).function, words->operand);
        fputc('=', out);
        print_register(out, wave, words, end - first, lanes);
        separator = " ";
    }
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
