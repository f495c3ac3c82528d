/* Reads a function's blocks and instructions. */
#include "isa/mir/edit.h"
#include "isa/mir/read_operand.h"

#include <ctype.h>
#include <stdlib.h>

static char *split_lines(Body *body)
{
    static const char marks[] = "\"`;/\n";
    const Function *function = body->function;
    char *text = arena_text(&body->reader->scratch, function->module->text + function->body_start,
                            function->body_end - function->body_start);

    for (char *at = strpbrk(text, marks); at;) {
        char *end = at + 1;
        if (*at == '"' || *at == '`') {
            end += strcspn(end, *at == '"' ? "\"\n" : "`\n");
            end += *end == *at;
        } else if (*at == ';') {
            end += strcspn(end, "\n");
            memset(at, ' ', (size_t)(end - at));
        } else if (starts_with(at, "/*")) {
            const char *close = strstr(at + 2, "*/");
            if (!close)
                reader_fail(body->reader, function->body_start + (size_t)(at - text), "this comment never ends");
            for (end = at; end < close + 2; end++)
                *end = *end == '\n' ? '\0' : ' ';
        } else if (*at == '\n') {
            *at = '\0';
        }
        at = strpbrk(end, marks);
    }
    return text;
}

static bool at_trailer(Body *body)
{
    static const char *const words[] = {
        "debug-location",     "debug-instr-number", "pre-instr-symbol", "post-instr-symbol",
        "heap-alloc-marker",  "pcsections",         "cfi-type",         "mmra",
        "deactivation-symbol"};
    const char first = peek(body);

    if (!first || first == '{' || first == '}' || starts_with(body->at, "::"))
        return true;
    if (!islower((u8)first))
        return false;
    for (u32 i = 0; i < COUNT(words); i++)
        if (first == *words[i] && is_word(body->at, word_length(body->at), words[i]))
            return true;
    return false;
}

static void read_instruction_flags(Body *body, Inst *inst)
{
    /* The first have meaning here, in the order of their bits. */
    static const char *const words[] = {"nnan", "ninf", "nsz",   "arcp",     "contract", "afn",      "reassoc",
                                        "nuw",  "nsw",  "exact", "disjoint", "nneg",     "samesign", "nusw"};
    peek(body);
    const char *start = body->at;

    while (islower((u8)peek(body))) {
        const size_t length = word_length(body->at);
        for (u32 i = 0; i < COUNT(words); i++)
            if (is_word(body->at, length, words[i]))
                inst->flags |= (u16)(1U << i);
        body->at += length;
    }
    if (!isupper((u8)*body->at))
        FAIL(body, start, "expected an instruction");
    inst->flag_text = body->at == start ? "" : arena_text(body->arena, start, (size_t)(body->at - start));
}

static const Opcode *intern_opcode(Body *body, const char *name, size_t length)
{
    const Opcode *opcode = names_find(&body->reader->opcodes, name, length);

    if (!opcode) {
        opcode = opcode_derive(body->arena, arena_text(&body->reader->scratch, name, length));
        names_add(body->arena, &body->reader->opcodes, opcode->name, length, (void *)opcode);
    }
    return opcode;
}

static void read_trailer(Body *body, Inst *inst)
{
    const char *start = body->at, *end = start + strlen(start);

    while (end > start && (isspace((u8)end[-1]) || end[-1] == '}'))
        end--;
    if (end > start && end[-1] == '{')
        end--;
    if (*start == '{' || *start == '}')
        end = start;
    body->at = end;
    while (end > start && isspace((u8)end[-1]))
        end--;
    inst->trailer = end == start ? "" : arena_text(body->arena, start, (size_t)(end - start));

    const char *memory = strstr(inst->trailer, "::");
    if (memory) {
        if (memory[2 + strspn(memory + 2, " ")] != '(' || end[-1] != ')')
            FAIL(body, end, "expected a memory operand in parentheses");
        const MemoryOperand first = read_memory_operand(memory + 2);
        inst->memory = arena_copy(body->arena, &first, sizeof first);
    }
}

