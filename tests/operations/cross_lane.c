/* Instructions in which a lane sees others, and the intrinsics that must agree with them. From AMD's pseudo-code. */
#include "tests/operations/families.h"

enum { NO_LANE = -1, ROW_LANES = 16 };

/* What a check is run as. An intrinsic has A, B and RESULT as %a, %b and %old, and s[0] and s[1] as %s0 and %s1. */
typedef enum { AS_INSTRUCTION, AS_INTRINSIC } Spelling;

static void run_as(Check *c, Spelling spelling, const char *code, const char *intrinsic, const char *arguments)
{
    if (spelling == AS_INSTRUCTION) {
        run(c, "%s", code);
        return;
    }
    take_generic(c, "a", "s32", A);
    take_generic(c, "b", "s32", B);
    take_generic(c, "old", "s32", RESULT);
    add_setup(c, "%%s0:_(s32) = COPY s[0]\n%%s1:_(s32) = COPY s[1]");
    return_generic(c, "r", "s32", RESULT);
    run(c, "%s", intrinsic_call("%r:_(s32)", intrinsic, arguments));
}

/* A's value in that lane, or `otherwise` where it is off or there is none. */
static Integer fetched(const Check *c, Integer lane, u32 bits, Integer otherwise)
{
    return lane != NO_LANE && is_active(c, lane) ? vector(c, A, (u64)lane, bits) : otherwise;
}

static u32 first_active(const Check *c) { return (u32)zeros_below(c->before.exec, c->lanes, 0); }

static void check_single_lanes(Check *c, const char *cpu)
{
    begin(c, cpu);
    give_exec(c, c->before.exec << draw(c, 8));
    expect_scalar(c, RESULT, 32, vector(c, A, first_active(c), 32));
    EXPECT_LANES(c, RESULT, 32, vector(c, A, first_active(c), 32));
    run_as(c, AS_INSTRUCTION, "s[24] = V_READFIRSTLANE_B32 v[0]\nv[24] = COPY s[24]", NULL, NULL);

    begin(c, cpu);
    const u32 chosen = (u32)scalar(c, 1, 32) % c->lanes, other = draw(c, c->lanes);
    expect_scalar(c, RESULT, 64, joined(vector(c, A, chosen, 32), vector(c, B, other, 32), 32));
    expect_vector(c, RESULT, chosen, 32, scalar(c, 0, 32));
    expect_vector(c, RESULT + 1, other, 32, scalar(c, 2, 32));
    run(c,
        "s[24] = V_READLANE_B32 v[0], s[1]\ns[25] = SI_RESTORE_S32_FROM_VGPR v[8], %u\n"
        "v[24] = V_WRITELANE_B32 s[0], s[1], v[24]\nv[25] = SI_SPILL_S32_TO_VGPR s[2], %u, v[25]",
        other, other);

    begin(c, cpu);
    give_exec(c, c->before.exec << draw(c, 8));
    EXPECT_LANES(c, RESULT, 32, vector(c, A, first_active(c), 32));
    run_as(c, AS_INTRINSIC, NULL, "readfirstlane", ", %a");

    begin(c, cpu);
    give_exec(c, c->before.exec | 1ULL << other);
    give_scalar(c, 1, 32, other);
    EXPECT_LANES(c, RESULT, 32, vector(c, A, other, 32));
    run_as(c, AS_INTRINSIC, NULL, "readlane", ", %a, %s1");

    begin(c, cpu);
    give_scalar(c, 1, 32, other);
    EXPECT_LANES(c, RESULT, 32, lane == other ? scalar(c, 0, 32) : LANE_HAS(A, 32));
    run_as(c, AS_INTRINSIC, NULL, "writelane", ", %s0, %s1, %a");

    begin(c, cpu);
    EXPECT_LANES(c, RESULT, 32, scalar(c, 0, 32));
    EACH_ACTIVE(lane, c)
        give_vector(c, A, lane, 32, scalar(c, 0, 32));
    run(c, "%%a:vgpr(s32) = COPY v[0]\n%%r:sgpr(s32) = G_AMDGPU_READANYLANE %%a\nv[24] = COPY %%r");
}

