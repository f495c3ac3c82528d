#include "sim/driver/chart.h"

#include "sim/driver/measure.h"

#include <stdlib.h>

enum { STRETCHES = 100, HOTTEST = 8, SHARE_DIGITS = 3 };

static bool exceeds(Pressure a, Pressure b) { return a.sgprs > b.sgprs || a.vgprs > b.vgprs || a.agprs > b.agprs; }

static json_t *points_json(Arena *scratch, const Function *function)
{
    u32 count;
    const Pressure *at = pressure_profile(scratch, function, &count);
    const u32 stride = count / STRETCHES + 1;
    json_t *points = json_array();

    for (u32 first = 0; first < count; first += stride) {
        const u32 end = MIN(first + stride, count);
        u32 sgprs = first, vgprs = first, agprs = first;
        for (u32 i = first; i < end; i++) {
            sgprs = at[i].sgprs > at[sgprs].sgprs ? i : sgprs;
            vgprs = at[i].vgprs > at[vgprs].vgprs ? i : vgprs;
            agprs = at[i].agprs > at[agprs].agprs ? i : agprs;
        }
        for (u32 i = first; i < end; i++)
            if (i == vgprs || ((i == sgprs || i == agprs) && exceeds(at[i], at[vgprs])))
                json_array_append_new(points, json_pack("[iiii]", at[i].sgprs, at[i].vgprs, at[i].agprs, i));
    }
    return points;
}

static json_t *lines_json(const Function *function)
{
    json_t *lines = json_array();
    u32 position = 0, expected = UINT32_MAX;

    EACH_INST(inst, function) {
        if (inst->line != expected)
            json_array_append_new(lines, json_pack("[ii]", position, inst->line));
        expected = inst->line + 1;
        position++;
    }
    return lines;
}

/* Null for one of a callee. */
static json_t *position_json(const Function *function, const Inst *wanted)
{
    u32 position = 0;

    EACH_INST(inst, function) {
        if (inst == wanted)
            return json_integer(position);
        position++;
    }
    return json_null();
}

static json_t *hot_json(const Function *function, const Profile *profile)
{
    const Charges charges = profile_by_instruction(profile);
    json_t *hot = json_array();
    u64 total = 0;

    EACH(charge, charges)
        total += charge->cycles.total;
    EACH(charge, charges) {
        if (json_array_size(hot) == HOTTEST || !charge->cycles.total)
            break;
        if (charge->source.function == function)
            json_array_append_new(hot, json_pack("[o f s?]", position_json(function, charge->source.inst),
                                                 (double)charge->cycles.total / (double)total,
                                                 chief_stall(&charge->cycles)));
    }
    return hot;
}

const char *chart_json(Arena *arena, const Function *function, const Profile *profile, const Inst *fault)
{
    json_t *chart =
        json_pack("{so so so so}", "points", points_json(profile->arena, function), "lines", lines_json(function),
                  "hot", hot_json(function, profile), "fault", position_json(function, fault));
    char *dumped = json_dumps(chart, JSON_COMPACT | JSON_REAL_PRECISION(SHARE_DIGITS));
    const char *text = arena_printf(arena, "%s", dumped);

    free(dumped);
    json_decref(chart);
    return text;
}
