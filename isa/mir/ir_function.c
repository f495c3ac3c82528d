/* Reads what a function's IR promises and MIR does not repeat: in its header, and on the calls, divisions and
 * fences of its body. */
#include "isa/mir/ir_reader.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_REGISTERS = 1 << 20, LARGEST_ARGUMENT_ALIGN = 4096, MOST_ULPS = 255 };

static bool is_scalar(const Type *type) { return type->kind != SEQUENCE && type->kind != STRUCTURE; }

static u32 registers_for(const Type *type)
{
    u64 total = 0;

    if (is_scalar(type))
        return words_for(type->bits);
    if (type->is_vector && type->members.at[0]->bits == 16)
        return (type->count + 1) / 2;
    EACH(member, type->members)
        total += (u64)registers_for(*member) * (type->kind == SEQUENCE ? type->count : 1);
    return (u32)MIN(total, MOST_REGISTERS);
}

static void set_type(IrArgument *argument, const Type *type)
{
    const Type *element = type->is_vector ? type->members.at[0] : type;

    argument->is_pointer = type->kind == POINTER;
    argument->space = type->space;
    argument->size = type->size;
    argument->registers = registers_for(type);
    argument->elements = type->is_vector ? type->count : 1;
    argument->promise.bits = is_scalar(element) ? element->bits : 0;
    if (element->kind == FLOAT)
        argument->promise.mantissa_bits = ir_mantissa_bits(element->bits, element->is_bfloat);
}

/* A type, its attributes, and a name or value. `*align` is its alignment among a kernel's arguments, or 0 if it has no
 * place there. */
static IrArgument read_argument(Reader *reader, u32 *align)
{
    const Type *type = ir_read_type(reader), *pointee = NULL;
    IrArgument argument = {.is_captured = true, .effects = ALL_EFFECTS};
    bool is_hidden = false;

    if (type)
        set_type(&argument, type);
    while (!at_line_end(reader) && !strchr(",)", *after_blanks(reader->at))) {
        const char *before = reader->at;
        const bool copies = ir_take(reader, "byval(");
        if (copies || ir_take(reader, "byref(")) {
            argument.is_copied = copies;
            pointee = ir_read_type(reader);
            ir_take(reader, ")");
        } else if (ir_take(reader, "dereferenceable(") || ir_take(reader, "dereferenceable_or_null(")) {
            argument.dereferenceable = ir_take_number(reader);
            ir_close_parentheses(reader);
        } else if (ir_take(reader, "noalias")) {
            argument.noalias = true;
        } else if (ir_take(reader, "inreg")) {
            argument.is_scalar = true;
        } else if (ir_take(reader, "nocapture") || ir_take(reader, "captures(none)")) {
            argument.is_captured = false;
        } else if (ir_take(reader, "\"amdgpu-hidden-argument\"")) {
            is_hidden = true;
        } else if (!ir_take_promise(reader, &argument.promise)) {
            argument.effects &= ir_take_effects(reader);
        }
        if (reader->at == before)
            ir_skip_token(reader);
    }
    /* llc appends the hidden arguments that it preloads, and they keep their usual places. */
    *align = type && !is_hidden ? type->align : 0;
    if (pointee) {
        *align = argument.promise.align ? MIN(argument.promise.align, LARGEST_ARGUMENT_ALIGN) : pointee->align;
        argument.size = pointee->size;
        argument.is_pointer = false;
        argument.promise.bits = 0;
    }
    return argument;
}

/* Returns the bytes that they take as a kernel's. */
static u32 read_arguments(Reader *reader, IrArguments *arguments)
{
    u32 bytes = 0;

    if (!ir_take(reader, "("))
        return 0;
    do {
        u32 align;
        IrArgument argument = read_argument(reader, &align);
        if (!align || bytes > LARGEST_OBJECT)
            continue;
        argument.offset = round_up(bytes, align);
        bytes = argument.offset + argument.size;
        PUSH(reader->arena, *arguments, argument);
    } while (ir_take(reader, ","));
    ir_take(reader, ")");
    return bytes;
}