typedef enum {
    QUAD_PERMUTE = 0x000,
    ROW_LEFT = 0x100,
    ROW_RIGHT = 0x110,
    ROW_ROTATE = 0x120,
    WAVE_LEFT = 0x130,
    WAVE_ROTATE_LEFT = 0x134,
    WAVE_RIGHT = 0x138,
    WAVE_ROTATE_RIGHT = 0x13c,
    MIRROR = 0x140,
    HALF_MIRROR = 0x141,
    BROADCAST_15 = 0x142,
    BROADCAST_31 = 0x143,
    ROW_SHARE = 0x150,
    ROW_XOR = 0x160,
} Pattern;

static Integer within(Integer lane, Integer first, Integer count)
{
    return lane >= first && lane < first + count ? lane : NO_LANE;
}

static Integer dpp_lane(Pattern pattern, Integer amount, Integer lane)
{
    const Integer row = lane / ROW_LANES * ROW_LANES;

    switch (pattern) {
    case QUAD_PERMUTE:
        return lane / 4 * 4 + field(amount, lane % 4 * 2, 2);
    case ROW_LEFT:
        return within(lane + amount, row, ROW_LANES);
    case ROW_RIGHT:
        return within(lane - amount, row, ROW_LANES);
    case ROW_ROTATE:
        return row + (lane + ROW_LANES - amount) % ROW_LANES;
    case WAVE_LEFT:
        return within(lane + 1, 0, LANES);
    case WAVE_ROTATE_LEFT:
        return (lane + 1) % LANES;
    case WAVE_RIGHT:
        return within(lane - 1, 0, LANES);
    case WAVE_ROTATE_RIGHT:
        return (lane + LANES - 1) % LANES;
    case MIRROR:
        return row + ROW_LANES - 1 - lane % ROW_LANES;
    case HALF_MIRROR:
        return lane / 8 * 8 + 7 - lane % 8;
    case BROADCAST_15:
        return within(row - 1, 0, LANES);
    case BROADCAST_31:
        return lane > 31 ? 31 : NO_LANE;
    case ROW_SHARE:
        return row + amount;
    default:
        return row + (lane % ROW_LANES ^ amount);
    }
}

typedef enum { DPP_MOVE, DPP_MOVE_64, DPP_SUBTRACT, DPP_UPDATE, DPP_MOV_INTRINSIC, DPP_USES } DppUse;

static void check_dpp(Check *c, Pattern pattern, u32 most_amount, DppUse use)
{
    const u32 amount = most_amount ? 1 + draw(c, most_amount) : 0, bits = use == DPP_MOVE_64 ? 64 : 32;
    const u32 rows = draw(c, 16) | 1U << draw(c, 2), banks = draw(c, 16) | 1U << draw(c, 4),
              zeroes_unbound = draw(c, 2);
    const char *controls = TEXT("%u, %u, %u, %u", pattern + amount, rows, banks, zeroes_unbound);

    begin(c, pattern >= ROW_SHARE ? "gfx1100" : "gfx942");
    EACH_ACTIVE(lane, c) {
        const Integer moved = fetched(c, dpp_lane(pattern, amount, lane), bits, zeroes_unbound ? 0 : -1);
        if (use == DPP_MOV_INTRINSIC)
            expect_vector(c, RESULT, lane, bits, LANE_HAS(A, bits));
        if (moved >= 0 && rows >> lane / ROW_LANES & 1 && banks >> lane / 4 % 4 & 1)
            expect_vector(c, RESULT, lane, bits, use == DPP_SUBTRACT ? moved - LANE_HAS(B, 32) : moved);
    }
    if (use == DPP_MOVE)
        run(c, "v[24] = V_MOV_B32_dpp v[24], v[0], %s", controls);
    else if (use == DPP_MOVE_64)
        run(c, "v[24:25] = V_MOV_B64_DPP_PSEUDO v[24:25], v[0:1], %s", controls);
    else if (use == DPP_SUBTRACT)
        run(c, "v[24] = V_SUB_U32_dpp v[24], v[0], v[8], %s", controls);
    else if (use == DPP_UPDATE)
        run_as(c, AS_INTRINSIC, NULL, "update.dpp", TEXT(", %%old, %%a, %s", controls));
    else
        run_as(c, AS_INTRINSIC, NULL, "mov.dpp", TEXT(", %%a, %s", controls));
}

