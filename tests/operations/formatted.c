/* Buffer accesses that convert each component between a data format and the registers. */
#include "tests/operations/accesses.h"

/* gfx9's numbers for the two parts of a format. */
enum { UNORM = 0, SNORM = 1, USCALED = 2, SSCALED = 3, UINT = 4, SINT = 5, FLOAT = 7, NUMBER_SHIFT = 4 };
enum { FOUR_BYTES = 10, FOUR_HALVES = 12 };
/* In a descriptor's last word. */
enum { XYZW = 07654, FORMAT_PLACE = 12, LAYOUT_PLACE = 15 };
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
    give_scalar(c, DESCRIPTOR + 3, 32, XYZW | format.number << FORMAT_PLACE | format.layout << LAYOUT_PLACE);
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
    run(c, "%s", instruction(opcode_named("%sBUFFER_%s_OFFEN", draw(c, 2) ? "T" : "", name), operands));
}

/* Worked by hand from the manuals' rules. The formats' numbers are those that llvm-mc gives to their names. */
static const struct {
    const char *cpu;
    u32 format, selectors, in_memory;
    float loaded[4];
    bool is_stored_back;
} examples[] = {
    {"gfx942", 9, XYZW, 0x400003ff, {1, 0, 0, 1.0F / 3}, true},   /* 2_10_10_10 UNORM */
    {"gfx1030", 50, XYZW, 0xc00ffc00, {0, 1, 0, 1}, true},        /* the same */
    {"gfx1200", 36, XYZW, 0x3ff00000, {0, 0, 1, 0}, true},        /* the same */
    {"gfx1100", 32, XYZW, 0x00000ffe, {2.0F / 3, 1, 0, 0}, true}, /* 10_10_10_2 UNORM */
    {"gfx1100", 30, XYZW, 0x702003e0, {1.5F, 2, 0.5F, 1}},        /* 10_11_11 FLOAT */
    {"gfx1200", 43, XYZW, 0x0081007f, {1, 0, -1, 0}, true},       /* 8_8_8_8 SNORM */
    {"gfx1030", 59, 01047, 0xfe030201, {-2, 1, 0, 1}},            /* 8_8_8_8 SSCALED, as W X 0 1 */
    {"gfx1200", 29, XYZW, 0xc0003c00, {1, -2, 0, 1}, true},       /* 16_16 FLOAT */
};

static u32 last_word_of(const Check *c, u32 example)
{
    const u32 place = target_has(c->target, HAS_GFX10) ? FORMAT_PLACE : LAYOUT_PLACE;
    return examples[example].selectors | examples[example].format << place;
}

static void check_example(Check *c, u32 example, bool loads)
{
    begin(c, examples[example].cpu);
    give_descriptor(c, 0, MEMORY_BYTES);
    give_scalar(c, DESCRIPTOR + 3, 32, last_word_of(c, example));
    GIVE_LANES(c, ADDRESS, 32, lane * 4);
    EACH_ACTIVE(lane, c) {
        (loads ? give_memory : expect_memory)(c, (u32)lane * 4, 4, examples[example].in_memory);
        for (u32 i = 0; i < 4; i++)
            (loads ? expect_vector : give_vector)(c, RESULT + i, lane, 32, encoded(examples[example].loaded[i], T_F32));
    }
    run(c, "%s v[32], s[4:7], 0, 0, 0, 0",
        loads ? "v[24:27] = BUFFER_LOAD_FORMAT_XYZW_OFFEN" : "BUFFER_STORE_FORMAT_XYZW_OFFEN v[24:27],");
}

static void check_unpacked_halves(Check *c)
{
    begin(c, "gfx803");
    give_descriptor(c, 0, MEMORY_BYTES);
    GIVE_LANES(c, ADDRESS, 32, lane * 8);
    for (u32 i = 0; i < 2; i++)
        EXPECT_LANES(c, RESULT + i, 32, memory(c, (u32)lane * 8 + i * 2, 2));
    run(c, "v[24:25] = TBUFFER_LOAD_FORMAT_D16_XY_gfx80_OFFEN v[32], s[4:7], 0, 0, %d, 0, 0",
        FOUR_HALVES | UINT << NUMBER_SHIFT);
}

void check_formatted_accesses(Check *c)
{
    for (u32 i = 0; i < COUNT(examples); i++) {
        check_example(c, i, true);
        if (examples[i].is_stored_back)
            check_example(c, i, false);
    }
    check_unpacked_halves(c);
    begin(c, "gfx1200");
    run_to_error(c, "format that the processor lacks", "v[24] = TBUFFER_LOAD_FORMAT_X_OFFSET s[4:7], 0, 0, 78, 0, 0");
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