/* Reads up to the name of the function, and returns its calling convention. */
static Convention read_result(Reader *reader, IrArgument *result, bool *is_local)
{
    Convention convention = CONVENTION_C;
    bool has_type = false;

    while (!at_line_end(reader) && !(has_type && strchr("@%", *after_blanks(reader->at)))) {
        const char *word = after_blanks(reader->at);
        if (ir_take_promise(reader, &result->promise))
            continue;
        const Type *type = ir_read_type(reader);
        has_type |= type || starts_with(word, "void") || *word == '%' || *word == '@';
        if (type)
            set_type(result, type);
        if (type || *word == '@')
            continue;
        reader->at = word;
        ir_skip_token(reader);
        *is_local |= starts_with(word, "internal ") || starts_with(word, "private ");
        convention_parse(word, (size_t)(reader->at - word), &convention);
    }
    return convention;
}

/* What follows the arguments, with its attribute group written out. */
static const char *read_attributes(Reader *reader, u32 *required_block)
{
    const char *tail = reader->at, *group = "";

    while (!at_line_end(reader) && *after_blanks(reader->at) != '{') {
        if (required_block && ir_take(reader, "!reqd_work_group_size"))
            ir_read_metadata_integers(reader, required_block, 3);
        else if (*after_blanks(reader->at) == '#')
            group = ir_take_numbered(reader);
        else
            ir_skip_token(reader);
    }
    return arena_printf(reader->arena, "%.*s %s", (int)(reader->at - tail), tail, group);
}

/* The line of the node that `kind` attaches to the instruction, or NULL. */
static const char *attached(Reader *reader, const char *line, const char *kind)
{
    const char *found = memmem(line, strcspn(line, "\n"), kind, strlen(kind));

    if (!found)
        return NULL;
    reader->at = found + strlen(kind);
    return ir_take_numbered(reader);
}

static u32 allowed_ulps(Reader *reader, const char *line)
{
    const char *node = attached(reader, line, "!fpmath ");
    u64 bits = 0;
    float ulps;

    node = node ? strstr(node, "float ") : NULL;
    if (node)
        ir_read_float(&node, &bits);
    memcpy(&ulps, &(u32){(u32)bits}, sizeof ulps);
    return ulps > 0 ? (u32)fminf(ceilf(ulps), MOST_ULPS) : 0;
}

static void read_call(Reader *reader, IrSymbol *function, const char *line)
{
    IrCall call = {0};
    bool is_local = false;

    read_result(reader, &call.result, &is_local);
    const bool is_direct = ir_take(reader, "@");
    if (!is_direct && !ir_take(reader, "%"))
        return;
    const char *name = ir_read_name(reader->arena, &reader->at);
    call.callee = is_direct ? name : NULL;
    if (starts_with(name, "llvm.sqrt."))
        PUSH(reader->arena, function->root_ulps, allowed_ulps(reader, line));
    if (!starts_with(name, "llvm.")) {
        read_arguments(reader, &call.arguments);
        call.effects = ir_effects_in(read_attributes(reader, NULL));
    }
    ir_read_ranges(attached(reader, line, "!range ") ?: "", &call.result.promise);
    if (!starts_with(name, "llvm.") || promise_says_something(&call.result.promise))
        PUSH(reader->arena, function->calls, call);
}

static IrFence read_fence(Reader *reader)
{
    const char *name = "\"";

    if (ir_take(reader, SCOPE_PREFIX)) {
        name = reader->at;
        reader->at += strcspn(name, ")\n");
        ir_take(reader, ")");
    }
    return (IrFence){order_named(after_blanks(reader->at)), scope_named(name)};
}

/* Passes a label or a result's name. */
static void skip_names(Reader *reader)
{
    const char *start = reader->at = after_blanks(reader->at);

    ir_skip_token(reader);
    if ((reader->at == start || reader->at[-1] != ':') && !ir_take(reader, "="))
        reader->at = start;
}

