/* Generic loads, stores, atomics and block moves in each address space, and those through a buffer descriptor. */
#include "tests/operations/accesses.h"

static const struct {
    const char *pointer;
    MemoryKind memory_kind;
} spaces[] = {{"p0", IN_BUFFER}, {"p1", IN_BUFFER}, {"p3", IN_LDS}, {"p5", IN_SCRATCH}};

/* %p points to each lane's slot. */
static void begin_in_space(Check *c, u32 space, u32 *addresses)
{
    begin(c, draw(c, 2) ? "gfx942" : "gfx1100");
    c->memory_kind = spaces[space].memory_kind;
    choose_slots(c, addresses);
    EACH_IN_WAVE(lane, c)
        give_vector(c, ADDRESS, lane, 64, addresses[lane] + (c->memory_kind == IN_BUFFER ? c->buffer : 0));
    if (c->memory_kind == IN_SCRATCH)
        add_setup(c, "%%p:_(p5) = G_FRAME_INDEX %%stack.0");
    else
        take_generic(c, "p", spaces[space].pointer, ADDRESS);
}

static void check_loads_and_stores(Check *c, u32 space)
{
    static const struct {
        const char *opcode, *type, *in_memory;
    } accesses[] = {
        {"G_LOAD", "s8", "s8"},
        {"G_LOAD", "s32", "s32"},
        {"G_LOAD", "<3 x s32>", "<3 x s32>"},
        {"G_ZEXTLOAD", "s32", "s8"},
        {"G_ZEXTLOAD", "s64", "s16"},
        {"G_SEXTLOAD", "s32", "s8"},
        {"G_SEXTLOAD", "s64", "s32"},
        {"G_STORE", "s32", "s8"},
        {"G_STORE", "s64", "s64"},
        {"G_STORE", "<3 x s16>", "<3 x s16>"},
    };
    u32 addresses[LANES];

    for (u32 i = 0; i < COUNT(accesses); i++) {
        const char *opcode = accesses[i].opcode, *type = accesses[i].type;
        const u32 bytes = bits_of_type(accesses[i].in_memory) / 8;
        begin_in_space(c, space, addresses);
        if (equals(opcode, "G_STORE")) {
            take_generic(c, "b", type, B);
            expect_store(c, addresses, bytes, B, 0);
            run(c, "G_STORE %%b, %%p :: (store (%s))", accesses[i].in_memory);
        } else {
            return_generic(c, "r", type, RESULT);
            expect_load(c, addresses, bytes, equals(opcode, "G_SEXTLOAD"), bits_of_type(type));
            run(c, "%%r:_(%s) = %s %%p :: (load (%s))", type, opcode, accesses[i].in_memory);
        }
    }
}

static void check_atomic(Check *c, u32 space, const char *name, const char *type)
{
    const u32 bits = bits_of_type(type);
    const bool tells_success = strstr(name, "SUCCESS");
    const char *data = strstr(name, "CMPXCHG") ? "%b, %c" : "%b";
    Lanewise lanewise = lanewise_for_atomic(name, bits, *type == '<' ? 2 : 1);
    u32 addresses[LANES];

    begin_in_space(c, space, addresses);
    expect_atomic(c, &lanewise, addresses, true);
    take_generic(c, "b", type, B);
    take_generic(c, "c", type, C);
    return_generic(c, "r", type, RESULT);
    if (starts_with(name, "G_AMDGPU")) {
        add_setup(c, "%%both:_(<2 x %s>) = G_BUILD_VECTOR %%b, %%c", type);
        data = "%both";
    }
    if (tells_success) {
        return_generic(c, "s", "s1", SECOND_RESULT);
        EACH_ACTIVE(lane, c)
            expect_vector(c, SECOND_RESULT, lane, 1, lanewise.seconds[lane]);
    }
    run(c, "%%r:_(%s)%s = %s %%p, %s", type, tells_success ? ", %s:_(s1)" : "", name, data);
}

