/* Reads a function's blocks and instructions. */
#include "isa/mir/convention.h"
#include "isa/mir/edit.h"
#include "isa/mir/reader.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

typedef struct {
    MirReader *reader;
    Function *function;
    Arena *arena;
    const char *text; /* the body with its comments blanked and each line ended by a zero */
    const char *at;
    u32 line;
    Block *block;
    bool in_bundle;
    VEC(Operand) operands;
    VEC(const char *) first_mentions; /* of each virtual register that the body introduces */
} Body;

#define FAIL(body, at, ...) \
    reader_fail((body)->reader, (body)->function->body_start + (size_t)((at) - (body)->text), __VA_ARGS__)

static bool is_word_character(char c)
{
    return (u8)(c - '0') <= 9 || (u8)((c | 0x20) - 'a') < 26 || c == '_' || c == '-' || c == '$';
}

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (is_word_character(at[length]))
        length++;
    return length;
}

static bool is_word(const char *at, size_t length, const char *word)
{
    return *at == *word && strlen(word) == length && !memcmp(at, word, length);
}

static char peek(Body *body)
{
    while (*body->at == ' ' || *body->at == '\t')
        body->at++;
    return *body->at;
}

static bool take(Body *body, const char *text) { return peek(body) == *text && skip_prefix(&body->at, text); }

static u32 find_index(const Names *names, const char *key, size_t length)
{
    return (u32)(uintptr_t)names_find(names, key, length);
}

static void add_index(MirReader *reader, Names *names, const char *key, size_t length, u32 index)
{
    names_add(&reader->scratch, names, key, length,
              (void *)(uintptr_t)(index + 1)); /* NOLINT(performance-no-int-to-ptr) */
}

/* NULL where the name is no number, or one so large that a table up to it would be out of proportion to the function.
 */
static u32 *numbered_entry(MirReader *reader, const char *name, size_t length, u32 *number)
{
    u64 value = 0;

    for (size_t i = 0; i < length && value <= INT32_MAX; i++)
        value = (u8)(name[i] - '0') <= 9 ? value * 10 + (u8)(name[i] - '0') : UINT32_MAX;
    *number = value <= INT32_MAX ? (u32)value : 0;
    if (value > reader->largest_tabled)
        return NULL;
    while (reader->numbered_vregs.count <= value)
        PUSH(&reader->scratch, reader->numbered_vregs, 0);
    return &reader->numbered_vregs.at[value];
}

u32 reader_vreg(MirReader *reader, const char *name, size_t length)
{
    Function *function = reader->function;
    u32 number, *entry = numbered_entry(reader, name, length, &number);
    const u32 known = entry ? *entry : find_index(&reader->vregs, name, length);

    if (known)
        return known - 1;
    const char *kept = arena_text(&reader->module->arena, name, length);
    function->next_vreg_number = MAX(function->next_vreg_number, number + 1);
    if (entry)
        *entry = function->vregs.count + 1;
    else
        add_index(reader, &reader->vregs, kept, length, function->vregs.count);
    PUSH(&reader->module->arena, function->vregs, {.name = kept});
    return function->vregs.count - 1;
}

void reader_add_stack_object(MirReader *reader, StackObject object)
{
    const char *key = arena_printf(&reader->scratch, "%s.%u", object.is_fixed ? "fixed-stack" : "stack", object.id);

    add_index(reader, &reader->stack_objects, key, strlen(key), reader->function->stack.count);
    PUSH(&reader->module->arena, reader->function->stack, object);
}

static char *split_lines(Body *body)
{
    const Function *function = body->function;
    char *text = arena_text(&body->reader->scratch, function->module->text + function->body_start,
                            function->body_end - function->body_start);

    for (char *at = text; *(at += strcspn(at, "\"`;/\n"));) {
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
        at = end;
    }
    return text;
}

