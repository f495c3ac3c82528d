/* Vector memory and LDS rows, in each way of addressing. What a row does is read from its name. */
#include "tests/operations/accesses.h"

typedef enum { BY_POINTER, BY_BASE, BY_LDS_POINTER, BY_STACK_OBJECT, BY_OFFSET, BY_INDEX, BY_LDS_ADDRESS } Addressing;

static const struct {
    const char *prefix, *suffix;
    Addressing addressing;
    MemoryKind memory_kind;
} modes[] = {
    {"GLOBAL_", "", BY_POINTER},
    {"GLOBAL_", "_SADDR", BY_BASE},
    {"FLAT_", "", BY_POINTER},
    {"FLAT_", "", BY_LDS_POINTER, IN_LDS},
    {"BUFFER_", "_OFFEN", BY_OFFSET},
    {"BUFFER_", "_IDXEN", BY_INDEX},
    {"BUFFER_", "_VBUFFER_OFFEN", BY_OFFSET},
    {"", "_gfx9", BY_LDS_ADDRESS, IN_LDS},
    {"SCRATCH_", "_SVS", BY_STACK_OBJECT, IN_SCRATCH},
};

/* The first that matches counts. */
static const struct {
    const char *names;
    u32 bytes;
} sizes[] = {
    {".*(BYTE|_[UIB]8).*", 1}, {".*PK_ADD.*", 4}, {".*(SHORT|_[UIB]16).*", 2}, {".*(X2|_.64)", 8}, {".*(X3|_B96)", 12},
    {".*(X4|_B128)", 16},      {".*", 4}};

typedef struct {
    const Opcode *opcode;
    u32 bytes;
    u32 addresses[LANES];
    const char *operands[ROLE_COUNT];
} Access;

static u32 bytes_of(const char *name)
{
    u32 i = 0;

    while (!matches(sizes[i].names, name))
        i++;
    return sizes[i].bytes;
}

static void give_addresses(Check *c, Access *access, Addressing addressing)
{
    const u32 offset = draw(c, 2) * 16, scalar_offset = 16;
    const bool has_scalar_offset = addressing == BY_OFFSET || addressing == BY_INDEX;
    const u32 bits = addressing == BY_POINTER || addressing == BY_LDS_POINTER ? 64 : 32;

    choose_slots(c, access->addresses);
    EACH_IN_WAVE(lane, c) {
        const u32 start = access->addresses[lane];
        const Integer vaddr[] = {[BY_POINTER] = c->buffer + start,
                                 [BY_BASE] = start,
                                 [BY_LDS_POINTER] = start,
                                 [BY_STACK_OBJECT] = 0,
                                 [BY_OFFSET] = start,
                                 [BY_INDEX] = start / SLOT_BYTES,
                                 [BY_LDS_ADDRESS] = start};
        give_vector(c, ADDRESS, lane, 64, vaddr[addressing]);
        access->addresses[lane] += offset + (has_scalar_offset ? scalar_offset : 0);
    }
    if (addressing == BY_LDS_POINTER) {
        add_setup(c, "s[48:49] = COPY $src_shared_base\nv[%d] = COPY s[49]", ADDRESS + 1);
        c->open_bits[ADDRESS + 1] = UINT32_MAX;
    }
    give_descriptor(c, addressing == BY_INDEX ? SLOT_BYTES : 0, addressing == BY_INDEX ? LANES : MEMORY_BYTES);
    give_scalar(c, SCALAR_OFFSET, 32, scalar_offset);
    access->operands[ROLE_VADDR] = registers('v', ADDRESS, bits);
    access->operands[ROLE_SADDR] = addressing == BY_STACK_OBJECT ? "%stack.0" : registers('s', DESCRIPTOR, 64);
    access->operands[ROLE_RSRC] = registers('s', DESCRIPTOR, 128);
    access->operands[ROLE_SOFFSET] = registers('s', SCALAR_OFFSET, 32);
    access->operands[ROLE_OFFSET0] = number(offset);
}

