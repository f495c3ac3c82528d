#include "tests/operations/host.h"

typedef unsigned __int128 Bits;

Integer shifted_left(Integer value, Integer count)
{
    return count >= 0 && count < 128 ? (Integer)((Bits)value << count) : 0;
}
Integer product(Integer a, Integer b) { return (Integer)((Bits)a * (Bits)b); }

Integer field(Integer value, Integer first, Integer bits)
{
    return value >> (first >= 0 && first < 127 ? first : 127) & ~shifted_left(-1, bits);
}

Integer signed_field(Integer value, Integer first, Integer bits)
{
    const Integer part = field(value, first, bits);
    return bits && field(part, bits - 1, 1) ? part | shifted_left(-1, bits) : part;
}

Integer set_field(Integer value, Integer first, Integer bits, Integer part)
{
    return value ^ shifted_left(field(value, first, bits) ^ field(part, 0, bits), first);
}

Integer joined(Integer low, Integer high, Integer bits) { return set_field(field(low, 0, bits), bits, bits, high); }

Integer nearest_in(Integer value, Integer bits, bool is_signed)
{
    const Integer limit = shifted_left(1, bits - is_signed);
    return least(most(value, is_signed ? -limit : 0), limit - 1);
}

Integer ones_in(Integer value, Integer bits)
{
    Integer count = 0;

    for (Integer i = 0; i < bits; i++)
        count += field(value, i, 1);
    return count;
}

Integer zeros_below(Integer value, Integer bits, Integer otherwise)
{
    for (Integer i = 0; i < bits; i++)
        if (field(value, i, 1))
            return i;
    return otherwise;
}

Integer zeros_above(Integer value, Integer bits, Integer otherwise)
{
    return zeros_below(mirrored(value, bits, 1), bits, otherwise);
}

Integer mirrored(Integer value, Integer bits, Integer piece_bits)
{
    Integer result = 0;

    for (Integer at = 0; at < bits; at += piece_bits)
        result = shifted_left(result, piece_bits) | field(value, at, piece_bits);
    return result;
}

Integer regrouped(Integer value, Integer bits, Integer from, Integer to)
{
    Integer result = 0;

    for (Integer group = 0; group * from < bits; group++)
        if (field(value, group * from, from))
            result = set_field(result, group * to, to, -1);
    return result;
}

typedef struct {
    int exponent_bits, fraction_bits, bias;
} FloatFormat;

static const FloatFormat formats[] = {
    [T_F16] = {5, 10, 15},   [T_BF16] = {8, 7, 127}, [T_F32] = {8, 23, 127}, [T_F64] = {11, 52, 1023},
    [T_XF32] = {8, 23, 127}, [T_FP8] = {4, 3, 7},    [T_BF8] = {5, 2, 15},   [T_FP6] = {2, 3, 1},
    [T_BF6] = {3, 2, 3},     [T_FP4] = {2, 1, 1}};

static int sign_place(FloatFormat format) { return format.exponent_bits + format.fraction_bits; }
static Integer infinity_of(FloatFormat format) { return set_field(0, format.fraction_bits, format.exponent_bits, -1); }

static double finite_value(Integer bits, FloatFormat format)
{
    const int exponent = (int)field(bits, format.fraction_bits, format.exponent_bits);
    const Integer significand = set_field(field(bits, 0, format.fraction_bits), format.fraction_bits, 1, exponent > 0);
    const double size = ldexp((double)significand, MAX(exponent, 1) - format.bias - format.fraction_bits);

    return field(bits, sign_place(format), 1) ? -size : size;
}

static Integer recast_nan(Integer bits, FloatFormat from, FloatFormat to)
{
    const Integer payload = shifted_left(field(bits, 0, from.fraction_bits), to.fraction_bits) >> from.fraction_bits;
    return shifted_left(field(bits, sign_place(from), 1), sign_place(to)) | infinity_of(to) | payload;
}

Integer encoded_with_payload(double value, ValueType type)
{
    const u64 bits = (union {
                         double value;
                         u64 bits;
                     }){value}
                         .bits;
    return encoded(value, type) | (isnan(value) ? recast_nan(bits, formats[T_F64], formats[type]) : 0);
}

