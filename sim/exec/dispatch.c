/* Chooses a SIMD level at run time. */
#include "sim/exec/rows.h"

#include <stdlib.h>

const Kernels *kernels_at(u32 level)
{
#ifdef __x86_64__
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    if (level == 1 && avx2)
        return &kernels_avx2;
    if (level == 2 && avx2 && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl"))
        return &kernels_avx512;
#endif
    return level ? NULL : &kernels_baseline;
}

const Kernels *kernels_best(void)
{
    const char *wanted = getenv("MIRSIM_SIMD");
    u32 level = 0;

    while (kernels_at(level + 1) && !(wanted && equals(wanted, kernels_at(level)->name)))
        level++;
    return kernels_at(level);
}
