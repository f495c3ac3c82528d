/* The search for races on random workgroups, against a model that looks at every pair of accesses. */
#include "sim/exec/lines.h"
#include "sim/hazards/races.h"
#include "sim/lower/program.h"
#include "tests/operations/spelling.h"
#include "tests/support.h"

#include <stdlib.h>

enum { WORKGROUPS = 1500, WAVES = 4, LONGEST = 12, BYTES = 32, WAVE_LANES = 32, SPACES = 2 };

typedef enum { LOAD, STORE, ADD, WAIT, INVALIDATE, MEET } Kind;
typedef enum { VM, VS, LGKM, NO_COUNTER } Count;

/* Only LDS has atomics. */
typedef struct {
    Kind kind;
    bool is_in_lds;
    u32 address, bytes;
    Count counter; /* that it raises, or waits on */
    u32 allowed;
} Op;

typedef struct {
    Op ops[WAVES][LONGEST];
    u32 counts[WAVES];
} Workgroup;

static Op draw_op(Random *random, bool has_atomics)
{
    static const Kind kinds[] = {LOAD, LOAD, STORE, STORE,      ADD,  ADD,  WAIT,
                                 WAIT, WAIT, WAIT,  INVALIDATE, MEET, MEET, MEET};
    static const u32 sizes[] = {1, 4, 8};
    Op op = {PICK(random, kinds), has_atomics || one_in(random, 2), .bytes = PICK(random, sizes),
             .counter = NO_COUNTER};

    if (op.kind == ADD && !has_atomics)
        op.kind = MEET;
    if (op.kind == ADD)
        op.bytes = 4;
    op.address = random_below(random, (op.kind == ADD ? 8 : BYTES) / op.bytes) * op.bytes;
    if (op.kind <= ADD)
        op.counter = op.kind == LOAD ? VM : VS;
    if (op.kind <= ADD && op.is_in_lds)
        op.counter = LGKM;
    if (op.kind == WAIT)
        op.counter = random_below(random, NO_COUNTER);
    op.allowed = one_in(random, 4);
    return op;
}

static const char *op_text(Op op)
{
    static const char *const waits[] = {[VM] = "VMCNT", [VS] = "VSCNT", [LGKM] = "LGKMCNT"};
    static const char *const accesses[SPACES][2][3] = {
        {{"v[6] = GLOBAL_LOAD_UBYTE v[2:3]", "v[6] = GLOBAL_LOAD_DWORD v[2:3]", "v[6:7] = GLOBAL_LOAD_DWORDX2 v[2:3]"},
         {"GLOBAL_STORE_BYTE v[2:3], v[2]", "GLOBAL_STORE_DWORD v[2:3], v[2]", "GLOBAL_STORE_DWORDX2 v[2:3], v[2:3]"}},
        {{"v[6] = DS_READ_U8_gfx9 v[2]", "v[6] = DS_READ_B32_gfx9 v[2]", "v[6:7] = DS_READ_B64_gfx9 v[2]"},
         {"DS_WRITE_B8_gfx9 v[2], v[2]", "DS_WRITE_B32_gfx9 v[2], v[2]", "DS_WRITE_B64_gfx9 v[2], v[2:3]"}}};

    switch (op.kind) {
    case ADD:
        return TEXT("DS_ADD_U32_gfx9 v[2], v[2], %u, 0\n", op.address);
    case WAIT:
        return TEXT("S_WAITCNT_%s undef $sgpr_null, %u\n", waits[op.counter], op.allowed);
    case INVALIDATE:
        return "BUFFER_GL0_INV\n";
    case MEET:
        return "S_BARRIER\n";
    default:
        return TEXT("%s, %u, 0\n", accesses[op.is_in_lds][op.kind][op.bytes / 4], op.address);
    }
}

