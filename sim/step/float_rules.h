/* Rules on floats, for float_bits.h. `Word` holds the bits of the format `f`, and `Real` its value.
 * They compute every case and then choose, since a branch would keep a loop from vectorising. */

#define SIGN ((Word)sign_bit(f))
#define INFINITE ((Word)infinity_bits(f))
#define QUIET ((Word)quiet_bit(f))

LANE_INLINE Word RULE(magnitude)(Word x, Format f) { return x & (SIGN - 1); }
/* The same with a sign, which compares in fewer of the host's instructions. */
LANE_INLINE Signed RULE(size_of)(Word x, Format f) { return (Signed)RULE(magnitude)(x, f); }
LANE_INLINE Signed RULE(exponent_of)(Word x, Format f) { return (Signed)(RULE(magnitude)(x, f) >> f.mantissa); }
LANE_INLINE i32 RULE(exponent_field)(Word x, Format f) { return (i32)RULE(exponent_of)(x, f); }
LANE_INLINE bool RULE(is_nan_bits)(Word x, Format f) { return RULE(size_of)(x, f) > (Signed)INFINITE; }
LANE_INLINE bool RULE(is_signalling)(Word x, Format f)
{
    return RULE(size_of)(x ^ QUIET, f) > (Signed)(INFINITE | QUIET);
}

/* An integer that orders as the floats do, with -0 below +0. */
LANE_INLINE Signed RULE(order_key)(Word x, Format f) { return RULE(size_of)(x, f) ^ -(Signed)(x >> (f.bits - 1) & 1); }

/* For the exponents of normal values. */
LANE_INLINE Real RULE(power)(Signed exponent)
{
    return real_value((Word)(exponent + exponent_bias(REAL_FORMAT)) << REAL_FORMAT.mantissa);
}

LANE_INLINE Real RULE(value_of)(Word bits, Format f)
{
    if (f.bits == 16)
        return f16_value((u32)bits);
    return f.bits == 32 ? f32_value((u32)bits) : real_value(bits);
}

LANE_INLINE Word RULE(bits_of)(Real value, Format f)
{
    if (f.bits == 16)
        return f16_bits(value);
    return f.bits == 32 ? f32_bits((float)value) : real_bits(value);
}

/* `keep` is 1 to keep denormals. */
LANE_INLINE Word RULE(flushed)(Word x, u32 keep, Format f) { return (x & INFINITE) | keep ? x : x & SIGN; }

LANE_INLINE Word RULE(passed_nan)(Word nan, u32 rules, Format f)
{
    return (nan & (rules & NAN_KEEPS_PAYLOAD ? ~(Word)0 : 0)) | INFINITE | QUIET;
}

LANE_INLINE Word RULE(ordered_extreme)(Word a, Word b, bool larger, Format f)
{
    const bool a_is_larger = RULE(order_key)(a, f) > RULE(order_key)(b, f);
    return a_is_larger == larger ? a : b;
}

/* V_MIN and V_MAX: a NaN gives way to a number, unless it signals in IEEE mode. */
LANE_INLINE Word RULE(extreme)(Word a, Word b, bool larger, u32 rules, Format f)
{
    const Word ordered = RULE(ordered_extreme)(a, b, larger, f);
    const Word if_b_is_a_number = RULE(is_nan_bits)(a, f) ? b : ordered;
    const Word chosen = RULE(is_nan_bits)(b, f) ? a : if_b_is_a_number;
    const Word counts = rules & SIGNALLING_NAN_WINS ? ~(Word)0 : 0;
    const bool is_nan = (int)RULE(is_signalling)(a & counts, f) | (int)RULE(is_signalling)(b & counts, f) |
                        (int)RULE(is_nan_bits)(chosen, f);

    return is_nan ? RULE(passed_nan)(chosen, rules, f) : chosen;
}

LANE_INLINE Word RULE(extreme3)(Word a, Word b, Word c, bool first_larger, bool then_larger, u32 rules, Format f)
{
    return RULE(extreme)(RULE(extreme)(a, b, first_larger, rules, f), c, then_larger, rules, f);
}

/* The larger of the two that are left when the first to equal the largest is taken out. */
LANE_INLINE Word RULE(median)(Word a, Word b, Word c, u32 rules, Format f)
{
    const Real x = RULE(value_of)(a, f), y = RULE(value_of)(b, f), z = RULE(value_of)(c, f);
    const bool a_is_largest = (x >= y) & (x >= z);
    const Word of_numbers = RULE(ordered_extreme)(a_is_largest ? b : a, (a_is_largest | (y >= z)) ? c : b, true, f);
    const Word with_nan = RULE(extreme3)(a, b, c, false, false, rules, f);

    return ((x != x) | (y != y) | (z != z)) ? with_nan : of_numbers;
}

