/* MFMA, SMFMAC, WMMA and SWMMAC. Sums are fused multiply-adds in order of depth; hardware may associate them otherwise.
 */
#include "sim/exec/rows/level.h"
#include "sim/step/lane_functions.h"

enum { MOST_FACTORS = 32 * 64, MOST_SUMS = 32 * 32 };
/* In every layout, so many neighbouring elements lie at one place in neighbouring lanes. */
enum { LONG_RUN = 16, SHORT_RUN = 4 };

/* One of a product's independent blocks. */
typedef struct {
    Wave *wave;
    const MatrixProduct *product;
    const PackedSpot *factor_spots[2], *sum_spots;
    size_t size, factors, sums;
    bool flushes;
} Part;

/* NOLINTBEGIN(clang-analyzer-core.*): it takes a loop over runs for one that fills no more than their starts */

LANE_INLINE void gather_runs(const u32 *file, const u32 *rows, const PackedSpot *spots, size_t count, u32 bits,
                             u32 *restrict elements, size_t run)
{
    for (size_t at = 0; at < count; at += run) {
        const PackedSpot spot = spots[at];
        const u32 *words = file + rows[spot.word] + spot.lane;
        for (size_t i = 0; i < run; i++)
            elements[at + i] = words[i] >> spot.shift;
        if (spot.shift + bits <= 32)
            continue;
        words = file + rows[spot.word + 1] + spot.lane;
        for (size_t i = 0; i < run; i++)
            elements[at + i] |= words[i] << (32 - spot.shift);
    }
}

/* Each element comes to the low bits of a word, with anything above it. */
static void gather(const Part *part, const u32 *rows, const PackedSpot *spots, size_t count, u32 bits, u32 *elements)
{
    if (part->size == SHORT_RUN)
        gather_runs(part->wave->file, rows, spots, count, bits, elements, SHORT_RUN);
    else
        gather_runs(part->wave->file, rows, spots, count, bits, elements, LONG_RUN);
}

LANE_INLINE void scatter_runs(const Part *part, const u32 *rows, const u32 *restrict elements, size_t run)
{
    const MatrixProduct *product = part->product;
    const bool has_halves = type_bits(product->row->result) == 16;
    u32 *file = part->wave->file;

    for (size_t at = 0; at < part->sums; at += run) {
        const PackedSpot spot = part->sum_spots[at];
        u32 *words = file + rows[spot.word] + spot.lane;
        if (!has_halves) {
            memcpy(words, elements + at, run * sizeof *words);
            continue;
        }
        /* Where a word holds two sums, its low one has been written by now. */
        const u32 *others = product->layout == LAYOUT_RDNA4 && spot.shift ? product->result : product->c;
        u32 kept[LONG_RUN];
        memcpy(kept, file + others[spot.word] + spot.lane, run * sizeof *kept);
        for (size_t i = 0; i < run; i++)
            words[i] = (kept[i] & ~(0xffffU << spot.shift)) | elements[at + i] << spot.shift;
    }
}

static void scatter(const Part *part, const u32 *rows, const u32 *elements)
{
    if (part->size == SHORT_RUN)
        scatter_runs(part, rows, elements, SHORT_RUN);
    else
        scatter_runs(part, rows, elements, LONG_RUN);
}

static void decode(const Part *part, ValueType type, bool is_signed, const u32 *elements, size_t count,
                   float *restrict values)
{
    enum { XF32_DROPS = 13 };
    const u32 bits = type_bits(type);

    if (type == T_F32 || type == T_XF32) {
        const u32 kept = type == T_XF32 ? ~mask32(XF32_DROPS) : ~0U;
        for (size_t i = 0; i < count; i++)
            values[i] = f32_value(elements[i] & kept);
    } else if (type == T_F16) {
        for (size_t at = 0; at < count; at += STRIP)
            strip_from_halves(values + at, elements + at);
    } else if (type == T_BF16) {
        for (size_t i = 0; i < count; i++)
            values[i] = bf16_value(elements[i]);
    } else if (type_is_float(type)) {
        const NarrowFormat format = narrow_format(type, part->wave->program->function->target);
        for (size_t i = 0; i < count; i++)
            values[i] = narrow_value(elements[i], format);
    } else {
        const u32 kept = is_signed ? ~0U : mask32(bits);
        for (size_t i = 0; i < count; i++)
            values[i] = (float)(i32)(sext32(elements[i], bits) & kept);
    }
}

static void flush_all(float *values, size_t count, ValueType type)
{
    const float smallest = type == T_F16 ? 0x1p-14F : 0x1p-126F;

    for (size_t i = 0; i < count; i++)
        values[i] = fabsf(values[i]) < smallest ? copysignf(0, values[i]) : values[i];
}