static void give_lane_addresses(Check *c, Access *access)
{
    const u32 base = draw(c, 256) * 4, offset = draw(c, 256) * 4;

    c->before.m0 = c->expected.m0 = (u32)set_field(c->before.m0, 0, 16, base);
    access->operands[ROLE_OFFSET0] = number(offset);
    EACH_IN_WAVE(lane, c)
        access->addresses[lane] = (c->memory_kind == IN_LDS ? base : 0) + offset + lane * 4;
}

/* With ECC, the other half is cleared. */
static void expect_half_load(Check *c, const Access *access, bool is_signed, u32 first_bit)
{
    expect_load(c, access->addresses, access->bytes, is_signed, 16);
    EACH_ACTIVE(lane, c) {
        const Integer kept = c->target.sram_ecc ? 0 : vector(c, RESULT, lane, 32);
        expect_vector(c, RESULT, lane, 32, set_field(kept, first_bit, 16, c->expected.vgprs[RESULT][lane]));
    }
}

/* A buffer's atomic returns in its data. */
static void expect_machine_atomic(Check *c, Access *access)
{
    const Opcode *opcode = access->opcode;
    const char *name = opcode->row->name;
    const u32 bits = access->bytes * 8;
    const bool returns = opcode->results, returns_in_data = returns && opcode->segment == SEGMENT_BUFFER;
    const u32 data_bits = opcode->operands[opcode->place[ROLE_DATA0]].class.bits;
    Lanewise lanewise = lanewise_for_atomic(name, bits, strstr(name, "_PK_") ? 2 : 1);

    expect_atomic(c, &lanewise, access->addresses, returns && !returns_in_data);
    pair_data(c, bits);
    access->operands[ROLE_DATA0] = registers('v', PAIRED_DATA, data_bits);
    if (!returns_in_data)
        return;
    access->operands[ROLE_DST] = access->operands[ROLE_DATA0];
    EACH_ACTIVE(lane, c)
        expect_vector(c, PAIRED_DATA, lane, bits, vector(c, A, lane, bits));
    for (u32 word = bits / 32; word < data_bits / 32; word++)
        c->open_bits[PAIRED_DATA + word] = UINT32_MAX;
}

static void expect_one_address(Check *c, Access *access)
{
    const char *name = access->opcode->row->name;
    const bool is_signed = matches(".*_(SBYTE|SSHORT|I8|I16).*", name), loads = matches("LOAD.*|DS_READ.*", name);
    const u32 first_bit = ends_with(name, "_D16_HI") ? 16 : 0;

    if (loads && strstr(name, "_D16"))
        expect_half_load(c, access, is_signed, first_bit);
    else if (loads)
        expect_load(c, access->addresses, access->bytes, is_signed, round_up(access->bytes * 8, 32));
    else if (matches("STORE.*|DS_WRITE.*", name))
        expect_store(c, access->addresses, access->bytes, B, first_bit);
    else
        expect_machine_atomic(c, access);
}

/* Each offset counts elements, or 64 of them. */
static void expect_two_addresses(Check *c, Access *access)
{
    enum { OFFSETS = 8 };
    const char *name = access->opcode->row->name;
    const bool is_strided = strstr(name, "ST64");
    const u32 bytes = access->bytes, first = draw(c, OFFSETS);
    const u32 offsets[] = {first, (first + 1 + draw(c, OFFSETS - 1)) % OFFSETS}, data[] = {B, C};

    choose_slots(c, access->addresses);
    access->operands[ROLE_DST] = registers('v', RESULT, bytes * 16);
    for (u32 i = 0; i < 2; i++) {
        access->operands[ROLE_OFFSET0 + i] = number(offsets[i]);
        EACH_ACTIVE(lane, c) {
            const u32 start = is_strided ? access->addresses[lane] / SLOT_BYTES * bytes : access->addresses[lane];
            const u32 address = start + offsets[i] * bytes * (is_strided ? 64 : 1);
            give_vector(c, ADDRESS, lane, 32, start);
            if (access->opcode->results)
                expect_vector(c, RESULT + i * bytes / 4, lane, bytes * 8, memory(c, address, bytes));
            if (!strstr(name, "READ"))
                expect_memory(c, address, bytes, vector(c, data[i], lane, bytes * 8));
        }
    }
}

