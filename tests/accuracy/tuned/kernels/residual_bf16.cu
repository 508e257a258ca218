// A bias and a ReLU added into the residual stream in place, on pairs of bfloat16.
#include <cuda_bf16.h>

extern "C" __global__ void residual_bf16(__nv_bfloat162 *stream, const __nv_bfloat162 *in, const __nv_bfloat162 *bias, int n, int width)
{
    __nv_bfloat162 zero = __float2bfloat162_rn(0), gain = __float2bfloat162_rn(0.5f);
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        stream[i] = __hfma2(__hmax2(__hadd2(in[i], bias[i % width]), zero), gain, stream[i]);
}
