/* Matrix products. */
#pragma once

#include "sim/lower/lower.h"

typedef struct {
    Wide factors[2], sums;
    Val steering[2]; /* whole words: the index of a sparse A, or the scales */
    u32 parts[2];    /* which part of each counts */
} MatrixOperands;

/* `product` has the row, and the fields as the instruction or the intrinsic gives them. */
Wide multiply_matrices(Lower *l, MatrixProduct product, MatrixOperands operands);