/* The end of an operand that mirsim keeps as text. */
static const char *opaque_end(Body *body)
{
    const char *at = body->at;

    for (u32 depth = 0;
         *at && (depth || (*at != ',' && !starts_with(at, "::") && !starts_with(at, " {") && *at != '}')); at++) {
        const char *close = *at == '"' || *at == '`' ? strchr(at + 1, *at) : NULL;
        at = close ? close : at;
        depth +=
            (u32)(*at == '(' || *at == '<' || *at == '{') - (u32)(depth && (*at == ')' || *at == '>' || *at == '}'));
    }
    while (at > body->at && isspace((u8)at[-1]))
        at--;
    return at;
}

static u16 read_register_flags(Body *body)
{
    static const struct {
        const char *word;
        u16 flags;
    } words[] = {{"implicit", IS_IMPLICIT},
                 {"killed", IS_KILLED},
                 {"renamable", IS_RENAMABLE},
                 {"implicit-def", IS_IMPLICIT | IS_DEF},
                 {"dead", IS_DEAD},
                 {"undef", IS_UNDEF},
                 {"internal", IS_INTERNAL},
                 {"early-clobber", IS_EARLY_CLOBBER},
                 {"def", IS_DEF},
                 {"debug-use", IS_DEBUG_USE}};
    u16 flags = 0;

    while (islower((u8)peek(body))) {
        const size_t length = word_length(body->at);
        u32 i = 0;
        while (i < COUNT(words) && !is_word(body->at, length, words[i].word))
            i++;
        if (i == COUNT(words))
            break;
        flags |= words[i].flags;
        body->at += length;
    }
    return flags;
}

static void read_subreg(Body *body, Operand *operand)
{
    const size_t length = word_length(body->at);

    if (!subreg_parse(body->at, length, &operand->sub))
        FAIL(body, body->at, "unknown sub-register '%.*s'", (int)MIN(length, 200U), body->at);
    /* Long runs have more than one spelling, and llc knows only one of them. */
    operand->text = operand->sub.bits > 192 ? arena_text(body->arena, body->at, length) : NULL;
    body->at += length;
}

static PhysReg read_physical(Body *body)
{
    const size_t length = word_length(++body->at);
    PhysReg reg;

    if (!phys_parse(body->at, length, &reg))
        FAIL(body, body->at - 1, "unknown register '$%.*s'", (int)MIN(length, 200U), body->at);
    body->at += length;
    return reg;
}

static const VirtualReg *class_example(Body *body, size_t length)
{
    VirtualReg *example = names_find(&body->reader->classes, body->at, length);

    if (example)
        return example;
    example = NEW(body->arena, VirtualReg, 1);
    if (!vreg_set_class(example, arena_text(body->arena, body->at, length)))
        FAIL(body, body->at, "unknown register class '%.*s'", (int)MIN(length, 200U), body->at);
    names_add(body->arena, &body->reader->classes, example->class_name, length, example);
    return example;
}

static void read_class(Body *body, VirtualReg *vreg)
{
    peek(body);
    const size_t length = word_length(body->at);

    if ((!vreg->class_name || !is_word(body->at, length, vreg->class_name)) &&
        !(vreg->class_name && is_word(body->at, length, "_"))) {
        if (vreg->class_name && !equals(vreg->class_name, "_"))
            FAIL(body, body->at, "%%%s is already of class '%s'", vreg->name, vreg->class_name);
        const VirtualReg *example = class_example(body, length);
        vreg->class_name = example->class_name;
        vreg->class = example->class;
        vreg->bank = example->bank;
    }
    body->at += length;
}

static void read_register_suffixes(Body *body, Operand *operand)
{
    VirtualReg *vreg = operand->kind == OPERAND_VIRTUAL ? &body->function->vregs.at[operand->index] : NULL;

    if (vreg && skip_prefix(&body->at, "."))
        read_subreg(body, operand);
    if (vreg && peek(body) == ':' && body->at[1] != ':' && take(body, ":"))
        read_class(body, vreg);
    while (take(body, "(")) {
        Llt type;
        const char *end = read_llt(body->at, &type);
        if (take(body, "tied-def")) {
            operand->tied_to = (u8)(strtoul(body->at, (char **)&end, 10) + 1);
        } else if (!end) {
            FAIL(body, body->at, "expected a type of at most %d bits", MIR_MAX_TYPE_BITS);
        } else if (vreg) {
            vreg->type = type;
            operand->flags |= SHOWS_TYPE;
        }
        body->at = end;
        if (!take(body, ")"))
            FAIL(body, body->at, "expected ')'");
    }
}

