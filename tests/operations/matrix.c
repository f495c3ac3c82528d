/* Matrix products. The test reads the registers as matrices, by the layouts in AMD's manuals, and multiplies those.
 * Float elements are small integers, so that no order of sums rounds. */
#include "tests/operations/families.h"

#include <stdlib.h>

enum { FACTOR_A = 0, FACTOR_B = 8, SPARSE_INDEX = 16, SCALES = 17, SUMS = 32, MOST_ELEMENTS = 2048 };

typedef struct {
    const Operation *row;
    bool is_wmma, is_rdna4, is_sparse, picks_formats, is_scaled;
    ValueType types[2];
    u32 formats[2], scale_bytes[2];
    u32 index_set; /* the part of the index register that counts */
    u32 size, depth, blocks;
    u32 signs;                         /* a bit for each integer factor that is signed */
    u32 half;                          /* of each word, that a 16-bit sum is in */
    bool shares_a;                     /* CBSZ 1 and ABID 1: each pair of blocks takes A from its second */
    u32 b_pattern;                     /* BLGP: 1 and 2 repeat a half of the wave, 3 rotates by 16 lanes */
    Integer factors[2][MOST_ELEMENTS]; /* by block, row of A or column of B, and depth */
} Product;

typedef struct {
    u32 block, i, j;
} Cell;

/* An integer may be any of its type. */
static Integer draw_element(Check *c, ValueType type, bool is_signed, Integer *value)
{
    if (!type_is_float(type)) {
        const Integer bits = draw_operand(c, type);
        *value = is_signed ? signed_field(bits, 0, type_bits(type)) : bits;
        return bits;
    }
    *value = (Integer)draw(c, 7) - 3;
    if (type_bits(type) <= 8)
        return encoded_byte((double)*value, type, c->target);
    return encoded((double)*value, type);
}

static void give_item(Check *c, u32 vgpr, u32 lane, u32 item, u32 bits, Integer value)
{
    give_bits(c, vgpr, lane, item * bits, bits, value);
}

static u32 stored_depth(const Product *p, u32 side) { return p->is_sparse && !side ? p->depth / 2 : p->depth; }

/* The lanes that hold elements of their own. RDNA3 wants those repeated, and RDNA4 ignores the rest. */
static u32 distinct_lanes(const Check *c, const Product *p, u32 side)
{
    if (p->is_rdna4)
        return MIN(c->lanes, p->size * stored_depth(p, side) * type_bits(p->types[side]) / 32);
    return p->is_wmma ? 16 : LANES;
}

static u32 items_in_lane(const Check *c, const Product *p, u32 side)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every factor fills some lanes */
    return p->size * stored_depth(p, side) * p->blocks / distinct_lanes(c, p, side);
}

/* Which of its line's stored elements an item is. */
static u32 depth_of(const Check *c, const Product *p, u32 side, u32 lane, u32 item)
{
    const u32 items = items_in_lane(c, p, side), bits = type_bits(p->types[side]), depth = stored_depth(p, side);
    const u32 group = lane / (p->size * p->blocks);

    if (!p->is_rdna4 && !p->is_wmma && items * bits == 256)
        return item / (items / 2) * (depth / 2) + group * (items / 2) + item % (items / 2);
    if (!p->is_rdna4)
        return group * items + item;

    const u32 in_wave32 = lane / 32 * items + item, half = lane / 16 % 2;
    if (bits == 16)
        return in_wave32 / (depth / 4) * (depth / 2) + half * (depth / 4) + in_wave32 % (depth / 4);
    return half * (depth / 2) + in_wave32;
}

static Integer *line_of(Product *p, u32 side, u32 lane)
{
    return &p->factors[side][(size_t)(lane % (p->size * p->blocks)) * p->depth];
}

static u32 lane_read_for_b(const Product *p, u32 lane)
{
    const u32 lanes[] = {lane, lane % 32, 32 + lane % 32, (lane + 16) % LANES};
    return lanes[p->b_pattern];
}

