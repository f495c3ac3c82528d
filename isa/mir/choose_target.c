/* Which target each function of a module is for. */
#include "isa/mir/query.h"
#include "isa/mir/read.h"
#include "isa/mir/reader.h"

static const char *option_value(Arena *arena, const char *line, const char *option)
{
    const char *value = strstr(line, option);

    if (!value)
        return NULL;
    value += strlen(option);
    value += strspn(value, "= ");
    return arena_text(arena, value, strcspn(value, " \t"));
}

const char *triple_cpu(Arena *arena, const char *triple)
{
    if (!triple || !skip_prefix(&triple, "amdgpu"))
        return NULL;
    const size_t major = strspn(triple, "0123456789");
    if (!major || triple[major] != '.')
        return NULL;
    const char *minor = triple + major + 1;
    return arena_printf(arena, "gfx%.*s%.*s", (int)major, triple, (int)strcspn(minor, "-"), minor);
}

const Processor *run_line_processor(Arena *arena, const char *text, const char **attributes)
{
    enum { LONGEST_RUN_LINE = 1000 };

    for (const char *at = strstr(text, "RUN:"); at; at = strstr(at + 1, "RUN:")) {
        const char *line = arena_text(arena, at, MIN(strcspn(at, "\n"), LONGEST_RUN_LINE));
        const char *cpu =
            option_value(arena, line, "-mcpu") ?: triple_cpu(arena, option_value(arena, line, "-mtriple"));
        if (cpu && processor_find(cpu)) {
            *attributes = option_value(arena, line, "-mattr");
            return processor_find(cpu);
        }
    }
    return NULL;
}

/* NULL where the function names none. */
static const char *own_cpu(const Function *function)
{
    const char *name = ir_attribute(function->ir, "target-cpu");
    return name && *name ? name : NULL;
}

/* Earlier releases print no place for preloaded kernel arguments. They fill the gap between the registers that a launch
 * is asked for and the first that follows them. */
static void infer_preload(Function *function)
{
    u32 first = 0, end = USER_SGPRS;

    if (!release_predates(function->release, SINCE_STATED_PRELOAD) || !function_is_kernel(function) ||
        !target_has(function->target, HAS_GFX90A) || !function->explicit_kernarg_size)
        return;
    for (Argument argument = 0; argument < ARG_PRELOAD; argument++) {
        const PhysReg reg = function->arguments[argument].reg;
        if (!reg.bits || reg.unit >= SGPR_COUNT)
            continue;
        if (argument < ARG_GROUP_X)
            first = MAX(first, reg.unit + words_for(reg.bits));
        else
            end = MIN(end, reg.unit);
    }
    if (!first || first >= end)
        return;
    function->arguments[ARG_PRELOAD] = (ArgumentPlace){phys_reg(first, 32), ~0U};
    function->preloaded_sgprs = end - first;
    function->preload_is_inferred = true;
}

static void choose_target(Function *function, const char *cpu, const char *attributes)
{
    Module *module = function->module;
    const char *name = own_cpu(function) ?: cpu ?: triple_cpu(&module->arena, module->ir.triple);
    const Processor *processor = name ? processor_find(name) : NULL;

    function->target_error = NULL;
    if (!processor) {
        function->target_error = name ? arena_printf(&module->arena, "mirsim has no target '%s'", name)
                                      : "nothing names this function's target: give --mcpu";
        return;
    }
    function->target = target_default(processor);
    function->target.unaligned_access = os_launches_as_hsa(module->ir.os);
    target_apply_attributes(&function->target, ir_attribute(function->ir, "target-features"));
    target_override(&function->target, attributes);
    const char *all =
        arena_printf(&module->arena, "%s,%s", ir_attribute(function->ir, "target-features") ?: "", attributes ?: "");
    const char *refused = target_refused_feature(function->target, all);
    if (refused) {
        function->target_error =
            arena_printf(&module->arena, "mirsim cannot change the feature '%s' of %s", refused, name);
        function->target.processor = NULL;
        return;
    }
    infer_preload(function);
}

bool module_set_targets(Module *module, const char *cpu, const char *attributes)
{
    Arena scratch = {0};
    const char *run_attributes = NULL;
    const Processor *run_processor = cpu ? NULL : run_line_processor(&scratch, module->text, &run_attributes);
    const char *with_run_line = arena_printf(&scratch, "%s,%s", run_attributes ?: "", attributes ?: "");
    const Function *first_without = NULL;

    EACH(function, module->functions) {
        if ((*function)->emission)
            continue;
        if (run_processor && !own_cpu(*function))
            choose_target(*function, run_processor->name, with_run_line);
        else
            choose_target(*function, cpu, attributes);
        if (!first_without && (*function)->target_error)
            first_without = *function;
    }
    arena_free(&scratch);
    if (first_without)
        module_error(module, first_without->start, first_without->target_error);
    return !first_without;
}
