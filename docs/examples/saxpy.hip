// Needs no header of ROCm's, so that clang alone compiles it.
extern "C" __attribute__((global)) void saxpy(float *y, const float *x, float a, unsigned n)
{
    const unsigned i = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() +
                       __builtin_amdgcn_workitem_id_x();
    if (i < n)
        y[i] += a * x[i];
}
