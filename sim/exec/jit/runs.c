/* Finds the runs among a launch's steps, and puts a compiled step in the place of each. */
#include "sim/exec/gang.h"
#include "sim/exec/jit/run.h"
#include "sim/exec/rows.h"

#include <sys/mman.h>

enum { SHORTEST_RUN = 3 }; /* handlers are as quick on fewer steps */

typedef struct {
    u32 first, count, code_offset;
} CompiledRun;

static bool is_word_of(u32 slot, u32 mask, u32 words) { return slot - mask < words; }

static bool straddles(u32 other, u32 mask, u32 words)
{
    return other != mask && (is_word_of(other, mask, words) || is_word_of(mask, other, words));
}

/* Each strip writes its own bits of a mask, while the others are at earlier steps or later ones. */
static bool crosses_strips(const RunStep *user, const RunStep *writer, u32 words)
{
    const u32 mask = writer->step->dst[0];

    if (writer->result != SHAPE_MASK)
        return false;
    for (u32 source = 0; source < STEP_SOURCES; source++) {
        const u32 *slots = user->step->src[source];
        const OperandShape shape = user->operands[source];
        if (shape == SHAPE_SCALAR && (is_word_of(slots[0], mask, words) || is_word_of(slots[1], mask, words)))
            return true;
        if (shape == SHAPE_MASK && straddles(slots[0], mask, words))
            return true;
    }
    return straddles(user->mask, mask, words) ||
           (user->result == SHAPE_MASK && straddles(user->step->dst[0], mask, words));
}

/* A run has one mask, and ends where that changes. */
static u32 longest_run(const RunStep *steps, u32 most, u32 words)
{
    u32 mask = SLOT_ALL;

    for (u32 count = 0; count < most; count++) {
        const RunStep *next = &steps[count];
        if (!next->step || (mask != SLOT_ALL && next->mask != SLOT_ALL && next->mask != mask))
            return count;
        for (const RunStep *earlier = steps; earlier <= next; earlier++)
            if (crosses_strips(next, earlier, words) || crosses_strips(earlier, next, words))
                return count;
        if (next->mask != SLOT_ALL)
            mask = next->mask;
        if (next->result == SHAPE_MASK && next->step->dst[0] == mask)
            return count + 1;
    }
    return most;
}

/* A gang copies a scalar for all its members at once, so a copy is worth taking only in the middle of a run. */
static u32 without_last_copies(const RunStep *steps, u32 count)
{
    while (count && step_computes_scalar(steps[count - 1].step))
        count--;
    return count;
}

/* Returns how many steps it took. */
static u32 compile_run(const Binder *binder, Snippets *snippets, const RunStep *all, u32 first, Graph *graph,
                       Code *code)
{
    const Executable *executable = binder->executable;
    const Program *program = executable->program;
    const u32 most = MIN(executable->steps.count - first, LONGEST_RUN);
    Run run = {snippets, all + first, .spread = (u32)__builtin_ctz(gang_room(program))};
    u32 count = step_computes_scalar(step_at(binder, first)) ? 0 : longest_run(run.steps, most, program->lanes / CHUNK);

    while (count != run.count) {
        run.count = without_last_copies(run.steps, count);
        run.end = first + run.count;
        if (run.count < SHORTEST_RUN)
            return 0;
        count = build_graph(&run, graph);
        if (count == run.count)
            count = emit_graph(&run, graph, code);
    }
    return count;
}

/* False where the system lets no program make code. */
static bool install(Executable *executable, const Code *code)
{
    u8 *pages = mmap(NULL, code->count, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

    if (pages == MAP_FAILED)
        return false;
    executable->code = pages;
    executable->code_bytes = code->count;
    memcpy(pages, code->at, code->count);
    return !mprotect(pages, code->count, PROT_READ | PROT_EXEC);
}

static void replace_run(Binder *binder, CompiledRun run)
{
    BoundStep *bound = &binder->executable->steps.at[run.first];

    bound->step =
        (Step){.mask = SLOT_ALL, .code_offset = run.code_offset, .serial = bound->step.serial, .kind = STEP_COMPILED};
    bound->run = binder->executable->rows->stencils->run;
    for (u32 i = 1; i < run.count; i++)
        binder->facts[run.first + i].is_dead = true;
}

void compile_runs(Binder *binder)
{
    Executable *executable = binder->executable;
    Graph *graph = arena_reserve(&binder->scratch, sizeof *graph);
    VEC(CompiledRun) runs = {0};
    Snippets snippets = {&binder->scratch, executable->rows->stencils};
    Code code = {0};

    hoist_scalars(binder);

    const RunStep *all = describe_steps(binder, &snippets);
    for (u32 first = 0; first < executable->steps.count;) {
        const u32 code_offset = code.count, count = compile_run(binder, &snippets, all, first, graph, &code);
        if (count)
            PUSH(&binder->scratch, runs, {first, count, code_offset});
        first += MAX(count, 1);
    }
    if (!runs.count || !install(executable, &code))
        return;
    binder->facts = NEW(&binder->scratch, StepFacts, executable->steps.count);
    EACH(run, runs)
        replace_run(binder, *run);
    drop_dead_steps(binder);
}
