// Kernels whose occupancy is limited by registers. docs/passes.md gives what the passes win on them.
#define KERNEL __attribute__((amdgpu_kernel, amdgpu_flat_work_group_size(256, 256))) void
#define LOCAL_ID __builtin_amdgcn_workitem_id_x()
#define GROUP_ID __builtin_amdgcn_workgroup_id_x()
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

static void meet(void)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// Each work-item sums an 8 x 8 tile of a 128 x 128 product.
KERNEL sgemm(global float *restrict c, global const float *restrict a, global const float *restrict b, int depth, int width)
{
    local float a_tile[8][128], b_tile[8][128];
    const int row = LOCAL_ID / 16, column = LOCAL_ID % 16;
    float sum[8][8] = {0};

    for (int base = 0; base < depth; base += 8) {
        EACH(i, 4) {
            const int k = LOCAL_ID / 128 + 2 * i, x = LOCAL_ID % 128;
            a_tile[k][x] = a[(base + k) * width + x];
            b_tile[k][x] = b[(base + k) * width + GROUP_ID * 128 + x];
        }
        meet();
        EACH(k, 8) EACH(i, 8) EACH(j, 8)
            sum[i][j] = __builtin_fmaf(a_tile[k][row * 8 + i], b_tile[k][column * 8 + j], sum[i][j]);
        meet();
    }
    EACH(i, 8) EACH(j, 8)
        c[(row * 8 + i) * width + GROUP_ID * 128 + column * 8 + j] = sum[i][j];
}

// A 7 x 7 filter over several planes, for eight rows at once.
KERNEL convolve(global float *restrict out, global const float *restrict in, constant float *weights, int planes, int width)
{
    const int x = GROUP_ID * 256 + LOCAL_ID;
    float sum[8] = {0};

    for (int plane = 0; plane < planes; plane++)
        EACH(y, 8) EACH(dy, 7) EACH(dx, 7)
            sum[y] = __builtin_fmaf(in[(plane * 14 + y + dy) * width + x + dx], weights[plane * 49 + dy * 7 + dx], sum[y]);
    EACH(y, 8)
        out[y * width + x] = sum[y];
}

// A Walsh-Hadamard transform of 64 points, scaled on the way in and out.
KERNEL hadamard(global float *restrict out, global const float *restrict in, global const float *restrict scale, int stride)
{
    const int x = GROUP_ID * 256 + LOCAL_ID;
    float v[64];

    EACH(i, 64)
        v[i] = in[i * stride + x] * scale[i * stride + x];
    EACH(level, 6) EACH(pair, 32) {
        const int step = 1 << level, low = pair / step * 2 * step + pair % step;
        const float sum = v[low] + v[low + step];
        v[low + step] = v[low] - v[low + step];
        v[low] = sum;
    }
    EACH(i, 64)
        out[i * stride + x] = v[i] * 0.125f;
}

// The pull on six bodies from all others, in double precision.
KERNEL gravity(global double4 *restrict pull, global const double4 *restrict bodies, int count)
{
    const int first = (GROUP_ID * 256 + LOCAL_ID) * 6;
    double4 own[6], sum[6] = {0};

    EACH(i, 6)
        own[i] = bodies[first + i];
    for (int other = 0; other < count; other++) {
        EACH(i, 6) {
            const double4 d = bodies[other] - own[i];
            const double square = d.x * d.x + d.y * d.y + d.z * d.z + 0.01;
            sum[i].xyz += d.xyz * (bodies[other].w / (square * square));
        }
    }
    EACH(i, 6)
        pull[first + i] = sum[i];
}

// Gathers through 24 strided pointers for each step of a long loop.
KERNEL gather(global int *restrict out, global const int *restrict in, int steps, long stride)
{
    const int x = GROUP_ID * 256 + LOCAL_ID;
    int sum[24] = {0};

    for (int step = 0; step < steps; step++)
        EACH(i, 24)
            sum[i] = sum[i] * 31 + in[(x ^ i * 37) * stride + (step ^ i)];
    EACH(i, 24)
        out[x * 24 + i] = sum[i];
}

// Six rounds of an odd-even sort of 72 keys.
KERNEL sort(global unsigned *restrict out, global const unsigned *restrict in, int stride)
{
    const int x = GROUP_ID * 256 + LOCAL_ID;
    unsigned v[72];

    EACH(i, 72)
        v[i] = in[i * stride + x];
    EACH(round, 6) EACH(pair, 35) {
        const int low = 2 * pair + round % 2;
        const unsigned least = v[low] < v[low + 1] ? v[low] : v[low + 1];
        v[low + 1] = v[low] < v[low + 1] ? v[low + 1] : v[low];
        v[low] = least;
    }
    EACH(i, 72)
        out[i * stride + x] = v[i];
}