static void check_dpp_patterns(Check *c)
{
    static const struct {
        Pattern pattern;
        u32 most_amount;
    } patterns[] = {{QUAD_PERMUTE, 255}, {ROW_LEFT, 15}, {ROW_RIGHT, 15},     {ROW_ROTATE, 15}, {WAVE_LEFT},
                    {WAVE_ROTATE_LEFT},  {WAVE_RIGHT},   {WAVE_ROTATE_RIGHT}, {MIRROR},         {HALF_MIRROR},
                    {BROADCAST_15},      {BROADCAST_31}, {ROW_SHARE, 15},     {ROW_XOR, 15}};

    for (u32 i = 0; i < COUNT(patterns); i++)
        for (DppUse use = 0; use < DPP_USES; use++)
            check_dpp(c, patterns[i].pattern, patterns[i].most_amount, use);
}

static void check_permlanes(Check *c, Spelling spelling)
{
    const u32 selectors = draw(c, 1 << 24);

    begin(c, "gfx1100");
    EXPECT_LANES(c, RESULT, 32, fetched(c, lane / 8 * 8 + field(selectors, lane % 8 * 3, 3), 32, 0));
    run_as(c, spelling, TEXT("v[24] = V_MOV_B32_dpp8 v[24], v[0], %u, 0", selectors), "mov.dpp8",
           TEXT(", %%a, %u", selectors));

    for (u32 crosses = 0; crosses < 2; crosses++) {
        const u32 zeroes_unbound = draw(c, 2);
        begin(c, "gfx1100+wavefrontsize64");
        EXPECT_LANES(
            c, RESULT, 32,
            fetched(c, (lane / ROW_LANES ^ crosses) * ROW_LANES + field(scalar(c, 0, 64), lane % ROW_LANES * 4, 4), 32,
                    zeroes_unbound ? 0 : LANE_HAS(RESULT, 32)));
        run_as(c, spelling,
               TEXT("v[24] = V_PERMLANE%s16_B32_e64 0, v[0], %u, s[0], 0, s[1], v[24], 0", crosses ? "X" : "",
                    zeroes_unbound * MOD_OP_SEL),
               crosses ? "permlanex16" : "permlane16", TEXT(", %%old, %%a, %%s0, %%s1, 0, %d", -(int)zeroes_unbound));

        begin(c, "gfx1200+wavefrontsize64");
        EXPECT_LANES(c, RESULT, 32,
                     fetched(c, (lane / ROW_LANES ^ crosses) * ROW_LANES + LANE_HAS(B, 4), 32,
                             zeroes_unbound ? 0 : LANE_HAS(RESULT, 32)));
        run_as(c, spelling,
               TEXT("v[24] = V_PERMLANE%s16_VAR_B32_e64 0, v[0], %u, v[8], v[24], 0", crosses ? "X" : "",
                    zeroes_unbound * MOD_OP_SEL),
               crosses ? "permlanex16.var" : "permlane16.var", TEXT(", %%old, %%a, %%b, 0, %d", -(int)zeroes_unbound));
    }

    begin(c, "gfx1100+wavefrontsize64");
    if (spelling == AS_INTRINSIC)
        give_exec(c, all_lanes(c));
    EXPECT_LANES(c, RESULT, 32, vector(c, A, (lane + 32) % LANES, 32));
    run_as(c, spelling, "v[24] = V_PERMLANE64_B32 v[0]", "permlane64", ", %a");
}

