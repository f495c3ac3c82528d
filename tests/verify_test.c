#include "isa/mir/edit.h"
#include "isa/mir/print.h"
#include "sim/exec/rows.h"
#include "sim/fuzz/generate.h"
#include "tests/support.h"

Test(verify, generated_functions_fail_alike_at_every_simd_level)
{
    u32 failures = 0;

    for (u32 seed = 0; seed < 24; seed++) {
        const Processor *processor = processor_at(seed % 8);
        const char *text = generate_function(test_arena(), "f", target_default(processor), seed);
        const Function *function = function_from(processor->name, text),
                       *broken = function_from(processor->name, replaced(text, "COPY $vgpr0", "COPY $vgpr1"));
        const Judgement first =
            verify(test_arena(), function, broken, (VerifyOptions){seed, 32, .rows = row_handlers_at(0)});
        failures += first.verdict == VERDICT_MISMATCH;
        for (u32 level = 1; row_handlers_at(level); level++)
            cr_assert_str_eq(
                verify(test_arena(), function, broken, (VerifyOptions){seed, 32, .rows = row_handlers_at(level)}).reason
                    ?: "",
                first.reason ?: "");
    }
    cr_expect_gt(failures, 0);
}

/* Each sum has a carry, so that its steps are several and keep values in temporaries. */
static const Function *long_sum(u32 count, u32 doubled)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    fputs("bb.0:\n", out);
    for (u32 i = 0; i < count; i++)
        fprintf(out, "$vgpr0 = V_ADDC_U32_e32 %u, $vgpr0, implicit-def $vcc, implicit $vcc, implicit $exec\n",
                i == doubled ? 2 : 1);
    fputs("S_ENDPGM 0, implicit $vgpr0", out);
    fclose(out);

    const Function *function = function_of("gfx90a", TEXT("%s", text));
    free(text);
    return function;
}

Test(verify, a_function_that_is_bound_in_parts_is_run_whole)
{
    const u32 count = STEPS_OF_PART;
    const VerifyOptions options = {.trials = 4};
    const Function *original = long_sum(count, count);

    cr_expect_eq(verify(test_arena(), original, long_sum(count, count), options).verdict, VERDICT_MATCH);
    cr_expect_eq(verify(test_arena(), original, long_sum(count, count / 2), options).verdict, VERDICT_MISMATCH);
}