/* IEEE 754-2019's minimum and maximum, where any NaN wins: one that signals before one that does not. */
LANE_INLINE Word RULE(strict_extreme)(Word a, Word b, bool larger, u32 rules, Format f)
{
    const Word ordered = RULE(ordered_extreme)(a, b, larger, f);
    const Word unless_a_signals = ((int)RULE(is_nan_bits)(a, f) & !RULE(is_signalling)(b, f)) ? a : b;
    const Word nan = RULE(passed_nan)(RULE(is_signalling)(a, f) ? a : unless_a_signals, rules, f);

    return ((int)RULE(is_nan_bits)(a, f) | (int)RULE(is_nan_bits)(b, f)) ? nan : ordered;
}

LANE_INLINE Word RULE(strict_extreme3)(Word a, Word b, Word c, bool first_larger, bool then_larger, u32 rules, Format f)
{
    return RULE(strict_extreme)(RULE(strict_extreme)(a, b, first_larger, rules, f), c, then_larger, rules, f);
}

LANE_INLINE Word RULE(clamped_to_unit)(Word x, u32 nan_to_zero, Format f)
{
    const Word of_nan = nan_to_zero ? 0 : INFINITE | QUIET;
    const Word of_number = x & SIGN ? 0 : (Word)MIN(RULE(size_of)(x, f), (Signed)one_bits(f));

    return RULE(is_nan_bits)(x, f) ? of_nan : of_number;
}

/* The bit of V_CMP_CLASS's mask that this value selects. */
LANE_INLINE Word RULE(class_index)(Word x, Format f)
{
    enum { NEGATIVE_ZERO = 5, POSITIVE_ZERO = 6 };
    const Signed size = RULE(size_of)(x, f);
    const Word rank = (Word)(size != 0) + (Word)(size >= (Signed)(2 * QUIET)) + (Word)(size == (Signed)INFINITE);
    const Word of_number = x & SIGN ? NEGATIVE_ZERO - rank : POSITIVE_ZERO + rank;

    return RULE(is_nan_bits)(x, f) ? x >> (f.mantissa - 1) & 1 : of_number;
}

/* Where the host rounds down, the compiler's own floor would give -0 for a half. */
LANE_INLINE Real RULE(rounded_down)(Real x) { return MATH(copysign)(MATH(floor)(x), x); }

LANE_INLINE Real RULE(rounded_away_at_half)(Real x)
{
    const Real size = MATH(fabs)(x), whole = MATH(trunc)(size);
    return MATH(copysign)(size - whole >= 0.5F ? whole + 1 : whole, x);
}

/* Whatever the host is set to. */
LANE_INLINE Real RULE(rounded_to_even)(Real x)
{
    const Real away = RULE(rounded_away_at_half)(x), even = 2 * MATH(trunc)(away / 2);
    return MATH(fabs)(x - away) == 0.5F ? even : away;
}

LANE_INLINE Real RULE(fraction)(Real x, Format f)
{
    const Real below_one = RULE(value_of)((Word)one_bits(f) - 1, f), part = x - RULE(rounded_down)(x);
    return part > below_one ? below_one : part;
}

/* It takes three factors to span the range. The largest comes last, so that a value which an earlier one has rounded
 * vanishes anyway. */
LANE_INLINE Real RULE(scaled)(Real x, i32 exponent)
{
    const i32 most = exponent_bias(REAL_FORMAT), least = 1 - most;
    const i32 last = MIN(MAX(exponent, least), most), second = MIN(MAX(exponent, 2 * least), 2 * most) - last;
    const i32 first = MIN(MAX(exponent, 3 * least), 3 * most) - last - second;

    return x * RULE(power)(first) * RULE(power)(second) * RULE(power)(last);
}

/* A denormal is made normal first. Zero, infinity and NaN have no exponent, and are their own mantissa. */
LANE_INLINE bool RULE(has_exponent)(Real x) { return (x != 0) & (MATH(fabs)(x) < INFINITY); }
LANE_INLINE Signed RULE(normalising_shift)(Real x)
{
    return RULE(exponent_of)(real_bits(x), REAL_FORMAT) ? 0 : (Signed)REAL_FORMAT.mantissa;
}
LANE_INLINE Word RULE(normalised_bits)(Real x) { return real_bits(x * RULE(power)(RULE(normalising_shift)(x))); }

LANE_INLINE Real RULE(frexp_mantissa)(Real x)
{
    const Word bits = (RULE(normalised_bits)(x) & ~(Word)infinity_bits(REAL_FORMAT)) | real_bits(0.5F);
    return RULE(has_exponent)(x) ? real_value(bits) : x;
}

LANE_INLINE Signed RULE(frexp_exponent)(Real x)
{
    const Signed field = RULE(exponent_of)(RULE(normalised_bits)(x), REAL_FORMAT) - RULE(normalising_shift)(x);
    return RULE(has_exponent)(x) ? field - exponent_bias(REAL_FORMAT) + 1 : 0;
}