static void read_body(Reader *reader, IrSymbol *function, const char *end)
{
    bool returns = false, does_something = false;

    for (const char *line = reader->at; line < end; line += strcspn(line, "\n") + 1) {
        reader->at = line;
        skip_names(reader);
        if (reader->at + 1 >= end || at_line_end(reader) || ir_take(reader, "}") || ir_take(reader, "unreachable"))
            continue;
        does_something = true;
        returns |= ir_take(reader, "ret");
        if (ir_take(reader, "fdiv"))
            PUSH(reader->arena, function->division_ulps, allowed_ulps(reader, line));
        else if (ir_take(reader, "load"))
            function->has_nonnull_loads |= attached(reader, line, "!nonnull ") != NULL;
        else if (ir_take(reader, "fence"))
            PUSH(reader->arena, function->fences, read_fence(reader));
        else if (ir_take(reader, "atomicrmw"))
            function->has_flushing_atomics |= attached(reader, line, "!amdgpu.ignore.denormal.mode ") != NULL;
        else if (ir_take(reader, "call") || ir_take(reader, "tail call") || ir_take(reader, "musttail call") ||
                 ir_take(reader, "notail call"))
            read_call(reader, function, line);
    }
    function->never_returns = does_something && !returns;
}

/* Passes one character, string or comment. */
static const char *after_piece(const char *at)
{
    if (*at == ';')
        return at + strcspn(at, "\n");
    if (*at != '"')
        return at + 1;
    at += 1 + strcspn(at + 1, "\"\n");
    return at + (*at == '"');
}

/* After the bracket that closes the one at `at`. */
static const char *after_group(const char *at, char open, char close)
{
    for (u32 depth = 0; *at; at = after_piece(at)) {
        if (*at == open)
            depth++;
        if (*at == close && --depth == 0)
            return at + 1;
    }
    return at;
}

static const char *next_of(const char *at, char wanted)
{
    while (*at && *at != wanted)
        at = after_piece(at);
    return at;
}

/* A copy of the same length, on one line and without comments. */
static char *flattened(Arena *arena, const char *start, const char *end)
{
    char *copy = arena_text(arena, start, (size_t)(end - start));

    for (char *at = copy, *next; *at; at = next) {
        next = copy + (after_piece(at) - copy);
        if (*at == ';' || *at == '\n' || *at == '\r')
            memset(at, ' ', (size_t)(next - at));
    }
    return copy;
}

static IrSymbol *read_header(Reader *reader)
{
    IrArgument result = {0};
    bool is_local = false;
    const Convention convention = read_result(reader, &result, &is_local);

    if (!ir_take(reader, "@"))
        return NULL;
    IrSymbol *function = ir_add_symbol(reader);
    function->is_function = true;
    function->convention = convention;
    function->is_local = is_local;
    function->result = result;
    function->argument_bytes = read_arguments(reader, &function->arguments);
    const char *attributes = read_attributes(reader, function->required_block);
    function->attributes = ir_split_attributes(reader->arena, attributes);
    function->effects = ir_effects_in(attributes);
    return function;
}

void ir_read_function(Reader *reader, bool is_defined)
{
    const char *start = reader->at, *tail = after_group(next_of(next_of(start, '@'), '('), '(', ')');
    const char *body = next_of(tail, is_defined ? '{' : '\n'), *end = is_defined ? after_group(body, '{', '}') : body;
    const char *header = reader->at = flattened(reader->arena, start, body);
    IrSymbol *function = read_header(reader);

    if (reader->too_deep) {
        /* It points into the header, or else at the definition of a named type. */
        if ((uintptr_t)reader->too_deep - (uintptr_t)header <= (uintptr_t)(body - start))
            reader->too_deep = start + (reader->too_deep - header);
    } else if (function && is_defined && *body) {
        function->is_defined = true;
        reader->at = body + 1;
        read_body(reader, function, end);
    }
    reader->at = end;
}