/* Of each four depths, the first two hold the stored elements, and the spots of the others tell their places. */
static void spread_sparse(const Part *part, float *values)
{
    enum { DEPTHS = 4, PLACE_BITS = 2, WIDEST = 32 };
    const size_t size = part->size;

    for (size_t at = 0; at < part->factors; at += DEPTHS * size) {
        u32 places[2 * WIDEST];
        float stored[2 * WIDEST];
        gather(part, part->product->steering, part->factor_spots[0] + at + 2 * size, 2 * size, PLACE_BITS, places);
        memcpy(stored, values + at, 2 * size * sizeof *stored);
        for (u32 k = 0; k < DEPTHS; k++)
            for (size_t i = 0; i < size; i++)
                values[at + k * size + i] = 0 + (places[i] % DEPTHS == k ? stored[i] : 0) +
                                            (places[size + i] % DEPTHS == k ? stored[size + i] : 0);
    }
}

static u32 factor_mods(const MatrixProduct *product, u32 side) { return side ? product->b_mods : product->a_mods; }

static void read_factors(const Part *part, u32 side, float *values)
{
    const MatrixProduct *product = part->product;
    const ValueType type = product->types[side];
    const u32 mods = factor_mods(product, side);
    u32 elements[MOST_FACTORS];

    gather(part, side ? product->b : product->a, part->factor_spots[side], part->factors, type_bits(type), elements);
    decode(part, type, !is_wmma(product) || mods & MOD_NEG, elements, part->factors, values);
    if (type_is_float(type) && mods & (MOD_NEG | MOD_NEG_HI))
        for (size_t k = 0; k < product->row->depth; k++)
            if (mods & (is_wmma(product) && k % 2 ? MOD_NEG_HI : MOD_NEG))
                for (size_t i = k * part->size; i < (k + 1) * part->size; i++)
                    values[i] = -values[i];
    if (!side && product->row->traits & SPARSE)
        spread_sparse(part, values);
    if (part->flushes)
        flush_all(values, part->factors, type);
}

/* `tops` are the words of the addends that hold their signs. */
static void modify_addends(const Part *part, u32 *tops, u32 sign)
{
    const u32 mods = part->product->c_mods, cleared = mods & MOD_ABS ? sign : 0, flipped = mods & MOD_NEG ? sign : 0;

    if (cleared | flipped)
        for (size_t i = 0; i < part->sums; i++)
            tops[i] = (tops[i] & ~cleared) ^ flipped;
}

/* A few lines of sums at a time stay in the host's registers through all depths. */
LANE_INLINE void add_products_in_runs(const Part *part, const float *a, const float *b, float *sums, size_t run)
{
    enum { LINES = 4 };
    const size_t size = part->size;

    for (size_t i = 0; i < size; i += LINES) {
        for (size_t j = 0; j < size; j += run) {
            float tile[LINES][LONG_RUN];
            for (size_t line = 0; line < LINES; line++)
                for (size_t column = 0; column < run; column++)
                    tile[line][column] = sums[(i + line) * size + j + column];
            for (size_t at = 0; at < part->factors; at += size)
                for (size_t line = 0; line < LINES; line++)
#pragma omp simd
                    for (size_t column = 0; column < run; column++)
                        tile[line][column] = __builtin_fmaf(a[at + i + line], b[at + j + column], tile[line][column]);
            for (size_t line = 0; line < LINES; line++)
                for (size_t column = 0; column < run; column++)
                    sums[(i + line) * size + j + column] = tile[line][column];
        }
    }
}

/* Each 32 depths of a row of A, or of a column of B, have a lane's scale. A scaled factor can outgrow a float. */
static void add_scaled_products(const Part *part, const float *a, const float *b, float *restrict sums)
{
    enum { DEPTHS_PER_SCALE = 32, WIDEST = 32 };
    const size_t size = part->size;

    for (size_t k = 0; k < part->product->row->depth; k++) {
        const u32 *scales = part->wave->file + k / DEPTHS_PER_SCALE * size, *rows = part->product->steering;
        double others[WIDEST];
        for (size_t j = 0; j < size; j++)
            others[j] = b[k * size + j] * scale_value(scales[rows[1] + j]);
        for (size_t i = 0; i < size; i++) {
            const double factor = a[k * size + i] * scale_value(scales[rows[0] + i]);
            for (size_t j = 0; j < size; j++)
                sums[i * size + j] = (float)(factor * others[j] + sums[i * size + j]);
        }
    }
}

static void add_products(const Part *part, float *sums)
{
    float a[MOST_FACTORS], b[MOST_FACTORS];

    read_factors(part, 0, a);
    read_factors(part, 1, b);
    if (part->product->is_scaled)
        add_scaled_products(part, a, b, sums);
    else if (part->size == SHORT_RUN)
        add_products_in_runs(part, a, b, sums, SHORT_RUN);
    else
        add_products_in_runs(part, a, b, sums, LONG_RUN);
}

