/* Says what came of a goal: the waves won, or what stands in the way. */
#include "isa/mir/allocation.h"
#include "opt/goal.h"

#include <stdlib.h>

enum { MOST_VALUES_NAMED = 8 };

typedef struct {
    u8 file;
    const Inst *inst;
    u32 halves;
    u64 *live;
    size_t bytes;
} Peak;

static void note_peak(void *context, const Inst *inst, Pressure pressure, const u64 *live)
{
    Peak *peak = context;
    const u32 halves = *pressure_of_file(&pressure, peak->file);

    if (peak->inst && halves <= peak->halves)
        return;
    peak->inst = inst;
    peak->halves = halves;
    memcpy(peak->live, live, peak->bytes);
}

typedef struct {
    u32 vreg, halves;
    const Inst *def; /* the nearest before the peak, or else any */
} Holder;

static int widest_first(const void *left, const void *right)
{
    const Holder *a = left, *b = right;

    if (a->halves != b->halves)
        return a->halves > b->halves ? -1 : 1;
    return a->vreg < b->vreg ? -1 : a->vreg > b->vreg;
}

static Holder *holders_of(Arena *arena, const PressureWalk *walk, const Peak *peak)
{
    const Liveness *liveness = walk->liveness;
    const Function *function = liveness->function;
    Holder *holders = NEW(arena, Holder, function->vregs.count);
    bool is_past_peak = false;

    for (u32 vreg = 0; vreg < function->vregs.count; vreg++) {
        holders[vreg].vreg = vreg;
        for (u32 word = liveness->first_word[vreg]; word < liveness->first_word[vreg + 1]; word++)
            if (bit_test(peak->live, word) && walk->file[word] == peak->file)
                holders[vreg].halves += walk->weight[word];
    }
    EACH_INST(inst, function) {
        EACH_OPERAND(operand, inst)
            if (operand->kind == OPERAND_VIRTUAL && operand_defines(operand) &&
                !(is_past_peak && holders[operand->index].def))
                holders[operand->index].def = inst;
        is_past_peak |= inst == peak->inst;
    }
    qsort(holders, function->vregs.count, sizeof *holders, widest_first);
    return holders;
}

static u32 whole_registers(u32 halves) { return (halves + 1) / HALVES_PER_WORD; }

static const char *describe_peak(Arena *arena, const Function *function, u8 file)
{
    const Liveness liveness = liveness_compute(arena, function);
    PressureWalk walk = pressure_walk_new(arena, &liveness, IN_HALVES);
    const u32 chunks = liveness.word_count / 64 + 1;
    Peak peak = {file, .live = NEW(arena, u64, chunks), .bytes = chunks * sizeof(u64)};

    pressure_walk_all(&walk, note_peak, &peak);
    const Holder *holders = holders_of(arena, &walk, &peak);
    const char *text = arena_printf(arena, "%u are live at line %u", whole_registers(peak.halves), peak.inst->line);
    u32 count = 0, other_halves = 0;
    for (; count < function->vregs.count && holders[count].halves; count++) {
        const Holder *holder = &holders[count];
        if (count >= MOST_VALUES_NAMED)
            other_halves += holder->halves;
        else
            text =
                arena_printf(arena, "%s%s %u in %%%s (line %u)", text, count ? "," : ":",
                             whole_registers(holder->halves), function->vregs.at[holder->vreg].name, holder->def->line);
    }
    if (other_halves)
        text = arena_printf(arena, "%s, and %u in %u more", text, whole_registers(other_halves),
                            count - MOST_VALUES_NAMED);
    return text;
}

static const char *waves_text(Arena *arena, u32 waves)
{
    return arena_printf(arena, "%u wave%s", waves, waves == 1 ? "" : "s");
}

static const char *goal_text(Arena *arena, const Goal *goal)
{
    if (!goal->waves)
        return arena_printf(arena, "a limit of %u VGPRs", goal->vgpr_limit);
    return arena_printf(arena, "an occupancy of %u", goal->waves);
}

static u32 vectors_of(Target target, Pressure allocated)
{
    return vector_registers(target, (Demand){.vgprs = allocated.vgprs, .agprs = allocated.agprs});
}

static const char *shortfall_text(Arena *arena, const Goal *goal, const Function *nearest)
{
    const Pressure allocated = allocation_estimate(nearest);
    const u32 allowed = MIN(goal->budget.vector, goal->vgpr_limit), vectors = vectors_of(nearest->target, allocated);

    if (vectors <= allowed)
        return arena_printf(arena, "the best attempt takes %u SGPRs where %u fit; %s", allocated.sgprs,
                            goal->sgpr_pressure, describe_peak(arena, nearest, FILE_SGPR));
    const char *text = arena_printf(arena, "the best attempt takes %u vector registers where %u fit", vectors, allowed);
    if (!allocated.vgprs)
        return arena_printf(arena, "%s; %s", text, describe_peak(arena, nearest, FILE_AGPR));
    if (allocated.agprs)
        return arena_printf(arena, "%s; of VGPRs, %s; of AGPRs, %s", text, describe_peak(arena, nearest, FILE_VGPR),
                            describe_peak(arena, nearest, FILE_AGPR));
    return arena_printf(arena, "%s; %s", text, describe_peak(arena, nearest, FILE_VGPR));
}

static const char *gain_text(Arena *arena, const Goal *goal, const Function *function)
{
    const Target target = function->target;
    const Pressure before = {goal->demand.sgprs, goal->demand.vgprs, goal->demand.agprs};
    const Pressure after = allocation_estimate(function);
    const u32 had = goal_waves_with(goal, target, before), has = goal_waves_with(goal, target, after);
    const char *registers =
        arena_printf(arena, "an estimated %u vector registers and %u SGPRs, from %u and %u", vectors_of(target, after),
                     after.sgprs, vectors_of(target, before), before.sgprs);

    if (awaits_coalescing(function))
        return arena_printf(arena, "the pressure allows an occupancy of %u, from %u: %s; llc has yet to schedule it",
                            has, had, registers);
    if (has > had)
        return arena_printf(arena, "won %s, for an occupancy of %u: %s", waves_text(arena, has - had), has, registers);
    return arena_printf(arena, "the occupancy is %u: %s", has, registers);
}

static const char *outcome_text(Arena *arena, const Goal *goal, const Plan *plan, const Function *function)
{
    if (goal->state == GOAL_BLOCKED) {
        const Occupancy most = occupancy_of(function->target, function_demand(function, (Pressure){0}));
        return arena_printf(arena, "%s is out of reach: with any registers it is %u, limited by %s",
                            goal_text(arena, goal), most.waves, most.limit);
    }
    if (goal->state == GOAL_OPEN && plan->nearest)
        return arena_printf(arena, "%s is out of reach: %s", goal_text(arena, goal),
                            shortfall_text(arena, goal, plan->nearest));
    return gain_text(arena, goal, function);
}

const char *goal_outcome(const Goal *goal, const Plan *plan, Function *function)
{
    Arena arena = {0};

    if (goal->state == GOAL_NONE)
        return NULL;
    const char *text = arena_printf(&function->arena, "%s", outcome_text(&arena, goal, plan, function));
    arena_free(&arena);
    return text;
}
