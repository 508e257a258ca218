// One exponential for every sixteen bytes, in a kernel that DRAM limits.
extern "C" __global__ void exp_under_memory(float4 *out, const float4 *in)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float4 value = in[i];
    float scale = FIXED ? value.w : expf(value.w); // here
    out[i] = make_float4(value.x * scale, value.y * scale, value.z * scale, scale);
}
