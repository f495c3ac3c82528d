#include "tests/operations/reference.h"

#include <ctype.h>

Source source_of(u32 index, ValueType type, u32 bits)
{
    static const u8 vgprs[] = {A, B, C};
    return (Source){type, bits, vgprs[index], {0, bits}};
}

/* As in V_CVT_F32_I32, and not S_FLBIT_I32_B32. */
static bool is_named_signed(const char *name)
{
    bool is_signed = false;

    for (const char *at = strchr(name, '_'); at; at = strchr(at + 1, '_'))
        if (at[1] && isdigit((u8)at[2]))
            is_signed = at[1] == 'I';
    return is_signed;
}

static ValueType half_of(ValueType type)
{
    static const ValueType halves[] = {[T_V2I16] = T_I16, [T_V2F16] = T_F16, [T_V2F32] = T_F32};
    return type < COUNT(halves) ? halves[type] : T_NONE;
}

Lanewise lanewise_for_row(const Reference *reference, const Operation *row)
{
    const bool is_packed = half_of(row->result) && row->result == row->sources[0];
    Lanewise lanewise = {reference, .result_type = is_packed ? half_of(row->result) : row->result,
                         .elements = is_packed ? 2 : 1,
                         .is_signed = reference->traits & AS_SIGNED || is_named_signed(row->name)};

    lanewise.result_bits = row->result == T_MASK ? 1 : type_bits(lanewise.result_type);
    for (u32 i = 0; i < 3; i++) {
        const ValueType type = is_packed ? lanewise.result_type : row->sources[i];
        if (row->sources[i] != T_NONE && row->sources[i] != T_MASK)
            lanewise.sources[i] = source_of(i, type, type_bits(type));
    }
    return lanewise;
}

static bool is_one_float(ValueType type) { return type >= T_F16 && type <= T_F64; }

static Integer read_element(const Check *c, const Source *source, u32 lane, u32 element)
{
    const u32 offset = source->offsets[element];
    return field(vector(c, source->vgpr, lane, offset + source->bits), offset, source->bits);
}

static void give_element(Check *c, const Source *source, u32 lane, u32 element, Integer value)
{
    const u32 offset = source->offsets[element], end = offset + source->bits;
    give_vector(c, source->vgpr, lane, end, set_field(vector(c, source->vgpr, lane, end), offset, source->bits, value));
}

static void draw_element(Check *c, const Lanewise *lanewise, u32 lane, u32 element)
{
    enum { ONE_EQUAL_IN = 8 };

    for (u32 i = 0; i < 3; i++) {
        const Source *source = &lanewise->sources[i];
        if (source->bits)
            give_element(c, source, lane, element,
                         source->is_fixed ? source->fixed
                                          : random_operand(&c->tally->random, source->type, source->bits));
    }
    for (u32 i = 0; i < 3; i++) {
        const Source *source = &lanewise->sources[i], *other = &lanewise->sources[(i + 1) % 3];
        if (source->bits && source->bits == other->bits && !source->is_fixed && !draw(c, ONE_EQUAL_IN))
            give_element(c, source, lane, element, read_element(c, other, lane, element));
    }
}

static Operands operands_of(const Check *c, const Lanewise *lanewise, u32 lane, u32 element)
{
    Operands in = {.bits = lanewise->sources[0].bits,
                   .result_bits = lanewise->result_bits,
                   .type = lanewise->sources[0].type,
                   .is_signed = lanewise->is_signed,
                   .lane = lane,
                   .condition = lanewise->conditions >> lane & 1,
                   .immediate = lanewise->immediate,
                   .target = c->target};

    for (u32 i = 0; i < 3; i++) {
        const Source *source = &lanewise->sources[i];
        if (!source->bits)
            continue;
        Integer bits = read_element(c, source, lane, element);
        if (source->is_absolute)
            bits = field(bits, 0, source->bits - 1);
        if (source->negated[element])
            bits ^= shifted_left(1, source->bits - 1);
        in.sources[i] = lanewise->is_signed ? signed_field(bits, 0, source->bits) : bits;
        in.values[i] = is_one_float(source->type) ? decoded(bits, source->type) : (double)in.sources[i];
        if (lanewise->reference->traits & NO_DENORMALS && is_one_float(source->type))
            in.values[i] = zero_if_denormal(in.values[i], source->type);
    }
    return in;
}