static void check_access(Check *c, const char *cpu, const Opcode *opcode, u32 mode)
{
    const char *name = opcode->row->name;
    Access access = {opcode, bytes_of(name)};

    begin(c, cpu);
    c->memory_kind = modes[mode].memory_kind;
    access.operands[ROLE_DST] = access.operands[ROLE_DST_IN] = registers('v', RESULT, access.bytes * 8);
    access.operands[ROLE_DATA0] = registers('v', B, access.bytes * 8);
    access.operands[ROLE_DATA1] = registers('v', C, access.bytes * 8);
    give_addresses(c, &access, modes[mode].addressing);
    if (strstr(name, "ADDTID"))
        give_lane_addresses(c, &access);
    if (matches("DS_(READ|WRITE|WRXCHG)2.*", name))
        expect_two_addresses(c, &access);
    else
        expect_one_address(c, &access);
    run(c, "%s", instruction(opcode, access.operands));
}

static const Opcode *returning_opcode(const char *name, u32 mode)
{
    const char *type = strrchr(name, '_');

    if (modes[mode].addressing == BY_LDS_ADDRESS)
        return opcode_named("%.*s_RTN%s%s", (int)(type - name), name, type, modes[mode].suffix);
    return opcode_named("%s%s%s_RTN", modes[mode].prefix, name, modes[mode].suffix);
}

static void check_row(Check *c, const Operation *row, u32 mode)
{
    static const char *const cpus[] = {"gfx942", "gfx1100", "gfx1200"};
    const Opcode *opcode = opcode_named("%s%s%s", modes[mode].prefix, row->name, modes[mode].suffix);
    const bool is_atomic = !matches("(LOAD|STORE|DS_READ|DS_WRITE).*", row->name);

    if (!opcode || (is_atomic && modes[mode].memory_kind == IN_SCRATCH))
        return;
    /* Without a base, the address would be the offset alone. */
    if (strstr(row->name, "ADDTID") && modes[mode].addressing == BY_POINTER)
        return;
    for (u32 i = 0; i < COUNT(cpus); i++) {
        check_access(c, cpus[i], opcode, mode);
        if (is_atomic)
            check_access(c, cpus[i], returning_opcode(row->name, mode), mode);
    }
}

/* A file may give a negative offset as the field's bits alone. */
static void check_negative_offset(Check *c, const char *cpu, u32 back, u32 field_bits)
{
    for (u32 is_cut = 0; is_cut < 2; is_cut++) {
        begin(c, cpu);
        give_descriptor(c, 0, 0);
        GIVE_LANES(c, ADDRESS, 32, back + draw(c, 512) * 4);
        EXPECT_LANES(c, RESULT, 32, memory(c, (u32)LANE_HAS(ADDRESS, 32) - back, 4));
        run(c, "v[24] = GLOBAL_LOAD_DWORD_SADDR s[4:5], v[32], %d, 0", (int)(is_cut << field_bits) - (int)back);
    }
}

/* M0 has a bit for each of 32 words. */
static void check_block(Check *c, bool loads)
{
    enum { WORDS = 32 };

    begin(c, "gfx1200");
    give_descriptor(c, 0, 0);
    GIVE_LANES(c, A, 32, lane * WORDS * 4);
    EACH_ACTIVE(lane, c) {
        EACH_BIT(word, c->before.m0) {
            const u32 address = (u32)(lane * WORDS + word) * 4, vgpr = RESULT + (u32)word;
            if (loads)
                expect_vector(c, vgpr, lane, 32, memory(c, address, 4));
            else
                expect_memory(c, address, 4, LANE_HAS(vgpr, 32));
        }
    }
    run(c, "%s",
        loads ? "v[24:55] = GLOBAL_LOAD_BLOCK_SADDR s[4:5], v[0], 0, 0"
              : "GLOBAL_STORE_BLOCK_SADDR v[0], v[24:55], s[4:5], 0, 0");
}

