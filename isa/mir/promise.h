/* What attributes and metadata promise of a value, or of each element of a vector. */
#pragma once

#include "isa/base.h"

enum { MOST_RANGES = 4 };

typedef struct {
    /* Each runs from `low` up to `high`, which it leaves out, and may wrap. */
    struct Range {
        u64 low, high;
    } ranges[MOST_RANGES];
    u32 bits, align;
    u16 excluded_classes; /* as llvm.is.fpclass numbers them */
    u8 range_count;
    u8 mantissa_bits; /* of a float */
    bool is_nonnull, extends_zero, extends_sign;
} Promise;

/* One past MOST_RANGES widens the last, which promises less. */
void promise_add_range(Promise *promise, u64 low, u64 high);
bool promise_says_something(const Promise *promise);
/* The value if it keeps the promise, else one made from it that does. Bits above the value's own are left alone, unless
 * it is extended. */
u64 promise_fit(const Promise *promise, u64 value);
