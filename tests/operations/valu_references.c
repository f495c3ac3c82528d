/* The references of vector ALU rows, with the parts of them that need more than a line. */
#include "tests/operations/families.h"

#include <float.h>

static Integer part(const Operands *in, Integer value, Integer first, Integer bits)
{
    return in->is_signed ? signed_field(value, first, bits) : field(value, first, bits);
}

static Integer by_truth_table(const Operands *in)
{
    Integer result = 0;

    for (u32 i = 0; i < in->bits; i++) {
        const Integer entry =
            4 * field(in->sources[0], i, 1) + 2 * field(in->sources[1], i, 1) + field(in->sources[2], i, 1);
        result = set_field(result, i, 1, in->immediate >> entry);
    }
    return result;
}

static Integer picked_bytes(Integer bytes, Integer selectors)
{
    enum { FIRST_SIGN = 8, ZERO = 12 };
    Integer result = 0;

    for (u32 at = 0; at < 32; at += 8) {
        const Integer selector = field(selectors, at, 8);
        Integer byte = selector == ZERO ? 0 : -1;
        if (selector < FIRST_SIGN)
            byte = field(bytes, selector * 8, 8);
        else if (selector < ZERO)
            byte = signed_field(bytes, (selector - FIRST_SIGN) * 16 + 15, 1);
        result = set_field(result, at, 8, byte);
    }
    return result;
}

static Integer averaged_bytes(Integer a, Integer b, Integer rounding)
{
    Integer result = 0;

    for (u32 at = 0; at < 32; at += 8)
        result = set_field(result, at, 8, (field(a, at, 8) + field(b, at, 8) + field(rounding, at, 1)) / 2);
    return result;
}

static Integer summed_differences(Integer a, Integer b, u32 bits)
{
    Integer sum = 0;

    for (u32 at = 0; at < 32; at += bits)
        sum += difference(field(a, at, bits), field(b, at, bits));
    return sum;
}

static Integer sliding_differences(Integer a, Integer b, Integer sums, Integer counted_bytes)
{
    for (u32 i = 0; i < 4; i++)
        sums =
            set_field(sums, i * 16, 16, field(sums, i * 16, 16) + summed_differences(a >> i * 8 & counted_bytes, b, 8));
    return sums;
}

/* `signs` has a bit for each factor that is signed. */
static Integer mixed_dot(Integer a, Integer b, u32 bits, u32 signs)
{
    Integer sum = 0;

    for (u32 at = 0; at < 32; at += bits)
        sum += (signs & 1 ? signed_field : field)(a, at, bits) * (signs & 2 ? signed_field : field)(b, at, bits);
    return sum;
}

static Integer dot(const Operands *in, u32 bits)
{
    return mixed_dot(in->sources[0], in->sources[1], bits, in->is_signed ? 3 : 0);
}

/* NaN unless every term is a normal number, and they add up exactly in f32 in any order. */
static double exact_dot(const Operands *in, ValueType type)
{
    double terms[3] = {[2] = in->values[2]};

    for (u32 i = 0; i < 2; i++) {
        const double a = decoded(in->sources[0] >> i * 16, type), b = decoded(in->sources[1] >> i * 16, type);
        terms[i] = is_denormal(a, type) || is_denormal(b, type) ? NAN : a * b;
    }
    const double total = terms[0] + terms[1] + terms[2];
    for (u32 i = 0; i < 3; i++) {
        const double others = terms[(i + 1) % 3] + terms[(i + 2) % 3];
        if (!(fabs(terms[i]) > 0x1p-12 && fabs(terms[i]) < 0x1p12) || rounded(others, T_F32) != others)
            return NAN;
    }
    return rounded(total, T_F32) == total ? total : NAN;
}

static double byte_dot(const Operands *in, ValueType first, ValueType second)
{
    double sum = in->values[2];

    for (u32 at = 0; at < 32; at += 8)
        sum = rounded(sum + decoded_byte(in->sources[0] >> at, first, in->target) *
                                decoded_byte(in->sources[1] >> at, second, in->target),
                      T_F32);
    return sum;
}

static double median(const Operands *in)
{
    const double x = in->values[0], y = in->values[1], z = in->values[2];
    return isunordered(x, y) || isnan(z) ? lesser(in, lesser(in, x, y), z) : float_middle(x, y, z);
}

static double unfused(double a, double b, double c, ValueType type)
{
    return zero_if_denormal(rounded(a * b, type), type) + c;
}

/* Only a NaN that is passed on keeps its payload. */
static Integer fixed_quotient(const Operands *in)
{
    const ValueType type = in->type;
    const double quotient = in->values[0], divisor = in->values[1], dividend = in->values[2];
    const double exact = dividend / divisor;
    const Integer quiet = encoded(NAN, type) ^ encoded(INFINITY, type), sign = encoded(-0.0, type);
    const Integer exponent_unit = 2 * quiet, underflow = type == T_F64 ? -1075 : -150;
    const Integer gap = (in->sources[2] & ~sign) / exponent_unit - (in->sources[1] & ~sign) / exponent_unit;

    if (isunordered(dividend, divisor))
        return in->sources[isnan(dividend) ? 2 : 1] | quiet;
    if (isnan(exact))
        return encoded(NAN, type) | sign;
    if (divisor == 0 || dividend == 0 || isinf(divisor) || isinf(dividend))
        return encoded(exact, type);
    return encoded(copysign(gap < underflow ? 0 : quotient, exact), type);
}

