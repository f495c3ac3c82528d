#include "tests/bench/kernels.h"

static unsigned bits_of(float value)
{
    return (union {
               float value;
               unsigned bits;
           }){value}
        .bits;
}

/* Integer arithmetic, with every lane on. */
KERNEL(stir)
{
    unsigned state = bits_of(in[ITEM]);

    for (unsigned round = 0; round < 200; round++) {
        state = (state ^ state >> 11) * 0x2c1b3c6dU + round;
        state ^= state << 7;
    }
    out[ITEM] = state;
}

/* A loop that lanes leave at different times. */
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

/* Many loads, half of them uniform. */
KERNEL(matmul)
{
    const unsigned row = ITEM / MATRIX_SIDE, column = ITEM % MATRIX_SIDE;
    float sum = 0;

    for (unsigned k = 0; k < MATRIX_SIDE; k++)
        sum += in[row * MATRIX_SIDE + k] * in[k * MATRIX_SIDE + column];
    out[ITEM] = bits_of(sum);
}

/* Hardly more than a wave's start, a load and a store. */
KERNEL(triad) { out[ITEM] = bits_of(in[ITEM] * 3 + 1); }
