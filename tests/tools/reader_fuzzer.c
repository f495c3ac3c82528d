/* For libFuzzer: whatever the bytes, reading gives a module or an error with a place, and a module can be analysed,
 * printed and read again. */
#include "isa/mir/legality.h"
#include "isa/mir/pressure.h"
#include "isa/mir/print.h"
#include "isa/mir/read.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size);

/* libfyaml leaks a buffer of its own when it is left in deep nesting. */
const char *__lsan_default_suppressions(void) { return "leak:libfyaml"; } /* NOLINT(bugprone-reserved-identifier) */

static void exercise(const Function *function)
{
    Arena arena = {0};
    const Findings findings = legality_check(&arena, function);

    EACH(finding, findings)
        finding_message(&arena, function, *finding);
    function_resources(function);
    const char *text = function_text(&arena, function, true);
    module_free(module_parse("printed", text, strlen(text)));
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
    Module *module = module_parse("input", (const char *)bytes, size);

    if (module->error && !starts_with(module->error, "input:"))
        abort();
    if (!module->error && module_set_targets(module, size % 2 ? "gfx942" : "gfx1100", NULL))
        EACH(function, module->functions)
            exercise(*function);
    module_free(module);
    return 0;
}
