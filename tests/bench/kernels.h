/* The benchmark's kernels, built for the GPU and as scalar host code. Each work-item writes out[item]. */
#pragma once

enum { BENCH_BLOCK = 256, MATRIX_SIDE = 256 };

#ifdef __AMDGPU__
#define KERNEL(name) __attribute__((amdgpu_kernel)) void name(unsigned *restrict out, const float *restrict in)
#define ITEM (__builtin_amdgcn_workgroup_id_x() * BENCH_BLOCK + __builtin_amdgcn_workitem_id_x())
#else
#define KERNEL(name) void name(unsigned *restrict out, const float *restrict in, unsigned item)
#define ITEM item
#endif

KERNEL(stir);
KERNEL(julia);
KERNEL(matmul);
KERNEL(triad);
