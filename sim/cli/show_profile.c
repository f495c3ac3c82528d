#include "sim/cli/show_profile.h"

#include "isa/mir/print.h"
#include "traces/record.h"
#include "traces/text.h"

#include <inttypes.h>

#define HEADING "\n     cycles  share   executed  stall       cache lines  conflicts  "

static void show_figures(FILE *out, const Charge *charge, u64 total)
{
    fprintf(out, "%11" PRIu64 " %5.1f%% %10" PRIu64 "  %-10s %12" PRIu64 " %10" PRIu64 "  ", charge->cycles.total,
            100.0 * (double)charge->cycles.total / (double)MAX(total, 1U), charge->executed,
            chief_stall(&charge->cycles) ?: "-", charge->cache_lines, charge->bank_conflicts);
}

void show_profile(FILE *out, const Profile *profile)
{
    const Charges lines = profile_by_line(profile), places = profile_by_source(profile);
    FILE *visible = visible_stream(out);
    u64 total = 0;

    EACH(charge, lines)
        total += charge->cycles.total;
    if (places.count)
        fputs(HEADING "source\n", visible);
    EACH(charge, places) {
        show_figures(visible, charge, total);
        fprintf(visible, "%s:%u\n", charge->place.file, charge->place.line);
    }
    fputs(HEADING " line\n", visible);
    EACH(charge, lines) {
        show_figures(visible, charge, total);
        fprintf(visible, "%5u  %s\n", charge->source.inst->line,
                inst_text(profile->arena, charge->source.function, charge->source.inst));
    }
    fclose(visible);
}

static json_t *charge_json(const Charge *charge, u32 line, const char *key, const char *text)
{
    return json_pack("{sI so sI sI so sI sI}", "line", (json_int_t)line, key, text_json(text), "executed",
                     (json_int_t)charge->executed, "cycles", (json_int_t)charge->cycles.total, "stall",
                     text_json(chief_stall(&charge->cycles)), "cache_lines", (json_int_t)charge->cache_lines,
                     "bank_conflicts", (json_int_t)charge->bank_conflicts);
}

void add_profile_json(json_t *object, const Profile *profile)
{
    const Charges lines = profile_by_line(profile), places = profile_by_source(profile);
    json_t *by_line = json_array(), *by_source = json_array();

    EACH(charge, lines) {
        const char *text = inst_text(profile->arena, charge->source.function, charge->source.inst);
        json_array_append_new(by_line, charge_json(charge, charge->source.inst->line, "instruction", text));
    }
    EACH(charge, places)
        json_array_append_new(by_source, charge_json(charge, charge->place.line, "file", charge->place.file));
    json_object_set_new(object, "profile", by_line);
    json_object_set_new(object, "source_profile", by_source);
}
