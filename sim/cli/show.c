#include "sim/cli/show.h"

#include "isa/mir/mir.h"
#include "isa/mir/print.h"
#include "traces/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define BOLD_RED "\033[1;31m"
#define GREEN "\033[32m"
#define YELLOW "\033[33m"
#define PLAIN "\033[0m"

enum { RANGES_SHOWN = 4 };

bool wants_colour(FILE *out)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(fileno(out)) && !(refusal && *refusal) && !(terminal && equals(terminal, "dumb"));
}

const char *shown_name(Arena *arena, const char *name)
{
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    print_name(out, name);
    return arena_adopt_stream(arena, out, &buffer);
}

static void show_indented(FILE *out, const char *text)
{
    while (*text) {
        const size_t length = strcspn(text, "\n");
        fprintf(out, "    %.*s\n", (int)length, text);
        text += length;
        skip_prefix(&text, "\n");
    }
}

static void show_metrics(FILE *out, const Metrics *before, const Metrics *after)
{
    const char *separator = "  ";

    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        const i64 old = before->values[metric], new = after->values[metric];
        if (old == UNMEASURED || new == UNMEASURED || (!old && !new))
            continue;
        fprintf(out, "%s%s %" PRId64, separator, metric_name(metric), old);
        if (new != old)
            fprintf(out, " -> %" PRId64, new);
        separator = ", ";
    }
    fputc('\n', out);
}

static const char *member_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void show_counterexample(FILE *out, const Result *result)
{
    static const char *const sides[] = {"before", "after"};
    json_t *example = json_loads(result->counterexample, 0, NULL), *inputs = json_object_get(example, "inputs"), *value;
    const char *heading = result_is_of_launch(result) ? "  in:\n" : "  inputs:\n", *name;

    for (u32 i = 0; i < COUNT(sides); i++) {
        const json_t *witness = json_object_get(example, sides[i]);
        fprintf(out, "  %-6s %s\n", sides[i], member_text(witness, "value") ?: "");
        if (member_text(witness, "instruction"))
            fprintf(out, "         from line %lld: %s\n", json_integer_value(json_object_get(witness, "line")),
                    member_text(witness, "instruction"));
    }
    fputs(json_object_size(inputs) ? heading : "  no input matters\n", out);
    json_object_foreach(inputs, name, value)
        fprintf(out, "    %s = %s\n", name, json_string_value(value));
    json_decref(example);
}

static const char *verdict_colour(const Result *result)
{
    if (result_is_alarm(result) && !result->is_known)
        return BOLD_RED;
    return equals(result->verdict, "match") ? GREEN : YELLOW;
}

static void show_part(FILE *out, const char *before, const char *text, const char *after)
{
    if (!text)
        return;
    fputs(before, out);
    print_name(out, text);
    fputs(after, out);
}

static void show_evidence(FILE *out, const Result *result)
{
    if (result_is_of_launch(result))
        fputs(" on the launch", out);
    else
        fprintf(out, " in %u trials", result->trials);
    fprintf(out, ", which ran %u of %u instructions", result->executed, result->executable);
}

static void show_heading(FILE *out, const Result *result, Style style)
{
    const u32 excused = result_set_aside(result, false), voided = result_set_aside(result, true);

    show_part(out, "", result->file, ": ");
    show_part(out, "", result->function, " ");
    show_part(out, "(", result->mcpu, "");
    show_part(out, " ", style.has_flags && *result->flags ? result->flags : NULL, "");
    fputs(result->mcpu ? "): " : "", out);
    fputs(result->is_known ? "known " : "", out);
    show_part(out, style.has_colour ? verdict_colour(result) : "", result->verdict, style.has_colour ? PLAIN : "");
    if (equals(result->verdict, "match"))
        show_evidence(out, result);
    show_part(out, " after ", result->pass, "");
    show_part(out, ": ", result->reason, "");
    if (excused)
        fprintf(out, " [%u excused]", excused);
    if (voided)
        fprintf(out, " [%u voided]", voided);
    show_part(out, " [reference: ", result->reference, "]");
    fputc('\n', out);
}