static void check_atomics(Check *c, u32 space)
{
    EACH_ROW(id, c, "G_ATOMICRMW_.*|G_(AMDGPU_)?ATOMIC_CMPXCHG.*") {
        const char *name = operation(*id)->name;
        check_atomic(c, space, name, "s16");
        check_atomic(c, space, name, "s32");
        check_atomic(c, space, name, "s64");
        if (matches(".*_F(ADD|SUB)", name))
            check_atomic(c, space, name, "<2 x s16>");
        else if (!strstr(name, "_F"))
            check_atomic(c, space, name, "s8");
    }
}

/* Within each lane's slot, by a length of its own. Only G_MEMMOVE's blocks overlap. */
static void check_block_move(Check *c, u32 space, const char *name)
{
    const u32 longest = SLOT_BYTES / 2, gap = equals(name, "G_MEMMOVE") ? 3 : longest;
    const bool fills = equals(name, "G_MEMSET"), moves_up = draw(c, 2);
    u32 addresses[LANES];

    begin_in_space(c, space, addresses);
    EACH_ACTIVE(lane, c) {
        const u32 length = draw(c, longest + 1);
        const u32 to = addresses[lane] + (moves_up ? gap : 0), from = addresses[lane] + (moves_up ? 0 : gap);
        give_vector(c, C, lane, 32, length);
        for (u32 i = 0; i < length; i++)
            expect_memory(c, to + i, 1, fills ? vector(c, B, lane, 8) : memory(c, from + i, 1));
    }
    take_generic(c, "byte", "s8", B);
    take_generic(c, "length", "s32", C);
    const u32 bits = bits_of_type(spaces[space].pointer);
    add_setup(c, "%%gap:_(s%u) = G_CONSTANT i%u %u\n%%q:_(%s) = G_PTR_ADD %%p, %%gap", bits, bits, gap,
              spaces[space].pointer);
    const char *source = moves_up ? "%p" : "%q";
    run(c, "%s %s, %s, %%length%s", name, moves_up ? "%q" : "%p", fills ? "%byte" : source,
        ends_with(name, "INLINE") ? "" : ", 0");
}

void begin_in_buffer(Check *c, bool is_indexed, u32 *addresses)
{
    enum { VECTOR_OFFSET = 8, SCALAR_PART = 16 };

    begin(c, "gfx942");
    choose_slots(c, addresses);
    give_descriptor(c, is_indexed ? SLOT_BYTES : 0, is_indexed ? LANES : MEMORY_BYTES);
    EACH_IN_WAVE(lane, c) {
        give_vector(c, ADDRESS, lane, 32, is_indexed ? VECTOR_OFFSET : addresses[lane] + VECTOR_OFFSET);
        give_vector(c, ADDRESS + 1, lane, 32, is_indexed ? addresses[lane] / SLOT_BYTES : 0);
        addresses[lane] += VECTOR_OFFSET + SCALAR_PART;
    }
    add_setup(c, "%%descriptor:_(<4 x s32>) = COPY %s\n%%scalar:_(s32) = G_CONSTANT i32 %d",
              registers('s', DESCRIPTOR, 128), SCALAR_PART);
    take_generic(c, "offset", "s32", ADDRESS);
    take_generic(c, "index", "s32", ADDRESS + 1);
}

BufferOperands expect_buffer_access(Check *c, const char *name, const u32 *addresses)
{
    const bool is_atomic = strstr(name, "ATOMIC_"), stores = strstr(name, "STORE");
    const char *type = draw(c, 2) || ends_with(name, "_U32") ? "s32" : "s64";
    u32 bytes = bits_of_type(type) / 8;

    if (matches(".*(BYTE|SHORT)", name)) {
        type = "s32";
        bytes = strstr(name, "BYTE") ? 1 : 2;
    }
    if (is_atomic) {
        Lanewise lanewise = lanewise_for_atomic(name, bytes * 8, 1);
        expect_atomic(c, &lanewise, addresses, true);
    } else if (stores) {
        expect_store(c, addresses, bytes, B, 0);
    } else {
        expect_load(c, addresses, bytes, matches(".*_S(BYTE|SHORT)", name), bits_of_type(type));
    }
    take_generic(c, "b", type, B);
    take_generic(c, "c", type, C);
    if (stores)
        return (BufferOperands){"", "%b, "};
    return_generic(c, "r", type, RESULT);
    const char *data = strstr(name, "CMPSWAP") ? "%b, %c, " : "%b, ";
    return (BufferOperands){TEXT("%%r:_(%s)", type), is_atomic ? data : ""};
}

