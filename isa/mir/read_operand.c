#include "isa/mir/read_operand.h"

#include "isa/mir/edit.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

/* How much of a bad word an error repeats. */
static int quoted_length(size_t length)
{
    enum { LONGEST_QUOTE = 200 };
    return (int)MIN(length, LONGEST_QUOTE);
}

/* The end of an operand that mirsim keeps as text. */
static const char *opaque_end(Body *body)
{
    const char *at = body->at;

    for (u32 depth = 0; *at; at++) {
        if (!depth && (*at == ',' || *at == '}' || starts_with(at, "::") || starts_with(at, " {")))
            break;
        if (*at == '"' || *at == '`')
            at = strchr(at + 1, *at) ?: at;
        else if (*at == '(' || *at == '<' || *at == '{')
            depth++;
        else if (depth && (*at == ')' || *at == '>' || *at == '}'))
            depth--;
    }
    while (at > body->at && isspace((u8)at[-1]))
        at--;
    return at;
}

u16 read_register_flags(Body *body)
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
        FAIL(body, body->at, "unknown sub-register '%.*s'", quoted_length(length), body->at);
    /* Long runs have more than one spelling, and llc knows only one of them. */
    operand->text = operand->sub.bits > MOST_PLAIN_SUBREG_BITS ? arena_text(body->arena, body->at, length) : NULL;
    body->at += length;
}

