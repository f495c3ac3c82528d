/* MFMA, SMFMAC, WMMA and SWMMAC. Sums are fused multiply-adds in order of depth; hardware may associate them otherwise.
 */
#include "sim/exec/handlers.h"
#include "sim/step/lane_math.h"

enum { MOST_FACTORS = 32 * 64, MOST_SUMS = 32 * 32 };

/* An element of 6 bits may go on in the next word. */
static u32 bits_at(const Wave *wave, const u32 *rows, PackedSpot spot, u32 bits)
{
    u32 word = wave->file[rows[spot.word] + spot.lane] >> spot.shift;

    if (spot.shift + bits > 32)
        word |= wave->file[rows[spot.word + 1] + spot.lane] << (32 - spot.shift);
    return word & (u32)low_bits(bits);
}

static void gather(const Wave *wave, const u32 *rows, const PackedSpot *spots, size_t count, ValueType type,
                   bool is_signed, double *values)
{
    const u32 bits = type_bits(type), *file = wave->file;

    if (type == T_F32 || type == T_XF32) {
        const u32 kept = type == T_XF32 ? 0xffffe000 : ~0U;
        for (size_t i = 0; i < count; i++)
            values[i] = f32_value(file[rows[spots[i].word] + spots[i].lane] & kept);
    } else if (type == T_F64) {
        for (size_t i = 0; i < count; i++)
            values[i] = f64_value(file[rows[spots[i].word] + spots[i].lane] |
                                  (u64)file[rows[spots[i].word + 1] + spots[i].lane] << 32);
    } else if (type == T_F16 || type == T_BF16) {
        for (size_t i = 0; i < count; i++) {
            const u32 half = bits_at(wave, rows, spots[i], bits);
            values[i] = type == T_F16 ? f16_value(half) : bf16_value(half);
        }
    } else if (type_is_float(type)) {
        const NarrowFormat format = narrow_format(type, wave->program->function->target);
        for (size_t i = 0; i < count; i++)
            values[i] = narrow_value(bits_at(wave, rows, spots[i], bits), format);
    } else {
        for (size_t i = 0; i < count; i++) {
            const u32 integer = bits_at(wave, rows, spots[i], bits);
            values[i] = is_signed ? (double)sign_extend(integer, bits) : integer;
        }
    }
}

/* `spots` and `values` start at a depth that is a multiple of four, and the first two depths hold the stored elements.
 */
static void spread_sparse(const Wave *wave, const MatrixProduct *product, const PackedSpot *spots, double *values)
{
    const size_t size = product->row->size;

    for (size_t i = 0; i < size; i++) {
        double spread[4] = {0};
        for (size_t which = 0; which < 2; which++)
            spread[bits_at(wave, product->steering, spots[(2 + which) * size + i], 2)] += values[which * size + i];
        for (size_t k = 0; k < COUNT(spread); k++)
            values[k * size + i] = spread[k];
    }
}

/* Each 32 depths of a row of A, or of a column of B, have a lane's scale. */
static void scale_factors(const Wave *wave, const MatrixProduct *product, u32 side, double *values)
{
    enum { DEPTHS_PER_SCALE = 32 };
    const u32 size = product->row->size;

    for (u32 at = 0; at < size * product->row->depth; at++) {
        const u32 lane = at / size / DEPTHS_PER_SCALE * size + at % size;
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): every factor was gathered */
        values[at] *= scale_value(wave->file[product->steering[side] + lane]);
    }
}

static void gather_factors(const Wave *wave, const MatrixProduct *product, u32 side, const PackedSpot *spots,
                           double *values)
{
    const Operation *row = product->row;
    const ValueType type = product->types[side];
    const u32 mods = side ? product->b_mods : product->a_mods, size = row->size, count = size * row->depth;

    gather(wave, side ? product->b : product->a, spots, count, type, !is_wmma(product) || mods & MOD_NEG, values);
    if (type_is_float(type) && mods & (MOD_NEG | MOD_NEG_HI))
        for (u32 at = 0; at < count; at++)
            values[at] = mods & (is_wmma(product) && at / size % 2 ? MOD_NEG_HI : MOD_NEG) ? -values[at] : values[at];
    if (!side && row->traits & SPARSE)
        for (u32 at = 0; at < count; at += 4 * size)
            spread_sparse(wave, product, spots + at, values + at);
    if (product->is_scaled)
        scale_factors(wave, product, side, values);
}