static bool at_register(Body *body)
{
    const char first = peek(body);

    if (first != '%')
        return first == '$' || (first == '_' && !is_word_character(body->at[1]));
    if (isdigit((u8)body->at[1]))
        return true;
    static const char *const others[] = {"%bb.",    "%stack.",      "%fixed-stack.", "%subreg.",
                                         "%const.", "%jump-table.", "%ir-block.",    "%ir."};
    for (u32 i = 0; i < COUNT(others); i++)
        if (starts_with(body->at, others[i]))
            return false;
    return is_word_character(body->at[1]);
}

static Operand read_register(Body *body, u16 flags)
{
    Operand operand = {OPERAND_NO_REGISTER, .flags = flags};
    const size_t length = word_length(body->at + 1);

    if (*body->at == '%') {
        operand.kind = OPERAND_VIRTUAL;
        operand.index = reader_vreg(body->reader, body->at + 1, length);
        while (body->first_mentions.count <= operand.index)
            PUSH(&body->reader->scratch, body->first_mentions, body->at);
        body->at += 1 + length;
    } else if (*body->at == '_' || is_word(body->at + 1, length, "noreg")) {
        body->at += 1 + length;
    } else {
        operand.kind = OPERAND_PHYSICAL;
        operand.phys = read_physical(body);
    }
    read_register_suffixes(body, &operand);
    return operand;
}

/* Looks up the "bb.3" or "stack.0" that follows a %. */
static u32 read_reference(Body *body, const Names *names, const char *what)
{
    const char *key = body->at + 1, *number = strchr(key, '.') + 1;
    const size_t length = (size_t)(number - key) + strspn(number, "0123456789");
    const u32 found = find_index(names, key, length);

    if (!found)
        FAIL(body, body->at, "there is no %s %%%.*s", what, (int)length, key);
    return found - 1;
}

static i64 predicate_bits(Body *body, const char *name, bool is_float)
{
    static const char *const relations[] = {"false", "lt", "eq", "le", "gt", "ne", "ge", "rd"};
    const char sign = *name;

    if (is_float && (starts_with(name, "uno") || starts_with(name, "true")))
        return sign == 'u' ? 8 : 15;
    name += sign == 'u' || sign == 's' || sign == 'o';
    for (u32 i = 0; i < COUNT(relations); i++)
        if (starts_with(name, relations[i]))
            return i | (sign == 's' ? PREDICATE_SIGNED : sign == 'u' && is_float ? 8 : 0);
    FAIL(body, body->at, "unknown predicate");
}

static void interpret_symbol(Body *body, Operand *operand, const char *at)
{
    operand->kind = OPERAND_SYMBOL;
    operand->symbol = ir_read_name(body->arena, &at);
    at += strspn(at, " ");
    if (*at == '+' || *at == '-')
        operand->value = (i64)((*at == '-' ? ~0ULL : 1) * strtoull(at + 1, NULL, 10));
}

/* The list names every register that survives, whole tuples and halves too. */
static const CustomMask *read_custom_mask(Body *body, const char *list)
{
    CustomMask *mask = NEW(body->arena, CustomMask, 1);
    const IrSymbol *callee = NULL;
    PhysReg reg;

    for (const char *at = strchr(list, '$'); at; at = strchr(at + 1, '$')) {
        /* The names of encodings are always listed, since no instruction writes a register by them. */
        if (!phys_parse_plain(at + 1, word_length(at + 1), &reg))
            continue;
        for (u32 word = 0; word < reg.bits / 32U; word++)
            bit_set(mask->preserved.bits, reg.unit + word);
    }
    EACH(earlier, body->operands)
        if (earlier->kind == OPERAND_SYMBOL)
            callee = ir_find(&body->function->module->ir, earlier->symbol);
    mask->convention_mask = convention_mask(callee);
    return mask;
}

