/* The benchmark's kernels, built for the GPU and as scalar host code. `in` holds sixty-fourths from 0 to below 16, and
 * `out` starts as zeros. Each has a word for every work-item. */
#pragma once

enum { BENCH_BLOCK = 256, SMALL_BLOCK = 64, MATRIX_SIDE = 256, TABLE_WORDS = 1 << 16 };

#ifdef __AMDGPU__
#define KERNEL(name) __attribute__((amdgpu_kernel)) void name(unsigned *restrict out, const float *restrict in)
#define ITEM_IN(block) (__builtin_amdgcn_workgroup_id_x() * (block) + __builtin_amdgcn_workitem_id_x())
#else
#define KERNEL(name) void name(unsigned *restrict out, const float *restrict in, unsigned item)
#define ITEM_IN(block) item
#endif
#define ITEM ITEM_IN(BENCH_BLOCK)

/* X(name, the logarithm of a large launch's work-items, those of a workgroup, what it is full of) */
#define KERNELS(X) \
    X(stir, 19, BENCH_BLOCK, "32-bit integers") \
    X(longs, 19, BENCH_BLOCK, "64-bit integers") \
    X(modulo, 19, BENCH_BLOCK, "32-bit division") \
    X(long_modulo, 19, BENCH_BLOCK, "64-bit division") \
    X(pixels, 19, BENCH_BLOCK, "bytes") \
    X(halves, 19, BENCH_BLOCK, "f16") \
    X(roots, 19, BENCH_BLOCK, "f32 division and roots") \
    X(orbit, 19, BENCH_BLOCK, "f64 division and roots") \
    X(convert, 19, BENCH_BLOCK, "conversions") \
    X(entropy, 19, BENCH_BLOCK, "exp2 and log2") \
    X(products, 16, BENCH_BLOCK, "matrix products") \
    X(julia, 20, BENCH_BLOCK, "a divergent loop") \
    X(machine, 19, BENCH_BLOCK, "a divergent switch") \
    X(calls, 19, BENCH_BLOCK, "calls") \
    X(butterfly, 22, BENCH_BLOCK, "shuffles") \
    X(matmul, 16, BENCH_BLOCK, "loads in line") \
    X(chase, 19, BENCH_BLOCK, "scattered loads") \
    X(blur, 20, BENCH_BLOCK, "LDS and barriers") \
    X(sort, 19, BENCH_BLOCK, "scratch") \
    X(census, 19, BENCH_BLOCK, "an array in registers") \
    X(tally, 22, BENCH_BLOCK, "atomics") \
    X(triad, 22, BENCH_BLOCK, "short waves") \
    X(quads, 22, SMALL_BLOCK, "small workgroups")

#define DECLARE_KERNEL(name, ...) KERNEL(name);
KERNELS(DECLARE_KERNEL)