static void draw_dense(Check *c, Product *p, u32 side)
{
    const ValueType type = p->types[side];
    const u32 lanes = distinct_lanes(c, p, side), filled_lanes = p->is_rdna4 ? lanes : c->lanes;

    for (u32 item = 0; item < items_in_lane(c, p, side); item++) {
        Integer bits[LANES] = {0}, values[LANES] = {0};
        for (u32 lane = 0; lane < lanes; lane++)
            bits[lane] = draw_element(c, type, p->signs >> side & 1, &values[lane]);
        for (u32 lane = 0; lane < filled_lanes; lane++)
            give_item(c, side ? FACTOR_B : FACTOR_A, lane, item, type_bits(type), bits[lane % lanes]);
        for (u32 lane = 0; lane < lanes; lane++)
            line_of(p, side, lane)[depth_of(c, p, side, lane, item)] = values[side ? lane_read_for_b(p, lane) : lane];
    }
}

/* Each lane has the scale of 32 depths of one line. */
static void draw_scales(Check *c, Product *p, u32 side)
{
    EACH_IN_WAVE(lane, c) {
        const u32 exponent = draw(c, 4);
        give_item(c, SCALES + side, lane, p->scale_bytes[side], 8, 127 + exponent);
        for (u32 k = 0; k < 32; k++)
            line_of(p, side, lane)[lane / p->size * 32 + k] *= 1 << exponent;
    }
}

/* Each two items are two of four elements, and the index register has two bits for the place of each. */
static void draw_sparse(Check *c, Product *p)
{
    const ValueType type = p->types[0];
    const u32 items = items_in_lane(c, p, 0);

    for (u32 lane = 0; lane < distinct_lanes(c, p, 0); lane++) {
        u32 place = 0;
        for (u32 item = 0; item < items; item++) {
            place = item % 2 ? place + 1 + draw(c, 3 - place) : draw(c, 3);
            Integer *element = &line_of(p, 0, lane)[depth_of(c, p, 0, lane, item) / 2 * 4 + place];
            give_item(c, FACTOR_A, lane, item, type_bits(type), draw_element(c, type, p->signs & 1, element));
            give_item(c, SPARSE_INDEX, lane, p->index_set * items + item, 2, place);
        }
    }
}

static Cell cell_of(const Check *c, const Product *p, u32 lane, u32 item)
{
    if (p->is_rdna4)
        return (Cell){0, lane / 16 % 2 * 8 + lane / 32 * 4 + item, lane % 16};
    if (p->is_wmma)
        return (Cell){0, item * (c->lanes / 16) + lane / 16, lane % 16};
    if (p->row->result == T_F64)
        return p->size == 4 ? (Cell){lane / 4 % 4, lane / 16, lane % 4} : (Cell){0, item * 4 + lane / 16, lane % 16};
    if (p->size == 32)
        return (Cell){item / 16, item / 4 % 4 * 8 + lane / 32 * 4 + item % 4, lane % 32};
    if (p->size == 16)
        return (Cell){item / 4, lane / 16 * 4 + item % 4, lane % 16};
    return (Cell){lane / 4, item, lane % 4};
}

static Integer dot_for(const Product *p, Cell cell)
{
    const Integer *a = &p->factors[0][((cell.block | p->shares_a) * p->size + cell.i) * p->depth];
    const Integer *b = &p->factors[1][(cell.block * p->size + cell.j) * p->depth];
    Integer sum = 0;

    for (u32 k = 0; k < p->depth; k++)
        sum += a[k] * b[k];
    return sum;
}

/* Returns how many bits the sums take in a lane. */
static u32 expect_sums(Check *c, const Product *p)
{
    const ValueType type = p->row->result;
    const u32 items = p->size * p->size * p->blocks / c->lanes, bits = type_bits(type);
    const u32 stride = p->is_rdna4 ? bits : MAX(bits, 32U);

    EACH_IN_WAVE(lane, c) {
        for (u32 item = 0; item < items; item++) {
            const u32 first = item * stride + p->half * bits;
            Integer sum;
            give_bits(c, SUMS, lane, first, bits, draw_element(c, type, true, &sum));
            sum += dot_for(p, cell_of(c, p, lane, item));
            expect_bits(c, SUMS, lane, first, bits, type == T_I32 ? sum : encoded((double)sum, type));
        }
    }
    return items * stride;
}

static void choose_formats(Check *c, Product *p)
{
    static const ValueType formats[] = {T_FP8, T_BF8, T_FP6, T_BF6, T_FP4};

    for (u32 side = 0; side < 2; side++) {
        p->formats[side] = draw(c, COUNT(formats));
        p->types[side] = formats[p->formats[side]];
        p->scale_bytes[side] = draw(c, 4);
    }
}