/* In wave32 llc prints the VCC that an opcode always has as $vcc_lo, but reads it only as $vcc. */
static void widen_implicit_vcc(Inst *inst, u16 direction)
{
    Operand *low = NULL;

    EACH_OPERAND(operand, inst) {
        if ((operand->flags & (IS_IMPLICIT | IS_DEF)) != (IS_IMPLICIT | direction) ||
            !operand_covers(operand, UNIT_VCC))
            continue;
        if (operand->phys.bits == 64)
            return;
        low = low ?: operand;
    }
    if (low)
        low->phys.bits = 64;
}

/* Trailing fields have come and gone between releases, but the sources of an ALU opcode never have. */
static void check_operand_count(Body *body, const Inst *inst, const char *name)
{
    const Opcode *opcode = inst->opcode;
    const bool is_alu = opcode->row->family == FAMILY_SALU || opcode->row->family == FAMILY_VALU;

    if (!(is_alu || opcode->id == OP_COPY) || opcode->form & (FORM_TRUE16 | FORM_DPP))
        return;
    for (u32 i = inst->explicit_count; i < opcode->count; i++)
        if (opcode->operands[i].takes != TAKES_IMMEDIATE)
            FAIL(body, name, "%s takes %u operands, counting its results, but has %u", opcode->name, opcode->count,
                 inst->explicit_count);
}

static void restore_implicit_vcc(Inst *inst)
{
    const Opcode *opcode = inst->opcode;
    /* Without a row, only the name can tell that it may have such an operand. */
    const bool may_have_vcc =
        opcode->id == OP_UNKNOWN && (starts_with(opcode->name, "V_") || starts_with(opcode->name, "SI_KILL"));

    if (may_have_vcc || opcode_reads_vcc(opcode))
        widen_implicit_vcc(inst, 0);
    if (may_have_vcc || opcode_writes_vcc(opcode))
        widen_implicit_vcc(inst, IS_DEF);
}

static void read_results(Body *body)
{
    for (;;) {
        const u16 flags = read_register_flags(body);
        if (!flags && !at_register(body) && !body->operands.count)
            return;
        if (!at_register(body))
            FAIL(body, body->at, "expected a register");
        PUSH(&body->reader->scratch, body->operands, read_register(body, flags | IS_DEF));
        if (take(body, "="))
            return;
        if (!take(body, ","))
            FAIL(body, body->at, "expected '='");
    }
}

static void read_instruction(Body *body)
{
    Inst *inst = NEW(body->arena, Inst, 1);

    if (!body->block)
        FAIL(body, body->at, "expected a block, such as 'bb.0:'");
    body->operands.count = 0;
    read_results(body);
    read_instruction_flags(body, inst);

    const char *name = body->at;
    body->at += word_length(name);
    const Opcode *opcode = intern_opcode(body, name, (size_t)(body->at - name));
    while (opcode->id != OP_CFI_INSTRUCTION && !at_trailer(body)) {
        PUSH(&body->reader->scratch, body->operands, read_operand(body));
        if (!take(body, ",") && !at_trailer(body))
            FAIL(body, body->at, "expected ','");
    }
    peek(body);
    read_trailer(body, inst);
    inst->opcode = opcode;
    inst->operands = arena_copy(body->arena, body->operands.at, body->operands.count * sizeof(Operand));
    inst->count = body->operands.count;
    inst_order_operands(inst);
    inst->line = body->line;
    inst->in_bundle = body->in_bundle;
    read_as_released(body->reader, inst);
    check_operand_count(body, inst, name);
    restore_implicit_vcc(inst);
    inst_insert(body->block, NULL, inst);
    if (take(body, "{"))
        body->in_bundle = true;
}

