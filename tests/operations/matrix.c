/* Matrix products. The test reads the registers as matrices, by the layouts in AMD's manuals, and multiplies those.
 * Float elements are small integers, so that no order of sums rounds. */
#include "tests/operations/families.h"

#include <stdlib.h>

enum { FACTOR_A = 0, FACTOR_B = 8, SPARSE_INDEX = 16, SUMS = 32, MOST_ELEMENTS = 2048 };

typedef struct {
    const Operation *row;
    bool is_wmma, is_sparse;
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
    if (type == T_FP8 || type == T_BF8)
        return encoded_byte((double)*value, type, c->target);
    return encoded((double)*value, type);
}

static void give_item(Check *c, u32 vgpr, u32 lane, u32 item, u32 bits, Integer value)
{
    const u32 word = vgpr + item * bits / 32, first = item * bits % 32;
    give_vector(c, word, lane, first + bits, set_field(vector(c, word, lane, first), first, bits, value));
}

static u32 items_in_lane(const Product *p, u32 side)
{
    if (p->is_wmma)
        return p->depth;
    return p->size * p->depth * p->blocks / LANES / (p->is_sparse && !side ? 2 : 1);
}

/* Where in `factors` a lane's first item belongs. */
static u32 first_element(const Product *p, u32 lane)
{
    const u32 lines = p->size * p->blocks;
    return lane % lines * p->depth + (p->is_wmma ? 0 : lane / lines * items_in_lane(p, 1));
}

static u32 lane_read_for_b(const Product *p, u32 lane)
{
    const u32 lanes[] = {lane, lane % 32, 32 + lane % 32, (lane + 16) % LANES};
    return lanes[p->b_pattern];
}

/* WMMA wants its factors repeated in each 16 lanes. */
static void draw_dense(Check *c, Product *p, u32 side)
{
    const ValueType type = p->row->sources[side];
    const u32 distinct_lanes = p->is_wmma ? 16 : LANES;

    for (u32 item = 0; item < items_in_lane(p, side); item++) {
        Integer bits[LANES] = {0}, values[LANES] = {0};
        for (u32 lane = 0; lane < distinct_lanes; lane++)
            bits[lane] = draw_element(c, type, p->signs >> side & 1, &values[lane]);
        EACH_IN_WAVE(lane, c)
            give_item(c, side ? FACTOR_B : FACTOR_A, lane, item, type_bits(type), bits[lane % distinct_lanes]);
        for (u32 lane = 0; lane < distinct_lanes; lane++)
            p->factors[side][first_element(p, lane) + item] = values[side ? lane_read_for_b(p, lane) : lane];
    }
}

/* Each two items are two of four elements, and the index register has two bits for the place of each. */
static void draw_sparse(Check *c, Product *p)
{
    const ValueType type = p->row->sources[0];

    EACH_IN_WAVE(lane, c) {
        u32 place = 0;
        for (u32 item = 0; item < items_in_lane(p, 0); item++) {
            place = item % 2 ? place + 1 + draw(c, 3 - place) : draw(c, 3);
            Integer *element = &p->factors[0][first_element(p, lane) + item / 2 * 4 + place];
            give_item(c, FACTOR_A, lane, item, type_bits(type), draw_element(c, type, true, element));
            give_item(c, SPARSE_INDEX, lane, item, 2, place);
        }
    }
}

static Cell cell_of(const Check *c, const Product *p, u32 lane, u32 item)
{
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
    const u32 items = p->size * p->size * p->blocks / c->lanes, bits = type_bits(type), words = words_for(bits);

    EACH_IN_WAVE(lane, c) {
        for (u32 item = 0; item < items; item++) {
            const u32 vgpr = SUMS + item * words;
            Integer sum;
            give_item(c, vgpr, lane, p->half, bits, draw_element(c, type, true, &sum));
            sum += dot_for(p, cell_of(c, p, lane, item));
            expect_vector(c, vgpr, lane, words * 32,
                          set_field(vector(c, vgpr, lane, words * 32), p->half * bits, bits,
                                    type == T_I32 ? sum : encoded((double)sum, type)));
        }
    }
    return items * words * 32;
}

static void choose_product(Check *c, Product *p, const Operation *row, bool has_options)
{
    char *at = strchr(row->name + strlen("V_MFMA_"), 'X');

    *p = (Product){row, starts_with(row->name, "V_WMMA"), starts_with(row->name, "V_SMFMAC"), .blocks = row->blocks,
                   .signs = 3};
    p->size = (u32)strtoul(at + 1, &at, 10);
    p->depth = (u32)strtoul(at + 1, NULL, 10);
    if (p->is_wmma) {
        p->signs = row->result == T_I32 ? draw(c, 4) : 0;
        p->half = has_options && type_bits(row->result) == 16;
    } else if (has_options && !p->is_sparse && row->result != T_F64) {
        p->shares_a = p->blocks > 1;
        p->b_pattern = 1 + draw(c, 3);
    }
}

