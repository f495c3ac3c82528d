/* The table of hazards and the search for them. tests/cases/hazards has what the commands say of each. */
#include "sim/hazards/hazard_search.h"
#include "sim/hazards/hazards.h"
#include "tests/support.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const char *without_cover(const char *text)
{
    const char *end = strstr(text, "; ONLY: covered"), *start = end;

    cr_assert(end, "no line is the cover in:\n%s", text);
    while (start && start[-1] != '\n')
        start--;
    return TEXT("%.*s%s", (int)(start - text), text, end + strcspn(end, "\n"));
}

static void expect_one_short(HazardId id, const char *cpu, const char *text)
{
    const char *name = hazard(id)->name;
    const UncoveredHazards found = search_hazards(test_arena(), function_from(cpu, without_cover(text)));
    bool is_found = false;

    EACH(one, found)
        is_found |= one->chain.state.hazard == id && one->chain.state.states == (one->chain.states_needed ? 1 : 0);
    cr_expect(is_found, "%s is not just short of its cover on %s", name, cpu);
    cr_expect_eq(search_hazards(test_arena(), function_from(cpu, text)).count, 0, "%s is not covered on %s", name, cpu);
}

Test(hazards, each_row_has_a_case_for_every_target_that_it_holds_on)
{
    for (HazardId id = 0; id < HAZARD_COUNT; id++) {
        const char *path = TEXT("tests/cases/hazards/%s.mir", hazard(id)->name);
        u32 targets = 0;

        cr_assert(!access(path, R_OK), "%s is missing", path);
        for (u32 i = 0; processor_at(i); i++) {
            const char *cpus[] = {processor_at(i)->name, TEXT("%s+wavefrontsize64", processor_at(i)->name)};
            for (u32 j = 0; j < COUNT(cpus); j++) {
                if (!hazard_holds_on(id, function_of(cpus[j], "S_ENDPGM 0")->target))
                    continue;
                expect_one_short(id, cpus[j], file_text(path));
                targets++;
            }
        }
        cr_expect(targets, "%s holds nowhere", hazard(id)->name);
        cr_expect(*hazard(id)->source && !gap_is_empty(hazard(id)->links[0].gap), "%s is incomplete", hazard(id)->name);
    }
}

Test(hazards, processors_without_rows_raise_nothing)
{
    const char *text = without_cover(file_text("tests/cases/hazards/vgpr_to_dpp.mir"));

    cr_expect_eq(find_hazards(test_arena(), function_from("gfx90a", text)).count, 1);
    cr_expect_eq(find_hazards(test_arena(), function_from("gfx908", text)).count, 0);
    cr_expect_eq(find_hazards(test_arena(), function_from("gfx1030", text)).count, 0);
}

Test(hazards, a_finding_has_both_instructions_and_the_longest_cover)
{
    const Function *function = function_of("gfx942", "$sgpr0 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec\n"
                                                     "$vgpr1 = V_MOV_B32_e32 0, implicit $exec\n"
                                                     "$sgpr1 = V_READLANE_B32 $vgpr1, $sgpr0");
    const Findings findings = find_hazards(test_arena(), function);

    cr_assert_eq(search_hazards(test_arena(), function).count, 3);
    cr_assert_eq(findings.count, 1);
    cr_expect_eq(findings.at[0].rule, RULE_HAZARD);
    cr_expect_eq(findings.at[0].earlier, function->blocks.at[0]->first);
    cr_expect_eq(findings.at[0].inst, function->blocks.at[0]->last);
    EXPECT_CONTAINS(findings.at[0].message, "3 wait states are missing, of 4; S_NOP 2 would do");
}

/* Random graphs of blocks, whose paths are then written out one by one as straight code. */

enum { BLOCKS = 4, MOST_IN_BLOCK = 4, NO_BLOCK = BLOCKS, LONGEST_PATH = 10, GRAPHS = 250 };
enum { PLACES = BLOCKS * MOST_IN_BLOCK, NO_PLACE = PLACES };

