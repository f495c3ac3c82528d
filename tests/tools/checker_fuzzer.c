/* For libFuzzer: whatever the reader accepts can be optimized, executed and measured without a crash. */
#include "isa/mir/edit.h"
#include "isa/mir/read.h"
#include "opt/pipeline.h"
#include "sim/timing/timing.h"
#include "sim/verify/verify.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size);

static void check(const Function *original, const Function *other)
{
    Arena arena = {0};
    Function *changed = function_clone(other);
    PassContext context = {{.is_set = true, .settles = true}};
    Timer *timer = timer_new(false);
    const Observers observers = {{timer_observer(timer)}, 1};

    for (u32 i = 0; pass_at(i); i++)
        pass_run(pass_at(i), changed, &context);
    Comparison *comparison = comparison_new(original, changed, (VerifyOptions){1, 2, .skips_legality = true});
    comparison_judge(comparison, &arena);
    if (comparison_samples(comparison))
        comparison_watch(comparison, true, 0, &observers);
    timer_finish(timer);
    timer_free(timer);
    comparison_free(comparison);
    function_free(changed);
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
    Module *module = module_parse("input", (const char *)bytes, size);

    /* With two functions, the sides differ, which reaches the code that explains a mismatch. */
    if (!module->error && module->functions.count && module_set_targets(module, size % 2 ? "gfx942" : "gfx1100", NULL))
        check(module->functions.at[0], LAST(module->functions));
    module_free(module);
    return 0;
}
