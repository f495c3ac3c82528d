/* Random functions, on which the analysis of waits must agree with a walk along each path. */
#include "sim/hazards/waits.h"
#include "tests/support.h"

#include <stdlib.h>

enum { BLOCKS = 4, PER_BLOCK = 5, STEPS = BLOCKS * PER_BLOCK, REGISTERS = 6, FUNCTIONS = 1500 };
/* A shortest path to a load and on to its user enters no block more than twice. */
enum { LONGEST_PATH = 2 * BLOCKS + 1, FIRST_LINE = 5, LINES_PER_BLOCK = PER_BLOCK + 2, NO_VM = 15, NO_LGKM = 15 };

typedef enum {
    DOES_LOAD,
    DOES_STORE,
    DOES_READ_LDS,
    DOES_SCALAR_LOAD,
    DOES_USE,
    DOES_SCALAR_USE,
    DOES_WAIT,
    KINDS
} Kind;

typedef struct {
    Kind kind;
    u32 reg, vm, lgkm;
} Action;

typedef struct {
    Action steps[STEPS];
    u32 branches[BLOCKS];
    bool clashes[STEPS][STEPS]; /* a load, and a user that it may not have reached */
    bool any_clash;
} Sketch;

static const char *text_of(Action action)
{
    enum { NO_OTHER_WAIT = 0x70, HIGH_VM_BITS = 0xc000, LGKM_SHIFT = 8 };

    switch (action.kind) {
    case DOES_LOAD:
        return TEXT("$vgpr%u = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 0, 0", action.reg);
    case DOES_STORE:
        return "GLOBAL_STORE_DWORD $vgpr8_vgpr9, $vgpr10, 0, 0";
    case DOES_READ_LDS:
        return TEXT("$vgpr%u = DS_READ_B32_gfx9 $vgpr8, 0, 0", action.reg);
    case DOES_SCALAR_LOAD:
        return TEXT("$sgpr%u = S_LOAD_DWORD_IMM $sgpr8_sgpr9, 0, 0", action.reg);
    case DOES_USE:
        return TEXT("$vgpr7 = V_MOV_B32_e32 $vgpr%u", action.reg);
    case DOES_SCALAR_USE:
        return TEXT("$sgpr7 = S_MOV_B32 $sgpr%u", action.reg);
    default:
        return TEXT("S_WAITCNT %u",
                    action.vm | NO_OTHER_WAIT | action.lgkm << LGKM_SHIFT | (action.vm == NO_VM ? HIGH_VM_BITS : 0));
    }
}

static const char *code_of(const Sketch *sketch)
{
    const char *code = "";

    for (u32 block = 0; block < BLOCKS; block++) {
        code = TEXT("%sbb.%u:\n", code, block);
        for (u32 i = 0; i < PER_BLOCK; i++)
            code = TEXT("%s%s\n", code, text_of(sketch->steps[block * PER_BLOCK + i]));
        code = TEXT("%s%s\n", code,
                    block + 1 < BLOCKS ? TEXT("S_CBRANCH_SCC0 %%bb.%u", sketch->branches[block]) : "S_ENDPGM 0");
    }
    return code;
}

static u32 step_at(const Inst *inst)
{
    const u32 line = inst->line - FIRST_LINE;
    return line / LINES_PER_BLOCK * PER_BLOCK + line % LINES_PER_BLOCK;
}

/* The steps that may be outstanding, oldest first. */
typedef struct {
    u32 steps[LONGEST_PATH * PER_BLOCK], count;
} Outstanding;

static bool is_vector(Kind kind) { return kind == DOES_LOAD || kind == DOES_STORE; }
static bool is_scalar(Kind kind) { return kind == DOES_SCALAR_LOAD || kind == DOES_SCALAR_USE; }

/* An operation survives if the counter can be low enough with it still outstanding, and all that cannot overtake it. */
static void await(const Sketch *sketch, Outstanding *open, Action wait)
{
    u32 kept = 0;

    for (u32 i = 0; i < open->count; i++) {
        const Kind kind = sketch->steps[open->steps[i]].kind;
        const u32 allowed = is_vector(kind) ? wait.vm : wait.lgkm;
        u32 least = 1;
        for (u32 later = i + 1; later < open->count; later++) {
            const Kind other = sketch->steps[open->steps[later]].kind;
            least += is_vector(kind) ? is_vector(other) : kind == DOES_READ_LDS && other == kind;
        }
        if (allowed == NO_VM || least <= allowed)
            open->steps[kept++] = open->steps[i];
    }
    open->count = kept;
}

