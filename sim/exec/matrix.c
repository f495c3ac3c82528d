/* MFMA, SMFMAC and WMMA. Sums are fused multiply-adds in order of depth; hardware may associate them otherwise. */
#include "sim/exec/wave.h"

enum { MOST_FACTORS = 32 * 64 };

typedef struct {
    u32 lane, element;
} Spot;

static u64 element_bits(const Wave *wave, const u32 *rows, Spot spot, u32 bits)
{
    const u32 word = spot.element * bits / 32, low = wave->file[rows[word] + spot.lane];
    return bits == 64 ? low | (u64)wave->file[rows[word + 1] + spot.lane] << 32 : low >> spot.element * bits % 32 & low_bits(bits);
}

static double element_value(const MatrixProduct *product, u64 bits, ValueType type, bool is_signed)
{
    switch (type) {
    case T_F64:
        return f64_value(bits);
    case T_F32:
    case T_XF32:
        return f32_value((u32)bits & (type == T_XF32 ? 0xffffe000 : ~0U));
    case T_F16:
        return f16_value((u32)bits);
    case T_BF16:
        return bf16_value((u32)bits);
    case T_FP8:
    case T_BF8:
        return fp8_value((u32)bits, product->byte_format | (type == T_BF8 ? K_BF8 : 0));
    default:
        return is_signed ? (double)sign_extend(bits, type_bits(type)) : (double)bits;
    }
}

static bool is_wmma(const MatrixProduct *product) { return product->row->feature == HAS_GFX11; }

static Spot factor_spot(const Operation *row, u32 depth, u32 block, u32 index, u32 k)
{
    const u32 in_one_lane = depth * row->size * row->blocks / 64;
    return (Spot){(k / in_one_lane * row->blocks + block) * row->size + index, k % in_one_lane};
}

static u32 broadcast_lane(u32 lane, u32 pattern)
{
    const u32 lanes[] = {lane, lane % 32, lane % 32 + 32, (lane + 16) % 64};
    return pattern < 4 ? lanes[pattern] : lane % 16 + (pattern % 4) * 16;
}

/* Two of every four elements are present, and two bits of the index register place each. */
static double sparse_factor(const Wave *wave, const MatrixProduct *product, u32 i, u32 k)
{
    const Operation *row = product->row;
    const u32 bits = type_bits(row->sources[0]), index_bits = bits == 8 ? 16 : 8;
    const u32 set = product->cbsz % 4 ? 0 : product->abid % (32 / index_bits);
    double value = 0;

    for (u32 which = 0; which < 2; which++) {
        const Spot spot = factor_spot(row, row->depth / 2U, 0, i, k / 4 * 2 + which);
        if ((wave->file[product->index + spot.lane] >> (set * index_bits + spot.element * 2) & 3) == k % 4)
            value += element_value(product, element_bits(wave, product->a, spot, bits), row->sources[0], true);
    }
    return value;
}

static double factor(const Wave *wave, const MatrixProduct *product, u32 side, u32 block, u32 index, u32 k)
{
    const Operation *row = product->row;
    const ValueType type = row->sources[side];
    const u32 *rows = side ? product->b : product->a, mods = side ? product->b_mods : product->a_mods;

    if (is_wmma(product)) {
        const double value = element_value(product, element_bits(wave, rows, (Spot){index, k}, type_bits(type)), type, mods & MOD_NEG);
        return type_is_float(type) && mods & (k % 2 ? MOD_NEG_HI : MOD_NEG) ? -value : value;
    }
    if (!side && product->is_sparse)
        return sparse_factor(wave, product, index, k);
    if (!side && type != T_F64)
        block = ((block >> product->cbsz % 8 << product->cbsz % 8) + product->abid % (1U << product->cbsz % 8)) % row->blocks;

    Spot spot = factor_spot(row, row->depth, block, index, k);
    spot.lane = side && type != T_F64 ? broadcast_lane(spot.lane, product->blgp % 8) : spot.lane;
    const double value = element_value(product, element_bits(wave, rows, spot, type_bits(type)), type, true);
    return mods & MOD_NEG ? -value : value;
}

static Spot sum_spot(const Wave *wave, const MatrixProduct *product, u32 block, u32 i, u32 j)
{
    const Operation *row = product->row;
    const u32 size = row->size, height = row->result == T_F64 ? 1 : 4, stacked = 64 / size;
    const u32 side_by_side = (64 * height + size * size - 1) / (size * size);

    if (is_wmma(product)) {
        const u32 word = i * 16 / wave->lanes;
        return (Spot){(i * 16 + j) % wave->lanes, type_bits(row->result) == 16 ? word * 2 + !!(product->c_mods & MOD_OP_SEL) : word};
    }
    return (Spot){(block % side_by_side + i / height % stacked * side_by_side) * size + j,
                  block * (size * size / 64) + i / (height * stacked) * height + i % height};
}

static u64 dot_product(const MatrixProduct *product, const double *a, const double *b, double sum)
{
    const Operation *row = product->row;

    for (u32 k = 0; k < row->depth; k++) {
        sum = row->result == T_F64 ? fma(a[k], b[k], sum) : a[k] * b[k] + sum;
        sum = row->result == T_F64 || row->result == T_I32 ? sum : (float)sum;
    }
    if (row->result == T_I32)
        return product->clamps ? sat_i32((i64)sum) : (u32)(i64)sum;
    const Format format = format_of(type_bits(row->result));
    return row->result == T_BF16 ? bf16_bits((float)sum) : isnan(sum) ? default_nan(format) : float_bits(sum, format);
}

static void put_sum(Wave *wave, const MatrixProduct *product, Spot spot, u64 value)
{
    const u32 bits = type_bits(product->row->result), word = spot.element * bits / 32, shift = spot.element * bits % 32;
    const u32 kept = bits == 16 ? wave->file[product->c[word] + spot.lane] & ~(0xffffU << shift) : 0;

    wave->file[product->result[word] + spot.lane] = kept | (u32)value << shift;
    if (bits == 64)
        wave->file[product->result[word + 1] + spot.lane] = (u32)(value >> 32);
}

const Op *run_matrix(Wave *wave, const Op *op)
{
    const MatrixProduct *product = op->data;
    const Operation *row = product->row;
    const size_t depth = row->depth;
    double factors[2][MOST_FACTORS];

    for (u32 block = 0; block < row->blocks; block++) {
        for (u32 at = 0; at < 2U * row->size * row->depth; at++)
            factors[at % 2][at / 2] = factor(wave, product, at % 2, block, at / 2 / row->depth, at / 2 % row->depth);
        for (u32 at = 0; at < (u32)row->size * row->size; at++) {
            const u32 i = at / row->size, j = at % row->size;
            const Spot spot = sum_spot(wave, product, block, i, j);
            double sum = element_value(product, element_bits(wave, product->c, spot, type_bits(row->result)), row->result, true);
            if (row->result != T_I32) {
                sum = product->c_mods & MOD_ABS ? fabs(sum) : sum;
                sum = product->c_mods & MOD_NEG ? -sum : sum;
            }
            put_sum(wave, product, spot, dot_product(product, factors[0] + i * depth, factors[1] + j * depth, sum));
        }
    }
    return op + 1;
}
