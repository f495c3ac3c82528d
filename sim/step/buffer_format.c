#include "sim/step/buffer_format.h"

#include "sim/step/float_bits.h"

#include <math.h>

typedef enum { UNORM, SNORM, USCALED, SSCALED, UINT, SINT, FLOAT = 7, KINDS } Kind;

enum {
    FIXED = (1 << (SINT + 1)) - 1,
    ANY = FIXED | 1 << FLOAT,
    WORDS = 1 << UINT | 1 << SINT | 1 << FLOAT,
    UNSCALED = FIXED & ~(1 << USCALED | 1 << SSCALED),
};

/* clang-format off */
static const struct {
    u8 widths[FORMAT_COMPONENTS]; /* from the lowest bits up */
    u8 kinds, kinds_from_gfx11;
} layouts[16] = {
    [1]  = {{8},              FIXED, FIXED},
    [2]  = {{16},             ANY,   ANY},
    [3]  = {{8, 8},           FIXED, FIXED},
    [4]  = {{32},             WORDS, WORDS},
    [5]  = {{16, 16},         ANY,   ANY},
    [6]  = {{11, 11, 10},     ANY,   1 << FLOAT},
    [7]  = {{10, 11, 11},     ANY,   1 << FLOAT},
    [8]  = {{2, 10, 10, 10},  FIXED, UNSCALED},
    [9]  = {{10, 10, 10, 2},  FIXED, FIXED},
    [10] = {{8, 8, 8, 8},     FIXED, FIXED},
    [11] = {{32, 32},         WORDS, WORDS},
    [12] = {{16, 16, 16, 16}, ANY,   ANY},
    [13] = {{32, 32, 32},     WORDS, WORDS},
    [14] = {{32, 32, 32, 32}, WORDS, WORDS},
};
/* clang-format on */

enum { FOUR_WORDS = 14 };

static u32 width_of(u32 format, u32 index)
{
    return index < FORMAT_COMPONENTS ? format >> index * FORMAT_WIDTH_BITS & (u32)low_bits(FORMAT_WIDTH_BITS) : 0;
}

static Kind kind_of(u32 format) { return format >> FORMAT_KIND & (KINDS - 1); }
static bool is_packed(u32 format) { return width_of(format, 0) % 8; }
static bool is_signed(Kind kind) { return kind == SNORM || kind == SSCALED || kind == SINT; }
static bool is_integer(Kind kind) { return kind == UINT || kind == SINT; }

static u32 described(u32 layout, Kind kind)
{
    u32 format = (u32)kind << FORMAT_KIND, last = 0;

    for (u32 i = 0; i < FORMAT_COMPONENTS; i++) {
        format |= (u32)layouts[layout].widths[i] << i * FORMAT_WIDTH_BITS;
        if (layouts[layout].widths[i])
            last = i;
    }
    if (is_packed(format))
        return format | 2U << FORMAT_UNIT_LOG;
    return format | width_of(format, 0) / 16 << FORMAT_UNIT_LOG | last << FORMAT_LAST_UNIT;
}

u32 format_decode(u32 number, FormatNumbering numbering)
{
    u32 count = 0;

    for (u32 layout = 0; layout < COUNT(layouts); layout++) {
        EACH_BIT(kind, numbering == FORMATS_OF_GFX11 ? layouts[layout].kinds_from_gfx11 : layouts[layout].kinds) {
            count++;
            if (number == (numbering == FORMATS_SPLIT ? layout + kind * COUNT(layouts) : count))
                return described(layout, (Kind)kind);
        }
    }
    return described(FOUR_WORDS, UINT) | 1U << FORMAT_IS_UNKNOWN;
}

/* The manuals do not say what becomes of components that a store leaves out, nor how it rounds to the small floats, and
 * list scaled formats as for reading only. */
bool format_can_store(u32 format, u32 components)
{
    const Kind kind = kind_of(format);
    return !width_of(format, components) && kind != USCALED && kind != SSCALED && !(kind == FLOAT && is_packed(format));
}

static u32 first_bit(u32 format, u32 index)
{
    u32 first = 0;

    for (u32 i = 0; i < index; i++)
        first += width_of(format, i);
    return is_packed(format) ? first : 0;
}

/* Floats of 10 and 11 bits are halves without a sign or their last bits. */
static u32 small_float_shift(u32 width) { return width < 16 ? 15 - width : 0; }

u32 component_from_memory(u32 unit, u32 format, u32 k)
{
    const u32 index = k % COMPONENT_IS_HALF, width = width_of(format, index);
    const Kind kind = kind_of(format);
    const Format in_register = format_of(k & COMPONENT_IS_HALF ? 16 : 32);

    if (!width) {
        const u32 one = is_integer(kind) ? 1 : (u32)one_bits(in_register);
        return index >= FORMAT_COMPONENTS - 1 ? one : 0;
    }
    const u32 raw = unit >> first_bit(format, index) & (u32)low_bits(width);
    const i64 whole = is_signed(kind) ? sign_extend(raw, width) : raw;
    if (is_integer(kind) || (kind == FLOAT && width == in_register.bits))
        return (u32)whole & (u32)low_bits(in_register.bits);
    if (kind == FLOAT)
        return (u32)float_bits(width == 32 ? f32_value(raw) : f16_value(raw << small_float_shift(width)), in_register);
    if (kind == USCALED || kind == SSCALED)
        return (u32)float_bits((double)whole, in_register);
    return (u32)float_bits(fmax((double)whole / (double)low_bits(width - is_signed(kind)), -1), in_register);
}

static u32 converted_for_memory(u32 value, Format in_register, Kind kind, u32 width)
{
    const i64 most = (i64)low_bits(width - is_signed(kind)), least = is_signed(kind) ? -most - 1 : 0;
    const u32 bits = value & (u32)low_bits(in_register.bits);
    const double real = float_value(bits, in_register);

    if (is_integer(kind))
        return (u32)MIN(MAX(kind == SINT ? sign_extend(bits, in_register.bits) : bits, least), most);
    if (kind == FLOAT && width == in_register.bits)
        return bits;
    if (kind == FLOAT)
        return (u32)float_bits(real, format_of(MAX(width, 16U))) >> small_float_shift(width);
    if (isnan(real))
        return 0;
    const double scaled = kind == UNORM || kind == SNORM ? fmax(real, -1) * (double)most : real;
    return (u32)llrint(fmin(fmax(scaled, (double)least), (double)most));
}

u32 component_for_memory(u32 value, u32 format, u32 k)
{
    const u32 index = k % COMPONENT_IS_HALF, width = width_of(format, index);

    if (!width)
        return 0;
    const u32 raw = converted_for_memory(value, format_of(k & COMPONENT_IS_HALF ? 16 : 32), kind_of(format), width);
    return (raw & (u32)low_bits(width)) << first_bit(format, index);
}