double decoded(Integer bits, ValueType type)
{
    const FloatFormat format = formats[type];
    const Integer size = field(bits, 0, sign_place(format));

    if (size > infinity_of(format))
        return (union {
                   u64 bits;
                   double value;
               }){(u64)recast_nan(bits, format, formats[T_F64])}
            .value;
    if (size == infinity_of(format))
        return field(bits, sign_place(format), 1) ? -INFINITY : INFINITY;
    return finite_value(bits, format);
}

Integer encoded_by(Rounding *rounding, double value, ValueType type)
{
    const FloatFormat format = formats[type];
    const Integer sign = shifted_left(signbit(value) != 0, sign_place(format)), infinity = infinity_of(format);

    if (isnan(value))
        return set_field(infinity, format.fraction_bits - 1, 1, 1);
    if (isinf(value))
        return sign | infinity;
    const int exponent = MAX(ilogb(value), 1 - format.bias);
    const Integer significand = (Integer)fabs(rounding(ldexp(value, format.fraction_bits - exponent)));
    const Integer size = shifted_left(exponent + format.bias - 1, format.fraction_bits) + significand;
    const bool rounds_inward = rounding(copysign(0.75, value)) == 0;
    return sign | least(size, infinity - rounds_inward);
}

static bool signals(double value)
{
    u64 bits;

    memcpy(&bits, &value, sizeof bits);
    return isnan(value) && !field(bits, formats[T_F64].fraction_bits - 1, 1);
}

bool is_denormal(double value, ValueType type) { return value != 0 && fabs(value) < ldexp(1, 1 - formats[type].bias); }

double largest_below(double value, ValueType type) { return decoded(encoded(value, type) - 1, type); }

Integer class_of(double value, ValueType type)
{
    enum {
        SIGNALLING,
        QUIET,
        MINUS_INFINITY,
        MINUS_NORMAL,
        MINUS_DENORMAL,
        MINUS_ZERO,
        PLUS_ZERO,
        PLUS_DENORMAL,
        PLUS_NORMAL,
        PLUS_INFINITY
    };

    if (isnan(value))
        return signals(value) ? SIGNALLING : QUIET;
    if (isinf(value))
        return value < 0 ? MINUS_INFINITY : PLUS_INFINITY;
    if (value == 0)
        return signbit(value) ? MINUS_ZERO : PLUS_ZERO;
    if (is_denormal(value, type))
        return value < 0 ? MINUS_DENORMAL : PLUS_DENORMAL;
    return value < 0 ? MINUS_NORMAL : PLUS_NORMAL;
}

Integer to_integer(double value, Integer bits, bool is_signed)
{
    return isnan(value) ? 0 : nearest_in((Integer)fmax(fmin(value, 0x1p120), -0x1p120), bits, is_signed);
}

double decoded_byte(Integer byte, ValueType type, Target target)
{
    if (type_bits(type) < 8)
        return finite_value(byte, formats[type]);
    if (!target_has(target, HAS_OCP_FP8))
        return field(byte, 0, 8) == 0x80 ? NAN : finite_value(byte, formats[type]) / 2;
    if (type == T_BF8)
        return decoded(byte, type);
    return field(byte, 0, 7) == 0x7f ? NAN : finite_value(byte, formats[type]);
}

Integer encoded_byte(double value, ValueType type, Target target)
{
    const double size = fabs(value);
    const Integer sign = shifted_left(1, type_bits(type) - 1);

    for (Integer code = 0; code < sign - 1; code++) {
        const double below = decoded_byte(code, type, target), above = decoded_byte(code + 1, type, target);
        if (!isfinite(above) || !(size <= above))
            continue;
        const Integer nearest = code + (size == (below + above) / 2 ? code % 2 : size > (below + above) / 2);
        const bool has_sign = signbit(value) && (nearest || target_has(target, HAS_OCP_FP8));
        return has_sign ? nearest | sign : nearest;
    }
    return -1;
}

