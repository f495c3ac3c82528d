/* The steps that scale a division and fix it up spend nearly all their work on operands that real data seldom has.
 * Whether any has is told from the words that hold their exponents. */
#pragma once

#include "sim/exec/rows/row_handler.h"

LANE_INLINE u32 top_word(Format f) { return f.bits / 32 - 1; }
LANE_INLINE u32 exponent_in(u32 top, Format f) { return top << 1 >> (f.mantissa % 32 + 1); }

/* No quotient of two such numbers needs scaling. */
LANE_INLINE bool is_moderate(u32 top, Format f)
{
    const u32 bias = (u32)exponent_bias(f), reach = bias * 3 / 8;
    return exponent_in(top, f) - (bias - reach) < 2 * reach;
}

/* A finite value, and a moderate divisor and dividend. */
LANE_INLINE bool has_ordinary_operands(Wave *wave, const Step *step, Format f)
{
    const u32 *value = wave_slot(wave, step->src[0][top_word(f)]), *masks = wave_slot(wave, step->mask);
    const u32 *divisor = wave_slot(wave, step->src[1][top_word(f)]),
              *dividend = wave_slot(wave, step->src[2][top_word(f)]);
    u32 unusual_lanes = 0;

    EACH_BIT(index, wave->chunks) {
        u32 is_unusual[CHUNK];
        EACH_LANE(lane) {
            const size_t at = index * CHUNK + lane;
            const bool is_finite = exponent_in(value[at], f) <= 2 * (u32)exponent_bias(f);
            is_unusual[lane] = !(is_finite & is_moderate(divisor[at], f) & is_moderate(dividend[at], f));
        }
        unusual_lanes |= nonzero_lanes(is_unusual) & masks[index];
    }
    return !unusual_lanes;
}

LANE_INLINE void flag_no_lane(Wave *wave, const Step *step, Format f)
{
    (void)f;
    EACH_HALF(half, wave)
        EACH_OCTET(at, wave->members)
            fill_octet(wave_slot(wave, step->dst[half]) + at, 0, wave->members >> at);
}

LANE_INLINE void move_value(Wave *wave, const Step *step, Format f, bool takes_sign)
{
    const u32 sign = takes_sign ? 1U << 31 : 0, *masks = wave_slot(wave, step->mask);
    const u32 *low = wave_slot(wave, step->src[0][0]), *top = wave_slot(wave, step->src[0][top_word(f)]);
    const u32 *divisor = wave_slot(wave, step->src[1][top_word(f)]),
              *dividend = wave_slot(wave, step->src[2][top_word(f)]);
    u32 *to_low = wave_slot(wave, step->dst[0]), *to_top = wave_slot(wave, step->dst[top_word(f)]);

    EACH_BIT(index, wave->chunks) {
        const size_t first = index * CHUNK;
        u32 lows[CHUNK], tops[CHUNK];
        store_masked(lows, low + first, ~0U);
        EACH_LANE(lane)
            tops[lane] = (top[first + lane] & ~sign) | ((divisor[first + lane] ^ dividend[first + lane]) & sign);
        if (top_word(f))
            store_under(to_low + first, lows, masks + index);
        store_under(to_top + first, tops, masks + index);
    }
}

LANE_INLINE void keep_value(Wave *wave, const Step *step, Format f) { move_value(wave, step, f, false); }
LANE_INLINE void sign_value(Wave *wave, const Step *step, Format f) { move_value(wave, step, f, true); }