static void check_swap(Check *c, Spelling spelling, u32 distance)
{
    begin(c, "gfx950");
    give_exec(c, all_lanes(c));
    EACH_IN_WAVE(lane, c) {
        if (lane / distance % 2)
            continue;
        expect_vector(c, B, lane, 32, vector(c, A, lane + distance, 32));
        expect_vector(c, A, lane + distance, 32, LANE_HAS(B, 32));
    }
    if (spelling == AS_INSTRUCTION) {
        run(c, "v[0], v[8] = V_PERMLANE%u_SWAP_B32_e32 v[0], v[8]", distance);
        return;
    }
    take_generic(c, "a", "s32", A);
    take_generic(c, "b", "s32", B);
    return_generic(c, "r", "s32", A);
    return_generic(c, "s", "s32", B);
    run(c, "%s", intrinsic_call("%r:_(s32), %s:_(s32)", TEXT("permlane%u.swap", distance), ", %a, %b, 0, 0"));
}

/* B has the addresses. On gfx10 and gfx11, each 32 lanes keep to themselves. */
static Integer addressed(const Check *c, u64 lane, u32 offset)
{
    const u32 span = matches("gfx1[01].*", c->cpu) ? 32 : c->lanes;
    return lane / span * span + (LANE_HAS(B, 32) + offset) / 4 % span;
}

static void check_permutes(Check *c, Spelling spelling, const char *cpu)
{
    const u32 offset = spelling == AS_INSTRUCTION ? draw(c, 1024) * 4 : 0;
    Integer received[LANES] = {0};

    begin(c, cpu);
    EXPECT_LANES(c, RESULT, 32, fetched(c, addressed(c, lane, offset), 32, 0));
    run_as(c, spelling, TEXT("v[24] = DS_BPERMUTE_B32 v[8], v[0], %u", offset), "ds.bpermute", ", %b, %a");

    /* A generic value has nothing in the lanes that are off. */
    begin(c, draw(c, 2) ? "gfx1200" : "gfx1200+wavefrontsize64");
    if (spelling != AS_INSTRUCTION)
        give_exec(c, all_lanes(c));
    EXPECT_LANES(c, RESULT, 32, vector(c, A, (u64)addressed(c, lane, offset), 32));
    run_as(c, spelling, TEXT("v[24] = DS_BPERMUTE_FI_B32 v[8], v[0], %u", offset), "ds.bpermute.fi.b32", ", %b, %a");

    begin(c, cpu);
    EACH_ACTIVE(lane, c)
        received[addressed(c, lane, offset)] = LANE_HAS(A, 32);
    EXPECT_LANES(c, RESULT, 32, received[lane]);
    run_as(c, spelling, TEXT("v[24] = DS_PERMUTE_B32 v[8], v[0], %u", offset), "ds.permute", ", %b, %a");
}

enum { SWIZZLE_BITS = 0, SWIZZLE_QUADS = 0x8000, SWIZZLE_ROTATE = 0xc000, SWIZZLE_FFT = 0xe000 };

/* Within 32 lanes. */
static Integer swizzled(u32 mode, u32 settings, Integer lane)
{
    const Integer mask = field(settings, 0, 5), middle_bits = field(settings, 5, 5);

    if (mode == SWIZZLE_BITS)
        return ((lane & mask) | middle_bits) ^ field(settings, 10, 5);
    if (mode == SWIZZLE_QUADS)
        return dpp_lane(QUAD_PERMUTE, settings, lane);
    if (mode == SWIZZLE_FFT)
        return mirrored(lane, 5, 1) >> ones_in(mask, 5) | (lane & mask);
    return (lane & mask) | field((lane + (field(settings, 10, 1) ? -middle_bits : middle_bits)) & ~mask, 0, 5);
}

