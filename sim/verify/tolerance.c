#include "sim/verify/tolerance.h"

#include "sim/step/float_bits.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

enum { F16_DIGITS = 5, BF16_DIGITS = 4 };

static double from_f16(u64 bits) { return f16_value((u32)bits); }
static double from_bf16(u64 bits) { return bf16_value((u32)bits); }
static double from_f32(u64 bits) { return f32_value((u32)bits); }
static double from_f64(u64 bits) { return f64_value(bits); }

const FloatType *float_type_at(u32 index)
{
    static const FloatType types[] = {{"f16", from_f16, sizeof(u16), F16_DIGITS},
                                      {"bf16", from_bf16, sizeof(u16), BF16_DIGITS},
                                      {"f32", from_f32, sizeof(u32), FLT_DECIMAL_DIG},
                                      {"f64", from_f64, sizeof(u64), DBL_DECIMAL_DIG}};
    return index < COUNT(types) ? &types[index] : NULL;
}

/* Steps over a colon and the number after it. */
static bool read_bound(const char **text, double *bound)
{
    char *end;

    if (!skip_prefix(text, ":"))
        return false;
    *bound = strtod(*text, &end);
    const bool is_number = end != *text;
    *text = end;
    return is_number && isfinite(*bound) && !signbit(*bound);
}

bool tolerance_parse(const char *text, Tolerance *tolerance)
{
    for (u32 i = 0; float_type_at(i); i++) {
        *tolerance = (Tolerance){float_type_at(i)};
        const char *rest = text;
        if (!skip_prefix(&rest, tolerance->type->name) || !read_bound(&rest, &tolerance->relative))
            continue;
        return !*rest || (read_bound(&rest, &tolerance->absolute) && !*rest);
    }
    return false;
}

const char *tolerance_text(Arena *arena, Tolerance tolerance)
{
    const char *text = arena_printf(arena, "%s:%.*g", tolerance.type->name, DBL_DIG, tolerance.relative);
    return tolerance.absolute > 0 ? arena_printf(arena, "%s:%.*g", text, DBL_DIG, tolerance.absolute) : text;
}

static bool is_within(Tolerance tolerance, u64 old_bits, u64 new_bits)
{
    /* Wider than any type, so that neither the difference nor the bound overflows. */
    const long double old = tolerance.type->value(old_bits), new = tolerance.type->value(new_bits);

    if (isnan(old) || isnan(new))
        return isnan(old) && isnan(new);
    if (isinf(old) || isinf(new))
        return old == new;
    return fabsl(new - old) <= tolerance.absolute + tolerance.relative * fabsl(old);
}

u32 element_bytes(Tolerance tolerance) { return tolerance.type ? tolerance.type->bytes : sizeof(u32); }

typedef struct {
    u64 bits;
    bool is_float;
} Element;

static Element element_at(Region buffer, u64 index, Tolerance tolerance)
{
    const u64 whole = element_bytes(tolerance), bytes = MIN(whole, buffer.size - index * whole);
    Element element = {.is_float = tolerance.type && bytes == whole};

    memcpy(&element.bits, buffer.bytes + index * whole, bytes);
    return element;
}

BufferDifference compare_buffers(Region before, Region after, Tolerance tolerance)
{
    const u64 bytes = element_bytes(tolerance);
    BufferDifference found = {(before.size + bytes - 1) / bytes};

    if (!memcmp(before.bytes, after.bytes, before.size))
        return found;
    for (u64 i = 0; i < found.elements; i++) {
        const Element old = element_at(before, i, tolerance), new = element_at(after, i, tolerance);
        if (old.bits == new.bits)
            continue;
        if (old.is_float && is_within(tolerance, old.bits, new.bits)) {
            found.tolerated++;
            continue;
        }
        if (!found.differing)
            found.first_byte = i * bytes + (u64)__builtin_ctzll(old.bits ^ new.bits) / 8;
        found.differing++;
    }
    return found;
}

const char *element_text(Arena *arena, Region buffer, u64 index, Tolerance tolerance)
{
    const Element element = element_at(buffer, index, tolerance);

    if (!element.is_float)
        return arena_printf(arena, "%#" PRIx64, element.bits);
    return arena_printf(arena, "%.*g (%#" PRIx64 ")", tolerance.type->digits, tolerance.type->value(element.bits),
                        element.bits);
}
