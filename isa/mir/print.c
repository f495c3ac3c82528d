/* Prints MIR that llc can continue from. Bodies come from memory; the rest is copied from the file, less its comments.
 */
#include "isa/mir/print.h"

#include <inttypes.h>
#include <stdlib.h>

/* Most pieces are so short that a call would take longer. */
static void put(FILE *out, const char *text)
{
    for (; *text; text++)
        putc_unlocked(*text, out);
}

static void print_type(FILE *out, Llt type)
{
    put(out, "(");
    if (type.count)
        fprintf(out, "<%u x ", type.count);
    fprintf(out, "%c%u%s)", type.is_pointer ? 'p' : 's', type.is_pointer ? type.space : type.bits,
            type.count ? ">" : "");
}

void operand_print_name(FILE *out, const Function *function, const Operand *operand)
{
    switch (operand->text && !operand_is_register(operand) ? OPERAND_OTHER : operand->kind) {
    case OPERAND_VIRTUAL:
        put(out, "%");
        put(out, function->vregs.at[operand->index].name);
        if (operand->sub.bits > MOST_PLAIN_SUBREG_BITS && operand->text) {
            fprintf(out, ".%s", operand->text);
        } else if (operand->sub.bits) {
            put(out, ".");
            subreg_print(out, operand->sub);
        }
        break;
    case OPERAND_PHYSICAL:
        put(out, "$");
        phys_print(out, operand->phys);
        break;
    case OPERAND_NO_REGISTER:
        put(out, "$noreg");
        break;
    case OPERAND_IMMEDIATE:
        fprintf(out, "%" PRId64, operand->value);
        break;
    case OPERAND_SUBREG_INDEX:
        put(out, "%subreg.");
        subreg_print(out, operand->sub);
        break;
    default:
        put(out, operand->text);
    }
}

/* `introduced` tells which virtual registers have shown their class; NULL shows it only at definitions. */
static void print_operand(FILE *out, const Function *function, const Operand *operand, bool is_result, bool *introduced)
{
    static const char *const flag_words[] = {"internal ",      "dead ",      "killed ",   "undef ",
                                             "early-clobber ", "renamable ", "debug-use "};

    if (operand->flags & IS_IMPLICIT)
        put(out, operand->flags & IS_DEF ? "implicit-def " : "implicit ");
    else if (operand->flags & IS_DEF && !is_result)
        put(out, "def ");
    for (u32 i = 0; i < COUNT(flag_words); i++)
        if (operand->flags & IS_INTERNAL << i)
            put(out, flag_words[i]);
    operand_print_name(out, function, operand);

    const VirtualReg *vreg = operand->kind == OPERAND_VIRTUAL ? &function->vregs.at[operand->index] : NULL;
    const bool in_full = vreg && (operand->flags & IS_DEF || (introduced && !introduced[operand->index]));
    if (in_full) {
        put(out, ":");
        put(out, vreg->class_name ? vreg->class_name : "_");
    }
    if (operand->tied_to)
        fprintf(out, "(tied-def %u)", operand->tied_to - 1U);
    else if (vreg && vreg->type.bits && (in_full || operand->flags & SHOWS_TYPE))
        print_type(out, vreg->type);
    if (in_full && introduced)
        introduced[operand->index] = true;
}

static void print_instruction(FILE *out, const Function *function, const Inst *inst, bool *introduced)
{
    for (u32 i = 0; i < inst->results; i++) {
        print_operand(out, function, &inst->operands[i], true, introduced);
        put(out, i + 1 < inst->results ? ", " : " = ");
    }
    put(out, inst->flag_text);
    put(out, inst->opcode->name);
    for (u32 i = inst->results; i < inst->count; i++) {
        put(out, i > inst->results ? ", " : " ");
        print_operand(out, function, &inst->operands[i], false, introduced);
    }
    if (*inst->trailer) {
        put(out, *inst->trailer != ':' && inst->count > inst->results ? ", " : " ");
        put(out, inst->trailer);
    }
}

void inst_print(FILE *out, const Function *function, const Inst *inst) { print_instruction(out, function, inst, NULL); }

static void print_body(FILE *out, const Function *function, u32 indent)
{
    Arena arena = {0};
    bool *introduced = NEW(&arena, bool, function->vregs.count);
    const char *margin = arena_printf(&arena, "%*s", (int)indent, "");

    EACH(each, function->blocks) {
        const Block *block = *each;
        if (block->index)
            fprintf(out, "%s\n", margin);
        fprintf(out, "%s%s:\n", margin, block->header);
        EACH(line, block->prologue)
            fprintf(out, "%s  %s\n", margin, *line);
        /* As llc prints it, so that CHECK lines made for llc apply. */
        if (indent && block->prologue.count && block->first)
            fprintf(out, "%s\n", margin);
        for (const Inst *inst = block->first; inst; inst = inst->next) {
            const bool continues = inst->next && inst->next->in_bundle;
            put(out, margin);
            put(out, inst->in_bundle ? "    " : "  ");
            print_instruction(out, function, inst, introduced);
            put(out, continues && !inst->in_bundle ? " {\n" : "\n");
            if (inst->in_bundle && !continues)
                fprintf(out, "%s  }\n", margin);
        }
    }
    arena_free(&arena);
}

