#include "sim/inputs/fill.h"

static u64 repeated(u64 element, u32 bits)
{
    for (; bits < 64; bits *= 2)
        element |= element << bits;
    return element;
}

static Fill fill_of(u64 keep, u64 add, u32 bits)
{
    keep = repeated(keep, bits);
    add = repeated(add & low_bits(bits), bits);
    return (Fill){{(u32)keep, (u32)(keep >> 32)}, {(u32)add, (u32)(add >> 32)}, .is_set = true};
}

/* Sizes from 2 to the `lowest`, over 2 to the `spread` binades. */
typedef struct {
    i32 lowest;
    u32 spread;
} Scale;

static Fill float_fill(Random *random, Format format, FillStyle style)
{
    enum { EXACT_MANTISSA = 2, POSITIVE_PERIOD = 4 };
    static const Scale inexact[] = {{-2, 2}, {-2, 2}, {-3, 2}, {-1, 1}, {-4, 3}, {0, 3}}, exact[] = {{-1, 1}, {0, 1}};
    const Scale scale = style.is_exact && !style.is_bare ? PICK(random, exact) : PICK(random, inexact);
    const u32 fixed_bits = style.is_exact ? format.mantissa - (style.is_bare ? 0 : EXACT_MANTISSA) : 0;
    const u64 sign = one_in(random, POSITIVE_PERIOD) ? 0 : sign_bit(format);

    return fill_of(sign | (low_bits(format.mantissa + scale.spread) & ~low_bits(fixed_bits)),
                   one_bits(format) + (u64)((i64)scale.lowest * (1LL << format.mantissa)), format.bits);
}

static Fill integer_fill(Random *random, FillStyle style)
{
    enum { ANY_BITS, ANY_WIDTH, SMALL, SMALL_SIGNED, SMALL_BYTES, KINDS, MODEST_BITS = 4, SMALL_BITS = 12 };
    const u32 kind = style.is_modest ? SMALL : random_below(random, KINDS + 1) % KINDS;
    const u64 mask = low_bits(1 + random_below(random, style.is_modest ? MODEST_BITS : SMALL_BITS));
    Fill fill = fill_of(UINT32_MAX, 0, 32);

    switch (kind) {
    case ANY_WIDTH:
        fill.shifts = 31;
        return fill;
    case SMALL:
        return fill_of(mask, 0, one_in(random, SMALL_BYTES) ? 64 : 32);
    case SMALL_SIGNED:
        return fill_of(mask, ~(mask / 2), 32);
    case SMALL_BYTES:
        return fill_of(mask & INT8_MAX, 0, 8);
    default:
        return fill;
    }
}

Fill random_fill(Random *random, Element element, FillStyle style)
{
    /* A sign, and exponents near the bias: for the first, as the top byte of any format. */
    enum { ANY_KEEP = 0x83, ANY_ADD = 0x3c, FP8_KEEP = 0x8f, FP8_ADD = 0x30 };

    switch (element) {
    case ELEMENT_ANY_FLOAT:
        return fill_of(ANY_KEEP, ANY_ADD, 8);
    case ELEMENT_FP8:
        return fill_of(FP8_KEEP, FP8_ADD, 8);
    case ELEMENT_F16:
        return float_fill(random, FORMAT_f16, style);
    case ELEMENT_BF16:
        return float_fill(random, FORMAT_bf16, style);
    case ELEMENT_F32:
        return float_fill(random, FORMAT_f32, style);
    case ELEMENT_F64:
        return float_fill(random, FORMAT_f64, style);
    default:
        return integer_fill(random, style);
    }
}