PhysReg read_physical(Body *body)
{
    const size_t length = word_length(++body->at);
    PhysReg reg;

    if (!phys_parse(body->at, length, &reg))
        FAIL(body, body->at - 1, "unknown register '$%.*s'", quoted_length(length), body->at);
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
        FAIL(body, body->at, "unknown register class '%.*s'", quoted_length(length), body->at);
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

bool at_register(Body *body)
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

Operand read_register(Body *body, u16 flags)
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
u32 read_reference(Body *body, const Names *names, const char *what)
{
    const char *key = body->at + 1, *number = strchr(key, '.') + 1;
    const size_t length = (size_t)(number - key) + strspn(number, "0123456789");
    const u32 found = reader_find_index(names, key, length);

    if (!found)
        FAIL(body, body->at, "there is no %s %%%.*s", what, (int)length, key);
    return found - 1;
}

static i64 predicate_bits(Body *body, const char *name, bool is_float)
{
    static const char *const relations[] = {
        [0] = "false",
        [PREDICATE_LESS] = "lt",
        [PREDICATE_EQUAL] = "eq",
        [PREDICATE_GREATER] = "gt",
        [PREDICATE_LESS | PREDICATE_EQUAL] = "le",
        [PREDICATE_LESS | PREDICATE_GREATER] = "ne",
        [PREDICATE_GREATER | PREDICATE_EQUAL] = "ge",
        [PREDICATE_ORDERED] = "rd",
    };
    u32 kind = 0;

    if (is_float && starts_with(name, "uno"))
        return PREDICATE_UNORDERED;
    if (is_float && starts_with(name, "true"))
        return PREDICATE_ORDERED | PREDICATE_UNORDERED;
    if (skip_prefix(&name, "s"))
        kind = PREDICATE_SIGNED;
    else if (skip_prefix(&name, "u"))
        kind = is_float ? PREDICATE_UNORDERED : 0;
    else
        skip_prefix(&name, "o");
    for (u32 i = 0; i < COUNT(relations); i++)
        if (starts_with(name, relations[i]))
            return kind | i;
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
static const UnitSet *read_listed_units(Body *body, const char *list)
{
    UnitSet *listed = NEW(body->arena, UnitSet, 1);
    PhysReg reg;

    for (const char *at = strchr(list, '$'); at; at = strchr(at + 1, '$')) {
        /* The names of encodings are always listed, since no instruction writes a register by them. */
        if (!phys_parse_plain(at + 1, word_length(at + 1), &reg))
            continue;
        for (u32 word = 0; word < reg.bits / 32U; word++)
            bit_set(listed->bits, reg.unit + word);
    }
    return listed;
}

static const RegisterMask *custom_mask(Body *body, const UnitSet *listed)
{
    const IrSymbol *callee = NULL;

    EACH(earlier, body->operands)
        if (earlier->kind == OPERAND_SYMBOL)
            callee = ir_find(&body->function->module->ir, earlier->symbol);
    const RegisterMask mask = {convention_row(ir_convention(callee))->keeps, listed};
    return arena_copy(body->arena, &mask, sizeof mask);
}

static const Intrinsic *intern_intrinsic(Body *body, const char *name)
{
    const Intrinsic *intrinsic = names_get(&body->reader->intrinsics, name);

    if (!intrinsic) {
        intrinsic = intrinsic_derive(body->arena, name);
        names_add(body->arena, &body->reader->intrinsics, name, strlen(name), (void *)intrinsic);
    }
    return intrinsic;
}

static void interpret_integer(Operand *operand, const char *at)
{
    u32 words[2];

    if (!ir_read_integer(&at, words, COUNT(words)))
        return;
    operand->kind = OPERAND_TYPED_CONSTANT;
    operand->value = (i64)(words[0] | (u64)words[1] << 32);
}

static void interpret(Body *body, Operand *operand)
{
    const char *at = operand->text;
    RegisterMask mask = {0};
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
            FAIL(body, body->at, "unknown sub-register '%.*s'", quoted_length(strlen(at)), at);
    } else if (isdigit((u8)*at)) {
        operand->kind = OPERAND_IMMEDIATE;
        operand->value = strtoll(at, NULL, 10);
    } else if (*at == '@' || *at == '&') {
        interpret_symbol(body, operand, at + 1);
    } else if (skip_prefix(&at, "CustomRegMask(")) {
        body->reader->last_mask_text = ends_with(at, ")") ? operand->text : NULL;
        body->reader->last_mask = read_listed_units(body, at);
        operand->mask = custom_mask(body, body->reader->last_mask);
    } else if (skip_prefix(&at, "intrinsic(@")) {
        operand->kind = OPERAND_INTRINSIC;
        operand->intrinsic = intern_intrinsic(body, ir_read_name(body->arena, &at));
    } else if (skip_prefix(&at, "intpred(") || skip_prefix(&at, "floatpred(")) {
        operand->kind = OPERAND_PREDICATE;
        operand->value = predicate_bits(body, at, *operand->text == 'f');
    } else if (ir_read_float(&at, &bits)) {
        operand->kind = OPERAND_TYPED_CONSTANT;
        operand->value = (i64)bits;
    } else if (*at == 'i' && isdigit((u8)at[1]) && strchr(at, ' ')) {
        interpret_integer(operand, strchr(at, ' '));
    } else if (mask_parse(operand->text, &mask.keeps)) {
        operand->mask = arena_copy(body->arena, &mask, sizeof mask);
    }
}

Operand read_operand(Body *body)
{
    const u16 flags = read_register_flags(body);

    if (at_register(body))
        return read_register(body, flags);
    if (flags)
        FAIL(body, body->at, "expected a register");
    if (isdigit((u8)*body->at) || (*body->at == '-' && isdigit((u8)body->at[1]))) {
        const int base = starts_with(body->at, "0x") ? 16 : 10;
        char *end;
        errno = 0;
        const i64 value = *body->at == '-' ? strtoll(body->at, &end, base) : (i64)strtoull(body->at, &end, base);
        if (errno)
            FAIL(body, body->at, "this integer does not fit 64 bits");
        body->at = end;
        return immediate(value);
    }
    const MirReader *reader = body->reader;
    if (reader->last_mask_text && starts_with(body->at, "CustomRegMask(") &&
        skip_prefix(&body->at, reader->last_mask_text))
        return (Operand){OPERAND_OTHER, .text = reader->last_mask_text, .mask = custom_mask(body, reader->last_mask)};
    const char *end = opaque_end(body);
    if (end == body->at || is_word(body->at, (size_t)(end - body->at), "%") ||
        (isupper((u8)*body->at) && !starts_with(body->at, "CustomRegMask")))
        FAIL(body, body->at, "expected an operand");
    Operand operand = {OPERAND_OTHER, .text = arena_text(body->arena, body->at, (size_t)(end - body->at))};
    interpret(body, &operand);
    body->at = end;
    return operand;
}
