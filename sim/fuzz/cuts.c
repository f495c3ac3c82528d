#include "sim/fuzz/cuts.h"

#include "isa/mir/edit.h"
#include "isa/mir/legality.h"
#include "sim/fuzz/edits.h"

/* A page has about so many instructions in all its functions, within bounds. */
enum { PAGE_INSTRUCTIONS = 20000, FEWEST_IN_PAGE = 32 };
/* What each adds to a size, where an operand adds 1. A copy or an input only carries a value. */
enum { INSTRUCTION_SIZE = 1000, COPY_SIZE = 100, INPUT_SIZE = 50, BLOCK_SIZE = 500 };

typedef struct {
    Edit *edit;
    u32 place, argument;
} Cut;

typedef VEC(Cut) Cuts;

u64 function_size(const Function *function)
{
    u64 size = (u64)function->blocks.count * BLOCK_SIZE;

    EACH_INST(inst, function) {
        if (inst_is(inst, OP_S_NOP))
            size += INPUT_SIZE + inst->count;
        else
            size += (inst_is(inst, OP_COPY) ? COPY_SIZE : INSTRUCTION_SIZE) + inst->count;
    }
    return size;
}

static Inst *nth_instruction(const Function *function, u32 place)
{
    EACH_INST(inst, function) {
        if (!place)
            return inst;
        place--;
    }
    return NULL;
}

static void add_operand_cuts(Arena *arena, Cuts *cuts, const Inst *inst, u32 place)
{
    for (u32 i = 0; i < inst->count; i++) {
        if (!operand_reads(&inst->operands[i]))
            continue;
        PUSH(arena, *cuts, {i < inst->explicit_count ? bypass : stop_observing, place, i});
    }
}

/* A step of `length` gives runs of that length, and cuts at single instructions that far apart. */
static Cuts list_cuts(Arena *arena, const Function *function, u32 *instructions)
{
    VEC(const Inst *) all = {0};
    Cuts cuts = {0};

    EACH_INST(inst, function)
        PUSH(arena, all, inst);
    PUSH(arena, cuts, {straighten, 0, PHI_TAKES_FIRST});
    PUSH(arena, cuts, {straighten, 0, PHI_TAKES_LAST});
    const u32 longest = round_up_to_power(all.count);
    for (u32 length = longest; length; length /= 2) {
        for (u32 place = 0; place < all.count; place += length) {
            PUSH(arena, cuts, {cut_run, place, length});
            if (length < longest && place / length % 2 == 0)
                continue;
            PUSH(arena, cuts, {stop_after, place});
            add_operand_cuts(arena, &cuts, all.at[place], place);
        }
    }
    *instructions = all.count;
    return cuts;
}

bool offer_cuts(const Function *function, u32 page, TakeCut *take, void *context)
{
    Arena arena = {0};
    u32 instructions;
    const Cuts cuts = list_cuts(&arena, function, &instructions);
    const u64 per_page = MAX(PAGE_INSTRUCTIONS / (instructions + 1), (u32)FEWEST_IN_PAGE), first = page * per_page;
    const u64 size = function_size(function);

    for (u64 i = first; i < MIN(first + per_page, cuts.count); i++) {
        Function *smaller = function_clone(function);
        Inst *inst = nth_instruction(smaller, cuts.at[i].place);
        if (inst && cuts.at[i].edit(smaller, inst, cuts.at[i].argument) && function_size(smaller) < size &&
            !legality_regression(function, smaller).rule)
            take(context, smaller);
        function_free(smaller);
    }
    arena_free(&arena);
    return first < cuts.count;
}