static u32 factor_bits(const Product *p, u32 side) { return items_in_lane(p, side) * type_bits(p->row->sources[side]); }

static void run_instruction(Check *c, const Product *p, u32 sum_bits)
{
    const bool in_agprs = !p->is_wmma && !p->is_sparse;
    const char *sums = in_agprs ? registers('a', 0, sum_bits) : registers('v', SUMS, sum_bits);
    const char *tying = draw(c, 2) ? "twoaddr" : "threeaddr";
    const Opcode *opcode =
        p->is_wmma ? opcode_named("%s_%s_w%u", p->row->name, tying, c->lanes) : opcode_named("%s_e64", p->row->name);
    const char *operands[ROLE_COUNT] = {[ROLE_DST] = sums,
                                        [ROLE_SRC0] = registers('v', FACTOR_A, factor_bits(p, 0)),
                                        [ROLE_SRC1] = registers('v', FACTOR_B, factor_bits(p, 1)),
                                        [ROLE_SRC2] = sums,
                                        [ROLE_MODS0] = number(MOD_OP_SEL_HI | (p->signs & 1 ? MOD_NEG : 0)),
                                        [ROLE_MODS1] = number(MOD_OP_SEL_HI | (p->signs & 2 ? MOD_NEG : 0)),
                                        [ROLE_MODS2] = number(MOD_OP_SEL_HI | p->half * MOD_OP_SEL),
                                        [ROLE_SPARSE_INDEX] = registers('v', SPARSE_INDEX, 32),
                                        [ROLE_CBSZ] = number(p->shares_a),
                                        [ROLE_ABID] = number(p->shares_a),
                                        [ROLE_BLGP] = number(p->b_pattern)};

    if (in_agprs) {
        add_setup(c, "%s = COPY %s", sums, registers('v', SUMS, sum_bits));
        add_finish(c, "%s = COPY %s", registers('v', SUMS, sum_bits), sums);
    }
    run(c, "%s", instruction(opcode, operands));
}

static void run_intrinsic(Check *c, const Product *p, u32 sum_bits, const char *name)
{
    const char *sum_type = TEXT("s%u", sum_bits), *arguments;

    take_generic(c, "a", TEXT("s%u", factor_bits(p, 0)), FACTOR_A);
    take_generic(c, "b", TEXT("s%u", factor_bits(p, 1)), FACTOR_B);
    take_generic(c, "c", sum_type, SUMS);
    take_generic(c, "index", "s32", SPARSE_INDEX);
    return_generic(c, "r", sum_type, SUMS);
    if (p->is_sparse)
        arguments = ", %a, %b, %c, %index, 0, 0";
    else if (!p->is_wmma)
        arguments = TEXT(", %%a, %%b, %%c, %d, %d, %u", p->shares_a, p->shares_a, p->b_pattern);
    else if (p->row->result == T_I32)
        arguments = TEXT(", %d, %%a, %d, %%b, %%c, 0", p->signs & 1 ? -1 : 0, p->signs & 2 ? -1 : 0);
    else
        arguments = p->row->result == T_F32 ? ", %a, %b, %c" : TEXT(", %%a, %%b, %%c, %d", p->half ? -1 : 0);
    run(c, "%s", intrinsic_call(TEXT("%%r:_(%s)", sum_type), name, arguments));
}

static void check_product(Check *c, const char *cpu, const Operation *row, bool has_options, const char *intrinsic)
{
    Product whole, *p = &whole;

    begin(c, cpu);
    choose_product(c, p, row, has_options);
    give_exec(c, all_lanes(c));
    if (p->is_sparse)
        draw_sparse(c, p);
    else
        draw_dense(c, p, 0);
    draw_dense(c, p, 1);
    const u32 sum_bits = expect_sums(c, p);
    if (intrinsic)
        run_intrinsic(c, p, sum_bits, intrinsic);
    else
        run_instruction(c, p, sum_bits);
}

void check_matrix_row(Check *c, const Operation *row, const char *intrinsic)
{
    static const char *const cpus[] = {"gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1100+wavefrontsize64"};

    for (u32 i = 0; i < COUNT(cpus); i++) {
        if (!target_has(target_named(cpus[i]), row->feature))
            continue;
        check_product(c, cpus[i], row, false, intrinsic);
        check_product(c, cpus[i], row, true, intrinsic);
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
    EACH_ROW(id, c, "V_(MFMA|SMFMAC|WMMA)_.*")
        check_matrix_row(c, operation(*id), NULL);
}
