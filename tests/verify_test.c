#include "isa/mir/edit.h"
#include "isa/mir/print.h"
#include "sim/exec/rows.h"
#include "sim/fuzz/generate.h"
#include "sim/fuzz/reduce.h"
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

static bool shifts_wrongly(void *context, const Function *candidate)
{
    const char *text = function_text(test_arena(), candidate, true);

    (void)context;
    return strstr(text, "V_ASHRREV") &&
           verify(test_arena(), candidate, function_from("gfx90a", replaced(text, "V_ASHRREV_I32", "V_LSHRREV_B32")),
                  (VerifyOptions){1, 64, .skips_explanation = true})
                   .verdict == VERDICT_MISMATCH;
}

Test(verify, reduction_leaves_the_instruction_at_fault)
{
    const Function *function = function_from("gfx90a", file_text("tests/fixtures/reducible.mir"));
    Function *reduced = reduce_function(function, shifts_wrongly, NULL);

    cr_expect_str_eq(body_text(test_arena(), reduced),
                     "bb.0:\n  S_NOP 0, implicit-def %1:vgpr_32\n  %3:vgpr_32 = "
                     "V_ASHRREV_I32_e32 3, %1, implicit $exec\n  S_ENDPGM 0, implicit %3\n");
    function_free(reduced);
}
