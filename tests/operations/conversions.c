/* gfx950's conversions, from AMD's pseudo-code. What a row does is read from its name. */
#include "tests/operations/families.h"

enum { FIRST = 0, SECOND = 16, CONVERTED = 32, RANDOM = 0, SCALE = 1 }; /* the last two are SGPRs */

typedef struct {
    ValueType to, from;
    u32 count, sources, source_bits, result_bits;
    bool is_stochastic, is_scaled, saturates;
    u32 source_part, result_part;
} Use;

static ValueType type_named(const char *name)
{
    static const char *const names[] = {[T_F16] = "F16", [T_BF16] = "BF16", [T_F32] = "F32", [T_FP8] = "FP8",
                                        [T_BF8] = "BF8", [T_FP6] = "FP6",   [T_BF6] = "BF6", [T_FP4] = "FP4"};

    for (ValueType type = 0; type < COUNT(names); type++)
        if (names[type] && starts_with(name, names[type]))
            return type;
    return T_NONE;
}

static Use use_of(Check *c, const char *name)
{
    const char *last = strrchr(name, '_'), *before = memrchr(name, '_', (size_t)(last - name));
    Use use = {type_named(before + 1),
               type_named(last + 1),
               strstr(name, "_PK_") ? 2 : 1,
               .is_stochastic = strstr(name, "_SR_"),
               .is_scaled = strstr(name, "SCALE"),
               .saturates = draw(c, 2)};

    if (matches(".*(PK32|2XPK16).*", name))
        use.count = 32;
    use.sources = matches(".*32_(PK_..[48]|2XPK16_..6)_F32", name) ? 2 : 1;
    use.source_bits = use.count * type_bits(use.from) / use.sources;
    use.result_bits = use.count * type_bits(use.to);
    use.source_part = type_bits(use.from) < 16 && use.source_bits < 32 ? draw(c, 32 / use.source_bits) : 0;
    use.result_part = use.result_bits < 32 ? draw(c, 32 / use.result_bits) : 0;
    return use;
}

static double value_of(const Check *c, Integer bits, ValueType type)
{
    return type_bits(type) <= 8 ? decoded_byte(bits, type, c->target) : decoded(bits, type);
}

/* Finds the two codes that a value lies between. -1 where it overflows, unless that saturates. */
static Integer narrowed(const Check *c, const Use *use, double value, u32 random)
{
    const Integer sign = shifted_left(1, type_bits(use->to) - 1);
    const double size = fabs(value);
    Integer below = 0;

    for (Integer step = sign / 2; step; step /= 2)
        if (value_of(c, below + step, use->to) <= size)
            below += step;
    const double low = value_of(c, below, use->to), high = below + 1 < sign ? value_of(c, below + 1, use->to) : NAN;
    const double fraction = (size - low) / (high - low);
    if (!isfinite(value) || (!isfinite(high) && !use->saturates && type_bits(use->to) >= 8))
        return -1;
    if (use->is_stochastic)
        below += floor(ldexp(fraction, 32)) + random >= 0x1p32;
    else
        below += fraction > 0.5 || (fraction == 0.5 && below % 2);
    return signbit(value) ? below | sign : below;
}

static Integer draw_source(Check *c, const Use *use, int exponent)
{
    if (type_bits(use->from) <= 8)
        return draw(c, 1U << type_bits(use->from));
    if (!draw(c, 4))
        return draw_operand(c, use->from);
    return encoded(ldexp((int)draw(c, 512) - 256, exponent - (int)draw(c, 16)), use->from);
}

static void expect_lane(Check *c, const Use *use, u32 lane, int exponent)
{
    const u32 from = type_bits(use->from), to = type_bits(use->to);
    Integer results[32];
    u32 random = (u32)scalar(c, RANDOM, 32);

    for (u32 i = 0; i < use->count; i++) {
        Integer bits;
        do {
            bits = draw_source(c, use, exponent);
            const double value = value_of(c, bits, use->from);
            results[i] = from < to ? encoded(ldexp(value, exponent), use->to)
                                   : narrowed(c, use, ldexp(value, -exponent), random);
        } while (results[i] < 0);
        give_bits(c, i % use->sources ? SECOND : FIRST, lane,
                  use->source_part * use->source_bits + i / use->sources * from, from, bits);
        random = random << 1 ^ (random >> 31) * 197;
    }
    for (u32 i = 0; is_active(c, lane) && i < use->count; i++)
        expect_bits(c, CONVERTED, lane, use->result_part * use->result_bits + i * to, to, results[i]);
}

