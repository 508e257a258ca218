// RMS normalisation of half-precision rows, a warp a row, two values a load.
#include <cuda_fp16.h>
extern "C" __global__ void rms_norm_half(__half2 *out, const __half2 *in, const __half2 *gain, int pairs)
{
    int lane = threadIdx.x % 32;
    size_t row = size_t((blockIdx.x * blockDim.x + threadIdx.x) / 32) * pairs;
    float square = 0;
    for (int c = lane; c < pairs; c += 32) {
        float2 v = __half22float2(in[row + c]);
        square += v.x * v.x + v.y * v.y;
    }
    for (int d = 16; d > 0; d /= 2)
        square += __shfl_xor_sync(~0u, square, d);
    __half2 scale = __float2half2_rn(rsqrtf(__fdividef(square, 2.0f * pairs) + 1e-6f));
    for (int c = lane; c < pairs; c += 32)
        out[row + c] = __hmul2(__hmul2(in[row + c], scale), gain[c]);
}
