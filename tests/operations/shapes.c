/* Generic opcodes and intrinsics whose operands are of types of their own: vectors, pointers, conditions, the stack. */
#include "tests/operations/families.h"

static Integer source_as(const Operands *in, u32 i, bool is_signed)
{
    return is_signed ? signed_field(in->sources[i], 0, in->bits) : in->sources[i];
}

static Integer fixed_product(const Operands *in, u32 scale, bool is_signed)
{
    return source_as(in, 0, is_signed) * source_as(in, 1, is_signed) >> scale;
}

static Integer fixed_quotient(const Operands *in, u32 scale, bool is_signed)
{
    const Integer dividend = shifted_left(source_as(in, 0, is_signed), scale),
                  divisor = source_as(in, 1, is_signed) ?: 1;
    return (Integer)floorl((long double)dividend / (long double)divisor);
}

#define SHAPE(sources, result, code, ...) INTEGER(sources ";" result ";" code, 0, __VA_ARGS__)
#define REFERENCES "tests/operations/shapes.def"
#include "tests/operations/reference_table.h"

static void check_shape(Check *c, const Reference *reference)
{
    static const char *const names[] = {"a", "b", "c"};
    char *code = TEXT("%s", reference->rows), *sources = strsep(&code, ";");
    const char *type = strsep(&code, ";"), *result = TEXT("%%r:_(%s)", type), *rest = code;
    Lanewise lanewise = {reference, .result_bits = bits_of_type(type), .elements = 1};

    begin(c, draw(c, 2) ? "gfx942" : "gfx950");
    for (u32 i = 0; sources && *sources && i < COUNT(names); i++) {
        const char *source = strsep(&sources, ",");
        lanewise.sources[i] = source_of(i, T_I32, bits_of_type(source));
        take_generic(c, names[i], source, lanewise.sources[i].vgpr);
    }
    draw_lanes(c, &lanewise);
    expect_results(c, &lanewise, 0);
    return_generic(c, "r", type, RESULT);
    if (skip_prefix(&rest, "amdgcn.")) {
        const char *arguments = strchrnul(rest, ' ');
        run(c, "%s",
            intrinsic_call(result, TEXT("%.*s", (int)(arguments - rest), rest),
                           *arguments ? TEXT(",%s", arguments) : ""));
    } else {
        run(c, "%s = %s", result, code);
    }
}

static void check_pieces(Check *c)
{
    CHECK_RESULT(c, "gfx942", 64, mirrored(LANE_HAS(A, 64), 64, 16),
                 "%%a:_(s64) = COPY v[0:1]\n%%0:_(s16), %%1:_(s16), %%2:_(s16), %%3:_(s16) = G_UNMERGE_VALUES %%a\n"
                 "%%r:_(s64) = G_MERGE_VALUES %%3, %%2, %%1, %%0\nv[24:25] = COPY %%r");

    begin(c, "gfx942");
    take_generic(c, "a", "s16", A);
    return_generic(c, "r", "s32", RESULT);
    EXPECT_LANES(c, RESULT, 16, LANE_HAS(A, 16));
    c->open_bits[RESULT] = ~(u32)UINT16_MAX;
    run(c, "%%r:_(s32) = G_ANYEXT %%a");
}

/* A uniform condition goes to a lane mask and back. */
static void check_condition_copies(Check *c, u32 condition)
{
    begin(c, "gfx942");
    give_scalar(c, A, 32, condition);
    EXPECT_LANES(c, RESULT, 32, condition ? LANE_HAS(A, 32) : LANE_HAS(B, 32));
    expect_scalar(c, RESULT, 32, condition);
    add_setup(c, "%%scc:sgpr(s32) = COPY s[0]\n%%a:vgpr(s32) = COPY v[0]\n%%b:vgpr(s32) = COPY v[8]");
    add_finish(c, "%%r:vgpr(s32) = G_SELECT %%mask, %%a, %%b\nv[24] = COPY %%r\ns[24] = COPY %%back");
    run(c, "%%mask:vcc(s1) = G_AMDGPU_COPY_VCC_SCC %%scc\n%%back:sgpr(s32) = G_AMDGPU_COPY_SCC_VCC %%mask");
}

