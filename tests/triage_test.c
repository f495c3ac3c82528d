/* Causes, and the commands that use them. */
#include "tests/support.h"

#define ARGUMENTS "bb.0:\n%0:_(s32) = COPY $vgpr0\n%1:_(s32) = COPY $vgpr1\n%2:_(s32) = COPY $vgpr2\n"
#define RETURNS "$vgpr0 = COPY %9\nSI_RETURN implicit $vgpr0\n"

#define PRODUCT "%3:_(s32) = G_MUL %0, %1\n"
#define RARELY_WRONG_PRODUCT \
    "%20:_(s32) = G_CONSTANT i32 12345\n%21:_(s1) = G_ICMP intpred(eq), %0, %20\n%22:_(s32) = G_ZEXT %21\n" \
    "%23:_(s32) = G_MUL %22, %20\n%24:_(s32) = G_ADD %23, %1\n%3:_(s32) = G_MUL %0, %24\n"
#define SHIFTED_SUM "%4:_(s32) = G_ADD %0, %1\n%3:_(s32) = G_LSHR %4, %2\n"
#define WRONG_SHIFTED_SUM "%4:_(s32) = G_LSHR %0, %2\n%5:_(s32) = G_LSHR %1, %2\n%3:_(s32) = G_ADD %4, %5\n"
#define NO_MORE "%9:_(s32) = COPY %3\n"

typedef struct {
    const char *file, *before, *after, *tail;
} Pair;

static const Pair product = {"product", PRODUCT, RARELY_WRONG_PRODUCT, NO_MORE};
static const Pair longer_product = {"longer", PRODUCT, RARELY_WRONG_PRODUCT,
                                    "%4:_(s32) = G_XOR %3, %2\n%9:_(s32) = G_SUB %4, %0\n"};
static const Pair sum = {"sum", SHIFTED_SUM, WRONG_SHIFTED_SUM, NO_MORE};

static Ran diff(Pair pair, const char *option, const char *value)
{
    const char *old = scratch(TEXT("%s.mir", pair.file)), *new = scratch("new.mir");

    write_file(old, document_of(TEXT("%s%s%s%s", ARGUMENTS, pair.before, pair.tail, RETURNS)));
    write_file(new, document_of(TEXT("%s%s%s%s", ARGUMENTS, pair.after, pair.tail, RETURNS)));
    return MIRSIM("diff", "--mcpu", "gfx942", "--db", scratch("a.db"), "--junit", scratch("j.xml"), old, new, option,
                  value);
}

static Pair mended(Pair pair)
{
    pair.after = pair.before;
    return pair;
}

static void expect_cause(Pair pair, const char *cause)
{
    for (u32 seed = 1; seed <= 3; seed++) {
        const Ran ran = diff(pair, "--seed", TEXT("%u", seed));
        EXPECT_CONTAINS(ran.output, TEXT("  cause: %s\n", cause));
    }
}

Test(causes, name_where_the_wrong_value_starts_whatever_follows)
{
    expect_cause(product, "G_MUL");
    expect_cause(longer_product, "G_MUL");
}

Test(causes, name_what_was_merged_and_not_what_was_kept)
{
    expect_cause(sum, "G_LSHR(G_ADD)");
    expect_cause((Pair){"kept", SHIFTED_SUM, "%4:_(s32) = G_ADD %0, %1\n%3:_(s32) = G_ASHR %4, %2\n", NO_MORE},
                 "G_LSHR");
}

Test(causes, name_an_intrinsic_alone)
{
    expect_cause((Pair){"field",
                        "%4:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.ubfe), %0, %1, %2\n%3:_(s32) = G_ADD %4, %1\n",
                        "%3:_(s32) = G_ADD %0, %1\n", NO_MORE},
                 "llvm.amdgcn.ubfe");
}

Test(causes, look_through_widths)
{
    expect_cause((Pair){"narrow", SHIFTED_SUM, WRONG_SHIFTED_SUM, "%6:_(s16) = G_TRUNC %3\n%9:_(s32) = G_ZEXT %6\n"},
                 "G_LSHR(G_ADD)");
}

Test(causes, name_no_operation_where_the_right_value_goes_astray)
{
    expect_cause((Pair){"astray", PRODUCT NO_MORE, PRODUCT "%9:_(s32) = COPY %2\n", ""}, "register");
}

