/* Which target each function of a module is for. */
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

const Processor *run_line_processor(Arena *arena, const char *text, const char **attributes)
{
    for (const char *at = text; (at = strstr(at, "RUN:")); at++) {
        const char *line = arena_text(arena, at, MIN(strcspn(at, "\n"), 1000U));
        const char *cpu = option_value(arena, line, "-mcpu");
        if (cpu && processor_find(cpu)) {
            *attributes = option_value(arena, line, "-mattr");
            return processor_find(cpu);
        }
    }
    return NULL;
}

/* The whole of an attribute's value, or NULL where it is absent or empty. */
static const char *attribute_of(Arena *arena, const Function *function, const char *key)
{
    if (!function->ir || !function->ir->attributes)
        return NULL;
    const size_t room = strlen(function->ir->attributes) + 1;
    const char *value = ir_attribute(function->ir, key, arena_reserve(arena, room), room);
    return value && *value ? value : NULL;
}

static bool choose_target(Arena *scratch, Function *function, const char *cpu, const char *attributes)
{
    Module *module = function->module;
    const char *name = attribute_of(scratch, function, "target-cpu") ?: cpu;
    const Processor *processor = name ? processor_find(name) : NULL;

    if (!processor) {
        module_error(module, function->start,
                     name ? arena_printf(scratch, "mirsim has no target '%s'", name)
                          : "nothing names this function's target: give --mcpu");
        return false;
    }
    function->target = target_default(processor);
    function->target.unaligned_access = !module->ir.triple || strstr(module->ir.triple, "amdhsa");
    target_apply_attributes(&function->target, attribute_of(scratch, function, "target-features"));
    target_override(&function->target, attributes);
    return true;
}

bool module_set_targets(Module *module, const char *cpu, const char *attributes)
{
    Arena scratch = {0};
    const char *run_attributes = NULL;
    const Processor *run_processor = cpu ? NULL : run_line_processor(&scratch, module->text, &run_attributes);
    const char *with_run_line = arena_printf(&scratch, "%s,%s", run_attributes ?: "", attributes ?: "");
    bool is_chosen = true;

    EACH(function, module->functions) {
        const bool follows_run_line = run_processor && !attribute_of(&scratch, *function, "target-cpu");
        is_chosen = follows_run_line ? choose_target(&scratch, *function, run_processor->name, with_run_line)
                                     : choose_target(&scratch, *function, cpu, attributes);
        if (!is_chosen)
            break;
    }
    arena_free(&scratch);
    return is_chosen;
}