static void note_clashes(Sketch *sketch, const Outstanding *open, u32 step)
{
    const Action user = sketch->steps[step];

    for (u32 i = 0; i < open->count; i++) {
        const Action load = sketch->steps[open->steps[i]];
        const bool is_in_order = load.kind == user.kind && !is_scalar(load.kind);
        if (load.kind != DOES_STORE && load.reg == user.reg && is_scalar(load.kind) == is_scalar(user.kind) &&
            !is_in_order)
            sketch->any_clash = sketch->clashes[open->steps[i]][step] = true;
    }
}

static void walk(Sketch *sketch, u32 block, Outstanding open, u32 blocks_left)
{
    for (u32 step = block * PER_BLOCK; step < (block + 1) * PER_BLOCK; step++) {
        const Action action = sketch->steps[step];
        if (action.kind == DOES_WAIT)
            await(sketch, &open, action);
        else if (action.kind != DOES_STORE)
            note_clashes(sketch, &open, step);
        if (action.kind <= DOES_SCALAR_LOAD)
            open.steps[open.count++] = step;
    }
    if (blocks_left == 1 || block + 1 == BLOCKS)
        return;
    walk(sketch, block + 1, open, blocks_left - 1);
    walk(sketch, sketch->branches[block], open, blocks_left - 1);
}

static bool has_clash(Sketch *sketch)
{
    memset(sketch->clashes, 0, sizeof sketch->clashes);
    sketch->any_clash = false;
    walk(sketch, 0, (Outstanding){0}, LONGEST_PATH);
    return sketch->any_clash;
}

static Sketch random_sketch(Random *random)
{
    static const u32 counts[] = {0, 0, 0, 1, 1, 2, NO_VM};
    Sketch sketch = {0};

    for (u32 i = 0; i < STEPS; i++)
        sketch.steps[i] = (Action){one_in(random, 4) ? DOES_WAIT : random_below(random, KINDS),
                                   random_below(random, REGISTERS), PICK(random, counts), PICK(random, counts)};
    for (u32 i = 0; i < BLOCKS; i++)
        sketch.branches[i] = random_below(random, BLOCKS);
    return sketch;
}

/* Returns how many there were. */
static u32 expect_loosening_is_safe(Sketch sketch, const Function *function)
{
    const StrongWaits strong = find_strong_waits(test_arena(), function);
    const char *code = code_of(&sketch);

    EACH(wait, strong) {
        Action *action = &sketch.steps[step_at(wait->inst)];
        cr_expect_gt(wait->enough, wait->written);
        *(wait->counter == COUNTER_VM ? &action->vm : &action->lgkm) = MIN(wait->enough, (u32)NO_LGKM);
    }
    cr_expect_not(has_clash(&sketch), "loosening\n%s\ngives\n%s", code, code_of(&sketch));
    return strong.count;
}

Test(wait_paths, agree_with_a_walk_along_each)
{
    const char *seed = getenv("MIRSIM_TEST_SEED");
    Random random = {seed ? strtoull(seed, NULL, 10) : 1};
    u32 faulty = 0, loosened = 0;

    for (u32 i = 0; i < FUNCTIONS; i++) {
        Sketch sketch = random_sketch(&random);
        const Function *function = function_of("gfx942", code_of(&sketch));
        const Findings found = survey_waits(test_arena(), function).missing;
        cr_assert_eq(found.count > 0, has_clash(&sketch), "%u findings in:\n%s", found.count, code_of(&sketch));
        EACH(finding, found)
            cr_expect(sketch.clashes[step_at(finding->earlier)][step_at(finding->inst)], "%s in:\n%s", finding->message,
                      code_of(&sketch));
        faulty += found.count > 0;
        if (!found.count)
            loosened += expect_loosening_is_safe(sketch, function);
    }
    cr_expect(faulty > FUNCTIONS / 5 && faulty < FUNCTIONS * 4 / 5, "%u are faulty", faulty);
    cr_expect_gt(loosened, FUNCTIONS / 10);
}
