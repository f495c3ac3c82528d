/* A stored counterexample is data, and needs no generator. */
#include "tests/support.h"

static const char *store_mismatch(const char *before, const char *after)
{
    const char *db = scratch("a.db");

    write_file(scratch("before.mir"), document_of(before));
    write_file(scratch("after.mir"), document_of(after));
    const Ran ran = MIRSIM("diff", "--db", db, "--mcpu", "gfx90a", scratch("before.mir"), scratch("after.mir"));
    EXPECT_STATUS(ran, 1);
    return db;
}

Test(replay, runs_on_the_stored_values_whatever_the_seed)
{
    const char *body = "%a:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec\n"
                       "%b:vgpr_32 = IMPLICIT_DEF\n"
                       "%c:vgpr_32 = V_OR_B32_e32 $sgpr4, %a, implicit $exec\n"
                       "S_ENDPGM 0, implicit %c, implicit %b";
    const char *db = store_mismatch(body, replaced(body, "V_OR", "V_XOR"));
    const Ran first = MIRSIM("replay", "--db", db);

    EXPECT_STATUS(first, 1);
    EXPECT_CONTAINS(first.output, "on the stored values");
    cr_expect_eq(MIRSIM("sql", "--db", db, "--write", "UPDATE result SET seed = seed + 1").status, 0);
    cr_expect_str_eq(strstr(MIRSIM("replay", "--db", db).output, "step by step"), strstr(first.output, "step by step"));
}

Test(replay, searches_again_where_the_values_are_missing_or_damaged)
{
    static const char *const trials[] = {"NULL", "'{}'", "'[1'", "json_set(trial, '$.block', json('[0, 0, 0]'))"};
    const char *body = "%a:vgpr_32 = V_ADD_U32_e32 1, $vgpr0, implicit $exec\nS_ENDPGM 0, implicit %a";

    for (u32 i = 0; i < COUNT(trials); i++) {
        const char *db = store_mismatch(body, replaced(body, "e32 1", "e32 2"));
        cr_expect_eq(
            MIRSIM("sql", "--db", db, "--write", TEXT("UPDATE result SET trial = %s WHERE id = %u", trials[i], i + 1))
                .status,
            0);
        const Ran ran = MIRSIM("replay", "--db", db);
        EXPECT_STATUS(ran, 1);
        EXPECT_CONTAINS(ran.output, "values that were found again");
    }
}

Test(replay, shows_a_result_of_format_1_and_finds_it_again)
{
    RUN("cp", "tests/fixtures/format_1.db", scratch("old.db"));
    const Ran ran = MIRSIM("replay", "--db", scratch("old.db"), "2");

    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.output, "inputs:");
    EXPECT_CONTAINS(ran.output, "values that were found again");
}
