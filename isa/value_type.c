#include "isa/value_type.h"

/* 0.5, 1, 2 and 4, which are inline with either sign, then 1/(2 pi). */
static const u64 inline_f16[] = {0x3800, 0x3c00, 0x4000, 0x4400, 0x3118};
static const u64 inline_bf16[] = {0x3f00, 0x3f80, 0x4000, 0x4080, 0x3e22};
static const u64 inline_f32[] = {0x3f000000, 0x3f800000, 0x40000000, 0x40800000, 0x3e22f983};
static const u64 inline_f64[] = {0x3fe0ULL << 48, 0x3ff0ULL << 48, 0x4000ULL << 48, 0x4010ULL << 48,
                                 0x3fc45f306dc9c882};

u32 type_bits(ValueType type)
{
    static const u8 bits[] = {
        [T_I16] = 16,  [T_I32] = 32, [T_I64] = 64, [T_V2I16] = 32, [T_I4] = 4,      [T_I8] = 8,     [T_F16] = 16,
        [T_BF16] = 16, [T_F32] = 32, [T_F64] = 64, [T_V2F16] = 32, [T_V2BF16] = 32, [T_V2F32] = 64, [T_XF32] = 32,
        [T_FP8] = 8,   [T_BF8] = 8,  [T_FP6] = 6,  [T_BF6] = 6,    [T_FP4] = 4,
    };
    return bits[type];
}

ValueType type_element(ValueType type)
{
    switch (type) {
    case T_V2I16:
        return T_I16;
    case T_V2F16:
        return T_F16;
    case T_V2BF16:
        return T_BF16;
    case T_V2F32:
        return T_F32;
    default:
        return type;
    }
}

static bool is_inline_integer(i64 value) { return value >= LEAST_INLINE_INTEGER && value <= MOST_INLINE_INTEGER; }

static bool is_inline_float(u64 value, const u64 *table, u32 bits)
{
    const u64 magnitude = value & ~(1ULL << (bits - 1));
    return magnitude == table[0] || magnitude == table[1] || magnitude == table[2] || magnitude == table[3] ||
           value == table[4];
}

bool is_inline_constant(i64 value, ValueType type)
{
    const u64 *halves = type == T_BF16 || type == T_V2BF16 ? inline_bf16 : inline_f16;

    switch (type) {
    case T_I16:
        return is_inline_integer(value);
    case T_F16:
    case T_BF16:
        return value >= INT16_MIN && value <= UINT16_MAX &&
               (is_inline_integer((i16)value) || is_inline_float((u16)value, halves, 16));
    case T_V2F16:
    case T_V2BF16:
        return is_inline_integer((i32)value) || is_inline_float((u32)value, halves, 16);
    case T_I64:
    case T_F64:
        return is_inline_integer(value) || is_inline_float((u64)value, inline_f64, 64);
    default:
        return is_inline_integer((i32)value) || is_inline_float((u32)value, inline_f32, 32);
    }
}

u64 constant_as_encoded(i64 value, ValueType type)
{
    if (type != T_I64 && type != T_F64)
        return (u32)value;
    if (is_inline_constant(value, type))
        return (u64)value;
    if (type == T_F64)
        return (u64)value & ~0ULL << 32;
    /* LLVM takes a 64-bit integer literal to be whichever extension of its low word it asked for. */
    return value == (i32)value ? (u64)value : (u32)value;
}
