#include "sim/driver/llc/input.h"

#include "isa/mir/read.h"
#include "sim/driver/ir_program.h"

static bool is_mir(const char *path, const char *text)
{
    if (ends_with(path, ".mir") || ends_with(path, ".ll"))
        return ends_with(path, ".mir");
    return strstr(text, "\nbody:") || strstr(text, "\rbody:");
}

/* By its magic number, or its wrapper's. */
static bool is_bitcode(const char *bytes)
{
    return starts_with(bytes, "BC\xc0\xde") || starts_with(bytes, "\xde\xc0\x17\x0b");
}

static void read_mir(LlcInput *input, size_t length)
{
    Module *source = input->source = module_parse(input->path, input->text, length);

    input->error = source->error;
    /* llc sees the text as mirsim does, with Unix line ends. */
    input->text = source->text;
    input->triple = source->ir.triple;
}

static void read_ir(Arena *arena, LlcInput *input)
{
    bool has_unnamed = false;

    input->outline = outline_of(arena, input->text);
    EACH(definition, input->outline.definitions)
        has_unnamed |= (*definition)->is_unnamed;
    if (has_unnamed) {
        input->text = name_unnamed_globals(arena, input->text);
        input->outline = outline_of(arena, input->text);
    }
    input->triple = input->outline.triple;

    char *lines = arena_text(arena, input->text, strlen(input->text));
    for (char *at = strchr(lines, '\r'); at; at = strchr(at, '\r'))
        *at = at[1] == '\n' ? ' ' : '\n';
    ir_read(arena, &input->ir, lines);
}

/* llc gets it as text, from which functions can be taken out. */
static void read_bitcode(Arena *arena, LlcInput *input, size_t length)
{
    const char *text = bitcode_as_text(arena, (InputFile){input->path, input->text, length},
                                       llc_flag(input->llc.flags, "mtriple"), &input->error);

    if (!text)
        return;
    input->text = text;
    read_ir(arena, input);
}

static void list_functions(Arena *arena, LlcInput *input)
{
    EACH(definition, input->outline.definitions)
        PUSH(arena, input->functions, (*definition)->name);
    if (!input->source)
        return;
    EACH(function, input->source->functions)
        PUSH(arena, input->functions, (*function)->name);
}

bool input_defines(const LlcInput *input, const char *function)
{
    return input->source ? module_find(input->source, function) != NULL
                         : names_get(&input->outline.by_name, function) != NULL;
}

static const IrSymbol *symbol_of(const LlcInput *input, const char *function)
{
    return ir_find(input->source ? &input->source->ir : &input->ir, function);
}

const char *input_own_processor(Arena *arena, const LlcInput *input, const char *function)
{
    const IrSymbol *symbol = symbol_of(input, function);
    const char *name = ir_attribute(symbol, "target-cpu");

    if (!name || !*name)
        return NULL;
    return arena_text(arena, name, strlen(name));
}

static bool has_run_line_for_another(const char *text, const Processor *chosen)
{
    Arena scratch = {0};
    bool has_another = false;

    for (const char *at = strstr(text, "RUN:"); at; at = strstr(at + 1, "RUN:")) {
        const char *line = arena_text(&scratch, at, strcspn(at, "\r\n"));
        const char *cpu = llc_flag(split_text(&scratch, line, " \t"), "mcpu");
        has_another = cpu ? !equals(cpu, chosen->name) : strstr(line, " llc ") && !ends_with(line, "\\");
        if (has_another)
            break;
    }
    arena_free(&scratch);
    return has_another;
}

/* For functions without a target-cpu: llc follows that attribute whatever -mcpu says. */
static void choose_processor(Arena *arena, LlcInput *input)
{
    const char *first_own = NULL, *run_attributes = NULL;
    const Processor *run_processor = run_line_processor(arena, input->text, &run_attributes);
    bool is_needed = !input->functions.count;

    EACH(function, input->functions) {
        const char *own = input_own_processor(arena, input, *function);
        first_own = first_own ?: own;
        is_needed |= !own;
    }
    input->llc.cpu = first_own;
    if (!is_needed || !run_processor)
        return;
    input->llc.cpu = run_processor->name;
    input->llc.attributes = input->llc.attributes ?: run_attributes;
    if (has_run_line_for_another(input->text, run_processor))
        input->warning = arena_printf(arena, "%s is checked for %s alone, which not all of its RUN lines name",
                                      input->path, run_processor->name);
}

