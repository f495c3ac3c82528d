#include "sim/fuzz/reduce.h"

#include "isa/mir/edit.h"
#include "isa/mir/legality.h"
#include "sim/fuzz/edits.h"

typedef struct {
    Function *best;
    StillFails *still_fails;
    void *context;
    bool has_shrunk; /* in this round */
} Reduction;

static Inst *nth_instruction(const Function *function, u32 place)
{
    EACH_INST(inst, function) {
        if (!place)
            return inst;
        place--;
    }
    return NULL;
}

static bool attempt(Reduction *reduction, Edit *edit, u32 place, u32 argument)
{
    Function *candidate = function_clone(reduction->best);
    Inst *inst = nth_instruction(candidate, place);
    const bool works = inst && edit(candidate, inst, argument) &&
                       !legality_regression(reduction->best, candidate).rule &&
                       reduction->still_fails(reduction->context, candidate);

    if (!works) {
        function_free(candidate);
        return false;
    }
    /* A clone shares text with its source, which must therefore stay. */
    arena_absorb(&candidate->arena, reduction->best->arena);
    reduction->best = candidate;
    reduction->has_shrunk = true;
    return true;
}

static u32 instruction_total(const Function *function)
{
    u32 total = 0;

    EACH_INST(inst, function)
        total++;
    return total;
}

static void sweep_operands(Reduction *reduction, Edit *edit)
{
    for (u32 place = instruction_total(reduction->best); place--;)
        for (u32 operand = nth_instruction(reduction->best, place)->count; operand--;)
            if (attempt(reduction, edit, place, operand) && edit == bypass)
                break;
}

/* Long runs first, and each length from the end. */
static void sweep_runs(Reduction *reduction)
{
    for (u32 length = MAX(instruction_total(reduction->best) / 2, 1U); length; length /= 2) {
        u32 end = instruction_total(reduction->best);
        while (end) {
            const u32 taken = MIN(end, length);
            end -= taken;
            attempt(reduction, cut_run, end, taken);
        }
    }
}

Function *reduce_function(const Function *function, StillFails *still_fails, void *context)
{
    Reduction reduction = {function_clone(function), still_fails, context};

    do {
        reduction.has_shrunk = false;
        attempt(&reduction, straighten, 0, PHI_TAKES_FIRST);
        attempt(&reduction, straighten, 0, PHI_TAKES_LAST);
        sweep_operands(&reduction, stop_observing);
        sweep_runs(&reduction);
        for (u32 place = 0; place < instruction_total(reduction.best); place++)
            attempt(&reduction, stop_after, place, 0);
        sweep_operands(&reduction, bypass);
    } while (reduction.has_shrunk);
    return reduction.best;
}
