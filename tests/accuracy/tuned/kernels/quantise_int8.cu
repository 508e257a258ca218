// Scales four floats, rounds them and packs them into bytes.
__device__ signed char to_byte(float x)
{
    return max(-127, min(127, __float2int_rn(x)));
}
extern "C" __global__ void quantise_int8(char4 *out, const float4 *in, float scale)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 v = in[i];
    out[i] = make_char4(to_byte(v.x * scale), to_byte(v.y * scale), to_byte(v.z * scale), to_byte(v.w * scale));
}