/* Conversions saturate, and take NaN to zero. The limits are the largest values that the host converts. */
LANE_INLINE i32 RULE(truncated)(Real x)
{
    const Real limit = sizeof x == sizeof(float) ? (Real)0x1.fffffep30 : (Real)INT32_MAX;
    const Real number = x == x ? x : 0, above = number > -0x1p31F ? number : -0x1p31F;
    const i32 whole = (i32)(above < limit ? above : limit);

    return whole | (sizeof x == sizeof(float) && x > limit ? INT32_MAX : 0);
}

LANE_INLINE u32 RULE(truncated_unsigned)(Real x)
{
    const Real limit = sizeof x == sizeof(float) ? (Real)0x1.fffffep31 : (Real)UINT32_MAX;
    const Real above = x > 0 ? x : 0, within = above < limit ? above : limit;

    return (u32)within | (sizeof x == sizeof(float) && x > limit ? UINT32_MAX : 0);
}

/* What V_DIV_SCALE does: the power of two that its value is multiplied by, and whether the quotient needs it undone.
 * It follows AMD's pseudo-code, but for one sign: a huge divisor with a tiny quotient must be scaled down, not up. */
typedef struct {
    Real factor;
    Word flag;
} RULE(Scaling);

LANE_INLINE RULE(Scaling) RULE(division_scaling)(Word value, Word divisor, Word dividend, Format f)
{
    const bool single = REAL_FORMAT.bits == 32;
    const Real x = RULE(value_of)(value, f), denominator = RULE(value_of)(divisor, f),
               numerator = RULE(value_of)(dividend, f);
    const Real up = RULE(power)(single ? 64 : 128), down = 1 / up, huge = RULE(power)(exponent_bias(REAL_FORMAT) - 1);
    const Real size = MATH(fabs)(denominator), finite_size = size < INFINITY ? size : 0;
    const Signed exponent = RULE(exponent_of)(dividend, f);
    const bool has_huge_quotient = exponent - RULE(exponent_of)(divisor, f) >= (single ? 96 : 768);
    const bool has_tiny_quotient = MATH(fabs)(numerator) * huge < finite_size;
    const bool has_zero = (numerator == 0) | (denominator == 0);

    /* The cases, from the last to the first. */
    Real factor = exponent <= (single ? 23 : 53) ? up : 1;
    const Real if_tiny_quotient = x == numerator ? up : 1;
    factor = has_tiny_quotient ? if_tiny_quotient : factor;
    const Real if_huge_divisor = (has_tiny_quotient & (x != denominator)) ? 1 : down;
    factor = finite_size > huge ? if_huge_divisor : factor;
    factor = size < 1 / huge ? up : factor;
    const Real if_huge_quotient = x == denominator ? up : 1;
    factor = has_huge_quotient ? if_huge_quotient : factor;
    return (RULE(Scaling)){has_zero ? NAN : factor, (has_huge_quotient | has_tiny_quotient) & !has_zero};
}

LANE_INLINE Word RULE(division_scale)(Word value, Word divisor, Word dividend, Format f)
{
    const Real scaled = RULE(value_of)(value, f) * RULE(division_scaling)(value, divisor, dividend, f).factor;
    const Word bits = RULE(bits_of)(scaled, f);

    return scaled != scaled ? INFINITE | QUIET : bits;
}

LANE_INLINE Word RULE(division_fixup)(Word quotient, Word divisor, Word dividend, Format f)
{
    const Word sign = (divisor ^ dividend) & SIGN;
    const Signed infinity = (Signed)INFINITE, denominator = RULE(size_of)(divisor, f),
                 numerator = RULE(size_of)(dividend, f);
    const bool underflows =
        RULE(exponent_of)(dividend, f) - RULE(exponent_of)(divisor, f) < (f.bits == 64 ? -1075 : -150);
    const bool is_infinite = (denominator == 0) | (numerator == infinity),
               is_zero = (denominator == infinity) | (numerator == 0);

    /* The cases, from the last to the first. A NaN from finite operands means that the steps before overflowed. */
    Word result = sign | (Word)MIN(RULE(size_of)(quotient, f), infinity);
    result = (is_zero | underflows) ? sign : result;
    result = is_infinite ? sign | INFINITE : result;
    result = (is_zero & is_infinite) ? SIGN | INFINITE | QUIET : result;
    result = denominator > infinity ? divisor | QUIET : result;
    return numerator > infinity ? dividend | QUIET : result;
}

#undef SIGN
#undef INFINITE
#undef QUIET
#undef Word
#undef Signed
#undef Real
#undef REAL_FORMAT
#undef RULE
#undef real_value
#undef real_bits
#undef MATH
