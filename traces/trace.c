#include "traces/trace.h"

#include "traces/record.h"
#include "traces/text.h"

#include <inttypes.h>
#include <string.h>

enum { STEPS_PER_COMMIT = 4096, FRAMING_BYTES = 192 };

/* A timeline shows each side as a process. */
enum { FIRST_PROCESS = 1, NEW_CODE_PROCESS };

void trace_begin(Trace *trace)
{
    if (trace->text)
        fprintf(trace->text, "%-6s %4s %8s %16s %5s  instruction\n", "side", "wave", "cycle", "exec", "line");
    if (trace->timeline)
        fputs("{\"traceEvents\": [\n", trace->timeline);
    if (trace->db)
        database_begin(trace->db);
}

/* The format counts microseconds, so one of those stands for a cycle. */
static void add_to_timeline(const Trace *trace, const TraceStep *step, const char *exec)
{
    json_t *event = json_pack("{so ss ss sI sI si sI s{so sI ss so}}", "name", text_json(step->opcode), "cat",
                              step->side, "ph", "X", "ts", (json_int_t)step->cycle, "dur", (json_int_t)step->duration,
                              "pid", strcmp(step->side, "after") ? FIRST_PROCESS : NEW_CODE_PROCESS, "tid",
                              (json_int_t)step->wave + 1, "args", "instruction", text_json(step->instruction), "line",
                              (json_int_t)step->line, "exec", exec, "results", text_json(step->results));

    fputs(trace->steps ? "," : "", trace->timeline);
    print_json_line(trace->timeline, event);
}

static void add_to_text(FILE *out, const TraceStep *step, const char *exec)
{
    fprintf(out, "%-6s %4u %8" PRIu64 " %s %5u  ", step->side, step->wave, step->cycle, exec, step->line);
    print_text(out, step->instruction);
    fputs(*step->results ? "  -> " : "", out);
    print_text(out, step->results);
    fputc('\n', out);
}

void trace_add(Trace *trace, const TraceStep *step)
{
    char exec[sizeof "ffffffffffffffff"];

    trace->bytes += strlen(step->opcode) + strlen(step->instruction) + strlen(step->results) + FRAMING_BYTES;
    trace->is_cut = trace->bytes > trace->byte_limit;
    if (trace->is_cut)
        return;
    snprintf(exec, sizeof exec, "%016" PRIx64, step->exec);
    if (trace->text)
        add_to_text(trace->text, step, exec);
    if (trace->timeline)
        add_to_timeline(trace, step, exec);
    if (trace->db)
        database_run(trace->db, "INSERT INTO trace VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                     VALUES(number_value(trace->run), number_value((int64_t)trace->steps), text_value(step->side),
                            number_value(step->wave), number_value((int64_t)step->cycle), number_value(step->duration),
                            number_value(step->line), text_value(step->instruction), text_value(exec),
                            text_value(step->results)));
    trace->steps++;
    if (trace->db && trace->steps % STEPS_PER_COMMIT == 0 && database_commit(trace->db))
        database_begin(trace->db);
}

void trace_end(Trace *trace)
{
    if (trace->text && trace->is_cut)
        fputs("(cut short at the size limit)\n", trace->text);
    if (trace->timeline)
        fputs("]}\n", trace->timeline);
    if (trace->db)
        database_commit(trace->db);
}
