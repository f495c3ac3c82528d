/* MFMA, SMFMAC and WMMA. Sums are fused multiply-adds in order of depth; hardware may associate them otherwise. */
#include "sim/exec/handlers.h"
#include "sim/step/lane_math.h"

enum { MOST_FACTORS = 32 * 64, MOST_SUMS = 32 * 32 };

static u64 element_bits(const Wave *wave, const u32 *rows, ElementSpot spot, u32 bits)
{
    const u32 word = spot.element * bits / 32, low = wave->file[rows[word] + spot.lane];
    return bits == 64 ? low | (u64)wave->file[rows[word + 1] + spot.lane] << 32
                      : low >> spot.element * bits % 32 & low_bits(bits);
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

/* Two of every four elements are present, and two bits of the index register place each. */
static double sparse_factor(const Wave *wave, const MatrixProduct *product, u32 i, u32 k)
{
    const Operation *row = product->row;
    const u32 bits = type_bits(row->sources[0]), index_bits = bits == 8 ? 16 : 8;
    const u32 set = product->cbsz % 4 ? 0 : product->abid % (32 / index_bits);
    double value = 0;

    for (u32 which = 0; which < 2; which++) {
        const ElementSpot spot = factor_spot(row, row->depth / 2U, 0, i, k / 4 * 2 + which);
        if ((wave->file[product->index + spot.lane] >> (set * index_bits + spot.element * 2) & 3) == k % 4)
            value += element_value(product, element_bits(wave, product->a, spot, bits), row->sources[0], true);
    }
    return value;
}

static void gather(const Wave *wave, const MatrixProduct *product, const u32 *rows, const PackedSpot *spots,
                   size_t count, ValueType type, bool is_signed, double *values)
{
    const u32 mask = (u32)low_bits(type_bits(type)), *file = wave->file;

    if (type == T_F32)
        for (size_t i = 0; i < count; i++)
            values[i] = f32_value(file[rows[spots[i].word] + spots[i].lane]);
    else if (type == T_F64)
        for (size_t i = 0; i < count; i++)
            values[i] = f64_value(file[rows[spots[i].word] + spots[i].lane] |
                                  (u64)file[rows[spots[i].word + 1] + spots[i].lane] << 32);
    else
        for (size_t i = 0; i < count; i++)
            values[i] = element_value(product, file[rows[spots[i].word] + spots[i].lane] >> spots[i].shift & mask, type,
                                      is_signed);
}

static void gather_factors(const Wave *wave, const MatrixProduct *product, u32 side, const PackedSpot *spots,
                           double *values)
{
    const Operation *row = product->row;
    const ValueType type = row->sources[side];
    const u32 mods = side ? product->b_mods : product->a_mods, size = row->size, count = size * row->depth;

    if (!side && product->row->traits & SPARSE) {
        for (u32 at = 0; at < count; at++)
            values[at] = sparse_factor(wave, product, at % size, at / size);
        return;
    }
    gather(wave, product, side ? product->b : product->a, spots, count, type, !is_wmma(product) || mods & MOD_NEG,
           values);
    if (type_is_float(type) && mods & (MOD_NEG | MOD_NEG_HI))
        for (u32 at = 0; at < count; at++)
            values[at] = mods & (is_wmma(product) && at / size % 2 ? MOD_NEG_HI : MOD_NEG) ? -values[at] : values[at];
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
        const u32 kept = bits == 16 ? wave->file[product->c[spot.word] + spot.lane] & ~(0xffffU << spot.shift) : 0;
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
        gather(wave, product, product->c, spots, sum_count, row->result, true, sums);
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
