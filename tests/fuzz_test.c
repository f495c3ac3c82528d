/* The generator of LLVM IR, its steering, the telling of repeats, and the editing of IR. None of it needs llc. */
#include "sim/driver/repeats.h"
#include "sim/driver/supply.h"
#include "tests/support.h"

Test(fuzz, generated_ir_follows_from_the_seed)
{
    cr_expect_str_eq(generated_ir("gfx942", 7, 20), generated_ir("gfx942", 7, 20));
    cr_expect_str_neq(generated_ir("gfx942", 7, 20), generated_ir("gfx942", 100, 20));
}

Test(fuzz, generated_ir_is_valid_and_has_every_kind_of_code)
{
    static const char *const cpus[] = {"gfx950", "gfx1200"};
    static const char *const kinds[] = {"i128",         "i24",          "bfloat",       "x double>",    "addrspace(0)",
                                        "addrspace(3)", "addrspace(4)", "addrspace(5)", "addrspace(6)", "addrspace(7)",
                                        "atomicrmw",    "cmpxchg",      "switch",       "= phi",        "amdgpu_kernel",
                                        ".callee",      "update.dpp",   "num-vgpr",     " inreg"};

    need_ir_reader();
    for (u32 i = 0; i < COUNT(cpus); i++) {
        const char *text = generated_ir(cpus[i], 5000 * i, 1200), *error = NULL;
        language_ir.extract(test_arena(), (InputFile){"all.ll", text, strlen(text)}, "f0", (TargetName){0}, &error);
        cr_expect_null(error, "%s", error);
        for (u32 kind = 0; kind < COUNT(kinds); kind++)
            cr_expect_not_null(strstr(text, kinds[kind]), "%s", kinds[kind]);
    }
}

Test(fuzz, rare_opcodes_raise_a_choices_weight_until_they_are_common)
{
    enum { NOVEL, DULL, UNUSED, CHOICES };
    Steering *steering = steering_new(test_arena(), CHOICES);
    u32 novel = NOVEL, dull = DULL;
    const char *common = "V_ADD", *rare = "V_RARE";

    for (u32 i = 0; i < 100; i++)
        steering_learn(steering, (Indexes){&dull, 1}, (Strings){&common, 1}, false);
    for (u32 i = 0; i < 4; i++)
        steering_learn(steering, (Indexes){&novel, 1}, (Strings){&rare, 1}, false);
    cr_expect_eq(steering_weight(steering, NOVEL), 1, "it changed before the update");
    steering_update(steering);
    cr_expect_gt(steering_weight(steering, NOVEL), 2);
    cr_expect_lt(steering_weight(steering, DULL), 1.01);
    cr_expect_eq(steering_weight(steering, UNUSED), 1);
    for (u32 i = 0; i < 100; i++)
        steering_learn(steering, (Indexes){&novel, 1}, (Strings){&rare, 1}, false);
    steering_update(steering);
    cr_expect_lt(steering_weight(steering, NOVEL), 1.01);
    cr_expect_eq(steering_opcodes(steering), 2);
}

Test(fuzz, waste_lowers_the_guilty_choices_weight_and_not_its_companys)
{
    enum { GUILTY, EVERYWHERE, CHOICES };
    Steering *steering = steering_new(test_arena(), CHOICES);
    u32 both[] = {EVERYWHERE, GUILTY};

    for (u32 i = 1; i <= 100; i++)
        steering_learn(steering, (Indexes){both, i % 20 ? 1 : 2}, (Strings){0}, i % 20 == 0);
    steering_update(steering);
    cr_expect_leq(steering_weight(steering, GUILTY), 0.125);
    cr_expect_gt(steering_weight(steering, GUILTY), 0);
    cr_expect_eq(steering_weight(steering, EVERYWHERE), 1);
}

static u32 pursued_of_1000(const Haul *haul, Cause alarm, const char *operations)
{
    u32 pursued = 0;

    for (u64 i = 0; i < 1000; i++)
        pursued += !is_likely_repeat(haul->patterns, alarm, operations, scramble(i));
    return pursued;
}

