#include "isa/mir/assembly.h"

#include "isa/mir/print.h"
#include "isa/mir/query.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

/* llvm/IR/InlineAsm.h: the operand after the text, and the one before each constraint's. */
enum { HAS_SIDE_EFFECTS = 1, MAY_LOAD = 8, MAY_STORE = 16, FIRST_CONSTRAINT = 2 };
enum { KIND_MASK = 7, COUNT_SHIFT = 3, COUNT_MASK = 0x1fff, DATA_SHIFT = 16, DATA_MASK = 0x3fff, TIED_SHIFT = 31 };
/* Clear of what calls pass, and within reach of the short encodings. */
enum { FIRST_STAND_IN = 64, STAND_IN_SGPRS = 100, TUPLE_ALIGN = 4 };

static const char *without_comments(Arena *arena, const char *text)
{
    char *kept = arena_alloc(arena, strlen(text) + 1), *end = kept;

    while (*text) {
        const bool starts_line = end == kept || end[-1] == '\n';
        if (*text == ';' || starts_with(text, "//") || starts_with(text, "${:comment}") ||
            (*text == '#' && starts_line))
            text = strchrnul(text, '\n');
        else if (starts_with(text, "/*") && strstr(text + 2, "*/"))
            text = strstr(text + 2, "*/") + 2;
        else if (starts_line && isspace((u8)*text))
            text++;
        else
            *end++ = *text++;
    }
    return kept;
}

static void add_constraint(Arena *arena, Statement *statement, u32 flags, const Operand *operands, u32 count)
{
    const u32 data = flags >> DATA_SHIFT & DATA_MASK, earlier = statement->constraints.count;

    PUSH(arena, statement->constraints, {flags & KIND_MASK, {operands, count}, .is_chosen = data});
    Constraint *added = &LAST(statement->constraints);
    if (added->kind != CONSTRAINT_INPUT || !(flags >> TIED_SHIFT))
        return;
    Constraint *output = data < earlier ? &statement->constraints.at[data] : NULL;
    if (!output || !constraint_is_output(output) || output->tied || output->operands.count != count) {
        statement->is_malformed = true;
        return;
    }
    added->tied = output;
    output->tied = added;
}

Statement statement_of(Arena *arena, const Inst *inst)
{
    const Operand *operands = inst->operands;

    if (inst->count < FIRST_CONSTRAINT || operands[0].kind != OPERAND_SYMBOL || operands[1].kind != OPERAND_IMMEDIATE)
        return (Statement){"", .is_malformed = true};
    Statement statement = {without_comments(arena, operands[0].symbol),
                           {NEW(arena, Constraint, inst->count), 0, inst->count},
                           operands[1].value & HAS_SIDE_EFFECTS,
                           operands[1].value & (HAS_SIDE_EFFECTS | MAY_LOAD | MAY_STORE)};
    u32 at = FIRST_CONSTRAINT;
    while (at < inst->count && operands[at].kind == OPERAND_IMMEDIATE) {
        const u32 flags = (u32)operands[at++].value, count = flags >> COUNT_SHIFT & COUNT_MASK;
        if (count > inst->count - at)
            return (Statement){"", .is_malformed = true};
        add_constraint(arena, &statement, flags, operands + at, count);
        at += count;
    }
    /* What follows is a source location, and what passes add to keep registers alive. */
    for (; at < inst->count; at++)
        statement.is_malformed |= operand_is_register(&operands[at]) && !(operands[at].flags & IS_IMPLICIT);
    return statement;
}

bool function_assembles_text(const Function *function)
{
    Arena scratch = {0};
    bool found = false;

    EACH_INST(inst, function)
        found = found || (inst_is(inst, OP_INLINEASM) && *statement_of(&scratch, inst).text);
    arena_free(&scratch);
    return found;
}

static const struct RegisterFile {
    char letter;
    u32 unit, count;
} files[] = {[FILE_SGPR] = {'s', UNIT_SGPR, STAND_IN_SGPRS},
             [FILE_VGPR] = {'v', UNIT_VGPR, ADDRESSABLE_VGPRS},
             [FILE_AGPR] = {'a', UNIT_AGPR, AGPR_COUNT}};

/* Those that look like v5 or s[4:7]. One too many does no harm. */
static void take_named_registers(UnitSet *taken, const char *text)
{
    for (const char *at = text; *at; at++) {
        for (const struct RegisterFile *file = files; file < files + COUNT(files); file++) {
            const char *digits = at + 1 + (at[1] == '[');
            char *end;
            if (*at != file->letter || !isdigit((u8)*digits))
                continue;
            const u64 first = strtoull(digits, &end, 10), last = *end == ':' ? strtoull(end + 1, NULL, 10) : first;
            for (u64 number = first; number <= last && number < file->count; number++)
                bit_set(taken->bits, file->unit + (u32)number);
        }
    }
}

static void take(UnitSet *taken, PhysReg reg)
{
    for (u32 word = 0; word < words_for(reg.bits); word++)
        bit_set(taken->bits, reg.unit + word);
}

