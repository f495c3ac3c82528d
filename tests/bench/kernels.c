#include "tests/bench/kernels.h"

static unsigned bits_of(float value)
{
    return (union {
               float value;
               unsigned bits;
           }){value}
        .bits;
}

#ifdef __FLT16_MAX__
typedef _Float16 Half;
#else
typedef float Half; /* a host without them gets another result */
#endif

enum { ROUNDS = 32 };

static unsigned mixed(unsigned value) { return (value ^ value >> 15) * 0x2c1b3c6dU + 1; }

KERNEL(stir)
{
    unsigned state = bits_of(in[ITEM]);

    for (unsigned round = 0; round < 200; round++) {
        state = (state ^ state >> 11) * 0x2c1b3c6dU + round;
        state ^= state << 7;
    }
    out[ITEM] = state;
}

KERNEL(longs)
{
    unsigned long long state = bits_of(in[ITEM]), least = ~0ULL;

    for (unsigned round = 0; round < 2 * ROUNDS; round++) {
        state = (state ^ state >> (state & 31)) * 0x9e3779b97f4a7c15ULL + round;
        least = state < least ? state : least;
    }
    out[ITEM] = (unsigned)((state + least) >> 20);
}

KERNEL(modulo)
{
    unsigned state = bits_of(in[ITEM]);

    for (unsigned round = 0; round < ROUNDS; round++)
        state = mixed(state) % (state >> 9 | 1) + state / (round + 3);
    out[ITEM] = state;
}

KERNEL(long_modulo)
{
    unsigned long long state = bits_of(in[ITEM]);

    for (unsigned round = 0; round < ROUNDS / 4; round++)
        state += state * 0x9e3779b97f4a7c15ULL % (state << 9 | 1) + round;
    out[ITEM] = (unsigned)(state >> 8);
}

KERNEL(pixels)
{
    unsigned pixel = mixed(bits_of(in[ITEM]));

    for (unsigned round = 0; round < ROUNDS; round++) {
        const unsigned other = __builtin_bswap32(pixel) + round, alpha = pixel >> 24;
        unsigned blended = 0;
        for (unsigned at = 0; at < 32; at += 8) {
            const unsigned channel = ((pixel >> at & 255) * alpha + (other >> at & 255) * 200) >> 8;
            blended |= (channel < 255 ? channel : 255) << at;
        }
        pixel = blended ^ other;
    }
    out[ITEM] = pixel;
}

/* One operation to a statement, so that the host rounds as often. */
KERNEL(halves)
{
    const Half x = (Half)(in[ITEM] / 32);
    Half sum = 1;

    for (unsigned round = 0; round < ROUNDS; round++) {
        const Half product = sum * x;
        sum = product + (Half)0.75F;
    }
    out[ITEM] = bits_of(sum);
}

KERNEL(roots)
{
    float x = in[ITEM] + 1;

    for (unsigned round = 0; round < ROUNDS; round++)
        x = __builtin_sqrtf(x + 2) / (x + 0.5F);
    out[ITEM] = bits_of(x);
}

KERNEL(orbit)
{
    double place = in[ITEM] + 1, speed = 0;

    for (unsigned round = 0; round < ROUNDS; round++) {
        const double squared = place * place + 0.25;
        speed -= place / (squared * __builtin_sqrt(squared));
        place += speed / 8;
    }
    out[ITEM] = bits_of((float)place);
}

KERNEL(convert)
{
    unsigned state = bits_of(in[ITEM]);

    for (unsigned round = 0; round < ROUNDS; round++) {
        const float single = (float)state * 0.3F;
        const double precise = (double)(int)state * 0.7 + __builtin_floorf(single);
        state = mixed((unsigned)single + (unsigned)(long long)precise + (unsigned)(int)(float)(precise / 4));
    }
    out[ITEM] = state;
}

#ifdef __AMDGPU__
#define EXP2 __builtin_amdgcn_exp2f
#define LOG2 __builtin_amdgcn_logf
#else
#define EXP2 __builtin_exp2f
#define LOG2 __builtin_log2f
#endif

/* Only the leading bits count, since the host's library may round the last one otherwise. */
KERNEL(entropy)
{
    unsigned sum = 0;

    for (unsigned round = 0; round < ROUNDS / 2; round++) {
        const float x = in[ITEM] + (float)round;
        sum += (bits_of(EXP2(-x)) >> 16) + (bits_of(LOG2(x + 2)) >> 16);
    }
    out[ITEM] = sum;
}

/* Eight sums of sixteen products in each round. All rows are alike, so the layout of the sums does not matter. */
KERNEL(products)
{
    enum { SUMS = 8, DEPTH = 16 };
    const float a = (float)(int)in[0], b = (float)(int)in[ITEM % DEPTH];
    float total = 0;
#ifdef __AMDGPU__
    typedef float Sums __attribute__((ext_vector_type(SUMS)));
    typedef Half Factors __attribute__((ext_vector_type(DEPTH)));
    const Factors row = (Half)a, column = (Half)b;
    Sums sums = {0, 1, 2, 3, 4, 5, 6, 7};

    for (unsigned round = 0; round < ROUNDS / 4; round++) {
#ifdef __GFX11__
        sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(row, column, sums);
#else
        sums.lo = __builtin_amdgcn_mfma_f32_16x16x16f16(row.lo.lo, column.lo.lo, sums.lo, 0, 0, 0);
        sums.hi = __builtin_amdgcn_mfma_f32_16x16x16f16(row.lo.lo, column.lo.lo, sums.hi, 0, 0, 0);
#endif
    }
#else
    float sums[SUMS] = {0, 1, 2, 3, 4, 5, 6, 7};

    for (unsigned depth = 0; depth < ROUNDS / 4 * DEPTH; depth++)
        for (unsigned i = 0; i < SUMS; i++)
            sums[i] += a * b;
#endif
    for (unsigned i = 0; i < SUMS; i++)
        total += sums[i];
    out[ITEM] = bits_of(total);
}