/* A number below 2^32, with its most significant word first. */
enum { FIXED_WORDS = 42 };

static void scale_fixed(u32 *words, u64 factor, u64 divisor)
{
    u64 carry = 0, rest = 0;

    for (u32 i = FIXED_WORDS; i--;) {
        carry += words[i] * factor;
        words[i] = (u32)carry;
        carry >>= 32;
    }
    for (u32 i = 0; i < FIXED_WORDS; i++) {
        rest = rest << 32 | words[i];
        words[i] = (u32)(rest / divisor);
        rest %= divisor;
    }
}

/* Ramanujan's series, by Horner's rule: 2/pi is the sum of C(2n, n)^3 (42n + 5) / 2^(12n + 3), six bits a term. */
static void two_over_pi(u32 *words)
{
    for (u64 n = FIXED_WORDS * 32 / 6; n--;) {
        scale_fixed(words, (2 * n + 1) * (2 * n + 1), (n + 1) * (n + 1));
        scale_fixed(words, 2 * n + 1, 512 * (n + 1));
        words[0] += (u32)(42 * n + 5);
    }
    scale_fixed(words, 1, 8);
}

static double two_over_pi_segment(Integer exponent, Integer segment)
{
    enum { SEGMENT_BITS = 53, KNOWN_BITS = 1201, FIRST_SHIFTED_EXPONENT = 1077, FIRST_SCALED_EXPONENT = 1968 };
    const Integer first = segment * SEGMENT_BITS + most(exponent - FIRST_SHIFTED_EXPONENT, 0);
    u32 words[FIXED_WORDS] = {0};
    Integer bits = 0;

    two_over_pi(words);
    for (Integer at = first; at < first + SEGMENT_BITS; at++)
        bits = 2 * bits + (at < KNOWN_BITS ? field(words[1 + at / 32], 31 - at % 32, 1) : 0);
    return scaled((double)bits, (exponent >= FIRST_SCALED_EXPONENT ? 128 : 0) - SEGMENT_BITS - first);
}

typedef struct {
    double id, s, t, major;
} CubeFace;

static CubeFace cube_face(double x, double y, double z)
{
    if (fabs(z) >= fabs(x) && fabs(z) >= fabs(y))
        return z < 0 ? (CubeFace){5, -x, -y, z} : (CubeFace){4, x, -y, z};
    if (fabs(y) >= fabs(x))
        return y < 0 ? (CubeFace){3, x, -z, y} : (CubeFace){2, x, z, y};
    return x < 0 ? (CubeFace){1, z, -y, x} : (CubeFace){0, -z, -y, x};
}

/* Whole and half turns give +0. */
static double sine_of(double turns)
{
    const double within = remainder(turns, 1);
    return sin(2 * M_PI * (fabs(within) > 0.25 ? copysign(0.5, within) - within : within)) + 0.0;
}

static Integer normalized(double value, double lowest, double scale)
{
    return isnan(value) ? 0 : (Integer)nearbyint(fmin(fmax(value, lowest), 1) * scale);
}

static Integer widened_bytes(const Operands *in, ValueType type)
{
    return joined(encoded(decoded_byte(in->sources[0], type, in->target), T_F32),
                  encoded(decoded_byte(in->sources[0] >> 8, type, in->target), T_F32), 32);
}

static Integer narrowed_pair(const Operands *in, ValueType type)
{
    return encoded_byte(in->values[0], type, in->target) | encoded_byte(in->values[1], type, in->target) * 256;
}

/* The second source's top bits are added below the last place that is kept. */
static Integer dithered(const Operands *in, ValueType type)
{
    enum { FRACTION_BITS = 23 };
    const Integer value = in->sources[0], noise = in->sources[1] >> (type == T_FP8 ? 12 : 11);

    return encoded_byte(decoded(set_field(value, 0, FRACTION_BITS, value + noise), T_F32), type, in->target);
}

#define REFERENCES "tests/operations/valu.def"
#include "tests/operations/reference_table.h"

const Reference *valu_reference_at(u32 index) { return index < COUNT(references) ? &references[index] : NULL; }

Lanewise lanewise_for_valu(const char *row)
{
    const Reference *reference = find_reference(references, COUNT(references), row);

    for (OperationId id = 0; id < OP_UNKNOWN; id++)
        if (reference && equals(operation(id)->name, row))
            return lanewise_for_row(reference, operation(id));
    cr_assert_fail("%s has no reference", row);
    return (Lanewise){0};
}