static void multiply_floats(const Part *part)
{
    const ValueType type = part->product->row->result;
    const size_t count = part->sums;
    u32 elements[MOST_SUMS];
    float sums[MOST_SUMS];

    gather(part, part->product->c, part->sum_spots, count, type_bits(type), elements);
    modify_addends(part, elements, 1U << (type_bits(type) - 1));
    decode(part, type, true, elements, count, sums);
    if (part->flushes)
        flush_all(sums, count, type);
    add_products(part, sums);
    if (part->flushes)
        flush_all(sums, count, type);
    if (type == T_F32)
        for (size_t i = 0; i < count; i++)
            elements[i] = f32_result(sums[i]);
    else
        for (size_t i = 0; i < count; i++)
            elements[i] = type == T_F16 ? f16_bits(sums[i]) : bf16_bits(sums[i]);
    scatter(part, part->product->result, elements);
}

/* The products of bytes sum to less than 2^24 at every depth, so floats hold them exactly. */
static void multiply_integers(const Part *part)
{
    const size_t count = part->sums;
    u32 elements[MOST_SUMS];
    float products[MOST_SUMS];

    memset(products, 0, count * sizeof *products);
    add_products(part, products);
    gather(part, part->product->c, part->sum_spots, count, 32, elements);
    if (part->product->clamps)
        for (size_t i = 0; i < count; i++)
            elements[i] = sat_i32((i64)(i32)elements[i] + (i32)products[i]);
    else
        for (size_t i = 0; i < count; i++)
            elements[i] += (u32)(i32)products[i];
    scatter(part, part->product->result, elements);
}

static void multiply_doubles(const Part *part)
{
    enum { MOST = 16 * 16, SIGN_AT = 31 };
    const MatrixProduct *product = part->product;
    const size_t size = part->size;
    u32 low[MOST], high[MOST];
    double factors[2][MOST], sums[MOST];

    for (u32 side = 0; side < 2; side++) {
        const u32 *rows = side ? product->b : product->a, flipped = (u32) !!(factor_mods(product, side) & MOD_NEG);
        gather(part, rows, part->factor_spots[side], part->factors, 32, low);
        gather(part, rows + 1, part->factor_spots[side], part->factors, 32, high);
        for (size_t i = 0; i < part->factors; i++)
            factors[side][i] = f64_value(low[i] | (u64)(high[i] ^ flipped << SIGN_AT) << 32);
    }
    gather(part, product->c, part->sum_spots, part->sums, 32, low);
    gather(part, product->c + 1, part->sum_spots, part->sums, 32, high);
    modify_addends(part, high, 1U << SIGN_AT);
    for (size_t i = 0; i < part->sums; i++)
        sums[i] = f64_value(low[i] | (u64)high[i] << 32);
    for (size_t at = 0; at < part->factors; at += size)
        for (size_t i = 0; i < size; i++)
            for (size_t j = 0; j < size; j++)
                sums[i * size + j] = __builtin_fma(factors[0][at + i], factors[1][at + j], sums[i * size + j]);
    for (size_t i = 0; i < part->sums; i++) {
        low[i] = (u32)f64_result(sums[i]);
        high[i] = (u32)(f64_result(sums[i]) >> 32);
    }
    scatter(part, product->result, low);
    scatter(part, product->result + 1, high);
}

/* NOLINTEND(clang-analyzer-core.*) */

/* On gfx90a, products of 16-bit floats flush all that they read and write (MIOpen's manual, on MI200's MFMA). */
static bool flushes(const Wave *wave, const Operation *row)
{
    const Target target = wave->program->function->target;
    return (row->sources[0] == T_F16 || row->sources[0] == T_BF16) && target_has(target, HAS_GFX90A) &&
           !target_has(target, HAS_GFX940);
}

const Step *FOR_THIS_LEVEL(run_matrix)(Wave *wave, const Step *step)
{
    const Operation *row = step->product->row;
    const size_t factors = (size_t)row->size * row->depth, sums = (size_t)row->size * row->size;

    for (u32 block = 0; block < row->blocks; block++) {
        const PackedSpot *spots = step->product->spots + block * (2 * factors + sums);
        const Part part = {wave,    step->product, {spots, spots + factors}, spots + 2 * factors, row->size,
                           factors, sums,          flushes(wave, row)};
        if (row->result == T_F64)
            multiply_doubles(&part);
        else if (row->result == T_I32)
            multiply_integers(&part);
        else
            multiply_floats(&part);
    }
    return step_after(step);
}
