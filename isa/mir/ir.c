/* Reads the types and variables of a module's IR. */
#include "isa/mir/ir_reader.h"
#include "isa/mir/mir.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    const char *definition;
    const Type *type;
} NamedType;

static bool is_name_character(char c) { return isalnum((u8)c) || c == '_' || c == '.' || c == '$' || c == '-'; }

bool ir_take(Reader *reader, const char *text)
{
    const char *at = after_blanks(reader->at);

    if (!skip_prefix(&at, text) || (isalpha((u8)at[-1]) && is_name_character(*at)))
        return false;
    reader->at = at;
    return true;
}

u32 ir_take_number(Reader *reader)
{
    char *end;
    const unsigned long long number = strtoull(reader->at, &end, 10);
    reader->at = end;
    return (u32)MIN(number, UINT32_MAX);
}

/* Passes one word, string or bracketed group. */
void ir_skip_token(Reader *reader)
{
    const char *at = after_blanks(reader->at), *start = at;

    for (u32 depth = 0; *at && *at != '\n' && (depth || at == start || !strchr(" \t,)]}>", *at)); at++) {
        if (*at == '"')
            at += 1 + strcspn(at + 1, "\"\n");
        if (!*at || *at == '\n')
            break;
        depth += (u32)(strchr("([{<", *at) != NULL) - (u32)(depth && strchr(")]}>", *at));
    }
    reader->at = at;
}