/* Wave N runs block WAVES + N. */
static const char *workgroup_text(const Workgroup *group)
{
    const char *text = TEXT("machineFunctionInfo:\n  isEntryFunction: true\n  ldsSize: %u\n"
                            "  argumentInfo:\n    workItemIDX: { reg: '$vgpr0', mask: 1023 }\n",
                            BYTES);
    const char *code = TEXT("bb.0:\nv[2] = V_MOV_B32_e32 0\nv[3] = V_MOV_B32_e32 %u\ns[0] = V_READFIRSTLANE_B32 v[0]\n",
                            REGION_BUFFERS);

    for (u32 wave = 0; wave < WAVES; wave++)
        code = TEXT("%s%sS_CMP_EQ_U32 s[0], %u, implicit-def $scc\nS_CBRANCH_SCC1 %%bb.%u, implicit $scc\n", code,
                    wave ? TEXT("bb.%u:\n", wave) : "", wave * WAVE_LANES, WAVES + wave);
    for (u32 wave = 0; wave < WAVES; wave++) {
        code = TEXT("%sbb.%u:\n", code, WAVES + wave);
        for (u32 i = 0; i < group->counts[wave]; i++)
            code = TEXT("%s%s", code, op_text(group->ops[wave][i]));
        code = TEXT("%sS_ENDPGM 0\n", code);
    }
    return TEXT("%s%s", text, with_mir_registers(code, WAVE_LANES));
}

typedef struct {
    u32 wave, index;
} At;

static Op op_at(const Workgroup *group, At at) { return group->ops[at.wave][at.index]; }

static u32 phase_of(const Workgroup *group, At at)
{
    u32 phase = 0;

    for (u32 i = 0; i < at.index; i++)
        phase += group->ops[at.wave][i].kind == MEET;
    return phase;
}

/* Each phase runs the waves in turn. */
static u32 time_of(const Workgroup *group, At at)
{
    return (phase_of(group, at) * WAVES + at.wave) * LONGEST + at.index;
}

/* The phase in which a wait, or the wave's end, completes it. */
static u32 completing_phase(const Workgroup *group, At access)
{
    const Count counter = op_at(group, access).counter;
    At at = {access.wave, access.index + 1};

    for (u32 younger = 0; at.index < group->counts[at.wave]; at.index++) {
        const Op op = op_at(group, at);
        if (op.kind == WAIT && op.counter == counter && op.allowed <= younger)
            break;
        younger += op.kind <= ADD && op.counter == counter;
    }
    return phase_of(group, at);
}

/* The last phase in which the wave has invalidated before it, where it needs that. */
static u32 fresh_phase(const Workgroup *group, At access)
{
    u32 phase = 0;

    if (op_at(group, access).is_in_lds || op_at(group, access).kind != LOAD)
        return phase_of(group, access);
    for (At at = {access.wave, 0}; at.index < access.index; at.index++)
        if (op_at(group, at).kind == INVALIDATE)
            phase = phase_of(group, at);
    return phase;
}

#define EACH_OP(at, group) \
    for (At at = {0}; at.wave < WAVES; at.wave++) \
        for (at.index = 0; at.index < (group)->counts[at.wave]; at.index++)

/* Program order, and each atomic to the later ones on its word. The second access is not reached through itself. */
static bool atomics_lead(const Workgroup *group, At first, At second)
{
    bool is_reached[WAVES][LONGEST] = {0};

    is_reached[first.wave][first.index] = true;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        EACH_OP(from, group)
        {
            EACH_OP(to, group)
            {
                const Op a = op_at(group, from), b = op_at(group, to);
                const bool is_second = to.wave == second.wave && to.index == second.index;
                const bool reads = a.kind == ADD && b.kind == ADD && a.address == b.address && !is_second;
                const bool leads = (from.wave == to.wave || reads) && time_of(group, from) < time_of(group, to);
                if (leads && is_reached[from.wave][from.index] && !is_reached[to.wave][to.index])
                    has_grown = is_reached[to.wave][to.index] = true;
            }
        }
    }
    return is_reached[second.wave][second.index];
}

