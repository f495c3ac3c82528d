/* Buffer accesses that convert each component between a data format and the registers. */
#include "tests/operations/accesses.h"

/* gfx9's numbers for the two parts of a format. */
enum { UNORM = 0, SNORM = 1, USCALED = 2, SSCALED = 3, UINT = 4, SINT = 5, FLOAT = 7, NUMBER_SHIFT = 4 };
enum { FOUR_BYTES = 10, FOUR_HALVES = 12 };
static const u8 words_format[] = {[1] = 4, [2] = 11, [3] = 13, [4] = 14};

typedef struct {
    u32 layout, bits, number;
} DataFormat;

static Integer loaded_component(Integer raw, DataFormat format, u32 register_bits)
{
    const bool is_signed = format.number == SNORM || format.number == SSCALED || format.number == SINT;
    const Integer whole = is_signed ? signed_field(raw, 0, format.bits) : raw;
    const ValueType type = float_of_size(register_bits);

    switch (format.number) {
    case UNORM:
    case SNORM:
        return encoded(fmax((double)whole / (double)low_bits(format.bits - is_signed), -1), type);
    case USCALED:
    case SSCALED:
        return encoded((double)whole, type);
    case FLOAT:
        return encoded(decoded(raw, float_of_size(format.bits)), type);
    default:
        return whole;
    }
}

/* A float is one that every size holds exactly. */
static Integer draw_component(Check *c, DataFormat format, u32 bits)
{
    if (format.number == FLOAT)
        return encoded(fmin(decoded(draw_operand(c, T_F16), T_F16), INFINITY), float_of_size(bits));
    return random_operand(&c->tally->random, T_I32, bits);
}

static void expect_lane(Check *c, u64 lane, u32 address, const FormattedAccess *access, DataFormat format)
{
    const u32 bytes = format.bits / 8, bits = access->bits;
    Integer whole = 0;

    for (u32 i = 0; i < access->components; i++) {
        if (access->loads) {
            const Integer raw = draw_component(c, format, format.bits);
            give_memory(c, address + i * bytes, bytes, raw);
            whole = set_field(whole, i * bits, bits, loaded_component(raw, format, bits));
        } else {
            const Integer value = draw_component(c, format, bits);
            whole = set_field(whole, i * bits, bits, value);
            expect_memory(c, address + i * bytes, bytes,
                          encoded(decoded(value, float_of_size(bits)), float_of_size(format.bits)));
        }
    }
    (access->loads ? expect_vector : give_vector)(c, RESULT, lane, access->components * bits, whole);
}

static u32 expect_in_format(Check *c, const FormattedAccess *access, DataFormat format)
{
    u32 addresses[LANES];

    choose_slots(c, addresses);
    give_descriptor(c, 0, MEMORY_BYTES);
    EACH_ACTIVE(lane, c) {
        give_vector(c, ADDRESS, lane, 32, addresses[lane]);
        expect_lane(c, lane, addresses[lane], access, format);
    }
    return format.layout | format.number << NUMBER_SHIFT;
}

u32 expect_formatted_floats(Check *c, const FormattedAccess *access)
{
    return expect_in_format(c, access, (DataFormat){words_format[access->components], 32, FLOAT});
}

static void check_in_format(Check *c, const char *name, const FormattedAccess *access, DataFormat format)
{
    const u32 bits = access->components * access->bits;

    begin(c, "gfx942");
    const char *operands[ROLE_COUNT] = {[ROLE_DST] = registers('v', RESULT, bits),
                                        [ROLE_DATA0] = registers('v', RESULT, bits),
                                        [ROLE_VADDR] = registers('v', ADDRESS, 32),
                                        [ROLE_RSRC] = registers('s', DESCRIPTOR, 128),
                                        [ROLE_FORMAT] = number(expect_in_format(c, access, format))};
    if (access->loads && bits % 32)
        c->open_bits[RESULT + bits / 32] = ~(u32)UINT16_MAX;
    run(c, "%s", instruction(opcode_named("TBUFFER_%s_OFFEN", name), operands));
}

void check_formatted_accesses(Check *c)
{
    EACH_ROW(id, c, "(LOAD|STORE)_FORMAT_.*") {
        const char *name = operation(*id)->name;
        const FormattedAccess access = {starts_with(name, "LOAD"), (u32)strlen(strrchr(name, '_') + 1),
                                        strstr(name, "D16") ? 16 : 32};
        check_in_format(c, name, &access, (DataFormat){words_format[access.components], 32, FLOAT});
        if (!access.loads)
            continue;
        check_in_format(c, name, &access, (DataFormat){FOUR_HALVES, 16, FLOAT});
        for (u32 number = UNORM; number <= SINT; number++)
            check_in_format(c, name, &access, (DataFormat){FOUR_BYTES, 8, number});
    }
}