static void accumulate(const Operation *row, const double *a, const double *b, double *restrict sums)
{
    const size_t size = row->size;

    for (size_t at = 0; at < size * row->depth; at++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): every factor was gathered */
        const double factor = a[at], *others = b + at / size * size;
        double *restrict line = sums + at % size * size;
        if (row->result == T_F64)
            for (size_t j = 0; j < size; j++)
                line[j] = fma(factor, others[j], line[j]);
        else if (row->result == T_I32)
            for (size_t j = 0; j < size; j++)
                line[j] += factor * others[j];
        else
            for (size_t j = 0; j < size; j++)
                line[j] = (float)(factor * others[j] + line[j]);
    }
}

static u64 sum_bits(const MatrixProduct *product, double sum)
{
    switch (product->row->result) {
    case T_I32:
        return product->clamps ? sat_i32((i64)sum) : (u32)(i64)sum;
    case T_BF16:
        return bf16_bits((float)sum);
    case T_F16:
        return isnan(sum) ? default_nan(format_of(16)) : float_bits(sum, format_of(16));
    case T_F64:
        return isnan(sum) ? default_nan(format_of(64)) : float_bits(sum, format_of(64));
    default:
        return isnan(sum) ? default_nan(format_of(32)) : float_bits(sum, format_of(32));
    }
}

static void scatter(Wave *wave, const MatrixProduct *product, const PackedSpot *spots, size_t count, const double *sums)
{
    const u32 bits = type_bits(product->row->result);

    for (size_t i = 0; i < count; i++) {
        const PackedSpot spot = spots[i];
        const u64 value = sum_bits(product, sums[i]);
        /* Where a word holds two sums, its low one has been written by now. */
        const u32 *others = product->layout == LAYOUT_RDNA4 && spot.shift ? product->result : product->c;
        const u32 kept = bits == 16 ? wave->file[others[spot.word] + spot.lane] & ~(0xffffU << spot.shift) : 0;
        wave->file[product->result[spot.word] + spot.lane] = kept | (u32)value << spot.shift;
        if (bits == 64)
            wave->file[product->result[spot.word + 1] + spot.lane] = (u32)(value >> 32);
    }
}

/* On gfx90a, products of 16-bit floats flush all that they read and write (MIOpen's manual, on MI200's MFMA). */
static bool flushes(const Wave *wave, const Operation *row)
{
    const Target target = wave->program->function->target;
    return (row->sources[0] == T_F16 || row->sources[0] == T_BF16) && target_has(target, HAS_GFX90A) &&
           !target_has(target, HAS_GFX940);
}

static void flush_all(double *values, size_t count, ValueType type)
{
    const double smallest = type == T_F16 ? 0x1p-14 : 0x1p-126;

    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i]) < smallest ? copysign(0, values[i]) : values[i];
}

const Step *run_matrix(Wave *wave, const Step *step)
{
    const MatrixProduct *product = step->product;
    const Operation *row = product->row;
    const size_t factor_count = (size_t)row->size * row->depth, sum_count = (size_t)row->size * row->size;
    const PackedSpot *spots = product->spots;
    const bool is_flushing = flushes(wave, row);
    double factors[2][MOST_FACTORS], sums[MOST_SUMS];

    for (u32 block = 0; block < row->blocks; block++, spots += sum_count) {
        for (u32 side = 0; side < 2; side++, spots += factor_count)
            gather_factors(wave, product, side, spots, factors[side]);
        gather(wave, product->c, spots, sum_count, row->result, true, sums);
        if (row->result != T_I32 && product->c_mods & (MOD_ABS | MOD_NEG)) {
            for (size_t i = 0; i < sum_count; i++) {
                const double size = product->c_mods & MOD_ABS ? fabs(sums[i]) : sums[i];
                sums[i] = product->c_mods & MOD_NEG ? -size : size;
            }
        }
        if (is_flushing) {
            flush_all(factors[0], factor_count, row->sources[0]);
            flush_all(factors[1], factor_count, row->sources[1]);
            flush_all(sums, sum_count, row->result);
        }
        accumulate(row, factors[0], factors[1], sums);
        if (is_flushing)
            flush_all(sums, sum_count, row->result);
        scatter(wave, product, spots, sum_count, sums);
    }
    return step_after(step);
}