/* Copies part of the function's document, with what passes have changed in it. Comments go, since they are
 * mostly FileCheck lines that would match themselves. */
static void copy_document(FILE *out, const Function *function, u32 from, u32 to, u32 *next_vreg)
{
    const char *text = function->module->text;

    for (u32 end; from < to; from = end) {
        end = MIN(from + (u32)strcspn(text + from, "\n") + 1, to);
        if (text[from + strspn(text + from, " ")] == '#')
            continue;
        for (; *next_vreg < function->vregs.count; ++*next_vreg) {
            const VirtualReg *vreg = &function->vregs.at[*next_vreg];
            if (!vreg->declared_length || !vreg->class_name || vreg->declared_at < from || vreg->declared_at >= end ||
                vreg->declared_length > end - vreg->declared_at)
                break;
            fwrite_unlocked(text + from, 1, vreg->declared_at - from, out);
            put(out, vreg->class_name);
            from = vreg->declared_at + vreg->declared_length;
        }
        const StatedNumber *occupancy = &function->stated_occupancy;
        if (occupancy->length && occupancy->at >= from && occupancy->at + occupancy->length <= end) {
            fprintf(out, "%.*s%u", (int)(occupancy->at - from), text + from, occupancy->value);
            from = occupancy->at + occupancy->length;
        }
        fwrite_unlocked(text + from, 1, end - from, out);
        if (text[end - 1] != '\n')
            put(out, "\n");
    }
}

static void print_ir(FILE *out, const Module *module)
{
    if (module->ir_end > module->ir_start)
        fprintf(out, "--- |\n%.*s%s...\n", (int)(module->ir_end - module->ir_start), module->text + module->ir_start,
                module->text[module->ir_end - 1] == '\n' ? "" : "\n");
}

void function_print(FILE *out, const Function *function)
{
    const char *text = function->module->text;
    const char *key_end = text + MAX(function->body_start, 1U) - 1;
    const bool has_body = function->body_start > function->start;
    const u32 indent = (u32)strspn(text + function->start, " ");
    u32 next_vreg = 0;

    put(out, "---\n");
    if (has_body) {
        const char *before_key = memrchr(text, '\n', (size_t)(key_end - text));
        copy_document(out, function, function->start, before_key ? (u32)(before_key - text) + 1 : 0, &next_vreg);
        fprintf(out, "%*sbody: |\n", (int)indent, "");
        print_body(out, function, indent + 2);
    }
    copy_document(out, function, function->body_end, function->end, &next_vreg);
    put(out, "...\n");
}

void module_print(FILE *out, const Module *module)
{
    print_ir(out, module);
    EACH(function, module->functions)
        function_print(out, *function);
}

const char *arena_adopt_stream(Arena *arena, FILE *stream, char **buffer)
{
    fclose(stream);
    const char *text = arena_text(arena, *buffer, strlen(*buffer));
    free(*buffer);
    return text;
}

#define RETURN_PRINTED(arena, printing) \
    char *buffer; \
    size_t size; \
    FILE *out = open_memstream(&buffer, &size); \
    printing; \
    return arena_adopt_stream(arena, out, &buffer)

const char *inst_text(Arena *arena, const Function *function, const Inst *inst)
{
    RETURN_PRINTED(arena, inst_print(out, function, inst));
}

const char *operand_text(Arena *arena, const Function *function, const Operand *operand)
{
    RETURN_PRINTED(arena, operand_print_name(out, function, operand));
}

const char *phys_text(Arena *arena, PhysReg reg)
{
    const Operand operand = physical(reg, 0);
    return operand_text(arena, NULL, &operand);
}

const char *body_text(Arena *arena, const Function *function) { RETURN_PRINTED(arena, print_body(out, function, 0)); }

static void print_with_callees(FILE *out, const Function *function, bool with_ir)
{
    const Module *module = function->module;
    Arena arena = {0};
    Names seen = {0};
    VEC(const Function *) pending = {0};

    if (with_ir)
        print_ir(out, module);
    PUSH(&arena, pending, function);
    names_add(&arena, &seen, function->name, strlen(function->name), &seen);
    for (u32 i = 0; i < pending.count; i++) {
        const Function *caller = pending.at[i];
        function_print(out, caller);
        EACH_INST(inst, caller) {
            EACH_OPERAND(operand, inst) {
                const IrSymbol *symbol = operand->kind == OPERAND_SYMBOL ? ir_find(&module->ir, operand->symbol) : NULL;
                const Function *callee = symbol ? module_find(module, symbol->name) : NULL;
                if (callee && !names_get(&seen, callee->name)) {
                    names_add(&arena, &seen, callee->name, strlen(callee->name), &seen);
                    PUSH(&arena, pending, callee);
                }
            }
        }
    }
    arena_free(&arena);
}

const char *function_text(Arena *arena, const Function *function, bool with_ir)
{
    RETURN_PRINTED(arena, print_with_callees(out, function, with_ir));
}

const char *module_ir_text(Arena *arena, const Module *module) { RETURN_PRINTED(arena, print_ir(out, module)); }