static void check_swizzles(Check *c, Spelling spelling)
{
    static const u32 modes[][2] = {{SWIZZLE_BITS, 15}, {SWIZZLE_QUADS, 8}, {SWIZZLE_ROTATE, 11}, {SWIZZLE_FFT, 5}};

    for (u32 i = 0; i < COUNT(modes); i++) {
        const u32 mode = modes[i][0], settings = draw(c, 1U << modes[i][1]);
        begin(c, "gfx942");
        EXPECT_LANES(c, RESULT, 32, fetched(c, lane / 32 * 32 + swizzled(mode, settings, lane % 32), 32, 0));
        run_as(c, spelling, TEXT("v[24] = DS_SWIZZLE_B32 v[0], %u, 0", mode | settings), "ds.swizzle",
               TEXT(", %%a, %u", mode | settings));
    }
}

static void check_counter(Check *c, Spelling spelling, bool consumes)
{
    const u32 base = draw(c, 256) * 4, offset = spelling == AS_INSTRUCTION ? 8 : 0;

    begin(c, "gfx942");
    c->memory_kind = IN_LDS;
    c->before.m0 = c->expected.m0 = base;
    const Integer old = memory(c, base + offset, 4), count = ones_in(c->before.exec, LANES);
    EXPECT_LANES(c, RESULT, 32, old);
    expect_memory(c, base + offset, 4, consumes ? old - count : old + count);
    add_setup(c, "%%counter:_(p3) = G_CONSTANT i32 %u", base);
    run_as(c, spelling, TEXT("v[24] = DS_%s %u, 0", consumes ? "CONSUME" : "APPEND", offset),
           consumes ? "ds.consume" : "ds.append", ", %counter, 0");
}

static void check_whole_wave(Check *c, const char *cpu)
{
    begin(c, cpu);
    EACH_IN_WAVE(lane, c)
        expect_vector(c, RESULT, lane, 32, is_active(c, lane) ? LANE_HAS(A, 32) : scalar(c, 0, 32));
    run(c, "v[24] = V_SET_INACTIVE_B32 0, v[0], 0, s[0], undef m[12]");

    for (u32 in_quads = 0; in_quads < 2; in_quads++) {
        const char *mode = in_quads ? "WQM" : "WWM";
        begin(c, cpu);
        give_exec(c, c->before.exec & draw_bits(c) & (u64)regrouped(c->before.vcc, LANES, 1, 4));
        expect_scalar(c, MASK_OUT, c->lanes, c->before.exec);
        expect_scalar(c, RESULT, c->lanes, in_quads ? regrouped(c->before.exec, LANES, 4, 4) : -1);
        run(c, "m[14] = ENTER_STRICT_%s -1\nm[24] = COPY m[exec]\nm[exec] = EXIT_STRICT_%s m[14]", mode, mode);
    }

    /* The neighbour's value is s[0] where that lane is off. */
    begin(c, cpu);
    EXPECT_LANES(c, RESULT, 32, fetched(c, lane ^ 1, 32, scalar(c, 0, 32)));
    take_generic(c, "a", "s32", A);
    add_setup(c, "%%idle:_(s32) = COPY s[0]");
    return_generic(c, "r", "s32", RESULT);
    run(c, "%s\n%s\n%s", intrinsic_call("%all:_(s32)", "set.inactive", ", %a, %idle"),
        intrinsic_call("%moved:_(s32)", "update.dpp", ", %all, %all, 177, 15, 15, 0"),
        intrinsic_call("%r:_(s32)", "strict.wwm", ", %moved"));
}

void check_cross_lane(Check *c)
{
    static const char *const cpus[] = {"gfx942", "gfx1100", "gfx1100+wavefrontsize64"};

    for (u32 i = 0; i < COUNT(cpus); i++) {
        check_single_lanes(c, cpus[i]);
        check_whole_wave(c, cpus[i]);
        check_dpp_patterns(c);
        for (Spelling spelling = AS_INSTRUCTION; spelling <= AS_INTRINSIC; spelling++) {
            check_permlanes(c, spelling);
            check_swap(c, spelling, 16);
            check_swap(c, spelling, 32);
            check_permutes(c, spelling, cpus[i]);
            check_swizzles(c, spelling);
            check_counter(c, spelling, false);
            check_counter(c, spelling, true);
        }
    }
}
