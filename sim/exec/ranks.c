/* Ranks the steps of a program for gangs. The order of the code would not do: llc puts many a loop after its exit. */
#include "isa/mir/block_order.h"
#include "sim/exec/simplify.h"

static u32 place_of_label(const Executable *executable, Label label)
{
    return (u32)((const BoundStep *)executable->targets[label].step - executable->steps.at);
}

/* Callees come before their callers, who wait for them after the call. */
void rank_steps(Binder *binder)
{
    Executable *executable = binder->executable;
    const Program *program = executable->program;
    u32 end = executable->steps.count, rank = 0;

    executable->ranks = NEW(&executable->arena, u32, end);
    for (u32 i = program->functions.count; i--;) {
        const struct FunctionLabels *labels = &program->functions.at[i];
        const u32 blocks = labels->function->blocks.count, entry = place_of_label(executable, labels->entry);
        const BlockOrder order = order_blocks(&binder->scratch, labels->function);
        EACH(turn, order) {
            const Label label = labels->first_block + turn->block;
            const u32 next = turn->block + 1 < blocks ? place_of_label(executable, label + 1) : end;
            for (u32 at = turn->block ? place_of_label(executable, label) : entry; at < next && !turn->ends_loop; at++)
                executable->ranks[at] = ++rank;
        }
        end = entry;
    }
    EACH(bound, executable->steps)
        if (!step_rank(executable, &bound->step))
            executable->ranks[bound - executable->steps.at] = ++rank;
}
