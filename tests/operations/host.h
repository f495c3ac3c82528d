/* The host's arithmetic that operations are held against. It shares no code with the simulator. */
#pragma once

#include "isa/opcode.h"

#include <math.h>

/* Wide enough that sums and products of operands are exact. */
typedef __int128 Integer;

Integer shifted_left(Integer value, Integer count);
/* Modulo 2^128. */
Integer product(Integer a, Integer b);
Integer field(Integer value, Integer first, Integer bits);
Integer signed_field(Integer value, Integer first, Integer bits);
Integer set_field(Integer value, Integer first, Integer bits, Integer part);
/* `low` and then `high`, each cut to `bits`. */
Integer joined(Integer low, Integer high, Integer bits);

static inline Integer least(Integer a, Integer b) { return a < b ? a : b; }
static inline Integer most(Integer a, Integer b) { return a > b ? a : b; }
static inline Integer middle(Integer a, Integer b, Integer c)
{
    return a + b + c - least(least(a, b), c) - most(most(a, b), c);
}
static inline Integer difference(Integer a, Integer b) { return most(a, b) - least(a, b); }
Integer nearest_in(Integer value, Integer bits, bool is_signed);
static inline bool overflows(Integer value, Integer bits, bool is_signed)
{
    return nearest_in(value, bits, is_signed) != value;
}

Integer ones_in(Integer value, Integer bits);
/* How many bits come before the first one that is set, or `otherwise`. */
Integer zeros_above(Integer value, Integer bits, Integer otherwise);
Integer zeros_below(Integer value, Integer bits, Integer otherwise);
/* With its pieces of `piece_bits` in the opposite order. */
Integer mirrored(Integer value, Integer bits, Integer piece_bits);
/* Turns each group of `from` bits into `to` bits, which are all set if any of the group is. */
Integer regrouped(Integer value, Integer bits, Integer from, Integer to);

/* A signalling NaN stays one when decoded. Every NaN is encoded as the positive quiet one, as mirsim's results are. */
typedef double Rounding(double);
double decoded(Integer bits, ValueType type);
Integer encoded_by(Rounding *rounding, double value, ValueType type);
static inline Integer encoded(double value, ValueType type) { return encoded_by(rint, value, type); }
Integer encoded_with_payload(double value, ValueType type); /* of a NaN, which is made quiet */
static inline double rounded(double value, ValueType type) { return decoded(encoded(value, type), type); }
bool is_denormal(double value, ValueType type);
static inline double zero_if_denormal(double value, ValueType type)
{
    return is_denormal(value, type) ? value * 0 : value;
}
double largest_below(double value, ValueType type);
/* A bit of the mask of V_CMP_CLASS and llvm.is.fpclass. */
Integer class_of(double value, ValueType type);
/* Rounds toward zero and saturates; NaN gives 0. */
Integer to_integer(double value, Integer bits, bool is_signed);

/* Floats of 8 bits or fewer. T_FP8 and T_BF8 are OCP's formats from gfx950 on and have no infinity or negative zero
 * before. */
double decoded_byte(Integer byte, ValueType type, Target target);
/* The nearest, with ties to even; -1 for a value beyond the largest. */
Integer encoded_byte(double value, ValueType type, Target target);

/* a * b + c, to be rounded once. */
double fused(double a, double b, double c, ValueType type);
/* These put -0 below +0. A NaN gives way to a number in the first two, wins in the next two if it signals, and always
 * wins in the last two. */
double min_number(double a, double b);
double max_number(double a, double b);
double min_ieee(double a, double b);
double max_ieee(double a, double b);
double minimum(double a, double b);
double maximum(double a, double b);
/* V_MED3 in IEEE mode. */
double float_middle(double a, double b, double c);
/* The clamp modifier, where NaN gives 0. */
static inline double clamped(double value) { return value > 0 ? fmin(value, 1) : 0; }
/* ldexp, for any exponent. */
double scaled(double value, Integer exponent);
Integer binary_exponent(double value);

/* Often a boundary value. A packed type has one in each half; `bits` counts only for an integer. */
Integer random_operand(Random *random, ValueType type, u32 bits);

static inline ValueType float_of_size(u32 bits)
{
    static const ValueType by_words[] = {T_F16, T_F32, T_F64};
    return by_words[bits / 32];
}
