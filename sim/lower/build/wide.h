/* Integers of any width, built from 32- and 64-bit lane functions. */
#pragma once

#include "sim/lower/lower.h"

static inline Val word_of(Wide value, u32 index)
{
    return index < words_for(value.bits) ? value.words[index] : NOTHING;
}
static inline Val narrow(Wide value) { return pair(word_of(value, 0), word_of(value, 1)); }
Wide wide_zero(Lower *l, u32 bits);
Wide wide_undef(Lower *l, u32 bits);
Wide wide(Lower *l, Val value, u32 bits);
Wide wide_slice(Lower *l, Wide value, u32 offset, u32 bits);
void wide_place(Lower *l, Wide into, Wide piece, u32 offset);
typedef enum { EXTEND_ZERO, EXTEND_SIGN, EXTEND_ANY } Extension;
Wide wide_resize(Lower *l, Wide value, u32 bits, Extension extension);
Wide wide_bitwise(Lower *l, LaneId lane, Wide a, Wide b);
Wide wide_select(Lower *l, Val condition, Wide if_true, Wide if_false);
Wide wide_add(Lower *l, Wide a, Wide b, bool subtract);
Wide wide_multiply(Lower *l, Wide a, Wide b);
Val wide_compare(Lower *l, Wide a, u32 relations, Wide b, bool is_signed);
typedef enum { SHIFT_LEFT, SHIFT_RIGHT, SHIFT_ARITHMETIC } Shift;
Wide wide_shift(Lower *l, Wide value, Val amount, Shift shift);