double fused(double a, double b, double c, ValueType type)
{
    return type == T_F32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

double min_number(double a, double b)
{
    if (isnan(a) || isnan(b))
        return isnan(a) ? b : a;
    return a < b || (a == b && signbit(a)) ? a : b;
}

double max_number(double a, double b) { return -min_number(-a, -b); }
double min_ieee(double a, double b) { return signals(a) || signals(b) ? NAN : min_number(a, b); }
double max_ieee(double a, double b) { return -min_ieee(-a, -b); }
static double winning_nan(double a, double b)
{
    const double winner = signals(a) || (isnan(a) && !signals(b)) ? a : b;
    return decoded(encoded_with_payload(winner, T_F64), T_F64);
}

double minimum(double a, double b) { return isunordered(a, b) ? winning_nan(a, b) : min_number(a, b); }
double maximum(double a, double b) { return isunordered(a, b) ? winning_nan(a, b) : max_number(a, b); }

double float_middle(double a, double b, double c)
{
    const double largest = max_ieee(max_ieee(a, b), c);

    if (isnan(a) || isnan(b) || isnan(c))
        return min_ieee(min_ieee(a, b), c);
    if (largest == a)
        return max_ieee(b, c);
    return largest == b ? max_ieee(a, c) : max_ieee(a, b);
}

double scaled(double value, Integer exponent) { return ldexp(value, (int)nearest_in(exponent, 16, true)); }

Integer binary_exponent(double value) { return isfinite(value) && value != 0 ? ilogb(value) + 1 : 0; }

static Integer random_integer(Random *random, u32 bits)
{
    static const u8 widths[] = {4, 8, 16, 24, 32, 64};
    const Integer any = joined(random_bits(random), random_bits(random), 64);
    const Integer nudge = (Integer)random_below(random, 3) - 1;

    switch (random_below(random, 8)) {
    case 0:
        return nudge;
    case 1:
        return shifted_left(1, bits - 1) + nudge;
    case 2:
        return shifted_left(1, PICK(random, widths) - field(any, 0, 1)) + nudge;
    case 3:
        return random_below(random, 2 * bits);
    case 4:
        return signed_field(any, 0, random_below(random, bits) + 1);
    default:
        return any;
    }
}

static Integer random_float(Random *random, ValueType type)
{
    static const double boundaries[] = {0,      0,      0.25,   0.5,    1,      1.5,    2.5,     255.5,
                                        0x1p15, 0x1p16, 0x1p31, 0x1p32, 0x1p63, 0x1p64, INFINITY};
    const FloatFormat format = formats[type];
    const Integer any = random_bits(random), sign = any & shifted_left(1, sign_place(format));
    const Integer smallest_normal = shifted_left(1, format.fraction_bits), infinity = infinity_of(format);
    const Integer extremes[] = {1,
                                smallest_normal - 1,
                                smallest_normal,
                                infinity - 1,
                                infinity + 1,
                                encoded(NAN, type),
                                encoded(0.5, type) - 1};

    switch (random_below(random, 8)) {
    case 0:
        return sign | encoded(PICK(random, boundaries), type);
    case 1:
        return sign | PICK(random, extremes);
    case 2:
        return sign | encoded(random_below(random, 64) / 4.0, type);
    case 3:
    case 4:
        return any;
    default: /* near enough to each other for sums to round and cancel */
        return set_field(any, format.fraction_bits, format.exponent_bits,
                         (Integer)format.bias - 4 + random_below(random, 12));
    }
}

Integer random_operand(Random *random, ValueType type, u32 bits)
{
    static const ValueType halves[] = {[T_V2I16] = T_I16, [T_V2F16] = T_F16, [T_V2BF16] = T_BF16, [T_V2F32] = T_F32};

    if (type < COUNT(halves) && halves[type]) {
        const u32 half_bits = type_bits(halves[type]);
        const Integer low = random_operand(random, halves[type], half_bits);
        return joined(low, random_operand(random, halves[type], half_bits), half_bits);
    }
    if (type_is_float(type))
        return field(random_float(random, type), 0, sign_place(formats[type]) + 1);
    return field(random_integer(random, bits), 0, bits);
}
