/* The files of this folder are compiled once for each SIMD level. This is what they give to one another. */
#pragma once

#include "sim/exec/rows.h"
#include "sim/exec/simd.h"

Handler FOR_THIS_LEVEL(run_matrix);
