#include "sim/fuzz/ir/constants.h"

#include <inttypes.h>
#include <math.h>

static u128 ones(u32 count) { return count >= 128 ? ~(u128)0 : ((u128)1 << count) - 1; }
static u32 below(Constants *c, u32 bound) { return random_below(c->random, bound); }

/* From 1 to bits - 1, where there is such a number. */
static u128 shift(Constants *c, u32 bits)
{
    static const u32 favoured[] = {1, 2, 7, 8, 8, 15, 16, 16, 16, 23, 24, 24, 25, 31, 32, 32, 33, 48, 63, 64};
    const u32 amount = PICK(c->random, favoured);

    if (bits == 1)
        return 0;
    return amount < bits && !one_in(c->random, 4) ? amount : 1 + below(c, bits - 1);
}

static u128 power(Constants *c, u32 bits) { return (u128)1 << shift(c, bits); }
static u128 mask(Constants *c, u32 bits) { return power(c, bits) - 1; }
static u128 field(Constants *c, u32 bits)
{
    const u128 low = mask(c, bits);
    return low << shift(c, bits);
}

static u128 bytes(Constants *c, u32 bits)
{
    u128 value = 0;

    for (u32 at = 0; at < bits; at += 8)
        value |= (u128)(one_in(c->random, 2) ? 0xff : 0) << at;
    return value;
}

/* Around the range that instructions hold inline. */
static u128 small(Constants *c, u32 bits)
{
    (void)bits;
    return one_in(c->random, 2) ? (u128)below(c, 6) - 2 : (u128)below(c, 84) - 18;
}

static u128 noise(Constants *c, u32 bits)
{
    const u128 high = random_bits(c->random), all = high << 64 | random_bits(c->random);
    return one_in(c->random, 2) ? all : all & mask(c, bits);
}

/* The bits of a float that instructions hold inline, at either end of the value. */
static u128 float_pattern(Constants *c, u32 bits)
{
    static const u32 patterns[] = {0x3c00, 0xbc00, 0x3800, 0x4400, 0x3118, 0x3f80, 0x3ff0, 0xc000, 0x4000, 0x3c003c00};
    const u128 pattern = PICK(c->random, patterns);
    return bits > 16 && one_in(c->random, 2) ? pattern << (bits - 16) : pattern;
}

static u128 least(Constants *c, u32 bits)
{
    (void)c;
    return (u128)1 << (bits - 1);
}

static u128 most(Constants *c, u32 bits) { return least(c, bits) - 1; }

static u128 any(Constants *c, u32 bits)
{
    static u128 (*const kinds[])(Constants *, u32) = {small, small, small, small, power, power, mask,         mask,
                                                      field, bytes, noise, noise, least, most,  float_pattern};
    const u128 value = PICK(c->random, kinds)(c, bits);

    switch (below(c, 12)) {
    case 0:
        return -value;
    case 1:
        return ~value;
    case 2:
        return value + 1;
    case 3:
        return (value & ones(bits / 2)) << bits / 2 | (any(c, bits) & ones(bits / 2));
    default:
        return value;
    }
}

/* Neither 0 nor -1. Of two bits or more. */
static u128 divisor(Constants *c, u32 bits)
{
    const u128 value = any(c, bits) & ones(bits);
    return value && value != ones(bits) ? value : 1;
}

static u128 width(Constants *c, u32 bits)
{
    (void)c;
    return bits;
}

static u128 top(Constants *c, u32 bits) { return width(c, bits) - 1; }
static u128 half(Constants *c, u32 bits) { return width(c, bits) / 2; }
static u128 rest(Constants *c, u32 bits) { return bits - c->last; }
static u128 inverse(Constants *c, u32 bits) { return c->last ^ ones(bits); }
static u128 near(Constants *c, u32 bits) { return (c->last + below(c, 3) - 1) & ones(bits); }
static u128 byte_shift(Constants *c, u32 bits) { return 8 * below(c, MAX(bits / 8, 1U)); }

/* Of V_PERM_B32: each byte names a source byte, a sign or a constant. */
static u128 selector(Constants *c, u32 bits)
{
    u128 value = 0;

    for (u32 at = 0; at < bits; at += 8)
        value |= (u128)below(c, one_in(c->random, 2) ? 8 : 14) << at;
    return value;
}

/* Near where the immediate offset of some memory instruction ends. */
static u128 offset(Constants *c, u32 bits)
{
    static const u32 limits[] = {3, 6, 8, 10, 11, 12, 12, 13, 16, 19, 20, 21, 23, 24};
    const u128 limit = (u128)1 << PICK(c->random, limits), value = limit + 16 * (u128)below(c, 3) - 16;

    return (one_in(c->random, 3) ? -value : value) & ~(u128)15 & ones(bits);
}

