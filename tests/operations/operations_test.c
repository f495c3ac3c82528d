/* Every operation and intrinsic must run, as code under test, in a check that holds. docs/architecture.md says more. */
#include "tests/operations/families.h"

#define IN(family) (1U << FAMILY_##family)
enum {
    MEMORY_FAMILIES = IN(VMEM) | IN(DS) | IN(SMEM),
    MACHINE_FAMILIES = IN(VALU) | IN(SALU) | IN(MATRIX) | IN(CONVERSION) | MEMORY_FAMILIES
};

static const char *untested_operations(const Tally *tally, u32 families)
{
    const char *names = "";

    for (OperationId id = 0; id < OP_UNKNOWN; id++)
        if (families >> operation(id)->family & 1 && !tally->operations[id])
            names = TEXT("%s %s", names, operation(id)->name);
    return names;
}

static const char *untested_intrinsics(const Tally *tally)
{
    static const char *const rows[] = {
#define ROW(id, ...) #id,
#include "isa/intrinsics.def"
    };
    const char *names = "";

    for (IntrinsicId id = 0; id < INTRINSIC_UNKNOWN; id++)
        if (!tally->intrinsics[id])
            names = TEXT("%s %s", names, rows[id]);
    return names;
}

typedef void Checks(Check *c);

/* `checks` ends with NULL. */
static const Tally *expect_all_tested(u32 families, Checks *const *checks)
{
    Check *c = check_new();

    for (; *checks; checks++)
        (*checks)(c);
    EACH(failure, c->tally->failures)
        cr_expect_fail("%s", *failure);
    const char *untested = untested_operations(c->tally, families);
    cr_expect_str_empty(untested, "no check that held ran%s", untested);
    return c->tally;
}

#define EXPECT_ALL_TESTED(families, ...) expect_all_tested(families, (Checks *const[]){__VA_ARGS__, NULL})

Test(operations, valu) { EXPECT_ALL_TESTED(IN(VALU), check_valu); }
Test(operations, salu) { EXPECT_ALL_TESTED(IN(SALU), check_salu); }
Test(operations, matrix) { EXPECT_ALL_TESTED(IN(MATRIX), check_matrices); }
Test(operations, conversions) { EXPECT_ALL_TESTED(IN(CONVERSION), check_conversions); }
Test(operations, memory)
{
    EXPECT_ALL_TESTED(MEMORY_FAMILIES, check_memory_rows, check_formatted_accesses, check_scalar_memory,
                      check_transposing_loads);
}

/* A new family's rows are asked for here. */
Test(operations, the_rest_and_intrinsics)
{
    const char *untested = untested_intrinsics(
        EXPECT_ALL_TESTED(~(u32)MACHINE_FAMILIES, check_generic_arithmetic, check_generic_shapes, check_generic_memory,
                          check_inert, check_pseudos, check_cross_lane, check_control, check_device, check_intrinsics,
                          check_loads_to_lds, check_transposing_loads));
    cr_expect_str_empty(untested, "no check that held ran%s", untested);
}

Test(operations, count_only_where_they_ran_under_test_and_the_check_held)
{
    Check *c = check_new();

    begin(c, "gfx942");
    add_setup(c, "s[48] = S_MUL_I32 s[0], s[1]");
    add_finish(c, "s[48] = S_BREV_B32 s[0]");
    run(c, "S_BRANCH %%bb.2\nbb.1:\ns[48] = S_MOVK_I32 1\nbb.2:");
    cr_expect_eq(c->tally->failures.count, 0);
    begin(c, "gfx942");
    run(c, "s[24] = S_SEXT_I32_I8 s[0]");
    cr_expect_eq(c->tally->failures.count, 1);

    const char *untested = TEXT("%s ", untested_operations(c->tally, ~0U));
    cr_expect_eq(occurrences(untested, " "), OP_UNKNOWN, "more than one row counts as tested");
    cr_expect_null(strstr(untested, " S_BRANCH "));
    EXPECT_CONTAINS(untested_intrinsics(c->tally), " rcp ");
}

Test(operations, fail_on_any_change_that_is_not_expected)
{
    static const struct {
        const char *code, *difference;
        MemoryKind memory_kind;
    } changes[] = {
        {"v[63] = V_NOT_B32_e32 v[63]", "v[63] of lane"},
        {"s[31] = S_BREV_B32 s[31]", "s[31] is"},
        {"$exec = S_MOV_B64 0", "exec is"},
        {"$vcc = S_MOV_B64 0", "vcc is"},
        {"$m0 = S_MOV_B32 0", "m0 is"},
        {"s[48] = S_CSELECT_B32 0, 1\nS_CMP_EQ_U32 s[48], 1", "scc is"},
        {"GLOBAL_STORE_DWORD_SADDR v[0], v[8], s[4:5], 0, 0", "byte "},
        {"DS_WRITE_B32_gfx9 v[0], v[8], 0, 0", "byte ", IN_LDS},
        {"SCRATCH_STORE_DWORD_SADDR v[8], %stack.0, 0, 0", "byte ", IN_SCRATCH},
    };
    Check *c = check_new();

    for (u32 i = 0; i < COUNT(changes); i++) {
        begin(c, "gfx942");
        c->memory_kind = changes[i].memory_kind;
        give_descriptor(c, 0, 0);
        GIVE_LANES(c, A, 32, 0);
        run(c, "%s", changes[i].code);
        cr_assert_eq(c->tally->failures.count, i + 1, "%s went unnoticed", changes[i].code);
        EXPECT_CONTAINS(LAST(c->tally->failures), changes[i].difference);
    }
}