/* A flat pointer to a segment has its aperture's base above it, and belongs to that segment alone. */
static void check_aperture(Check *c, const char *pointer, const char *segment, const char *other)
{
    begin(c, "gfx942");
    GIVE_LANES(c, A, 32, draw_operand(c, T_I32));
    EXPECT_LANES(c, RESULT, 32, LANE_HAS(A, 32) == UINT32_MAX ? 0 : LANE_HAS(A, 32));
    EXPECT_LANES(c, RESULT + 1, 1, LANE_HAS(A, 32) != UINT32_MAX);
    EXPECT_LANES(c, RESULT + 2, 1, LANE_HAS(A, 32) != UINT32_MAX);
    EXPECT_LANES(c, RESULT + 3, 1, false);
    take_generic(c, "a", pointer, A);
    add_finish(
        c,
        "%%whole:_(s64) = G_PTRTOINT %%flat\n%%low:_(s32), %%high:_(s32) = G_UNMERGE_VALUES %%whole\n"
        "s[48:49] = COPY $src_%s_base\n%%base:_(s32) = COPY s[49]\n%%same:_(s1) = G_ICMP intpred(eq), %%high, %%base",
        segment);
    return_generic(c, "low", "s32", RESULT);
    return_generic(c, "same", "s1", RESULT + 1);
    return_generic(c, "inside", "s1", RESULT + 2);
    return_generic(c, "elsewhere", "s1", RESULT + 3);
    run(c, "%%flat:_(p0) = G_ADDRSPACE_CAST %%a\n%s\n%s",
        intrinsic_call("%inside:_(s1)", TEXT("is.%s", segment), ", %flat"),
        intrinsic_call("%elsewhere:_(s1)", TEXT("is.%s", other), ", %flat"));
}

/* Two objects and two allocations keep values of their own, and a restored stack gives the same place again. */
static void check_stack(Check *c, const char *cpu)
{
    static const char *const places[] = {"first", "second", "third", "fourth"};

    begin(c, cpu);
    c->keys = "stack: [{ id: 0, size: 4, alignment: 4 }, { id: 1, size: 4, alignment: 4 }]\n";
    add_setup(c, "%%size:_(s32) = G_CONSTANT i32 16");
    for (u32 i = 0; i < COUNT(places); i++) {
        take_generic(c, TEXT("in%u", i), "s32", A + i);
        add_finish(c, "G_STORE %%in%u, %%%s", i, places[i]);
    }
    for (u32 i = 0; i < COUNT(places); i++) {
        add_finish(c, "%%out%u:_(s32) = G_LOAD %%%s\nv[%u] = COPY %%out%u", i, places[i], RESULT + i, i);
        EXPECT_LANES(c, RESULT + i, 32, LANE_HAS(A + i, 32));
    }
    add_finish(c, "%%same:_(s1) = G_ICMP intpred(eq), %%freed, %%third");
    return_generic(c, "same", "s1", SECOND_RESULT);
    EXPECT_LANES(c, SECOND_RESULT, 1, true);
    run(c, "%%first:_(p5) = G_FRAME_INDEX %%stack.0\n%%second:_(p5) = G_FRAME_INDEX %%stack.1\n"
           "%%top:_(p5) = G_STACKSAVE\n%%freed:_(p5) = G_DYN_STACKALLOC %%size, 1\nG_STACKRESTORE %%top\n"
           "%%third:_(p5) = G_DYN_STACKALLOC %%size, 1\n%%fourth:_(p5) = G_DYN_STACKALLOC %%size, 1");
}

/* Without flat scratch, the stack pointer counts bytes for the whole wave. */
static void check_wave_address(Check *c, const char *cpu)
{
    CHECK_RESULT(c, cpu, 32, scalar(c, 0, 32) / c->lanes,
                 "%%a:_(p5) = COPY s[0]\n%%r:_(p5) = G_AMDGPU_WAVE_ADDRESS %%a\nv[24] = COPY %%r");
}

void check_generic_shapes(Check *c)
{
    EACH_REFERENCE(reference)
        check_shape(c, reference);
    check_pieces(c);
    check_condition_copies(c, 0);
    check_condition_copies(c, 1);
    check_aperture(c, "p3", "shared", "private");
    check_aperture(c, "p5", "private", "shared");
    check_stack(c, "gfx900");
    check_stack(c, "gfx942");
    check_wave_address(c, "gfx900");
    check_wave_address(c, "gfx1030");
}
