#include "isa/mir/print.h"
#include "isa/mir/query.h"
#include "sim/cli/console.h"
#include "sim/cli/show.h"
#include "sim/driver/measure.h"
#include "sim/hazards/duties.h"
#include "sim/hazards/waits.h"

#include <inttypes.h>

enum { REGISTER_FILES = 3 };

/* Where most registers of one file are live. */
typedef struct {
    const Inst *inst;
    u32 registers;
    u64 *live;
} Peak;

typedef struct {
    const Liveness *liveness;
    Peak peaks[REGISTER_FILES];
} Peaks;

static void note_peaks(void *context, const Inst *inst, Pressure pressure, const u64 *live)
{
    Peaks *found = context;
    const u32 registers[] = {pressure.sgprs, pressure.vgprs, pressure.agprs};

    for (u32 i = 0; i < COUNT(registers); i++) {
        if (registers[i] <= found->peaks[i].registers)
            continue;
        found->peaks[i] = (Peak){inst, registers[i], found->peaks[i].live};
        memcpy(found->peaks[i].live, live, (found->liveness->word_count + 63) / 64 * sizeof *live);
    }
}

static u8 counted_file(const VirtualReg *vreg)
{
    const u8 files = vreg_files(vreg);
    return files == FILE_SGPR || files == FILE_AGPR ? files : FILE_VGPR;
}

static void explain_peak(FILE *out, Arena *arena, const Liveness *liveness, Peak peak, u8 file, const char *name)
{
    const Function *function = liveness->function;

    fprintf(out, "  %s peak at %u on line %u, after which are live:", name, peak.registers, peak.inst->line);
    for (u32 unit = 0; unit < UNIT_COUNT; unit++)
        if (bit_test(peak.live, unit) && unit_file(unit) == file && (unit < SGPR_COUNT || unit >= UNIT_VGPR))
            fprintf(out, " %s", phys_text(arena, phys_reg(unit, 32)));
    for (u32 vreg = 0; vreg < function->vregs.count; vreg++) {
        const u32 first = liveness->first_word[vreg], words = liveness->first_word[vreg + 1] - first;
        u32 live = 0;
        for (u32 word = 0; word < words; word++)
            live += bit_test(peak.live, first + word);
        if (!live || counted_file(&function->vregs.at[vreg]) != file)
            continue;
        fprintf(out, " %%%s", function->vregs.at[vreg].name);
        if (words > 1)
            fprintf(out, "(%u of %u)", live, words);
    }
    fputc('\n', out);
}

static void explain_pressure(FILE *out, Arena *arena, const Function *function)
{
    static const char *const names[] = {"sgprs", "vgprs", "agprs"};
    static const u8 files[] = {FILE_SGPR, FILE_VGPR, FILE_AGPR};
    const Liveness liveness = liveness_compute(arena, function);
    Peaks found = {&liveness};
    u32 count;
    const Pressure *at = pressure_profile(arena, function, &count);

    for (u32 i = 0; i < COUNT(names); i++)
        found.peaks[i].live = NEW(arena, u64, liveness.word_count / 64 + 1);
    pressure_walk(&liveness, note_peaks, &found);
    for (u32 i = 0; i < COUNT(names); i++)
        if (found.peaks[i].inst)
            explain_peak(out, arena, &liveness, found.peaks[i], files[i], names[i]);
    fputs("  sgprs vgprs agprs  line\n", out);
    EACH_INST(inst, function) {
        fprintf(out, "  %5u %5u %5u %5u  %s\n", at->sgprs, at->vgprs, at->agprs, inst->line,
                inst_text(arena, function, inst));
        at++;
    }
}

static void explain_waits(FILE *out, Arena *arena, const Function *function)
{
    if (!(duties_shown(function) & OWES_WAITS))
        return;
    const StrongWaits waits = find_strong_waits(arena, function);
    EACH(wait, waits) {
        const char *name = counter_name(wait->counter, function->target);
        fprintf(out, "  line %u waits for %s(%u), ", wait->inst->line, name, wait->written);
        if (wait->enough == ANY_COUNT)
            fputs("which nothing needs there\n", out);
        else
            fprintf(out, "where %s(%u) would do\n", name, wait->enough);
    }
}

static void print_stats(FILE *out, Arena *arena, const char *path, const Function *function, Resources resources,
                        const Cycles *cycles, const char *obstacle)
{
    fprintf(out, "%s: %s (%s): %u instructions, %u sgprs, %u vgprs, %u agprs, %u spills, %u bytes of scratch\n",
            shown_name(arena, path), shown_name(arena, function->name), function->target.processor->name,
            resources.instructions, resources.registers.sgprs, resources.registers.vgprs, resources.registers.agprs,
            resources.spills, resources.scratch_bytes);
    fprintf(out, "  occupancy %u, limited by %s", resources.occupancy.waves, resources.occupancy.limit);
    if (resources.occupancy.excess)
        fprintf(out, ": %u %sfewer would gain a wave", resources.occupancy.excess,
                equals(resources.occupancy.limit, "lds") ? "bytes " : "");
    if (cycles)
        fprintf(out, "\n  cycles %" PRIu64 ": %s\n", cycles->total,
                cycle_split_text((char[SPLIT_TEXT_SIZE]){0}, cycles));
    else
        fprintf(out, "\n  cycles unknown: %s\n", obstacle);
}

static json_t *stats_json(const char *path, const Function *function, Resources resources, const Cycles *cycles)
{
    Metrics metrics = metrics_of(resources);
    json_t *object = json_pack("{so so ss}", "file", text_json(path), "function", text_json(function->name), "mcpu",
                               function->target.processor->name);

    metrics.values[METRIC_CYCLES] = cycles ? (i64)cycles->total : UNMEASURED;
    json_object_update_new(object, metrics_json(&metrics));
    json_object_update_new(object, json_pack("{ss sI so}", "limit", resources.occupancy.limit, "excess",
                                             (json_int_t)resources.occupancy.excess, "cycle_split",
                                             cycles ? cycle_split_json(cycles) : json_null()));
    return object;
}

static void describe(FILE *out, const Options *options, const char *path, const Function *function, Task *task)
{
    const Resources resources = function_resources(function);
    const char *obstacle;
    Cycles cycles;
    const bool ends = measure_cycles_alone(&task->arena, function, options->seed, &cycles, &obstacle);

    if (options->json) {
        print_json_line(out, stats_json(path, function, resources, ends ? &cycles : NULL));
        return;
    }
    print_stats(out, &task->arena, path, function, resources, ends ? &cycles : NULL, obstacle);
    if (!options->explains)
        return;
    explain_waits(out, &task->arena, function);
    explain_pressure(out, &task->arena, function);
}

static Status run(const Options *options) { return print_each_function(options, describe); }

const Command command_stats = {"stats",
                               "PATH...",
                               "Measure register pressure, occupancy and cycles",
                               "mirsim stats kernel.mir --mcpu gfx942 --explain",
                               FOR_FUNCTIONS | WITH_SEED | WITH_EXPLAIN,
                               1,
                               UINT32_MAX,
                               run};