static void keep_prologue_line(Body *body, const char *start)
{
    size_t length = strlen(start);

    if (!body->block)
        FAIL(body, start, "expected a block, such as 'bb.0:'");
    while (isspace((u8)start[length - 1]))
        length--;
    PUSH(body->arena, body->block->prologue, arena_text(body->arena, start, length));
}

/* False at the line's end. */
static bool skip_to(Body *body, char wanted)
{
    body->at = strchrnul(body->at, wanted);
    return *body->at;
}

static void read_successors(Body *body)
{
    body->block->lists_successors = true;
    while (skip_to(body, '%')) {
        if (starts_with(body->at, "%bb."))
            PUSH(body->arena, body->block->listed_successors, read_reference(body, &body->reader->blocks, "block"));
        body->at++;
    }
}

static void read_live_ins(Body *body)
{
    while (skip_to(body, '$'))
        PUSH(body->arena, body->block->live_ins, read_physical(body));
}

static void read_line(Body *body)
{
    while (peek(body)) {
        const char *start = body->at;
        if (starts_with(start, "bb.")) {
            body->block = body->function->blocks.at[body->block ? body->block->index + 1 : 0];
            body->in_bundle = false;
            body->at += strlen(body->block->header) + 1;
        } else if (take(body, "successors:")) {
            keep_prologue_line(body, start);
            read_successors(body);
        } else if (take(body, "liveins:")) {
            keep_prologue_line(body, start);
            read_live_ins(body);
        } else if (take(body, "}")) {
            body->in_bundle = false;
        } else {
            read_instruction(body);
        }
        if (peek(body) && starts_with(body->at, "bb."))
            FAIL(body, body->at, "a block starts on a line of its own");
    }
}

static void declare_block(Body *body)
{
    if (!peek(body) || !starts_with(body->at, "bb."))
        return;

    const char *start = body->at, *colon = start;
    const char *number = start + strlen("bb.");
    const size_t digits = strspn(number, "0123456789"), key_length = strlen("bb.") + digits;

    for (; *colon && *colon != ':'; colon++)
        if (*colon == '"' && strchr(colon + 1, '"'))
            colon = strchr(colon + 1, '"');
    if (!digits || !*colon)
        FAIL(body, digits ? colon : start, "expected a block, such as 'bb.0:'");
    if (reader_find_index(&body->reader->blocks, start, key_length))
        FAIL(body, start, "block %.*s is defined twice", (int)key_length, start);

    Block *block = NEW(body->arena, Block, 1);
    block->index = body->function->blocks.count;
    block->number = (u32)strtoul(number, NULL, 10);
    block->line = body->line;
    block->header = arena_text(body->arena, start, (size_t)(colon - start));
    reader_add_index(body->reader, &body->reader->blocks, start, key_length, block->index);
    PUSH(body->arena, body->function->blocks, block);
}

static void for_each_line(Body *body, u32 first_line, void (*read)(Body *))
{
    const char *end = body->text + (body->function->body_end - body->function->body_start);

    body->line = first_line;
    for (const char *line = body->text; line < end; line += strlen(line) + 1) {
        body->at = line;
        read(body);
        body->line++;
    }
}

void read_body(MirReader *reader, u32 first_line)
{
    Function *function = reader->function;
    Body body = {reader, function, .arena = &reader->module->arena};

    body.text = split_lines(&body);
    for_each_line(&body, first_line, declare_block);
    /* A line mostly defines one register, and a list that doubles leaves its copies in the arena. */
    if (!function->vregs.count) {
        function->vregs.capacity = body.line - first_line;
        function->vregs.at = arena_reserve(body.arena, function->vregs.capacity * sizeof(VirtualReg));
    }
    for_each_line(&body, first_line, read_line);
    for (u32 i = 0; i < body.first_mentions.count; i++)
        if (!function->vregs.at[i].class_name && !function->vregs.at[i].type.bits)
            FAIL(&body, body.first_mentions.at[i], "nothing gives %%%s a class or a type", function->vregs.at[i].name);
}