/* No page is missing, so the word after the data is not written. */
static void check_status(Check *c)
{
    begin(c, "gfx1100");
    give_descriptor(c, 0, MEMORY_BYTES);
    GIVE_LANES(c, ADDRESS, 32, lane * 8);
    EXPECT_LANES(c, RESULT, 64, memory(c, (u32)lane * 8, 8));
    run(c, "v[24:26] = BUFFER_LOAD_DWORDX2_TFE_OFFEN v[32], s[4:7], 0, 0, 0, 0");
}

/* Past a buffer's end, a load gives 0 and a store does nothing. */
static void check_bounds(Check *c)
{
    const u32 end = (1 + draw(c, LANES - 2)) * 4;

    begin(c, "gfx90a");
    give_descriptor(c, 0, end);
    GIVE_LANES(c, ADDRESS, 32, lane * 4);
    EXPECT_LANES(c, RESULT, 32, lane * 4 < end ? memory(c, (u32)lane * 4, 4) : 0);
    EACH_ACTIVE(lane, c)
        if (lane * 4 < end)
            expect_memory(c, (u32)lane * 4, 4, LANE_HAS(B, 32));
    run(c, "v[24] = BUFFER_LOAD_DWORD_OFFEN v[32], s[4:7], 0, 0, 0, 0\n"
           "BUFFER_STORE_DWORD_OFFEN v[8], v[32], s[4:7], 0, 0, 0, 0");
}

/* As scratch is laid out: the lane's number is the index, and the words of 16 lanes lie side by side. */
static void check_swizzling(Check *c)
{
    enum { STRIDE = 32, GROUP = 16, SWIZZLES = 1 << 15, ADDS_LANE = 1 << 23, GROUPS_OF_16 = 1 << 21 };

    for (u32 crosses = 0; crosses < 2; crosses++) {
        begin(c, "gfx90a");
        give_descriptor(c, STRIDE | SWIZZLES, MEMORY_BYTES);
        give_scalar(c, DESCRIPTOR + 3, 32, ADDS_LANE | GROUPS_OF_16);
        GIVE_LANES(c, ADDRESS, 32, draw(c, STRIDE / 4) * 4);
        EXPECT_LANES(
            c, RESULT, 32,
            memory(c, (u32)(lane / GROUP * GROUP * STRIDE + LANE_HAS(ADDRESS, 32) * GROUP + lane % GROUP * 4), 4));
        if (crosses)
            run_to_error(c, "leaves its element", "v[24:25] = BUFFER_LOAD_DWORDX2_OFFEN v[32], s[4:7], 0, 0, 0, 1");
        else
            run(c, "v[24] = BUFFER_LOAD_DWORD_OFFEN v[32], s[4:7], 0, 0, 0, 1");
    }
}

/* Lanes that meet at one address take turns in their order. */
static void check_contention(Check *c)
{
    begin(c, "gfx90a");
    give_descriptor(c, 0, 0);
    GIVE_LANES(c, ADDRESS, 32, 0);
    Integer sum = memory(c, 0, 4);
    EACH_ACTIVE(lane, c) {
        expect_vector(c, RESULT, lane, 32, sum);
        sum += LANE_HAS(B, 32);
    }
    expect_memory(c, 0, 4, sum);
    run(c, "v[24] = GLOBAL_ATOMIC_ADD_SADDR_RTN v[32], v[8], s[4:5], 0, 1");
}

void check_memory_rows(Check *c)
{
    check_negative_offset(c, "gfx90a", 100, 13);
    check_negative_offset(c, "gfx1010", 100, 12);
    check_negative_offset(c, "gfx1200", 5000000, 24);
    check_block(c, true);
    check_block(c, false);
    check_status(c);
    check_bounds(c);
    check_swizzling(c);
    check_contention(c);
    for (OperationId id = 0; id < OP_UNKNOWN; id++) {
        const Operation *row = operation(id);
        if ((row->family != FAMILY_VMEM && row->family != FAMILY_DS) || matches(".*(FORMAT|_TR_|BLOCK).*", row->name))
            continue;
        for (u32 mode = 0; mode < COUNT(modes); mode++)
            check_row(c, row, mode);
    }
}