static const char *const cdna_pool[] = {
    "$vgpr0 = V_MOV_B32_e32 $sgpr0, implicit $exec",
    "$vgpr1 = V_MOV_B32_dpp $vgpr1, $vgpr0, 273, 15, 15, 0, implicit $exec",
    "$vgpr0 = V_RCP_F32_e32 $vgpr1, implicit $mode, implicit $exec",
    "$sgpr0 = V_READLANE_B32 $vgpr0, $sgpr0",
    "V_CMPX_EQ_U32_e32 0, $vgpr2, implicit-def $vcc, implicit-def $exec, implicit $exec",
    ("$vgpr0_vgpr1_vgpr2_vgpr3 = V_MFMA_F32_4X4X4F16_vgprcd_e64 $vgpr8_vgpr9, $vgpr8_vgpr9, $vgpr2_vgpr3_vgpr4_vgpr5, "
     "0, 0, 0"),
    "$vgpr4_vgpr5 = V_MFMA_F64_4X4X4F64_vgprcd_e64 $vgpr8_vgpr9, $vgpr8_vgpr9, $vgpr4_vgpr5, 0, 0, 0",
    "$vgpr4 = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, $vgpr4, 0, 0, implicit $exec",
    "$sgpr0 = S_MOV_B32 0",
    "$vgpr7 = IMPLICIT_DEF",
    "S_NOP 1",
};

static const char *const rdna_pool[] = {
    "$vgpr0 = V_MOV_B32_e32 0, implicit $exec",
    "$vgpr1 = V_CNDMASK_B32_e64 0, 0, 0, 1, $sgpr0_sgpr1, implicit $exec",
    "$vgpr2 = V_ADD_U32_e32 $vgpr0, $vgpr1, implicit $exec",
    "$vgpr2 = V_RCP_F32_e32 $vgpr2, implicit $mode, implicit $exec",
    "$vgpr3 = V_PERMLANE64_B32 $vgpr2, implicit $exec",
    "$sgpr0_sgpr1 = V_CMP_EQ_U32_e64 0, $vgpr3, implicit $exec",
    "V_CMPX_EQ_U32_nosdst_e32 0, $vgpr3, implicit-def $exec, implicit $exec",
    "$sgpr0 = S_MOV_B32 0",
    "$exec = S_MOV_B64 $sgpr0_sgpr1",
    "S_WAITCNT_DEPCTR 4094",
};

typedef struct {
    const char *lines[MOST_IN_BLOCK];
    u32 count;
    u32 taken, jumps; /* the targets of a conditional branch, then of a plain one; else it falls through */
} RandomBlock;

/* At each place, for each row: 0 if all is well, else 1 and the most states that are missing. */
typedef struct {
    u8 at[PLACES][HAZARD_COUNT];
} Shortfalls;

typedef struct {
    const char *cpu;
    RandomBlock blocks[BLOCKS];
} RandomGraph;

/* Text, and the place in the graph of each of its instructions. */
typedef struct {
    const char *text;
    u8 places[LONGEST_PATH * (MOST_IN_BLOCK + 2)];
    u32 count;
} Listing;

static void list_line(Listing *listing, const char *line, u32 place)
{
    listing->text = TEXT("%s%s\n", listing->text, line);
    listing->places[listing->count++] = (u8)place;
}

static void list_block(Listing *listing, const RandomGraph *graph, u32 block)
{
    for (u32 i = 0; i < graph->blocks[block].count; i++)
        list_line(listing, graph->blocks[block].lines[i], block * MOST_IN_BLOCK + i);
}

static void add_shortfalls(Shortfalls *shortfalls, const RandomGraph *graph, const Listing *listing)
{
    Arena arena = {0};
    const Function *function = function_of(graph->cpu, listing->text);
    const UncoveredHazards found = search_hazards(&arena, function);
    u32 index = 0;

    EACH_INST(inst, function) {
        EACH(one, found) {
            if (one->inst != inst)
                continue;
            cr_assert_neq(listing->places[index], NO_PLACE);
            u8 *most = &shortfalls->at[listing->places[index]][one->chain.state.hazard];
            *most = (u8)MAX(*most, 1 + one->chain.state.states);
        }
        index++;
    }
    arena_free(&arena);
}

static Listing whole_listing(const RandomGraph *graph)
{
    Listing listing = {""};

    for (u32 i = 0; i < BLOCKS; i++) {
        const RandomBlock *block = &graph->blocks[i];
        listing.text = TEXT("%sbb.%u:\n", listing.text, i);
        list_block(&listing, graph, i);
        if (block->taken != NO_BLOCK)
            list_line(&listing, TEXT("S_CBRANCH_EXECZ %%bb.%u, implicit $exec", block->taken), NO_PLACE);
        if (block->jumps != NO_BLOCK)
            list_line(&listing, TEXT("S_BRANCH %%bb.%u", block->jumps), NO_PLACE);
    }
    return listing;
}

