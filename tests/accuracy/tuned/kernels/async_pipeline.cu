// Double buffering with cp.async: a block of 256 copies the next tile while it sums this one.
#include <cuda_pipeline.h>
extern "C" __global__ void async_pipeline(float *out, const float4 *in, int tiles)
{
    __shared__ float4 stage[2][256];
    int t = threadIdx.x;
    const float4 *source = in + size_t(blockIdx.x) * tiles * 256 + t;
    __pipeline_memcpy_async(&stage[0][t], source, 16);
    __pipeline_commit();
    float sum = 0;
    for (int k = 0; k < tiles; k++) {
        if (k + 1 < tiles)
            __pipeline_memcpy_async(&stage[(k + 1) % 2][t], source + (k + 1) * 256, 16);
        __pipeline_commit();
        __pipeline_wait_prior(1);
        __syncthreads();
        for (int j = 0; j < 4; j++) {
            float4 v = stage[k % 2][(t + 64 * j) % 256];
            sum += v.x * v.y + v.z * v.w;
        }
        __syncthreads();
    }
    out[blockIdx.x * 256 + t] = sum;
}