static void show_set_aside(FILE *out, const Result *result)
{
    for (u32 i = 0; i < result->set_aside_count; i++) {
        const TrialCount *count = &result->set_aside[i];
        fprintf(out, "  %u %s: %s\n", count->trials, count->is_voided ? "voided" : "excused", count->reason);
    }
}

/* The index after the consecutive lines that start at `first`. */
static u32 range_end(LineNumbers lines, u32 first)
{
    u32 end = first + 1;

    while (end < lines.count && lines.at[end] - lines.at[end - 1] <= 1)
        end++;
    return end;
}

static void show_ranges(FILE *out, LineNumbers lines, u32 most_ranges)
{
    u32 next = 0, hidden = 0;

    fputs(lines.at[0] == LAST(lines) ? "line " : "lines ", out);
    for (u32 shown = 0; shown < most_ranges; shown++) {
        const u32 first = lines.at[next];
        next = range_end(lines, next);
        fprintf(out, "%s%u", shown ? ", " : "", first);
        if (lines.at[next - 1] != first)
            fprintf(out, "-%u", lines.at[next - 1]);
        if (next == lines.count)
            return;
    }
    for (; next < lines.count; next++)
        hidden += lines.at[next] != lines.at[next - 1];
    fprintf(out, " and %u more", hidden);
}

static void show_untested(FILE *out, const Untested *untested, Style style)
{
    static const struct {
        const char *what, *side;
    } gaps[GAP_KINDS] = {[GAP_NEVER_RAN_BEFORE] = {"never run", "the original"},
                         [GAP_NEVER_RAN_AFTER] = {"never run", "the new code"},
                         [GAP_UNOBSERVED] = {"never observed", "the new code"}};
    const char *said = NULL;

    for (GapKind kind = 0; kind < GAP_KINDS; kind++) {
        if (!untested->lines[kind].count)
            continue;
        fputs(said ? "; " : "  changed but ", out);
        if (!said || !equals(said, gaps[kind].what))
            fprintf(out, "%s: ", gaps[kind].what);
        said = gaps[kind].what;
        show_ranges(out, untested->lines[kind], style.has_remarks ? UINT32_MAX : RANGES_SHOWN);
        fprintf(out, " of %s", gaps[kind].side);
    }
    if (said)
        fputc('\n', out);
}

static void show_details(FILE *out, const Result *result, Style style)
{
    show_untested(out, &result->untested, style);
    if (style.has_remarks)
        show_set_aside(out, result);
    if (result->cause)
        fprintf(out, "  cause: %s\n", result->cause);
    if (result->counterexample)
        show_counterexample(out, result);
    if (result->excerpt) {
        fprintf(out, "  %s%s:\n", result->pass ? "the change made by " : "the code", result->pass ?: "");
        show_indented(out, result->excerpt);
    }
    if (result->before.metrics.is_known && result->after.metrics.is_known)
        show_metrics(out, &result->before.metrics, &result->after.metrics);
    for (u32 i = 0; i < result->change_count; i++) {
        const PassChange *change = &result->changes[i];
        fprintf(out, "  %s: %u change%s\n", change->pass, change->changes, plural(change->changes));
        if (style.has_remarks)
            show_indented(out, change->remarks);
    }
    if (result->note)
        fprintf(out, "  %s\n", result->note);
}

void show_result(FILE *out, const Result *result, Style style)
{
    FILE *visible = visible_stream(out);

    show_heading(out, result, style);
    show_details(visible, result, style);
    fclose(visible);
}

const char *cycle_split_text(char buffer[SPLIT_TEXT_SIZE], const Cycles *cycles)
{
    size_t used = 0;

    *buffer = '\0';
    for (Spent kind = 0; kind < SPENT_KINDS; kind++)
        if (cycles->spent[kind])
            used += (size_t)snprintf(buffer + used, SPLIT_TEXT_SIZE - used, "%s%s %llu", used ? ", " : "",
                                     spent_name(kind), (unsigned long long)cycles->spent[kind]);
    return buffer;
}

json_t *cycle_split_json(const Cycles *cycles)
{
    json_t *split = json_object();

    for (Spent kind = 0; kind < SPENT_KINDS; kind++)
        json_object_set_new(split, spent_name(kind), json_integer((json_int_t)cycles->spent[kind]));
    return split;
}