static void choose_product(Check *c, Product *p, const Operation *row, bool has_options)
{
    char *at = strchr(row->name + strlen("V_MFMA_"), 'X');

    *p = (Product){row,
                   matches("V_S?WMMA.*", row->name),
                   target_has(c->target, HAS_GFX12),
                   matches("V_S(MF|WM)MAC.*", row->name),
                   ends_with(row->name, "F8F6F4"),
                   strstr(row->name, "SCALE"),
                   {row->sources[0], row->sources[1]},
                   .blocks = row->blocks,
                   .signs = 3};
    p->size = (u32)strtoul(at + 1, &at, 10);
    p->depth = (u32)strtoul(at + 1, NULL, 10);
    if (p->is_wmma) {
        p->signs = row->result == T_I32 ? draw(c, 4) : 0;
        p->half = has_options && !p->is_rdna4 && type_bits(row->result) == 16;
    } else if (p->picks_formats) {
        choose_formats(c, p);
    } else if (has_options && !p->is_sparse && row->result != T_F64) {
        p->shares_a = p->blocks > 1;
        p->b_pattern = 1 + draw(c, 3);
    }
    if (has_options && p->is_sparse)
        p->index_set = 16 / items_in_lane(c, p, 0) - 1;
}

static u32 factor_bits(const Check *c, const Product *p, u32 side)
{
    return items_in_lane(c, p, side) * type_bits(p->types[side]);
}

static const Opcode *opcode_of(Check *c, const Product *p)
{
    const char *tying = p->is_sparse || draw(c, 2) ? "twoaddr" : "threeaddr", *name = p->row->name;

    if (p->is_rdna4)
        return opcode_named("%s_w%u_%s", name, c->lanes, tying);
    if (p->is_wmma)
        return opcode_named("%s_%s_w%u", name, tying, c->lanes);
    if (p->picks_formats)
        return opcode_named("%s_f%u_f%u_e64", name, type_bits(p->types[0]), type_bits(p->types[1]));
    return opcode_named("%s_e64", name);
}

static const char *factor_modifiers(const Product *p, u32 side)
{
    if (p->is_scaled)
        return number((p->scale_bytes[side] & 1 ? MOD_OP_SEL : 0) | (p->scale_bytes[side] & 2 ? MOD_OP_SEL_HI : 0));
    return number(MOD_OP_SEL_HI | (p->signs >> side & 1 ? MOD_NEG : 0));
}

static void run_instruction(Check *c, const Product *p, u32 sum_bits)
{
    const bool in_agprs = !p->is_wmma && !p->is_sparse;
    const char *sums = in_agprs ? registers('a', 0, sum_bits) : registers('v', SUMS, sum_bits);
    const char *operands[ROLE_COUNT] = {[ROLE_DST] = sums,
                                        [ROLE_SRC0] = registers('v', FACTOR_A, factor_bits(c, p, 0)),
                                        [ROLE_SRC1] = registers('v', FACTOR_B, factor_bits(c, p, 1)),
                                        [ROLE_SRC2] = sums,
                                        [ROLE_MODS0] = factor_modifiers(p, 0),
                                        [ROLE_MODS1] = factor_modifiers(p, 1),
                                        [ROLE_MODS2] = number(MOD_OP_SEL_HI | p->half * MOD_OP_SEL),
                                        [ROLE_SPARSE_INDEX] = registers('v', SPARSE_INDEX, 32),
                                        [ROLE_INDEX_KEY] = number(p->index_set),
                                        [ROLE_SCALE0] = registers('v', SCALES, 32),
                                        [ROLE_SCALE1] = registers('v', SCALES + 1, 32),
                                        [ROLE_CBSZ] = number(p->picks_formats ? p->formats[0] : p->shares_a),
                                        [ROLE_ABID] = number(p->is_sparse ? p->index_set : p->shares_a),
                                        [ROLE_BLGP] = number(p->picks_formats ? p->formats[1] : p->b_pattern)};

    if (in_agprs) {
        add_setup(c, "%s = COPY %s", sums, registers('v', SUMS, sum_bits));
        add_finish(c, "%s = COPY %s", registers('v', SUMS, sum_bits), sums);
    }
    run(c, "%s", instruction(opcode_of(c, p), operands));
}

