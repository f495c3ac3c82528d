/* Matrix products. */
#pragma once

#include "sim/lower/lower.h"

Wide multiply_matrices(Lower *l, MatrixProduct product, Wide a, Wide b, Wide c, Val index);
