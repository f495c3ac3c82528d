#include "isa/mir/promise.h"

#include "isa/value_type.h"

void promise_add_range(Promise *promise, u64 low, u64 high)
{
    if (promise->range_count == MOST_RANGES)
        promise->ranges[MOST_RANGES - 1].high = high;
    else
        promise->ranges[promise->range_count++] = (struct Range){low, high};
}

bool promise_says_something(const Promise *promise)
{
    return promise->bits && promise->bits <= 64 &&
           (promise->range_count || promise->excluded_classes || promise->align > 1 || promise->is_nonnull ||
            promise->extends_zero || promise->extends_sign);
}

static u64 fit_range(const Promise *promise, u64 value)
{
    const u64 mask = low_bits(promise->bits);

    for (const struct Range *range = promise->ranges; range < promise->ranges + promise->range_count; range++)
        if (((value - range->low) & mask) < ((range->high - range->low) & mask))
            return value;
    const struct Range range = promise->ranges[value % promise->range_count];
    const u64 width = (range.high - range.low) & mask;
    return width ? (range.low + value % width) & mask : value;
}

static u64 fit_class(const Promise *promise, u64 value)
{
    const u64 sign = 1ULL << (promise->bits - 1), least_normal = 1ULL << promise->mantissa_bits,
              infinity = sign - least_normal, one = infinity >> 1 & infinity, quiet = least_normal >> 1;
    const u64 members[FCLASS_COUNT] = {
        infinity | 1, infinity | quiet, sign | infinity, sign | one, sign | 1, sign, 0, 1, one, infinity};
    const u64 size = value & ~sign;
    /* Zero, denormal, normal, infinite: the classes go outwards from the middle. */
    const u32 rank = (u32)(size > 0) + (size >= least_normal) + (size == infinity);
    u32 class = value & sign ? (u32)__builtin_ctz(FCLASS_NEG_ZERO) - rank : (u32)__builtin_ctz(FCLASS_POS_ZERO) + rank;

    if (size > infinity)
        class = (size & quiet) != 0;
    for (u32 step = 0; step < FCLASS_COUNT; step++)
        if (!(promise->excluded_classes >> (class + step) % FCLASS_COUNT & 1))
            return step ? members[(class + step) % FCLASS_COUNT] : value;
    return value;
}

u64 promise_fit(const Promise *promise, u64 value)
{
    if (!promise_says_something(promise))
        return value;
    const u64 mask = low_bits(promise->bits), align = MAX(promise->align, 1U);
    u64 own = value & mask & ~(align - 1);

    if (promise->range_count)
        own = fit_range(promise, own);
    if (promise->excluded_classes && promise->mantissa_bits)
        own = fit_class(promise, own);
    if (promise->is_nonnull && (!own || (own == mask && promise->bits == 32)))
        own = align;
    if (promise->extends_sign)
        return (u64)sign_extend(own, promise->bits);
    return promise->extends_zero ? own : own | (value & ~mask);
}