static void record_night(const char *label)
{
    diff(longer_product, "--label", label);
    diff(product, "--label", label);
    diff(sum, "--label", label);
}

Test(triage, lists_each_cause_by_count_with_its_smallest_example)
{
    diff(sum, "--label", "other");
    record_night("night");
    const Ran ran = MIRSIM("triage", "--db", scratch("a.db"));

    EXPECT_STATUS(ran, 1);
    cr_expect(starts_with(ran.output, "G_MUL\n  2 alarms in 2 files, on gfx942\n  smallest: result 3, "), "%s",
              ran.output);
    EXPECT_CONTAINS(ran.output, "3 alarms of 2 causes");
    EXPECT_CONTAINS(MIRSIM("triage", "other", "--json", "--db", scratch("a.db")).output,
                    "{\"cause\": \"G_LSHR(G_ADD)\", \"count\": 1,");
    cr_expect_eq(MIRSIM("triage", "absent", "--db", scratch("a.db")).status, 2);
}

Test(triage, known_causes_are_silenced_and_nothing_else)
{
    const char *known = scratch("known.txt");

    write_file(known, "\xef\xbb\xbf# reviewed\r\n  G_MUL   # bug 1\r\n\r\nG_GONE");
    const Ran listed = diff(longer_product, "--known", known);
    EXPECT_STATUS(listed, 0);
    EXPECT_CONTAINS(listed.output, "known mismatch");
    EXPECT_CONTAINS(listed.errors, "known.txt:4: note: no longer occurs: G_GONE");
    cr_expect_null(strstr(listed.errors, "G_MUL"));
    EXPECT_CONTAINS(file_text(scratch("j.xml")), "failures=\"0\" errors=\"0\" skipped=\"1\"");
    cr_expect_eq(diff(sum, "--known", known).status, 1);
    cr_expect_eq(diff(sum, "--known", scratch("absent")).status, 2);
    cr_expect_str_eq(MIRSIM("sql", "--csv", "--db", scratch("a.db"), "SELECT cause, known FROM results").output,
                     "cause,known\nG_MUL,1\nG_LSHR(G_ADD),0\n");
}

Test(triage, adds_to_a_known_file_and_keeps_its_comments)
{
    const char *known = scratch("known.txt");

    record_night("night");
    write_file(known, "G_MUL # reviewed");
    cr_expect_eq(MIRSIM("triage", "--db", scratch("a.db"), "--known", known, "--write-known", known).status, 1);
    const char *text = file_text(known);
    cr_expect(starts_with(text, "G_MUL # reviewed\n\n# ") && ends_with(text, "(gfx942)\nG_LSHR(G_ADD)\n"), "%s", text);
    cr_expect_eq(MIRSIM("triage", "--db", scratch("a.db"), "--known", known, "--write-known", known).status, 0);
    cr_expect_str_eq(file_text(known), text);
}

Test(triage, compare_says_which_causes_are_new_and_which_are_fixed)
{
    diff(product, "--label", "old");
    diff((Pair){"product", SHIFTED_SUM, WRONG_SHIFTED_SUM, NO_MORE}, "--label", "changed");
    diff(mended(product), "--label", "fixed");
    diff(mended(sum), "--label", "elsewhere");

    const Ran changed =
        MIRSIM("compare", "old", "changed", "--registers", "9", "--cycles", "999", "--db", scratch("a.db"));
    EXPECT_STATUS(changed, 1);
    EXPECT_CONTAINS(changed.output, "new cause, 1 alarm: G_LSHR(G_ADD)\n");
    const Ran fixed = MIRSIM("compare", "old", "fixed", "--db", scratch("a.db"));
    EXPECT_STATUS(fixed, 0);
    EXPECT_CONTAINS(fixed.output, "fixed cause, 1 alarm: G_MUL\n");
    cr_expect_null(strstr(MIRSIM("compare", "old", "elsewhere", "--db", scratch("a.db")).output, "fixed"));
}

Test(triage, takes_results_of_format_1)
{
    RUN("cp", "tests/fixtures/format_1.db", scratch("a.db"));
    EXPECT_CONTAINS(MIRSIM("triage", "--db", scratch("a.db")).output, "mismatch\n  1 alarm in 1 file");
}
