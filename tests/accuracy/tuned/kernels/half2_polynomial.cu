// Iterates a polynomial on four pairs of half-precision values a thread.
#include <cuda_fp16.h>
extern "C" __global__ void half2_polynomial(__half2 *data, float factor, int rounds)
{
    int first = blockIdx.x * blockDim.x * 4 + threadIdx.x;
    __half2 v[4], k = __float2half2_rn(factor);
    for (int j = 0; j < 4; j++)
        v[j] = data[first + j * blockDim.x];
    for (int r = 0; r < rounds; r++)
        for (int j = 0; j < 4; j++)
            v[j] = __hmax2(__hfma2(__hmul2(v[j], k), v[j], k), k);
    for (int j = 0; j < 4; j++)
        data[first + j * blockDim.x] = v[j];
}