static size_t unescape(const char **text, char *out, size_t room)
{
    const char *at = *text + 1;
    size_t length = 0;

    for (; *at && *at != '"' && *at != '\n'; at++) {
        char c = *at;
        if (c == '\\' && isxdigit((u8)at[1]) && isxdigit((u8)at[2])) {
            c = (char)strtol((const char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else if (c == '\\' && at[1] == '\\') {
            at++;
        }
        if (length < room)
            out[length++] = c;
    }
    *text = at + (*at == '"');
    return length;
}

const char *ir_read_name(Arena *arena, const char **text)
{
    const char *start = *text;

    if (*start == '"') {
        const size_t room = strcspn(start + 1, "\"\n");
        char *name = NEW(arena, char, room + 1);
        unescape(text, name, room);
        return name;
    }
    while (is_name_character(**text))
        ++*text;
    return arena_text(arena, start, (size_t)(*text - start));
}

bool ir_read_integer(const char **text, u32 *words, u32 count)
{
    const char *at = after_blanks(*text);
    const bool negative = skip_prefix(&at, "-");

    memset(words, 0, count * sizeof *words);
    words[0] = skip_prefix(&at, "true");
    if (!words[0] && !skip_prefix(&at, "false") && !isdigit((u8)*at))
        return false;
    for (; isdigit((u8)*at); at++) {
        u64 carry = (u64)(*at - '0');
        for (u32 i = 0; i < count; i++, carry >>= 32)
            words[i] = (u32)(carry += (u64)words[i] * 10);
    }
    u64 carry = 1;
    for (u32 i = 0; negative && i < count; i++, carry >>= 32)
        words[i] = (u32)(carry += (u32)~words[i]);
    *text = at;
    return true;
}

/* IR writes only values that the type holds exactly, so nothing needs rounding. */
static u64 narrowed(u64 wide, u32 exponent_bits, u32 mantissa_bits)
{
    const i32 bias = (1 << (exponent_bits - 1)) - 1, exponent = (i32)(wide >> 52 & 0x7ff) - 1023 + bias;
    const u64 sign = wide >> 63 << (exponent_bits + mantissa_bits),
              mantissa = (wide & low_bits(52)) >> (52 - mantissa_bits);

    if (exponent <= 0)
        return sign | (mantissa | 1ULL << mantissa_bits) >> MIN(1 - exponent, 63);
    return sign | (u64)MIN(exponent, 2 * bias + 1) << mantissa_bits | mantissa;
}

static bool read_float_value(const char **text, u32 bits, bool is_bfloat, u64 *value)
{
    const char *at = after_blanks(*text);
    const bool own_format = skip_prefix(&at, "0xH") || skip_prefix(&at, "0xR");
    char *end;

    if (own_format || starts_with(at, "0x")) {
        *value = strtoull(at, &end, 16);
    } else {
        const double number = strtod(at, &end);
        memcpy(value, &number, sizeof number);
    }
    if (!own_format && bits < 64)
        *value = bits == 32 ? narrowed(*value, 8, 23) : is_bfloat ? narrowed(*value, 8, 7) : narrowed(*value, 5, 10);
    *text = end;
    return end != at;
}

static const struct {
    const char *name;
    u32 bits;
} float_types[] = {{"bfloat", 16}, {"half", 16}, {"float", 32}, {"double", 64}};

bool ir_read_float(const char **text, u64 *bits)
{
    for (u32 i = 0; i < COUNT(float_types); i++) {
        const char *at = *text;
        if (skip_prefix(&at, float_types[i].name) && *at == ' ' &&
            read_float_value(&at, float_types[i].bits, i == 0, bits)) {
            *text = at;
            return true;
        }
    }
    return false;
}

static u32 power_of_two_above(u32 value) { return value <= 1 ? 1 : 1U << (32 - __builtin_clz(value - 1)); }

static Type *scalar_type(Reader *reader, Type type, u32 bits, u32 largest_align)
{
    type.bits = bits;
    type.align = MIN(power_of_two_above((bits + 7) / 8), largest_align);
    type.size = round_up((bits + 7) / 8, type.align);
    return arena_copy(reader->arena, &type, sizeof type);
}

static const Type *pointer_type(Reader *reader)
{
    static const u16 bits[] = {64, 64, 32, 32, 64, 32, 32, 160, 128, 192};
    u32 space = 0;

    if (ir_take(reader, "addrspace(")) {
        space = ir_take_number(reader);
        ir_take(reader, ")");
    }
    return scalar_type(reader, (Type){POINTER, .space = (u8)MIN(space, 255U)}, space < COUNT(bits) ? bits[space] : 64,
                       32);
}

static const Type *read_sequence(Reader *reader, bool is_vector)
{
    const u32 count = ir_take_number(reader);
    const Type *element = ir_take(reader, "x") ? ir_read_type(reader) : NULL;

    if (!element || !ir_take(reader, is_vector ? ">" : "]") || (u64)count * element->size > LARGEST_OBJECT)
        return NULL;
    Type *type = scalar_type(reader, (Type){.kind = SEQUENCE}, is_vector ? count * element->bits : 0, LARGEST_OBJECT);
    if (!is_vector) {
        type->size = count * element->size;
        type->align = element->align;
    }
    type->count = count;
    type->is_vector = is_vector;
    PUSH(reader->arena, type->members, element);
    return type;
}

static const Type *read_structure(Reader *reader, bool is_packed)
{
    Type *type = scalar_type(reader, (Type){STRUCTURE, .is_packed = is_packed}, 0, 1);

    while (!ir_take(reader, is_packed ? "}>" : "}")) {
        const Type *member = ir_read_type(reader);
        if (!member || type->size > LARGEST_OBJECT)
            return NULL;
        type->align = is_packed ? 1 : MAX(type->align, member->align);
        type->size = round_up(type->size, is_packed ? 1 : member->align) + member->size;
        PUSH(reader->arena, type->members, member);
        ir_take(reader, ",");
    }
    type->size = round_up(type->size, type->align);
    return type;
}

static const Type *read_named_type(Reader *reader)
{
    NamedType *named = names_get(&reader->types, ir_read_name(reader->arena, &reader->at));

    if (named && named->definition) {
        const char *resume = reader->at;
        reader->at = named->definition;
        named->definition = NULL;
        named->type = ir_read_type(reader);
        reader->at = resume;
    }
    return named ? named->type : NULL;
}

static const Type *read_plain_type(Reader *reader)
{
    for (u32 i = 0; i < COUNT(float_types); i++)
        if (ir_take(reader, float_types[i].name))
            return scalar_type(reader, (Type){FLOAT, .is_packed = i == 0}, float_types[i].bits, 8);
    if (ir_take(reader, "ptr"))
        return pointer_type(reader);
    if (ir_take(reader, "<{") || ir_take(reader, "{"))
        return read_structure(reader, reader->at[-2] == '<');
    if (ir_take(reader, "[") || ir_take(reader, "<"))
        return read_sequence(reader, reader->at[-1] == '<');
    if (ir_take(reader, "%"))
        return read_named_type(reader);
    const char *at = after_blanks(reader->at);
    if (*at != 'i' || !isdigit((u8)at[1]))
        return NULL;
    reader->at = at + 1;
    const u32 bits = ir_take_number(reader);
    return bits && bits <= MIR_MAX_TYPE_BITS ? scalar_type(reader, (Type){.kind = INTEGER}, bits, 8) : NULL;
}

static bool descend(Reader *reader)
{
    if (reader->depth == MIR_MAX_NESTING) {
        reader->too_deep = reader->too_deep ? reader->too_deep : reader->at;
        return false;
    }
    reader->depth++;
    return true;
}

const Type *ir_read_type(Reader *reader)
{
    if (!descend(reader))
        return NULL;
    const Type *type = read_plain_type(reader);
    reader->depth--;
    for (const char *before = reader->at; type; before = reader->at) {
        /* The typed pointers of older IR. */
        const Type *pointer = strchr("a*", *after_blanks(before)) ? pointer_type(reader) : NULL;
        if (!pointer || !ir_take(reader, "*")) {
            reader->at = before;
            break;
        }
        type = pointer;
    }
    return type;
}

static bool take_undefined(Reader *reader, IrSymbol *symbol, u32 offset, u32 size)
{
    if (!ir_take(reader, "poison") && !ir_take(reader, "undef"))
        return false;
    PUSH(reader->arena, symbol->undefined, {offset, size});
    return true;
}

static bool read_value(Reader *reader, IrSymbol *symbol, const Type *type, u8 *bytes, u32 offset);

static bool read_members(Reader *reader, IrSymbol *symbol, const Type *type, u8 *bytes, u32 start)
{
    bool known = (ir_take(reader, "<{") || ir_take(reader, "{") || ir_take(reader, "[") || ir_take(reader, "<")) &&
                 descend(reader);
    const bool entered = known;

    for (u32 offset = 0;
         known && !(ir_take(reader, "}>") || ir_take(reader, "}") || ir_take(reader, "]") || ir_take(reader, ">"));) {
        const Type *member = ir_read_type(reader);
        offset = member && !type->is_packed ? round_up(offset, member->align) : offset;
        known = member && member->bits % 8 == 0 && offset + member->size <= type->size &&
                read_value(reader, symbol, member, bytes, start + offset);
        offset += known ? member->size : 0;
        ir_take(reader, ",");
    }
    reader->depth -= entered;
    return known;
}

static bool read_value(Reader *reader, IrSymbol *symbol, const Type *type, u8 *bytes, u32 offset)
{
    u32 words[4];
    u64 bits;

    if (ir_take(reader, "zeroinitializer") || ir_take(reader, "null") ||
        take_undefined(reader, symbol, offset, type->size))
        return true;
    if (ir_take(reader, "c\"")) {
        reader->at--;
        unescape(&reader->at, (char *)bytes + offset, type->size);
        return true;
    }
    if (ir_take(reader, "ptrtoint")) {
        reader->at += strcspn(reader->at, "@\n");
        if (!ir_take(reader, "@"))
            return false;
        PUSH(reader->arena, symbol->relocations,
             {offset, MIN(type->size, 8U), ir_read_name(reader->arena, &reader->at)});
        if (!ir_take(reader, "to"))
            return false;
        ir_skip_token(reader);
        return ir_take(reader, ")");
    }
    switch (type->kind) {
    case INTEGER:
        return type->size <= sizeof words && ir_read_integer(&reader->at, words, COUNT(words)) &&
               memcpy(bytes + offset, words, (type->bits + 7) / 8);
    case FLOAT:
        return read_float_value(&reader->at, type->bits, type->is_packed, &bits) &&
               memcpy(bytes + offset, &bits, type->size);
    case POINTER:
        if (!ir_take(reader, "@"))
            return false;
        PUSH(reader->arena, symbol->relocations,
             {offset, MIN(type->size, 8U), ir_read_name(reader->arena, &reader->at)});
        return true;
    default:
        return read_members(reader, symbol, type, bytes, offset);
    }
}

IrSymbol *ir_add_symbol(Reader *reader)
{
    IrSymbol *symbol = NEW(reader->arena, IrSymbol, 1);

    *symbol = (IrSymbol){.name = ir_read_name(reader->arena, &reader->at),
                         .index = reader->module->symbols.count,
                         .align = 1,
                         .absolute_address = -1,
                         .convention = "",
                         .attributes = ""};
    PUSH(reader->arena, reader->module->symbols, symbol);
    names_add(reader->arena, &reader->module->by_name, symbol->name, strlen(symbol->name), symbol);
    return symbol;
}

/* The rest of the line that defines the "#3" or "!7" at the cursor. */
const char *ir_take_numbered(Reader *reader)
{
    const char *start = after_blanks(reader->at);
    const size_t length = *start ? 1 + strspn(start + 1, "0123456789") : 0;
    const char *line = names_find(&reader->module->numbered, start, length);

    reader->at = start + length;
    return line ? line : "";
}

void ir_read_metadata_integers(Reader *reader, u32 *values, u32 count)
{
    const char *at = ir_take_numbered(reader);

    for (u32 i = 0; i < count && (at = strstr(at, "i32 ")); i++)
        values[i] = (u32)strtoul(at += 4, NULL, 10);
}

static void read_variable(Reader *reader)
{
    IrSymbol *symbol = ir_add_symbol(reader);

    while (!ir_take(reader, "global") && !(symbol->is_constant = ir_take(reader, "constant"))) {
        if (ir_take(reader, "alias")) {
            reader->at += strcspn(reader->at, "@\n");
            symbol->aliasee = ir_take(reader, "@") ? ir_read_name(reader->arena, &reader->at) : NULL;
        }
        if (at_line_end(reader))
            return;
        if (ir_take(reader, "addrspace("))
            symbol->space = (u8)ir_take_number(reader);
        ir_skip_token(reader);
    }
    const Type *type = ir_read_type(reader);
    if (!type)
        return;
    symbol->size = type->size;
    symbol->align = type->align;
    symbol->is_defined = !at_line_end(reader) && *after_blanks(reader->at) != ',';
    symbol->is_zero = ir_take(reader, "zeroinitializer");
    /* A value with no shorthand takes more text than this, so memory stays in step with the file. */
    if (symbol->is_defined && !symbol->is_zero && !take_undefined(reader, symbol, 0, type->size) &&
        type->size / 4096 <= strcspn(reader->at, "\n")) {
        u8 *bytes = NEW(reader->arena, u8, type->size);
        symbol->bytes = read_value(reader, symbol, type, bytes, 0) ? bytes : NULL;
    }
    while (!at_line_end(reader)) {
        u32 address = 0;
        if (ir_take(reader, "align")) {
            symbol->align = ir_take_number(reader);
        } else if (ir_take(reader, "!absolute_symbol")) {
            ir_read_metadata_integers(reader, &address, 1);
            symbol->absolute_address = address;
        } else if (!ir_take(reader, ",")) {
            ir_skip_token(reader);
        }
    }
}

static const char *next_line(const char *at)
{
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

static void read_module_flag(Reader *reader)
{
    static const char key[] = "_code_object_version\", i32 ";
    const char *found = memmem(reader->at, strcspn(reader->at, "\n"), key, strlen(key));

    if (found)
        reader->module->code_object_version = (u32)strtoul(found + strlen(key), NULL, 10);
}

static void index_definitions(Reader *reader, const char *text)
{
    for (const char *line = text; *line; line = next_line(line)) {
        reader->at = line;
        ir_take(reader, "attributes");
        const char *start = after_blanks(reader->at);
        const size_t length = strcspn(start, " =\n");
        if (*start == '#' || *start == '!') {
            names_add(reader->arena, &reader->module->numbered, arena_text(reader->arena, start, length), length,
                      arena_text(reader->arena, start + length, strcspn(start + length, "\n")));
        } else if (*start == '%' && memmem(start, strcspn(start, "\n"), "= type ", 7) && ir_take(reader, "%")) {
            const char *name = ir_read_name(reader->arena, &reader->at);
            NamedType *named = NEW(reader->arena, NamedType, 1);
            named->definition = ir_take(reader, "=") && ir_take(reader, "type") ? reader->at : NULL;
            names_add(reader->arena, &reader->types, name, strlen(name), named);
        }
    }
}

const char *ir_read(Arena *arena, IrModule *module, const char *text)
{
    Reader reader = {.arena = arena, .module = module, .at = text};

    index_definitions(&reader, text);
    for (reader.at = text; *reader.at && !reader.too_deep;) {
        const bool defines = ir_take(&reader, "define");
        if (defines || ir_take(&reader, "declare")) {
            ir_read_function(&reader, defines);
            continue;
        }
        if (ir_take(&reader, "target triple =")) {
            reader.at = after_blanks(reader.at);
            module->triple = ir_read_name(arena, &reader.at);
        } else if (ir_take(&reader, "@")) {
            read_variable(&reader);
        } else if (ir_take(&reader, "!")) {
            read_module_flag(&reader);
        }
        reader.at = next_line(reader.at);
    }
    return reader.too_deep;
}

const IrSymbol *ir_find(const IrModule *module, const char *name)
{
    const IrSymbol *symbol = names_get(&module->by_name, name);

    for (u32 hops = 0; symbol && symbol->aliasee && hops < MIR_MAX_NESTING; hops++)
        symbol = names_get(&module->by_name, symbol->aliasee);
    return symbol;
}

const char *ir_attribute(const IrSymbol *function, const char *key, char *buffer, size_t size)
{
    char opening[80];

    snprintf(opening, sizeof opening, "\"%s\"=\"", key);
    const char *value = function ? strstr(function->attributes, opening) : NULL;

    if (!value)
        return NULL;
    value += strlen(opening);
    snprintf(buffer, size, "%.*s", (int)strcspn(value, "\""), value);
    return buffer;
}
