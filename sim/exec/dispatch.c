/* Chooses a SIMD level at run time. */
#include "sim/exec/rows.h"

#include <stdlib.h>

const RowHandlers *row_handlers_at(u32 level)
{
#ifdef __x86_64__
    /* Whatever has these has F16C and BMI too. */
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    if (level == SIMD_avx2 && avx2)
        return &row_handlers_avx2;
    if (level == SIMD_avx512 && avx2 && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd"))
        return &row_handlers_avx512;
#endif
    return level ? NULL : &row_handlers_baseline;
}

const RowHandlers *row_handlers_best(void)
{
    const char *wanted = getenv("MIRSIM_SIMD");
    u32 level = 0;

    while (row_handlers_at(level + 1) && !(wanted && equals(wanted, row_handlers_at(level)->name)))
        level++;
    return row_handlers_at(level);
}