static void interpret(Body *body, Operand *operand)
{
    const char *at = operand->text;
    u32 words[2];
    u64 bits;

    if (skip_prefix(&at, "target-flags(") && strchr(at, ' '))
        at = strchr(at, ' ') + 1;
    if (starts_with(at, "%bb.") && at == operand->text) {
        operand->kind = OPERAND_BLOCK;
        operand->index = read_reference(body, &body->reader->blocks, "block");
    } else if ((starts_with(at, "%stack.") || starts_with(at, "%fixed-stack.")) && at == operand->text) {
        operand->kind = OPERAND_FRAME;
        operand->index = read_reference(body, &body->reader->stack_objects, "stack object");
    } else if (skip_prefix(&at, "%subreg.")) {
        operand->kind = OPERAND_SUBREG_INDEX;
        if (!subreg_parse(at, strlen(at), &operand->sub))
            FAIL(body, body->at, "unknown sub-register '%.200s'", at);
    } else if (isdigit((u8)*at)) {
        operand->kind = OPERAND_IMMEDIATE;
        operand->value = strtoll(at, NULL, 10);
    } else if (*at == '@' || *at == '&') {
        interpret_symbol(body, operand, at + 1);
    } else if (skip_prefix(&at, "CustomRegMask(")) {
        operand->custom_mask = read_custom_mask(body, at);
    } else if (skip_prefix(&at, "intrinsic(@")) {
        operand->kind = OPERAND_INTRINSIC;
        operand->symbol = ir_read_name(body->arena, &at);
    } else if (skip_prefix(&at, "intpred(") || skip_prefix(&at, "floatpred(")) {
        operand->kind = OPERAND_PREDICATE;
        operand->value = predicate_bits(body, at, *operand->text == 'f');
    } else if (ir_read_float(&at, &bits)) {
        operand->kind = OPERAND_TYPED_CONSTANT;
        operand->value = (i64)bits;
    } else if (*at == 'i' && isdigit((u8)at[1]) && (at = strchr(at, ' ')) && ir_read_integer(&at, words, 2)) {
        operand->kind = OPERAND_TYPED_CONSTANT;
        operand->value = (i64)(words[0] | (u64)words[1] << 32);
    }
}

static Operand read_operand(Body *body)
{
    const u16 flags = read_register_flags(body);

    if (at_register(body))
        return read_register(body, flags);
    if (flags)
        FAIL(body, body->at, "expected a register");
    if (isdigit((u8)*body->at) || (*body->at == '-' && isdigit((u8)body->at[1]))) {
        char *end;
        errno = 0;
        const i64 value = *body->at == '-' ? strtoll(body->at, &end, 10)
                                           : (i64)strtoull(body->at, &end, starts_with(body->at, "0x") ? 16 : 10);
        if (errno)
            FAIL(body, body->at, "this integer does not fit 64 bits");
        body->at = end;
        return immediate(value);
    }
    const char *end = opaque_end(body);
    if (end == body->at || is_word(body->at, (size_t)(end - body->at), "%") ||
        (isupper((u8)*body->at) && !starts_with(body->at, "CustomRegMask")))
        FAIL(body, body->at, "expected an operand");
    Operand operand = {OPERAND_OTHER, .text = arena_text(body->arena, body->at, (size_t)(end - body->at))};
    interpret(body, &operand);
    body->at = end;
    return operand;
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
    for (u32 i = 0; islower((u8)first) && i < COUNT(words); i++)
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
            inst->flags |= (u16)(is_word(body->at, length, words[i]) << i);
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
    end -= end > start && end[-1] == '{';
    end = *start == '{' || *start == '}' ? start : end;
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
        low = low ? low : operand;
    }
    if (low)
        low->phys.bits = 64;
}

