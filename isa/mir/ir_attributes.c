/* Reads the attributes and metadata that promise something of a value or of a function's effects. */
#include "isa/mir/ir_reader.h"
#include "isa/value_type.h"

#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_ALIGN = 1 << 30 };

static bool read_bound(const char **text, u64 *bound)
{
    u32 words[2];
    const bool is_number = ir_read_integer(text, words, COUNT(words));

    *bound = words[0] | (u64)words[1] << 32;
    return is_number;
}

/* "i32 0, 10" as an attribute has it, or "i32 0, i32 10, i32 20, i32 30" as metadata does. */
void ir_read_ranges(const char *text, Promise *promise)
{
    u64 bounds[2];

    for (u32 count = 0;; count++) {
        text += strspn(text, " =!{,");
        if (*text == 'i') {
            promise->bits = (u32)MIN(strtoul(text + 1, NULL, 10), UINT32_MAX);
            text += strcspn(text, " ");
        }
        if (!read_bound(&text, &bounds[count % 2]))
            return;
        if (count % 2)
            promise_add_range(promise, bounds[0], bounds[1]);
    }
}

void ir_add_ranges(const IrModule *module, u32 node, Promise *promise)
{
    char name[16];

    snprintf(name, sizeof name, "!%u", node);
    ir_read_ranges(names_get(&module->numbered, name) ?: "", promise);
}

static u16 read_classes(Reader *reader)
{
    static const struct {
        const char *name;
        u16 classes;
    } names[] = {{"all", FCLASS_ALL},           {"nan", FCLASS_NAN},      {"snan", FCLASS_SNAN},
                 {"qnan", FCLASS_QNAN},         {"inf", FCLASS_INF},      {"ninf", FCLASS_NEG_INF},
                 {"pinf", FCLASS_POS_INF},      {"norm", FCLASS_NORMAL},  {"nnorm", FCLASS_NEG_NORMAL},
                 {"pnorm", FCLASS_POS_NORMAL},  {"sub", FCLASS_DENORMAL}, {"nsub", FCLASS_NEG_DENORMAL},
                 {"psub", FCLASS_POS_DENORMAL}, {"zero", FCLASS_ZERO},    {"nzero", FCLASS_NEG_ZERO},
                 {"pzero", FCLASS_POS_ZERO}};
    u16 classes = (u16)ir_take_number(reader);

    for (const char *before = NULL; before != reader->at;) {
        before = reader->at;
        for (u32 i = 0; i < COUNT(names); i++)
            if (ir_take(reader, names[i].name))
                classes |= names[i].classes;
    }
    return classes;
}

/* Passes what is left of an attribute's parentheses. */
void ir_close_parentheses(Reader *reader)
{
    reader->at += strcspn(reader->at, ")\n");
    ir_take(reader, ")");
}

bool ir_take_promise(Reader *reader, Promise *promise)
{
    if (ir_take(reader, "range(")) {
        ir_read_ranges(reader->at, promise);
        ir_close_parentheses(reader);
    } else if (ir_take(reader, "nofpclass(")) {
        promise->excluded_classes = read_classes(reader);
        ir_close_parentheses(reader);
    } else if (ir_take(reader, "align")) {
        const u32 align = ir_take_number(reader);
        promise->align = MIN(align & -align, LARGEST_ALIGN);
    } else if (ir_take(reader, "nonnull")) {
        promise->is_nonnull = true;
    } else if (ir_take(reader, "zeroext")) {
        promise->extends_zero = true;
    } else if (ir_take(reader, "signext")) {
        promise->extends_sign = true;
    } else {
        return false;
    }
    return true;
}

/* The effects that a word of the older spelling leaves, or all of them. */
u8 ir_take_effects(Reader *reader)
{
    static const struct {
        const char *name;
        u8 effects;
    } words[] = {{"readnone", 0},
                 {"readonly", READS_MEMORY},
                 {"writeonly", WRITES_MEMORY},
                 {"argmemonly", READS_ARGUMENT_MEMORY | WRITES_ARGUMENT_MEMORY},
                 {"inaccessiblememonly", READS_HIDDEN_MEMORY | WRITES_HIDDEN_MEMORY},
                 {"inaccessiblemem_or_argmemonly", ALL_EFFECTS & ~(READS_OTHER_MEMORY | WRITES_OTHER_MEMORY)}};

    for (u32 i = 0; i < COUNT(words); i++)
        if (ir_take(reader, words[i].name))
            return words[i].effects;
    return ALL_EFFECTS;
}

/* From after "memory(": "read, argmem: readwrite)". */
static u8 read_memory_effects(Reader *reader)
{
    u8 effects = 0;

    do {
        u8 where = ALL_EFFECTS, how = 0;
        if (ir_take(reader, "argmem:"))
            where = READS_ARGUMENT_MEMORY | WRITES_ARGUMENT_MEMORY;
        else if (ir_take(reader, "inaccessiblemem:"))
            where = READS_HIDDEN_MEMORY | WRITES_HIDDEN_MEMORY;
        if (ir_take(reader, "readwrite"))
            how = ALL_EFFECTS;
        else if (ir_take(reader, "read"))
            how = READS_MEMORY;
        else if (ir_take(reader, "write"))
            how = WRITES_MEMORY;
        else if (!ir_take(reader, "none"))
            where = 0;
        effects = (effects & ~where) | (where & how);
        reader->at += strcspn(reader->at, ",)\n");
    } while (ir_take(reader, ","));
    return effects;
}

u8 ir_effects_in(const char *attributes)
{
    Reader reader = {.at = attributes};
    u8 effects = ALL_EFFECTS;

    while (!at_line_end(&reader)) {
        const char *before = reader.at;
        effects &= ir_take(&reader, "memory(") ? read_memory_effects(&reader) : ir_take_effects(&reader);
        if (reader.at == before && !ir_take(&reader, "{"))
            ir_skip_token(&reader);
    }
    return effects;
}

/* The text up to any of `ends`, or within quotes. */
static const char *read_piece(Arena *arena, const char **text, const char *ends)
{
    const bool is_quoted = skip_prefix(text, "\"");
    const size_t length = strcspn(*text, is_quoted ? "\"" : ends);
    const char *piece = arena_text(arena, *text, length);

    *text += length;
    if (is_quoted)
        skip_prefix(text, "\"");
    return piece;
}

/* Each is a name, then perhaps =value or (value). */
IrAttributes ir_split_attributes(Arena *arena, const char *text)
{
    static const char separators[] = " \t{}=)";
    IrAttributes attributes = {0};

    text += strspn(text, separators);
    while (*text && *text != ';') {
        IrAttribute attribute = {read_piece(arena, &text, " \t{}=(;"), ""};
        if (skip_prefix(&text, "="))
            attribute.value = read_piece(arena, &text, separators);
        else if (skip_prefix(&text, "("))
            attribute.value = read_piece(arena, &text, ")");
        PUSH(arena, attributes, attribute);
        text += strspn(text, separators);
    }
    return attributes;
}