/* No bits where there is none. */
static PhysReg take_free(UnitSet *taken, const struct RegisterFile *file, u32 bits)
{
    const u32 words = words_for(bits);

    for (u32 step = 0; step<file->count; step += words> 1 ? TUPLE_ALIGN : 1) {
        const u32 first = (FIRST_STAND_IN + step) % file->count;
        bool is_free = first + words <= file->count;
        for (u32 word = 0; word < words && is_free; word++)
            is_free = !bit_test(taken->bits, file->unit + first + word);
        if (is_free) {
            take(taken, phys_reg(file->unit + first, bits));
            return phys_reg(file->unit + first, bits);
        }
    }
    return (PhysReg){0};
}

static const struct RegisterFile *file_of(const Function *function, const Operand *operand)
{
    const u32 allowed = operand->kind == OPERAND_VIRTUAL ? vreg_files(&function->vregs.at[operand->index])
                                                         : unit_file(operand->phys.unit);

    if (allowed == FILE_SGPR || allowed == FILE_AGPR)
        return &files[allowed];
    return &files[FILE_VGPR];
}

/* NULL unless it is an input or output of one register, whose home is its own affair. */
static const Operand *homeless_register(const Constraint *constraint)
{
    const bool has_home =
        constraint_is_output(constraint) || (constraint->kind == CONSTRAINT_INPUT && !constraint->tied);

    return has_home && constraint->operands.count == 1 && operand_is_register(constraint->operands.at)
               ? constraint->operands.at
               : NULL;
}

static void find_homes(const Function *function, Statement *statement, bool keeps_registers)
{
    UnitSet taken = {0};

    take_named_registers(&taken, statement->text);
    EACH(constraint, statement->constraints) {
        const Operand *operand = homeless_register(constraint);
        if (!operand)
            continue;
        constraint->stands_in = operand->kind == OPERAND_VIRTUAL || (constraint->is_chosen && !keeps_registers);
        if (!constraint->stands_in) {
            constraint->home = operand->phys;
            take(&taken, operand->phys);
        }
    }
    EACH(constraint, statement->constraints) {
        const Operand *operand = constraint->operands.at;
        if (constraint->stands_in)
            constraint->home = take_free(&taken, file_of(function, operand), operand_bits(function, operand));
        else if (constraint->kind == CONSTRAINT_INPUT && constraint->tied)
            constraint->home = constraint->tied->home;
    }
}

static void spell_register(FILE *out, PhysReg reg)
{
    const struct RegisterFile *file = &files[unit_file(reg.unit)];
    const u32 first = reg.unit - file->unit;

    if (!unit_is_numbered(reg.unit))
        phys_print(out, reg);
    else if (reg.bits > 32)
        fprintf(out, "%c[%u:%u]", file->letter, first, first + words_for(reg.bits) - 1);
    else if (reg.bits == 16)
        fprintf(out, "%c%u.%c", file->letter, first, reg.offset ? 'h' : 'l');
    else
        fprintf(out, "%c%u", file->letter, first);
}

/* From after the $ of $1, ${1} or ${1:n} (LangRef, Asm template argument modifiers). */
static bool spell_operand(FILE *out, const Statement *statement, const char **at)
{
    const bool has_braces = skip_prefix(at, "{");
    char *end;

    if (!isdigit((u8)(*at)[0]))
        return false;
    const u64 number = strtoull(*at, &end, 10);
    *at = end;
    const bool negates = has_braces && skip_prefix(at, ":n}");
    if (number >= statement->constraints.count ||
        (has_braces && !negates && !skip_prefix(at, "}") && !skip_prefix(at, ":c}") && !skip_prefix(at, ":r}")))
        return false;

    const Constraint *constraint = &statement->constraints.at[number];
    const Operand *operand = constraint->operands.at;
    if (constraint->home.bits)
        spell_register(out, constraint->home);
    else if (constraint->operands.count == 1 && operand->kind == OPERAND_IMMEDIATE)
        fprintf(out, "%" PRId64, (i64)(negates ? -(u64)operand->value : (u64)operand->value));
    else
        return false;
    return true;
}

const char *statement_spell(Arena *arena, const Function *function, Statement *statement, bool keeps_registers)
{
    bool is_spelled = true;
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    find_homes(function, statement, keeps_registers);
    for (const char *at = statement->text; *at && is_spelled;) {
        if (!skip_prefix(&at, "$") || *at == '$')
            fputc(*at++, out);
        else
            is_spelled = spell_operand(out, statement, &at);
    }
    const char *text = arena_adopt_stream(arena, out, &buffer);
    EACH(constraint, statement->constraints)
        is_spelled &= constraint->home.bits || constraint->kind > CONSTRAINT_EARLY_OUTPUT;
    return is_spelled ? text : NULL;
}

const char *assembly_key(Arena *arena, Target target, const char *text)
{
    return arena_printf(arena, "%s %u\n%s", target.processor->name, target.lanes, text);
}
