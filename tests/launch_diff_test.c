/* diff on a real launch, where it needs files of data. Its other tests are in tests/cases/launches. */
#include "sim/step/float_bits.h"
#include "sim/verify/tolerance.h"
#include "tests/support.h"

#include <float.h>
#include <jansson.h>
#include <unistd.h>

#define SCALE "docs/examples/scale.mir"

enum { ITEMS = 128 };

static Tolerance tolerance_of(const char *text)
{
    Tolerance tolerance;

    cr_assert(tolerance_parse(text, &tolerance), "%s", text);
    return tolerance;
}

static bool agree(const char *text, u64 before, u64 after)
{
    const Tolerance tolerance = tolerance_of(text);
    const u32 size = element_bytes(tolerance);

    return !compare_buffers((Region){(u8 *)&before, size}, (Region){(u8 *)&after, size}, tolerance).differing;
}

Test(tolerance, is_relative_to_the_original_and_may_be_absolute)
{
    cr_expect(agree("f32:0.25", f32_bits(4), f32_bits(3)));
    cr_expect_not(agree("f32:0.25", f32_bits(3), f32_bits(4)));
    cr_expect_not(agree("f32:0.25", f32_bits(4), f32_bits(3) - 1));
    cr_expect_not(agree("f32:0.25", 0, 1));
    cr_expect(agree("f32:0.25:1", f32_bits(-4), f32_bits(-6)));
    cr_expect_not(agree("f32:0.25:1", f32_bits(-4), f32_bits(-6) + 1));
    cr_expect_not(agree("f64:1.5", f64_bits(DBL_MAX), f64_bits(-DBL_MAX)));
}

Test(tolerance, knows_each_formats_last_place_and_special_values)
{
    const struct {
        const char *name;
        Format format;
    } types[] = {{"f16", FORMAT_f16}, {"bf16", FORMAT_bf16}, {"f32", FORMAT_f32}, {"f64", FORMAT_f64}};

    for (u32 i = 0; i < COUNT(types); i++) {
        const Format f = types[i].format;
        const u64 one = one_bits(f), infinity = infinity_bits(f), nan = default_nan(f), minus = sign_bit(f);
        const char *last_place = TEXT("%s:%a", types[i].name, ldexp(1, -(int)f.mantissa));
        const char *huge = TEXT("%s:1e308:1e308", types[i].name);
        cr_expect(agree(last_place, one, one + 1) && !agree(last_place, one, one + 2), "%s", last_place);
        cr_expect(agree(last_place, nan, (nan | minus) + 1) && agree(last_place, 0, minus), "%s", last_place);
        cr_expect_not(agree(huge, nan, one) || agree(huge, one, nan) || agree(huge, nan, infinity), "%s", huge);
        cr_expect_not(agree(huge, infinity, infinity | minus) || agree(huge, infinity, infinity - 1), "%s", huge);
        cr_expect_not(agree(huge, infinity - 1, infinity), "%s", huge);
    }
}

Test(tolerance, does_not_cover_the_bytes_after_the_last_element)
{
    u8 before[] = {0, 0, 0x80, 0x3f, 0, 0x70}, after[] = {1, 0, 0x80, 0x3f, 0, 0x71};
    const BufferDifference found =
        compare_buffers((Region){before, sizeof before}, (Region){after, sizeof after}, tolerance_of("f32:1"));

    cr_expect(found.elements == 2 && found.tolerated == 1 && found.differing == 1 && found.first_byte == 5);
}

Test(tolerance, refuses_what_is_no_bound)
{
    static const char *const texts[] = {"",         "f32",    "f32:",   "f32:-1",    "f32:nan", "f32:inf",
                                        "f32:1e4x", "f32:1:", "f320:1", "f32:1:2:3", "f32:1:-1"};

    for (u32 i = 0; i < COUNT(texts); i++)
        cr_expect_not(tolerance_parse(texts[i], &(Tolerance){0}), "%s", texts[i]);
}

/* A file of zeros up to `first`, and ones from there. */
static const char *ones_from(u32 first)
{
    FILE *file = fopen(scratch("x.bin"), "we");

    for (u32 i = 0; i < ITEMS; i++)
        fwrite(&(float){i < first ? 0 : 1}, sizeof(float), 1, file);
    fclose(file);
    return scratch("x.bin");
}

/* The example, with 1.000001 in place of the factor that it is given. */
static const char *nearly_scale(void)
{
    write_file(scratch("nearly.mir"), replaced(file_text(SCALE), "V_MUL_F32_e32 $sgpr3", "V_MUL_F32_e32 1065353224"));
    return scratch("nearly.mir");
}