static bool has_graphics(const LlcInput *input)
{
    EACH(definition, input->outline.definitions)
        if ((*definition)->is_graphics)
            return true;
    EACH(function, input->functions) {
        const IrSymbol *symbol = symbol_of(input, *function);
        if (ir_convention(symbol) != CONVENTION_C && ir_convention(symbol) != CONVENTION_KERNEL)
            return true;
    }
    return false;
}

static void add_flag(Arena *arena, Llc *llc, const char *name, const char *value)
{
    if (value && !llc_flag(llc->flags, name))
        PUSH(arena, llc->flags, arena_printf(arena, "-%s=%s", name, value));
}

const char *input_flag_triple(const LlcInput *input)
{
    const bool is_bare = !input->triple && llc_flag(input->llc.flags, "march");

    return llc_flag(input->llc.flags, "mtriple") ?: (is_bare ? "amdgcn--" : NULL);
}

static void choose_target(Arena *arena, LlcInput *input)
{
    Llc *llc = &input->llc;

    llc->flags.capacity = llc->flags.count; /* so that adding a flag copies the list */
    llc->cpu = llc_flag(llc->flags, "mcpu") ?: llc->cpu;
    llc->attributes = llc_flag_list(arena, llc->flags, "mattr") ?: llc->attributes;
    llc->cpu = llc->cpu ?: triple_cpu(arena, llc_flag(llc->flags, "mtriple") ?: input->triple);
    if (!llc->cpu)
        choose_processor(arena, input);
    if (input->source && !module_set_targets(input->source, llc->cpu, llc->attributes))
        input->error = input->source->error;
    else if (!llc->cpu && input->functions.count)
        input->error =
            arena_printf(arena, "%s:1:1: error: nothing names the target: give -mcpu among llc's flags", input->path);
    add_flag(arena, llc, "mcpu", llc->cpu);
    add_flag(arena, llc, "mattr", llc->attributes);
    /* Under HSA, llc refuses shaders and amdgpu_gfx functions. */
    if (!input->triple && !llc_flag(llc->flags, "march"))
        add_flag(arena, llc, "mtriple", has_graphics(input) ? "amdgcn--" : "amdgcn-amd-amdhsa");
}

/* llc refuses one. */
static size_t byte_order_mark_length(const char *text, size_t length)
{
    static const char mark[] = "\xef\xbb\xbf";
    return length >= strlen(mark) && !memcmp(text, mark, strlen(mark)) ? strlen(mark) : 0;
}

LlcInput input_read(Arena *arena, const Llc *llc, const char *path, const char *text, size_t length)
{
    const size_t mark = byte_order_mark_length(text, length);
    LlcInput input = {*llc, path, arena_text(arena, text + mark, length - mark)};

    if (is_mir(path, input.text))
        read_mir(&input, length - mark);
    else if (is_bitcode(input.text))
        read_bitcode(arena, &input, length - mark);
    else if (strlen(input.text) < length - mark)
        input.error = arena_printf(arena, "%s: error: this is neither LLVM IR nor MIR: it holds a zero byte", path);
    else
        read_ir(arena, &input);
    if (input.error)
        return input;
    list_functions(arena, &input);
    choose_target(arena, &input);
    return input;
}

TargetName input_target(Arena *arena, const LlcInput *input, const char *function)
{
    Module module = {.path = input->path, .text = "", .ir = input->ir};
    Function stand_in = {.module = &module, .name = function, .ir = symbol_of(input, function)};
    TargetName name = {input_own_processor(arena, input, function) ?: input->llc.cpu};

    module.ir.os = os_of_triple(input_flag_triple(input) ?: input->triple);
    PUSH(&module.arena, module.functions, &stand_in);
    if (module_set_targets(&module, input->llc.cpu, input->llc.attributes)) {
        /* As in llc's output, where the flags' features have become the function's own. */
        target_override(&stand_in.target, NULL);
        name = (TargetName){stand_in.target.processor->name, target_attributes(arena, stand_in.target)};
    }
    arena_free(&module.arena);
    return name;
}