static void run_instruction(Check *c, const Use *use, const Operation *row)
{
    const u32 byte = use->result_part * use->result_bits / 8;
    const char *operands[ROLE_COUNT] = {
        [ROLE_DST] = registers('v', CONVERTED, use->result_bits),
        [ROLE_DST_IN] = registers('v', CONVERTED, 32),
        [ROLE_MODS0] = number((use->source_part & 1 ? MOD_OP_SEL : 0) | (byte & 2 ? MOD_DST_OP_SEL : 0)),
        [ROLE_MODS1] = number(use->source_part & 2 ? MOD_OP_SEL : 0),
        [ROLE_MODS2] = number(byte & 1 ? MOD_OP_SEL : 0)};
    Role next = ROLE_SRC0;

    for (u32 i = 0; i < use->sources; i++)
        operands[next++] = registers('v', i ? SECOND : FIRST, use->source_bits);
    if (use->is_stochastic)
        operands[next++] = registers('s', RANDOM, 32);
    if (use->is_scaled)
        operands[next] = registers('s', SCALE, 32);
    run(c, "%s", instruction(opcode_named("%s_e64", row->name), operands));
}

static void run_intrinsic(Check *c, const Use *use, const char *name)
{
    const char *type = TEXT("s%u", MAX(use->result_bits, 32U)), *source = TEXT("s%u", MAX(use->source_bits, 32U));
    const char *arguments =
        TEXT("%s, %%a%s%s%s", use->result_bits < 32 ? ", %old" : "", use->sources == 2 ? ", %b" : "",
             use->is_stochastic ? ", %random" : "", use->is_scaled ? ", %scale" : "");

    take_generic(c, "a", source, FIRST);
    take_generic(c, "b", source, SECOND);
    take_generic(c, "old", "s32", CONVERTED);
    add_setup(c, "%%random:_(s32) = COPY s[%d]\n%%scale:_(s32) = COPY s[%d]", RANDOM, SCALE);
    return_generic(c, "r", type, CONVERTED);
    if (type_bits(use->from) < 16 && use->source_bits < 32)
        arguments = TEXT("%s, %d", arguments, (int)use->source_part * (use->source_bits == 16 ? -1 : 1));
    if (use->result_bits < 32)
        arguments = TEXT("%s, %d", arguments, (int)use->result_part * (use->result_bits == 16 ? -1 : 1));
    run(c, "%s", intrinsic_call(TEXT("%%r:_(%s)", type), name, arguments));
}

void check_conversion_row(Check *c, const Operation *row, const char *intrinsic)
{
    enum { FP16_OVFL_OF_MODE = 1473 };

    begin(c, "gfx950");
    const Use use = use_of(c, row->name);
    const int exponent = use.is_scaled ? (int)draw(c, 21) - 10 : 0;
    /* Only the scale's exponent counts. */
    give_scalar(c, SCALE, 32, encoded(ldexp(-1.75, exponent), T_F32));
    if (use.saturates)
        add_setup(c, "S_SETREG_IMM32_B32 1, %d", FP16_OVFL_OF_MODE);
    EACH_IN_WAVE(lane, c)
        expect_lane(c, &use, lane, exponent);
    if (intrinsic)
        run_intrinsic(c, &use, intrinsic);
    else
        run_instruction(c, &use, row);
}

void check_conversions(Check *c)
{
    enum { ROUNDS = 3 };

    EACH_ROW(id, c, "V_CVT_(SCALEF32_.*|SR_B?F16_F32)")
        for (u32 round = 0; round < ROUNDS; round++)
            check_conversion_row(c, operation(*id), NULL);
}