Test(fuzz, an_alarm_like_a_known_one_is_pursued_ever_more_rarely)
{
    const Cause wrong = {VERDICT_MISMATCH, "different results"}, crash = {VERDICT_CRASH, "it died"};
    Haul haul = {test_arena()};

    cr_expect(haul_add(&haul, wrong, "mul add", "first"));
    const u32 at_first = pursued_of_1000(&haul, wrong, "add xor mul");
    for (u32 i = 0; i < 5; i++)
        cr_expect_not(haul_add(&haul, wrong, "mul add", "first"));
    const u32 later = pursued_of_1000(&haul, wrong, "add xor mul");
    cr_expect(later > 0 && later < at_first / 4 && at_first < 1000, "%u, then %u", at_first, later);
    cr_expect_eq(pursued_of_1000(&haul, wrong, "add xor mulhi"), 1000);
    cr_expect_eq(pursued_of_1000(&haul, crash, "add xor mul"), 1000);
    haul_add(&haul, wrong, "", "second");
    cr_expect_eq(pursued_of_1000(&haul, wrong, "xor"), 1000);
}

Test(fuzz, a_cause_keeps_three_unlike_examples_and_a_new_cause_is_always_kept)
{
    const Cause wrong = {VERDICT_MISMATCH, "different results"};
    Haul haul = {test_arena()};
    u32 kept = 0;

    for (u32 i = 0; i < 10; i++)
        kept += haul_add(&haul, wrong, TEXT("op%u", i), "first");
    cr_expect_eq(kept, 3);
    cr_expect(haul_add(&haul, wrong, "op0", "second"));
    cr_expect_eq(haul.causes, 2);
}

static Specimen extracted(const char *text, const char *function)
{
    const char *error = NULL;
    const Specimen specimen =
        language_ir.extract(test_arena(), (InputFile){"in.ll", text, strlen(text)}, function, (TargetName){0}, &error);

    cr_assert_null(error, "%s", error);
    return specimen;
}

static const char *const CALLER = "@table = addrspace(4) constant i32 7\n"
                                  "@unused = addrspace(1) global i32 0\n"
                                  "define internal i32 @callee() {\n"
                                  "  %k = load i32, ptr addrspace(4) @table\n  ret i32 %k\n}\n"
                                  "define void @other() {\n  ret void\n}\n"
                                  "define i32 @f(i32 %x) {\n"
                                  "  %k = call i32 @callee()\n  %r = mul i32 %x, %k\n  ret i32 %r\n}\n";

Test(fuzz, extracts_keep_what_they_use_and_join_without_sharing_it)
{
    need_ir_reader();
    Specimen parts[] = {extracted(CALLER, "f"), extracted(replaced(CALLER, "i32 7", "i32 9"), "f")};
    const char *names[] = {"one", "two"};
    const char *joined = language_ir.join(test_arena(), (Specimens){parts, 2}, (Strings){names, 2}, (TargetName){0});

    cr_expect(!strstr(parts[0].text, "@other") && !strstr(parts[0].text, "@unused"), "%s", parts[0].text);
    EXPECT_CONTAINS(extracted(joined, "one").text, "constant i32 7");
    EXPECT_CONTAINS(extracted(joined, "two").text, "constant i32 9");
}

/* The companion verifies each cut, and ends the listing if it dies. */
Test(fuzz, generated_functions_are_cut_to_nothing_in_shrinking_steps)
{
    need_ir_reader();
    const char *text = generated_ir("gfx942", 11, 6);

    for (u32 i = 0; i < 6; i++) {
        Specimen specimen = extracted(text, TEXT("f%u", i));
        for (;;) {
            Specimens smaller = {0};
            cr_assert(language_ir.cut(test_arena(), specimen, (TargetName){0}, 0, &smaller), "%s", specimen.text);
            if (!smaller.count)
                break;
            const u64 before = specimen.size;
            EACH(each, smaller) {
                cr_assert_lt(each->size, before);
                specimen = each->size < specimen.size ? *each : specimen;
            }
        }
        cr_expect_str_empty(specimen.operations, "%s", specimen.text);
    }
}

Test(fuzz, mutants_are_many_and_follow_from_the_seed)
{
    need_ir_reader();
    const char *text = generated_ir("gfx942", 3, 1), *error = NULL;
    const InputFile file = {"in.ll", text, strlen(text)};
    const Specimens first = mutate_ir(test_arena(), file, 1, 30, &error);
    const Specimens again = mutate_ir(test_arena(), file, 1, 30, &error);
    u32 repeated = 0;

    cr_assert(first.count == 30 && again.count == 30, "%s", error);
    for (u32 i = 0; i < first.count; i++) {
        cr_expect_str_eq(first.at[i].text, again.at[i].text);
        for (u32 earlier = 0; earlier < i; earlier++)
            repeated += equals(first.at[i].text, first.at[earlier].text);
    }
    cr_expect_lt(repeated, 5);
}