static void check_buffer_access(Check *c, const char *name, bool is_indexed)
{
    enum { IMMEDIATE = 8 };
    u32 addresses[LANES];

    begin_in_buffer(c, is_indexed, addresses);
    EACH_IN_WAVE(lane, c)
        addresses[lane] += IMMEDIATE;
    const BufferOperands operands = expect_buffer_access(c, name, addresses);
    run(c, "%s%s%s %s%%descriptor, %%index, %%offset, %%scalar, %d, 0, %d", operands.result,
        *operands.result ? " = " : "", name, operands.data, IMMEDIATE, is_indexed ? -1 : 0);
}

static void check_load_into_half(Check *c, const char *name)
{
    const u32 bytes = ends_with(name, "8") ? 1 : 2, first = strstr(name, "_HI") ? 16 : 0;

    begin(c, "gfx1200");
    GIVE_LANES(c, A, 64, c->buffer + lane * 2);
    EXPECT_LANES(c, RESULT, 32, LANE_HAS(B, 32));
    EACH_ACTIVE(lane, c) {
        const Integer loaded = memory(c, (u32)lane * 2, bytes);
        expect_bits(c, RESULT, lane, first, 16, ends_with(name, "I8") ? signed_field(loaded, 0, 8) : loaded);
    }
    take_generic(c, "p", "p1", A);
    take_generic(c, "old", "<2 x s16>", B);
    return_generic(c, "r", "<2 x s16>", RESULT);
    run(c, "%%r:_(<2 x s16>) = %s %%p, %%old", name);
}

static void check_load_with_status(Check *c, const char *name)
{
    const u32 narrow = strstr(name, "BYTE") ? 1 : 2, bytes = strstr(name, "LOAD_TFE") ? 4 : narrow;
    u32 addresses[LANES];

    begin_in_buffer(c, false, addresses);
    expect_load(c, addresses, bytes, strstr(name, "LOAD_S"), 32);
    EXPECT_LANES(c, RESULT + 1, 32, 0);
    return_generic(c, "r", "<2 x s32>", RESULT);
    run(c, "%%r:_(<2 x s32>) = %s %%descriptor, %%index, %%offset, %%scalar, 0, 0, 0", name);
}

static void check_formatted_access(Check *c, const char *name)
{
    const FormattedAccess access = {strstr(name, "LOAD"), 2, strstr(name, "D16") ? 16 : 32};
    const char *type = TEXT("<%d x s%u>", ends_with(name, "TFE") ? 3 : 2, access.bits);

    begin(c, "gfx942");
    const u32 format = expect_formatted_floats(c, &access);
    if (ends_with(name, "TFE"))
        EXPECT_LANES(c, RESULT + 2, 32, 0);
    add_setup(c, "%%descriptor:_(<4 x s32>) = COPY s[4:7]\n%%zero:_(s32) = G_CONSTANT i32 0");
    take_generic(c, "offset", "s32", ADDRESS);
    (access.loads ? return_generic : take_generic)(c, "data", type, RESULT);
    run(c, "%s %%descriptor, %%zero, %%offset, %%zero, 0, %s0, 0",
        access.loads ? TEXT("%%data:_(%s) = %s", type, name) : TEXT("%s %%data,", name),
        strstr(name, "TBUFFER") ? TEXT("%u, ", format) : "");
}

