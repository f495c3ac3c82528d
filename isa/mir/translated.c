#include "isa/mir/translated.h"

#include <stdlib.h>

/* What one function's IR shows. */
typedef struct {
    bool computes_with_bfloat, passes_bfloat, passes_bfloat_vector;
    bool has_wrapping_index; /* a getelementptr with a variable index promises nothing */
    VEC(i64) factors;        /* the constants of its own multiplications */
} Source;

static const char *const float_operations[] = {
    "= fadd ",    "= fsub ",   "= fmul ",   "= fdiv ",   "= frem ",   "= fcmp ",     "= fpext ",
    "= fptrunc ", "= fptosi ", "= fptoui ", "= sitofp ", "= uitofp ", "atomicrmw f", "@llvm.",
};

static bool computes_with_bfloat(const char *line)
{
    if (!strstr(line, "bfloat"))
        return false;
    for (u32 i = 0; i < COUNT(float_operations); i++)
        if (strstr(line, float_operations[i]))
            return true;
    return false;
}

static bool has_wrapping_index(const char *line)
{
    const char *rest = strstr(line, "= getelementptr ");

    if (!rest || strstr(rest, " inbounds ") || strstr(rest, " nusw "))
        return false;
    for (rest = strstr(rest, ", i"); rest; rest = strstr(rest + 1, ", i"))
        if (starts_with(rest + strspn(rest, ", i0123456789"), "%"))
            return true;
    return false;
}

static void read_line(Arena *arena, Source *source, const char *line)
{
    const char *product = strstr(line, "= mul ");

    source->computes_with_bfloat |= computes_with_bfloat(line);
    if (starts_with(line, "define ") || strstr(line, "call ")) {
        source->passes_bfloat |= strstr(line, "bfloat") != NULL;
        source->passes_bfloat_vector |= strstr(line, " x bfloat>") && !strstr(line, "@llvm.");
    }
    source->has_wrapping_index |= has_wrapping_index(line);
    for (const char *word = product; word; word = strchr(word + 1, ' ')) {
        char *end;
        const i64 factor = strtoll(word, &end, 10);
        if (end != word)
            PUSH(arena, source->factors, factor);
    }
}

static const Inst *definition_of(Inst *const *definitions, const Operand *operand)
{
    return operand->kind == OPERAND_VIRTUAL ? definitions[operand->index] : NULL;
}

/* Whether the product is an index times its element's size, and cannot be one that the IR spells out. */
static bool is_scaling(Inst *const *definitions, const Source *source, const Inst *product)
{
    if (!inst_is(product, OP_G_MUL) || product->explicit_count != 3)
        return false;
    const Inst *size = definition_of(definitions, &product->operands[2]);
    if (!size || !inst_is(size, OP_G_CONSTANT) || size->explicit_count != 2)
        return false;
    EACH(factor, source->factors)
        if (*factor == size->operands[1].value)
            return false;
    return true;
}

static void restore_wrap_flags(Arena *arena, Function *function, const Source *source)
{
    Inst **definitions = NEW(arena, Inst *, function->vregs.count);

    EACH_INST(inst, function)
        if (inst->results && inst->operands[0].kind == OPERAND_VIRTUAL)
            definitions[inst->operands[0].index] = inst;
    EACH_INST(inst, function) {
        if (!inst_is(inst, OP_G_PTR_ADD) || inst->explicit_count != 3 || inst->operands[2].kind != OPERAND_VIRTUAL)
            continue;
        Inst *offset = definitions[inst->operands[2].index];
        if (!offset || inst_is(offset, OP_G_CONSTANT) || function->vregs.at[inst->operands[2].index].type.count)
            continue;
        inst->flags |= FLAG_NUSW;
        if (is_scaling(definitions, source, offset))
            offset->flags |= FLAG_NSW;
    }
}

static bool returns_in_memory(const IrSymbol *symbol) { return symbol && symbol->result.registers > RETURN_REGISTERS; }

/* The two selectors pass these in different ways, so neither's code is a reference for the other's. */
static bool has_disputed_convention(const Function *function, const Source *source)
{
    if (source->passes_bfloat_vector || returns_in_memory(function->ir))
        return true;
    EACH_INST(inst, function)
        EACH_OPERAND(operand, inst)
            if (inst->opcode->traits & CALLS && operand->kind == OPERAND_SYMBOL &&
                returns_in_memory(ir_find(&function->module->ir, operand->symbol)))
                return true;
    return source->passes_bfloat && release_predates(function->release, SINCE_NARROW_BFLOAT);
}

static void restore(Arena *arena, Function *function, const Source *source)
{
    if (!function || function->legalized || function->is_finalized)
        return;
    const bool is_partial = release_predates(function->release, SINCE_WHOLE_TRANSLATION);
    if (is_partial && !source->has_wrapping_index)
        restore_wrap_flags(arena, function, source);
    if (!(is_partial && source->computes_with_bfloat) && !has_disputed_convention(function, source))
        return;
    EACH_INST(inst, function)
        function->failed_isel |= inst_is_generic(inst);
}

static bool names_untranslated(const Function *function)
{
    EACH_INST(inst, function) {
        EACH_OPERAND(operand, inst) {
            const Function *named =
                operand->kind == OPERAND_SYMBOL ? module_find(function->module, operand->symbol) : NULL;
            if (named && named->failed_isel)
                return true;
        }
    }
    return false;
}

/* They would make an outside call where the new code runs the callee. */
static void withhold_callers(Module *module)
{
    bool has_spread = false;

    EACH(function, module->functions)
        has_spread |= (*function)->failed_isel;
    while (has_spread) {
        has_spread = false;
        EACH(function, module->functions)
            if (!(*function)->failed_isel && names_untranslated(*function))
                has_spread = (*function)->failed_isel = true;
    }
}

/* llc prints each instruction, and each function's header, on one line. */
void module_restore_translation(Module *module)
{
    Arena arena = {0};
    Function *function = NULL;
    Source source = {0};
    char *rest = arena_text(&arena, module->text + module->ir_start, module->ir_end - module->ir_start);

    while (rest) {
        const char *line = strsep(&rest, "\n");
        line += strspn(line, " ");
        if (starts_with(line, "define ") && strchr(line, '@')) {
            const char *name = strchr(line, '@') + 1;
            function = module_find(module, ir_read_name(&arena, &name));
            source = (Source){0};
        }
        read_line(&arena, &source, line);
        if (equals(line, "}"))
            restore(&arena, function, &source);
    }
    withhold_callers(module);
    arena_free(&arena);
}