static const struct {
    const char *name;
    u128 (*draw)(Constants *c, u32 bits);
    bool varies; /* the elements of a vector may differ */
} integer_kinds[] = {
    {"any", any, true},
    {"divisor", divisor, true},
    {"shifts", shift, true},
    {"shift", shift},
    {"power", power},
    {"mask", mask},
    {"field", field},
    {"bytes", bytes},
    {"small", small},
    {"least", least},
    {"most", most},
    {"width", width},
    {"top", top},
    {"half", half},
    {"rest", rest},
    {"near", near},
    {"inverse", inverse},
    {"byte", byte_shift},
    {"offset", offset},
    {"selector", selector},
};

typedef struct {
    int precision, most_exponent;
} FloatFormat;

static const FloatFormat formats[KIND_COUNT] = {
    [KIND_F16] = {11, 15}, [KIND_BF16] = {8, 127}, [KIND_F32] = {24, 127}, [KIND_F64] = {53, 1023}};

static double with_sign(Constants *c, double value) { return one_in(c->random, 3) ? -value : value; }

static double float_power(Constants *c, FloatFormat format)
{
    const u32 reach = one_in(c->random, 4) ? (u32)format.most_exponent : 3;
    return with_sign(c, ldexp(1, (int)below(c, 2 * reach + 1) - (int)reach));
}

static double under_one(Constants *c, FloatFormat format)
{
    (void)c;
    return 1 - ldexp(1, -format.precision);
}

static double infinite(Constants *c, FloatFormat format)
{
    (void)format;
    return with_sign(c, INFINITY);
}

static double least_normal(Constants *c, FloatFormat format)
{
    (void)c;
    return ldexp(1, 1 - format.most_exponent);
}

static double any_float(Constants *c, FloatFormat format)
{
    static const double usual[] = {0, 0, 0, 1, 1, 1, 0.5, 2, 4, 3, 1.5, 0.25, 255, 256, 10};
    const double fraction = ldexp((double)(random_bits(c->random) >> (64 - format.precision)), -format.precision);
    const double inverse_turn = ldexp(round(ldexp(0.5 * M_1_PI, format.precision + 2)), -format.precision - 2);
    const double rare[] = {INFINITY,
                           NAN,
                           under_one(c, format),
                           2 * ldexp(under_one(c, format), format.most_exponent),
                           least_normal(c, format),
                           ldexp(least_normal(c, format), 1 - format.precision),
                           inverse_turn,
                           fraction,
                           fraction * 256};

    if (one_in(c->random, 8))
        return float_power(c, format);
    return with_sign(c, one_in(c->random, 4) ? PICK(c->random, rare) : PICK(c->random, usual));
}

static const struct {
    const char *name;
    double (*draw)(Constants *c, FloatFormat format);
    bool varies;
} float_kinds[] = {
    {"any", any_float, true}, {"power", float_power},   {"underone", under_one},
    {"inf", infinite},        {"normal", least_normal},
};

static const char *integer_text(Arena *arena, u128 value, u32 bits)
{
    if (bits <= 64)
        return arena_printf(arena, "%" PRId64, sign_extend((u64)value, bits));
    value &= ones(bits);
    return arena_printf(arena, "u0x%" PRIx64 "%016" PRIx64, (u64)(value >> 64), (u64)value);
}

/* Sets `varies` where the elements of a vector may differ. */
static const char *element_text(Constants *c, const char *kind, IrType type, bool *varies)
{
    for (u32 i = 0; is_floating(type) && i < COUNT(float_kinds); i++) {
        if (!equals(float_kinds[i].name, kind))
            continue;
        const double value = float_kinds[i].draw(c, formats[type.kind]);
        u64 bits;
        memcpy(&bits, &value, sizeof bits);
        *varies = float_kinds[i].varies;
        return arena_printf(c->arena, "0x%016" PRIX64, bits);
    }
    for (u32 i = 0; i < COUNT(integer_kinds); i++) {
        if (!equals(integer_kinds[i].name, kind))
            continue;
        c->last = integer_kinds[i].draw(c, type.bits);
        *varies = integer_kinds[i].varies;
        return integer_text(c->arena, c->last, type.bits);
    }
    return kind;
}

const char *constant_text(Constants *c, const char *kind, IrType type)
{
    bool varies = false;
    const char *first = element_text(c, kind, type, &varies), *element = ir_type_text(c->arena, element_of(type));

    if (!type.count)
        return first;
    if (!varies || one_in(c->random, 2))
        return arena_printf(c->arena, "splat (%s %s)", element, first);
    const char *list = arena_printf(c->arena, "%s %s", element, first);
    for (u32 i = 1; i < type.count; i++)
        list = arena_printf(c->arena, "%s, %s %s", list, element, element_text(c, kind, type, &varies));
    return arena_printf(c->arena, "<%s>", list);
}