void check_scalar_buffer_load(Check *c, const char *code)
{
    const u32 offset = draw(c, 512) * 4;

    begin(c, "gfx942");
    give_descriptor(c, 0, MEMORY_BYTES);
    add_setup(c, "%%descriptor:_(<4 x s32>) = COPY %s\n%%offset:_(s32) = G_CONSTANT i32 %u",
              registers('s', DESCRIPTOR, 128), offset);
    return_generic(c, "r", "<4 x s32>", RESULT);
    EXPECT_LANES(c, RESULT, 128, memory(c, offset, 16));
    run(c, "%s", code);
}

static void check_narrow_scalar_load(Check *c, const char *name)
{
    const u32 bytes = strstr(name, "BYTE") ? 1 : 2, offset = draw(c, 512) * bytes;

    begin(c, "gfx1200");
    give_descriptor(c, 0, offset + bytes);
    add_setup(c, "%%descriptor:_(<4 x s32>) = COPY s[4:7]\n%%offset:_(s32) = G_CONSTANT i32 %u", offset);
    return_generic(c, "r", "s32", RESULT);
    const Integer value = memory(c, offset, bytes);
    EXPECT_LANES(c, RESULT, 32, strstr(name, "LOAD_S") ? signed_field(value, 0, bytes * 8) : value);
    run(c, "%%r:_(s32) = %s %%descriptor, %%offset, 0", name);
}

static void check_atomic_intrinsics(Check *c)
{
    enum { GLOBAL = 1 };
    static const struct {
        const char *name, *like;
    } intrinsics[] = {
        {"atomic.cond.sub.u32", "G_ATOMICRMW_USUB_COND"}, {"global.atomic.csub", "G_ATOMICRMW_USUB_SAT"},
        {"global.atomic.fmin.num", "G_ATOMICRMW_FMIN"},   {"global.atomic.fmax.num", "G_ATOMICRMW_FMAX"},
        {"flat.atomic.fmin.num", "G_ATOMICRMW_FMIN"},     {"flat.atomic.fmax.num", "G_ATOMICRMW_FMAX"},
    };
    u32 addresses[LANES];

    for (u32 i = 0; i < COUNT(intrinsics); i++) {
        Lanewise lanewise = lanewise_for_atomic(intrinsics[i].like, 32, 1);
        begin_in_space(c, GLOBAL, addresses);
        expect_atomic(c, &lanewise, addresses, true);
        take_generic(c, "b", "s32", B);
        return_generic(c, "r", "s32", RESULT);
        run(c, "%s", intrinsic_call("%r:_(s32)", intrinsics[i].name, ", %p, %b"));
    }
}

void check_generic_memory(Check *c)
{
    for (u32 space = 0; space < COUNT(spaces); space++) {
        check_loads_and_stores(c, space);
        check_atomics(c, space);
        EACH_ROW(id, c, "G_MEM(CPY.*|MOVE|SET)")
            check_block_move(c, space, operation(*id)->name);
    }
    EACH_ROW(id, c, "G_AMDGPU_LOAD_D16_.*")
        check_load_into_half(c, operation(*id)->name);
    EACH_ROW(id, c, "G_AMDGPU_T?BUFFER_.*_FORMAT.*")
        check_formatted_access(c, operation(*id)->name);
    EACH_ROW(id, c, "G_AMDGPU_BUFFER_LOAD(_[US].*)?_TFE")
        check_load_with_status(c, operation(*id)->name);
    EACH_ROW(id, c, "G_AMDGPU_BUFFER_(ATOMIC_.*|(LOAD|STORE)(_[US]?(BYTE|SHORT))?)")
        for (u32 round = 0; round < 4; round++)
            check_buffer_access(c, operation(*id)->name, round % 2);
    EACH_ROW(id, c, "G_AMDGPU_S_BUFFER_LOAD_.*")
        for (u32 round = 0; round < 4; round++)
            check_narrow_scalar_load(c, operation(*id)->name);
    check_atomic_intrinsics(c);
    check_scalar_buffer_load(c, "%r:_(<4 x s32>) = G_AMDGPU_S_BUFFER_LOAD %descriptor, %offset, 0");
}
