/* Loads whose data goes to LDS, as instructions and as intrinsics. The buffer starts as a copy of LDS and gets LDS back
 * at the end, so the machine's memory stands for both. */
#include "tests/operations/accesses.h"

enum { SHARED_OFFSET = 8, SCALAR_PART = 16, SOURCE_STRIDE = 32 };

typedef struct {
    const char *name;
    u32 bytes;
    bool is_signed;
} Size;

static const Size sizes[] = {{"UBYTE", 1}, {"SBYTE", 1, true}, {"USHORT", 2},  {"SSHORT", 2, true},
                             {"DWORD", 4}, {"DWORDX3", 12},    {"DWORDX4", 16}};

/* Each lane's offset is in v[32], its pointer in v[34:35] and its index in v[36]. They lead to the same data. Lanes
 * from `inside` on get zeros. The start in LDS is in M0 and s[3]. */
static void begin_load(Check *c, Size size, u32 scalar_offset, u32 inside)
{
    const u32 start = draw(c, 256) * 4, stride = size.bytes > 4 ? 16 : 4;

    begin(c, size.bytes > 4 || draw(c, 2) ? "gfx950" : "gfx90a");
    c->memory_kind = IN_LDS;
    c->before.m0 = c->expected.m0 = (u32)set_field(c->before.m0, 0, 18, start);
    give_scalar(c, SCALAR_OFFSET, 32, scalar_offset);
    give_scalar(c, SCALAR_OFFSET + 1, 32, start);
    give_descriptor(c, 0, inside * SOURCE_STRIDE);
    EACH_IN_WAVE(lane, c) {
        const u32 index = (lane * 5 + 3) % LANES, from = index * SOURCE_STRIDE;
        give_vector(c, ADDRESS, lane, 32, from);
        give_vector(c, ADDRESS + 2, lane, 64, c->buffer + from);
        give_vector(c, ADDRESS + 4, lane, 32, index);
        if (!is_active(c, lane))
            continue;
        const Integer data = index < inside ? memory(c, from + scalar_offset + SHARED_OFFSET, size.bytes) : 0;
        expect_memory(c, start + SHARED_OFFSET + lane * stride, round_up(size.bytes, 4),
                      size.is_signed ? signed_field(data, 0, size.bytes * 8) : data);
    }
}

static void check_instructions(Check *c, Size size)
{
    begin_load(c, size, 0, LANES);
    run(c, "GLOBAL_LOAD_LDS_%s v[34:35], %d, 0", size.name, SHARED_OFFSET);
    begin_load(c, size, 0, LANES);
    run(c, "GLOBAL_LOAD_LDS_%s_SADDR s[4:5], v[32], %d, 0", size.name, SHARED_OFFSET);
    begin_load(c, size, SCALAR_PART, LANES / 2);
    run(c, "BUFFER_LOAD_%s_LDS_OFFEN v[32], s[4:7], s[2], %d, 0, 0", size.name, SHARED_OFFSET);
    begin_load(c, size, SCALAR_PART, LANES / 2);
    give_descriptor(c, SOURCE_STRIDE, LANES / 2);
    run(c, "BUFFER_LOAD_%s_LDS_IDXEN v[36], s[4:7], s[2], %d, 0, 0", size.name, SHARED_OFFSET);
}

/* The word of each lane's stack object that it has just stored. */
static void check_scratch(Check *c)
{
    const u32 start = draw(c, 256) * 4;

    begin(c, "gfx942");
    c->memory_kind = IN_LDS;
    c->keys = "stack: [{ id: 0, size: 16, alignment: 16 }]\n";
    c->before.m0 = c->expected.m0 = (u32)set_field(c->before.m0, 0, 16, start);
    add_setup(c, "SCRATCH_STORE_DWORD_SADDR v[8], %%stack.0, %d, 0", SHARED_OFFSET);
    EACH_ACTIVE(lane, c)
        expect_memory(c, start + SHARED_OFFSET + (u32)lane * 4, 4, LANE_HAS(B, 32));
    run(c, "SCRATCH_LOAD_LDS_DWORD_SADDR %%stack.0, %d, 0", SHARED_OFFSET);
}

static void check_intrinsic(Check *c, Size size, const char *name)
{
    const bool is_buffer = strstr(name, "buffer"), is_indexed = starts_with(name, "struct");

    begin_load(c, size, is_buffer ? SCALAR_PART : 0, is_buffer ? LANES / 2 : LANES);
    if (is_indexed)
        give_descriptor(c, SOURCE_STRIDE, LANES / 2);
    add_setup(c, "%%descriptor:_(<4 x s32>) = COPY s[4:7]\n%%scalar:_(s32) = COPY s[2]\n%%lds:_(p3) = COPY s[3]\n"
                 "%%zero:_(s32) = G_CONSTANT i32 0");
    take_generic(c, "offset", "s32", ADDRESS);
    take_generic(c, "pointer", "p1", ADDRESS + 2);
    take_generic(c, "index", "s32", ADDRESS + 4);
    const char *offsets = TEXT("%s, %%scalar, ", is_indexed ? "%index, %zero" : "%offset");
    run(c, "%s",
        intrinsic_call("", name,
                       TEXT(", %s, %%lds, %u, %s%d, 0", is_buffer ? "%descriptor" : "%pointer", size.bytes,
                            is_buffer ? offsets : "", SHARED_OFFSET)));
}

void check_loads_to_lds(Check *c)
{
    static const char *const intrinsics[] = {"global.load.lds", "load.to.lds", "raw.buffer.load.lds",
                                             "struct.ptr.buffer.load.lds"};

    check_scratch(c);
    for (const Size *size = sizes; size < sizes + COUNT(sizes); size++) {
        check_instructions(c, *size);
        if (size->is_signed)
            continue;
        for (u32 i = 0; i < COUNT(intrinsics); i++)
            check_intrinsic(c, *size, intrinsics[i]);
    }
}
