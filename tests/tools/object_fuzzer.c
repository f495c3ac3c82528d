/* For libFuzzer: whatever the bytes, a code object gives a module that can be checked and lowered, or an error. */
#include "isa/mir/legality.h"
#include "isa/mir/print.h"
#include "isa/mir/read.h"
#include "isa/object/object.h"
#include "sim/driver/llvm_mc.h"
#include "sim/hazards/breaches.h"
#include "sim/lower/program.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size);

/* libfyaml leaks a buffer of its own when it is left in deep nesting. */
const char *__lsan_default_suppressions(void) { return "leak:libfyaml"; } /* NOLINT(bugprone-reserved-identifier) */

/* A run of llvm-mc costs as much as hundreds of inputs, and most inputs have the code of an earlier one. */
static const char *disassemble_once(Arena *arena, Target target, const char *input, const char **error)
{
    enum { MOST_LISTINGS = 2000 };
    static Arena kept;
    static Names listings;
    static u32 count;
    const char *key = arena_printf(arena, "%s %u %s", target.processor->name, target.lanes, input);
    const char *listing = names_get(&listings, key);

    if (listing)
        return listing;
    listing = llvm_mc.disassemble(arena, target, input, error);
    if (listing && count++ < MOST_LISTINGS)
        names_add(&kept, &listings, arena_printf(&kept, "%s", key), strlen(key), arena_printf(&kept, "%s", listing));
    return listing;
}

static void exercise(const Function *function)
{
    Arena arena = {0};
    const Findings breaches = find_breaches(&arena, function, OWES_ALL);

    EACH(breach, breaches)
        finding_message(&arena, function, *breach);
    legality_check(&arena, function);
    program_free(lower_alone(function));
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
    Module *module = object_module("input", (const char *)bytes, size, (ObjectOptions){&(LlvmMc){disassemble_once}});

    if (module->error && !starts_with(module->error, "input: error: "))
        abort();
    if (!module->error)
        EACH(function, module->functions)
            exercise(*function);
    module_free(module);
    return 0;
}
