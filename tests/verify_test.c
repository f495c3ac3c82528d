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