static void check_operands(Body *body, Inst *inst, const char *name)
{
    read_as_released(body->reader, inst);

    const Opcode *opcode = inst->opcode;
    const u8 family = opcode->row->family;
    const bool unknown =
        opcode->id == OP_UNKNOWN && (starts_with(opcode->name, "V_") || starts_with(opcode->name, "SI_KILL"));

    /* Trailing fields have come and gone between releases, but the sources of an ALU opcode never have. */
    for (u32 i = inst->explicit_count;
         (family == FAMILY_SALU || family == FAMILY_VALU || opcode->id == OP_COPY) && i < opcode->count; i++)
        if (opcode->operands[i].takes != TAKES_IMMEDIATE && !(opcode->form & (FORM_TRUE16 | FORM_DPP)))
            FAIL(body, name, "%s takes %u operands, counting its results, but has %u", opcode->name, opcode->count,
                 inst->explicit_count);
    if (unknown || opcode_reads_vcc(opcode))
        widen_implicit_vcc(inst, 0);
    if (unknown || opcode_writes_vcc(opcode))
        widen_implicit_vcc(inst, IS_DEF);
}

static void read_results(Body *body)
{
    for (u16 flags; (flags = read_register_flags(body)) || at_register(body) || body->operands.count;) {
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
    check_operands(body, inst, name);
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
            body->block->lists_successors = true;
            for (; *(body->at += strcspn(body->at, "%")); body->at++)
                if (starts_with(body->at, "%bb."))
                    PUSH(body->arena, body->block->listed_successors,
                         read_reference(body, &body->reader->blocks, "block"));
        } else if (take(body, "liveins:")) {
            keep_prologue_line(body, start);
            while (*(body->at += strcspn(body->at, "$")))
                PUSH(body->arena, body->block->live_ins, read_physical(body));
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
    const char *start = body->at, *colon = start;
    const size_t key_length = 3 + strspn(start + 3, "0123456789");

    for (; *colon && *colon != ':'; colon++)
        if (*colon == '"' && strchr(colon + 1, '"'))
            colon = strchr(colon + 1, '"');
    if (key_length == 3 || !*colon)
        FAIL(body, key_length == 3 ? start : colon, "expected a block, such as 'bb.0:'");
    if (find_index(&body->reader->blocks, start, key_length))
        FAIL(body, start, "block %.*s is defined twice", (int)key_length, start);

    Block *block = NEW(body->arena, Block, 1);
    block->index = body->function->blocks.count;
    block->number = (u32)strtoul(start + 3, NULL, 10);
    block->line = body->line;
    block->header = arena_text(body->arena, start, (size_t)(colon - start));
    add_index(body->reader, &body->reader->blocks, start, key_length, block->index);
    PUSH(body->arena, body->function->blocks, block);
}

void read_body(MirReader *reader, u32 first_line)
{
    Function *function = reader->function;
    Body body = {reader, function, .arena = &reader->module->arena};
    const char *text = body.text = split_lines(&body), *end = text + (function->body_end - function->body_start);

    for (u32 pass = 0; pass < 2; pass++) {
        /* A line mostly defines one register, and a list that doubles leaves its copies in the arena. */
        if (pass && !function->vregs.count) {
            function->vregs.capacity = body.line - first_line;
            function->vregs.at = arena_reserve(body.arena, function->vregs.capacity * sizeof(VirtualReg));
        }
        body.line = first_line;
        for (const char *line = text; line < end; line += strlen(line) + 1, body.line++) {
            body.at = line;
            if (pass)
                read_line(&body);
            else if (peek(&body) && starts_with(body.at, "bb."))
                declare_block(&body);
        }
    }
    for (u32 i = 0; i < body.first_mentions.count; i++)
        if (!function->vregs.at[i].class_name && !function->vregs.at[i].type.bits)
            FAIL(&body, body.first_mentions.at[i], "nothing gives %%%s a class or a type", function->vregs.at[i].name);
}
