// A copy in 16-byte pieces, in a grid-stride loop.
extern "C" __global__ void copy_float4(float4 *out, const float4 *in, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        out[i] = in[i];
}