static Integer bits_of_answer(const Check *c, const Lanewise *lanewise, Answer answer)
{
    const ValueType type = lanewise->result_type;

    if (!lanewise->reference->is_real)
        return lanewise->clamps ? nearest_in(answer.integer, lanewise->result_bits, lanewise->is_signed)
                                : answer.integer;
    if (isnan(answer.real) && lanewise->reference->traits & PICKS_A_SOURCE && target_has(c->target, HAS_GFX12) &&
        !lanewise->clamps)
        return encoded_with_payload(answer.real, type);
    double value = rounded(answer.real, type);
    if (lanewise->reference->traits & NO_DENORMALS)
        value = zero_if_denormal(value, type);
    return encoded(lanewise->clamps ? clamped(value) : value, type);
}

/* False where the reference leaves an element undefined. */
static bool draw_lane(Check *c, Lanewise *lanewise, u32 lane)
{
    const u32 bits = lanewise->result_bits;

    for (u32 element = 0; element < lanewise->elements; element++)
        draw_element(c, lanewise, lane, element);
    lanewise->results[lane] = 0;
    for (u32 element = 0; element < lanewise->elements; element++) {
        const Operands in = operands_of(c, lanewise, lane, element);
        const Answer answer = lanewise->reference->answer(&in);
        if (answer.is_undefined)
            return false;
        lanewise->results[lane] =
            set_field(lanewise->results[lane], element * bits, bits, bits_of_answer(c, lanewise, answer));
        lanewise->seconds[lane] = answer.second;
    }
    return true;
}

void draw_lanes(Check *c, Lanewise *lanewise)
{
    enum { MOST_DRAWS = 10000 };

    EACH_IN_WAVE(lane, c) {
        u32 draws = 1;
        while (!draw_lane(c, lanewise, lane))
            if (++draws == MOST_DRAWS)
                cr_assert_fail("%s is undefined for all operands", lanewise->reference->rows);
    }
}

void expect_results(Check *c, const Lanewise *lanewise, u32 first_bit)
{
    const u32 bits = lanewise->kept_bits ?: lanewise->result_bits * lanewise->elements;
    enum { HOST_LIBRARY_ULPS = 4 };

    if (lanewise->reference->traits & APPROXIMATE)
        c->tolerance = (Tolerance){bits == 64 ? HOST_LIBRARY_ULPS : 1, bits, first_bit};
    EACH_ACTIVE(lane, c)
        expect_vector(c, RESULT, lane, first_bit + bits,
                      set_field(vector(c, RESULT, lane, first_bit), first_bit, bits, lanewise->results[lane]));
}

const Reference *find_reference(const Reference *table, u32 count, const char *name)
{
    for (u32 i = 0; i < count; i++)
        if (matches(table[i].rows, name))
            return &table[i];
    return NULL;
}

bool is_open_choice(const Operands *in)
{
    const double x = in->values[0], y = in->values[1];
    return (x == 0 && y == 0) || isnan(min_ieee(x, y));
}

double lesser(const Operands *in, double a, double b)
{
    if (!target_has(in->target, HAS_GFX12))
        return min_ieee(a, b);
    return isnan(a) && isnan(b) ? a : min_number(a, b);
}

double greater(const Operands *in, double a, double b)
{
    if (!target_has(in->target, HAS_GFX12))
        return max_ieee(a, b);
    return isnan(a) && isnan(b) ? a : max_number(a, b);
}