KERNEL(julia)
{
    float x = (float)(ITEM % 512) / 170 - 1.5F, y = (float)(ITEM >> 9) / 170 - 1.5F;
    unsigned steps = 0;

    for (; steps < 300 && x * x + y * y < 4; steps++) {
        const float next = x * x - y * y - 0.12F;
        y = 2 * x * y + 0.74F;
        x = next;
    }
    out[ITEM] = steps + bits_of(in[0]);
}

KERNEL(machine)
{
    unsigned state = mixed(ITEM), top = bits_of(in[ITEM]), below = 1;

    for (unsigned round = 0; round < ROUNDS; round++) {
        state = mixed(state);
        switch (state >> 29) {
        case 0:
            top += below;
            break;
        case 1:
            below = top;
            top = state;
            break;
        case 2:
            for (unsigned i = 0; i < (state & 3); i++)
                top = top * 5 + i;
            break;
        case 3:
            if (top & 8)
                round++;
            break;
        default:
            below ^= top >> 3;
        }
    }
    out[ITEM] = top ^ below;
}

static __attribute__((noinline)) unsigned mixed_twice(unsigned value) { return mixed(mixed(value)); }

KERNEL(calls)
{
    unsigned state = bits_of(in[ITEM]);

    for (unsigned round = 0; round < ROUNDS; round++)
        state = mixed_twice(state + round);
    out[ITEM] = state;
}

/* Each item gets the sum over its 32. */
KERNEL(butterfly)
{
    enum { WIDTH = 32 };
#ifdef __AMDGPU__
    const unsigned lane = __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
    unsigned sum = bits_of(in[ITEM]);

    for (unsigned distance = 1; distance < WIDTH; distance *= 2)
        sum += (unsigned)__builtin_amdgcn_ds_bpermute((int)((lane ^ distance) * 4), (int)sum);
    out[ITEM] = sum;
#else
    unsigned sum = item % WIDTH ? out[item - 1] : 0;

    for (unsigned i = 0; item % WIDTH == 0 && i < WIDTH; i++)
        sum += bits_of(in[item + i]);
    out[item] = sum;
#endif
}

KERNEL(matmul)
{
    const unsigned row = ITEM / MATRIX_SIDE, column = ITEM % MATRIX_SIDE;
    float sum = 0;

    for (unsigned k = 0; k < MATRIX_SIDE; k++)
        sum += in[row * MATRIX_SIDE + k] * in[k * MATRIX_SIDE + column];
    out[ITEM] = bits_of(sum);
}

KERNEL(chase)
{
    unsigned state = ITEM;

    for (unsigned round = 0; round < ROUNDS; round++)
        state = mixed(state + bits_of(in[(state >> 7) % TABLE_WORDS]));
    out[ITEM] = state;
}

/* A weighted sum of the items that follow in the workgroup, around its end. */
KERNEL(blur)
{
    const unsigned own = ITEM % BENCH_BLOCK;
#ifdef __AMDGPU__
    static __attribute__((address_space(3), loader_uninitialized)) float tile[2 * BENCH_BLOCK];

    tile[own] = tile[own + BENCH_BLOCK] = in[ITEM];
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
#define NEIGHBOUR(distance) tile[own + (distance)]
#else
#define NEIGHBOUR(distance) in[item - own + (own + (distance)) % BENCH_BLOCK]
#endif
    float sum = 0;

    for (unsigned distance = 0; distance < ROUNDS; distance++)
        sum += NEIGHBOUR(distance) * (float)(ROUNDS - distance);
    out[ITEM] = bits_of(sum);
}

/* The array is too large for registers. */
KERNEL(sort)
{
    enum { ROOM = 300, VALUES = 16 };
    unsigned sorted[ROOM], state = bits_of(in[ITEM]) + ITEM;
    const unsigned count = VALUES + state % 4;

    for (unsigned i = 0; i < count; i++) {
        unsigned at = i;
        state = mixed(state);
        for (; at && sorted[at - 1] > state; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = state;
    }
    out[ITEM] = sorted[state % VALUES];
}

/* The compiler makes each access a comparison and a choice for every element. */
KERNEL(census)
{
    enum { KINDS = 16 };
    unsigned counts[KINDS] = {0}, state = bits_of(in[ITEM]) + ITEM;

    for (unsigned round = 0; round < ROUNDS; round++)
        counts[(state + round) * 0x2c1b3c6dU >> 28] += round;
    out[ITEM] = counts[state % KINDS];
}

KERNEL(tally) { __atomic_fetch_add(out + (unsigned)(in[ITEM] * 16), 1, __ATOMIC_RELAXED); }

KERNEL(triad) { out[ITEM] = bits_of(in[ITEM] * 3 + 1); }

KERNEL(quads)
{
    const float *quad = in + ITEM_IN(SMALL_BLOCK) % (TABLE_WORDS / 4) * 4;
    out[ITEM_IN(SMALL_BLOCK)] = bits_of(quad[0] * quad[1] - quad[2] * quad[3]);
}