/* In straight code, an S_NOP stands for each branch that is passed. */
static void walk_paths(Shortfalls *shortfalls, const RandomGraph *graph, Listing path, u32 at, u32 length)
{
    if (at == NO_BLOCK || length == LONGEST_PATH) {
        add_shortfalls(shortfalls, graph, &path);
        return;
    }

    const RandomBlock *block = &graph->blocks[at];
    list_block(&path, graph, at);
    if (block->taken != NO_BLOCK) {
        list_line(&path, "S_NOP 0", NO_PLACE);
        walk_paths(shortfalls, graph, path, block->taken, length + 1);
    }
    if (block->jumps != NO_BLOCK)
        list_line(&path, "S_NOP 0", NO_PLACE);
    walk_paths(shortfalls, graph, path, block->jumps != NO_BLOCK ? block->jumps : at + 1, length + 1);
}

static RandomGraph random_graph(Random *random)
{
    static const char *const cpus[] = {"gfx90a", "gfx950", "gfx1100+wavefrontsize64", "gfx1100+wavefrontsize64"};
    RandomGraph graph = {PICK(random, cpus)};

    for (RandomBlock *block = graph.blocks; block < graph.blocks + BLOCKS; block++) {
        block->count = random_below(random, MOST_IN_BLOCK + 1);
        for (u32 i = 0; i < block->count; i++)
            block->lines[i] = starts_with(graph.cpu, "gfx11") ? PICK(random, rdna_pool) : PICK(random, cdna_pool);
        block->taken = one_in(random, 2) ? random_below(random, BLOCKS) : NO_BLOCK;
        block->jumps = one_in(random, 4) ? random_below(random, BLOCKS) : NO_BLOCK;
    }
    return graph;
}

Test(hazards, the_search_agrees_with_an_enumeration_of_paths)
{
    static const Shortfalls none;
    Random random = {strtoull(getenv("MIRSIM_TEST_SEED") ?: "1", NULL, 0)};
    u32 with_hazards = 0;

    for (u32 i = 0; i < GRAPHS; i++) {
        const RandomGraph graph = random_graph(&random);
        const Listing whole = whole_listing(&graph);
        Shortfalls searched = {0}, enumerated = {0};

        add_shortfalls(&searched, &graph, &whole);
        walk_paths(&enumerated, &graph, (Listing){"bb.0:\n"}, 0, 0);
        cr_assert(!memcmp(&searched, &enumerated, sizeof searched), "they differ on %s for:\n%s", graph.cpu,
                  whole.text);
        with_hazards += memcmp(&searched, &none, sizeof none) != 0;
    }
    cr_expect(with_hazards > GRAPHS / 4 && with_hazards < GRAPHS, "%u graphs had hazards", with_hazards);
}

/* Each block may be skipped, and none ends the hazards that it starts: they all last to the end. */
static double seconds_for_diamonds(u32 count)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    fprintf(out, "name: diamonds\nbody: |\n");
    for (u32 i = 0; i < count; i++)
        fprintf(out,
                "  bb.%u:\n    S_CBRANCH_EXECZ %%bb.%u, implicit $exec\n  bb.%u:\n"
                "    $vgpr%u = V_RCP_F32_e32 0, implicit $mode, implicit $exec\n"
                "    $vgpr9 = V_CNDMASK_B32_e64 0, 0, 0, 1, $vcc, implicit $exec\n    $vcc = S_MOV_B64 0\n",
                2 * i, 2 * i + 2, 2 * i + 1, i % 4);
    fprintf(out, "  bb.%u:\n    S_ENDPGM 0\n", 2 * count);
    fclose(out);
    const Function *function = function_from("gfx1100+wavefrontsize64", text);
    free(text);

    const clock_t start = clock();
    cr_expect_eq(find_hazards(test_arena(), function).count, count - 1);
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

Test(hazards, time_grows_with_the_code_and_not_with_its_paths)
{
    enum { FEW = 500, FACTOR = 16, SLACK = 4 };
    const double few = seconds_for_diamonds(FEW), many = seconds_for_diamonds(FEW * FACTOR);

    cr_expect_lt(many, few * FACTOR * SLACK, "%g s, then %g s", few, many);
}