static Flaw modelled_flaw(const Workgroup *group, At first, At second)
{
    const u32 completed = completing_phase(group, first);

    if (completed < fresh_phase(group, second) || atomics_lead(group, first, second))
        return FLAWS;
    if (phase_of(group, first) == phase_of(group, second))
        return FLAW_UNORDERED;
    return completed < phase_of(group, second) ? FLAW_STALE : FLAW_IN_FLIGHT;
}

/* For each byte, between a store and a load and between two stores. */
typedef struct {
    u8 at[SPACES][2][BYTES];
} WorstFlaws;

static void note_flaw(WorstFlaws *worst, bool is_in_lds, bool both_store, u64 byte, Flaw flaw)
{
    u8 *known = &worst->at[is_in_lds][both_store][byte];
    *known = (u8)MIN(*known, flaw);
}

static WorstFlaws modelled_flaws(const Workgroup *group)
{
    WorstFlaws worst;

    memset(&worst, FLAWS, sizeof worst);
    EACH_OP(first, group)
    {
        EACH_OP(second, group)
        {
            const Op a = op_at(group, first), b = op_at(group, second);
            const bool may_conflict =
                MAX(a.kind, b.kind) <= ADD && a.is_in_lds == b.is_in_lds && (a.kind != b.kind || a.kind == STORE);
            if (!may_conflict || first.wave == second.wave || time_of(group, first) > time_of(group, second))
                continue;
            EACH_BIT(byte, low_bits(a.bytes) << a.address & low_bits(b.bytes) << b.address)
                note_flaw(&worst, a.is_in_lds, a.kind != LOAD && b.kind != LOAD, byte,
                          modelled_flaw(group, first, second));
        }
    }
    return worst;
}

static WorstFlaws found_flaws(const char *text)
{
    Arena arena = {0};
    Program *program = lower_alone(function_of("gfx1100", text));
    Grid grid = {{{1, 1, 1}, {WAVES * WAVE_LANES, 1, 1}}, .threads = 1, .step_limit = 1000};
    SyncProgram sides[2];
    History history = {0};
    WorstFlaws worst;

    sync_programs(&arena, (const Program *[]){program, program}, (Owed){OWES_ALL, OWES_ALL}, sides);
    history_reset(&history, &sides[1], WAVES);
    observers_add(&grid.observers, history_observer(&history));
    PUSH(&arena, grid.buffers, {NEW(&arena, u8, BYTES + REGION_PADDING), BYTES});
    const char *error = grid_run(&arena, program, &grid).error;
    cr_assert_null(error, "%s", error);
    history_close(&history);

    const Races races = find_races(&arena, &history);
    memset(&worst, FLAWS, sizeof worst);
    EACH(race, races)
        EACH_BIT(byte, race->bytes)
            note_flaw(&worst, key_space(race->line) == MEMORY_LDS, race->both_store,
                      (u32)key_address(race->line) + byte, race->flaw);
    history_free(&history);
    program_free(program);
    arena_free(&arena);
    return worst;
}

Test(happens_before, agrees_with_a_model_of_all_pairs)
{
    Random random = {strtoull(getenv("MIRSIM_TEST_SEED") ?: "1", NULL, 10)};
    u32 seen[FLAWS + 1] = {0};

    for (u32 round = 0; round < WORKGROUPS; round++) {
        const bool has_atomics = one_in(&random, 2);
        Workgroup group = {0};
        for (u32 wave = 0; wave < WAVES; wave++)
            group.counts[wave] = random_below(&random, LONGEST + 1);
        EACH_OP(at, &group)
        group.ops[at.wave][at.index] = draw_op(&random, has_atomics);

        const char *text = workgroup_text(&group);
        const WorstFlaws wanted = modelled_flaws(&group), found = found_flaws(text);
        cr_assert_arr_eq(&found, &wanted, sizeof found, "workgroup %u:\n%s", round, text);
        for (u32 i = 0; i < sizeof found; i++)
            seen[((const u8 *)&found)[i]]++;
    }
    for (Flaw flaw = 0; flaw <= FLAWS; flaw++)
        cr_expect_gt(seen[flaw], WORKGROUPS / 10, "flaw %u came up only %u times", flaw, seen[flaw]);
}