static const char *wmma_arguments(const Product *p)
{
    const char *index = p->is_sparse ? ", %index" : "";

    if (p->row->result == T_I32)
        return TEXT(", %d, %%a, %d, %%b, %%c%s, 0", p->signs & 1 ? -1 : 0, p->signs & 2 ? -1 : 0, index);
    if (p->is_sparse || p->row->result == T_F32)
        return TEXT(", %%a, %%b, %%c%s", index);
    return TEXT(", %%a, %%b, %%c, %d", p->half ? -1 : 0);
}

static const char *mfma_arguments(const Product *p)
{
    if (p->is_sparse)
        return TEXT(", %%a, %%b, %%c, %%index, 0, %u", p->index_set);
    if (p->picks_formats)
        return TEXT(", %%a, %%b, %%c, %u, %u, %u, %%%s, %u, %%%s", p->formats[0], p->formats[1], p->scale_bytes[0],
                    p->is_scaled ? "a_scale" : "zero", p->scale_bytes[1], p->is_scaled ? "b_scale" : "zero");
    return TEXT(", %%a, %%b, %%c, %d, %d, %u", p->shares_a, p->shares_a, p->b_pattern);
}

static void run_intrinsic(Check *c, const Product *p, u32 sum_bits, const char *name)
{
    const char *sum_type = TEXT("s%u", sum_bits);

    take_generic(c, "a", TEXT("s%u", factor_bits(c, p, 0)), FACTOR_A);
    take_generic(c, "b", TEXT("s%u", factor_bits(c, p, 1)), FACTOR_B);
    take_generic(c, "c", sum_type, SUMS);
    take_generic(c, "index", "s32", SPARSE_INDEX);
    take_generic(c, "a_scale", "s32", SCALES);
    take_generic(c, "b_scale", "s32", SCALES + 1);
    add_setup(c, "%%zero:_(s32) = G_CONSTANT i32 0");
    return_generic(c, "r", sum_type, SUMS);
    run(c, "%s", intrinsic_call(TEXT("%%r:_(%s)", sum_type), name, p->is_wmma ? wmma_arguments(p) : mfma_arguments(p)));
}

static void check_product(Check *c, const char *cpu, const Operation *row, bool has_options, const char *intrinsic)
{
    Product whole, *p = &whole;

    begin(c, cpu);
    choose_product(c, p, row, has_options);
    /* These intrinsics have no key for the index, and with scales of constant 0, no scaling. */
    if (intrinsic && p->is_rdna4)
        p->index_set = 0;
    if (intrinsic && !has_options)
        p->is_scaled = false;
    give_exec(c, all_lanes(c));
    if (p->is_sparse)
        draw_sparse(c, p);
    else
        draw_dense(c, p, 0);
    draw_dense(c, p, 1);
    for (u32 side = 0; p->is_scaled && side < 2; side++)
        draw_scales(c, p, side);
    const u32 sum_bits = expect_sums(c, p);
    if (intrinsic)
        run_intrinsic(c, p, sum_bits, intrinsic);
    else
        run_instruction(c, p, sum_bits);
}

void check_matrix_row(Check *c, const Operation *row, const char *intrinsic)
{
    static const char *const cpus[] = {
        "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1100+wavefrontsize64", "gfx1200", "gfx1200+wavefrontsize64"};
    const u32 rounds = row->traits & PICKS_FORMATS ? 12 : 2;

    for (u32 i = 0; i < COUNT(cpus); i++) {
        if (!target_has(target_named(cpus[i]), row->feature))
            continue;
        for (u32 round = 0; round < rounds; round++)
            check_product(c, cpus[i], row, round % 2, intrinsic);
    }
}

/* An inline constant stands for every element of the sums. */
static void check_constant_sums(Check *c)
{
    begin(c, "gfx90a");
    give_exec(c, all_lanes(c));
    GIVE_LANES(c, FACTOR_A, 32, encoded(lane, T_F32));
    for (u32 i = 0; i < 4; i++)
        EXPECT_LANES(c, SUMS + i, 32, encoded((double)(((lane & ~3U) + i) * lane + 1), T_F32));
    run(c, "v[32:35] = V_MFMA_F32_4X4X1F32_vgprcd_e64 v[0], v[0], %s, 0, 0, 0", number(encoded(1, T_F32)));
}

void check_matrices(Check *c)
{
    check_constant_sums(c);
    EACH_ROW(id, c, "V_(MFMA|SMFMAC|WMMA|SWMMAC)_.*")
        check_matrix_row(c, operation(*id), NULL);
}