#define DIFF(...) \
    MIRSIM("diff", SCALE, nearly_scale(), "--db", scratch("a.db"), "--block", "64", "--grid", "2", __VA_ARGS__)

Test(launch_diff, an_input_that_is_written_counts_and_the_first_difference_is_placed)
{
    const char *data = TEXT("in:%s", ones_from(70)), *junit = scratch("j.xml");
    const Ran exact = DIFF("--arg", data, "--arg", "f32:1", "--json", "--junit", junit);
    const Ran tight = DIFF("--arg", data, "--arg", "f32:1", "--tolerance", "f32:1e-7");
    const Ran loose = DIFF("--arg", data, "--arg", "f32:1", "--tolerance", "f32:1e-6", "--json");

    EXPECT_STATUS(exact, 1);
    EXPECT_CONTAINS(exact.output, TEXT("\"location\": \"word 70 (byte 280) of argument 1 (%s); 58 of its 128 differ\", "
                                       "\"lane\": 6, \"before\": {\"value\": \"0x3f800000\", \"line\": 26",
                                       data));
    EXPECT_CONTAINS(exact.output, "\"workgroup\": \"1\", \"wave\": \"0\"");
    EXPECT_CONTAINS(file_text(junit), "<failure message=\"word 70");
    EXPECT_STATUS(tight, 1);
    EXPECT_CONTAINS(tight.output, "f32 element 70 (byte 280)");
    EXPECT_CONTAINS(tight.output, "is 1.00000095 (0x3f800008), and was 1 (0x3f800000)");
    EXPECT_STATUS(loose, 0);
    EXPECT_CONTAINS(loose.output, "\"excused\": {\"tolerance\": 1}");
    EXPECT_CONTAINS(loose.output, "\"untested\": null");
}

Test(launch_diff, no_file_of_the_launch_is_written)
{
    const char *data = ones_from(0), *sum = RUN("cksum", data).output, *in_place = TEXT("inout:%s:%s", data, data);

    cr_expect_eq(DIFF("--arg", in_place, "--arg", "f32:3").status, 1);
    cr_expect_eq(DIFF("--arg", in_place, "--arg", "f32:3", "--junit", data).status, 2);
    cr_expect_str_eq(RUN("cksum", data).output, sum);
    cr_expect_eq(DIFF("--arg", TEXT("out:%s:512", scratch("y.bin")), "--arg", "f32:3").status, 0);
    cr_expect(access(scratch("y.bin"), F_OK));
}

Test(launch_diff, the_launch_and_tolerance_are_part_of_a_results_identity)
{
    DIFF("--arg", "out:a:512", "--arg", "f32:1", "--tolerance", "f32:1e-3");
    DIFF("--arg", "out:b:0x200", "--arg", "f32:1", "--tolerance", "f32:0.001:0", "--grid", "2,1");
    DIFF("--arg", "out:a:512", "--arg", "f32:1");
    DIFF("--arg", "out:a:512", "--arg", "f32:2");
    const Ran ran =
        MIRSIM("sql", "--csv", "--db", scratch("a.db"), "SELECT previous_run_id, flags FROM history ORDER BY run_id");

    EXPECT_CONTAINS(ran.output, "\n,'--grid=2 --block=64 --arg=out:512 --arg=f32:1 --tolerance=f32:0.001\n"
                                "1,'--grid=2 --block=64 --arg=out:512 --arg=f32:1 --tolerance=f32:0.001\n"
                                ",'--grid=2 --block=64 --arg=out:512 --arg=f32:1\n"
                                ",'--grid=2 --block=64 --arg=out:512 --arg=f32:2\n");
}

Test(launch_diff, cycles_are_those_of_run)
{
    const char *data = TEXT("in:%s", ones_from(0));
    const Ran timed =
        MIRSIM("run", SCALE, "--block", "64", "--grid", "2", "--arg", data, "--arg", "f32:1", "--timing", "--json");
    json_t *run = json_loads(timed.output, 0, NULL);
    json_t *diff = json_loads(DIFF("--arg", data, "--arg", "f32:1", "--json").output, 0, NULL);

    cr_expect(json_integer_value(json_object_get(run, "cycles")) > 0);
    cr_expect(json_equal(json_object_get(run, "cycles"), json_object_get(json_object_get(diff, "before"), "cycles")));
    json_decref(run);
    json_decref(diff);
}
