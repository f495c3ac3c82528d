/* Reads IR's words, names and constants. */
#include "isa/mir/ir_reader.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { BFLOAT_MANTISSA = 7, HALF_MANTISSA = 10, FLOAT_MANTISSA = 23, DOUBLE_MANTISSA = 52, DOUBLE_BIAS = 1023 };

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

    for (u32 depth = 0; *at && *at != '\n'; at++) {
        if (!depth && at != start && strchr(" \t,)]}>", *at))
            break;
        if (*at == '"')
            at += 1 + strcspn(at + 1, "\"\n");
        if (!*at || *at == '\n')
            break;
        if (strchr("([{<", *at))
            depth++;
        else if (depth && strchr(")]}>", *at))
            depth--;
    }
    reader->at = at;
}

size_t ir_unescape(const char **text, char *out, size_t room)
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
        ir_unescape(text, name, room);
        return name;
    }
    while (is_name_character(**text))
        ++*text;
    return arena_text(arena, start, (size_t)(*text - start));
}

static void multiply_and_add(u32 *words, u32 count, u32 factor, u32 addend)
{
    u64 carry = addend;

    for (u32 i = 0; i < count; i++) {
        carry += (u64)words[i] * factor;
        words[i] = (u32)carry;
        carry >>= 32;
    }
}

bool ir_read_integer(const char **text, u32 *words, u32 count)
{
    const char *at = after_blanks(*text);
    const bool negative = skip_prefix(&at, "-");

    memset(words, 0, count * sizeof *words);
    words[0] = skip_prefix(&at, "true");
    if (!words[0] && !skip_prefix(&at, "false") && !isdigit((u8)*at))
        return false;
    for (; isdigit((u8)*at); at++)
        multiply_and_add(words, count, 10, (u32)(*at - '0'));
    if (negative) {
        for (u32 i = 0; i < count; i++)
            words[i] = ~words[i];
        multiply_and_add(words, count, 1, 1);
    }
    *text = at;
    return true;
}

u8 ir_mantissa_bits(u32 bits, bool is_bfloat)
{
    if (bits == 16)
        return is_bfloat ? BFLOAT_MANTISSA : HALF_MANTISSA;
    return bits == 32 ? FLOAT_MANTISSA : DOUBLE_MANTISSA;
}

/* From a double. IR writes only values that the type holds exactly, so nothing needs rounding. */
static u64 narrowed(u64 wide, u32 bits, u32 mantissa_bits)
{
    const i32 bias = (1 << (bits - mantissa_bits - 2)) - 1;
    const i32 exponent = (i32)(wide << 1 >> (DOUBLE_MANTISSA + 1)) - DOUBLE_BIAS + bias;
    const u64 sign = wide >> 63 << (bits - 1);
    const u64 mantissa = (wide & low_bits(DOUBLE_MANTISSA)) >> (DOUBLE_MANTISSA - mantissa_bits);

    if (exponent <= 0)
        return sign | (mantissa | 1ULL << mantissa_bits) >> MIN(1 - exponent, 63);
    return sign | (u64)MIN(exponent, 2 * bias + 1) << mantissa_bits | mantissa;
}

bool ir_read_float_value(const char **text, u32 bits, bool is_bfloat, u64 *value)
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
        *value = narrowed(*value, bits, ir_mantissa_bits(bits, is_bfloat));
    *text = end;
    return end != at;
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

    for (u32 i = 0; i < count; i++) {
        at = strstr(at, "i32 ");
        if (!at)
            return;
        at += strlen("i32 ");
        values[i] = (u32)strtoul(at, NULL, 10);
    }
}
