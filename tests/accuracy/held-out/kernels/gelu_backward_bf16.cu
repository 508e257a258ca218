// The gradient through a tanh GELU, on pairs of bfloat16.
#include <cuda_bf16.h>
extern "C" __global__ void gelu_backward_bf16(__nv_bfloat162 *dx, const __nv_bfloat162 *dy, const __nv_bfloat162 *x, int pairs)
{
    auto slope = [](float v) {
        float t = 1 - __fdividef(2, 1 + __expf(1.5957691f * (v + 0.044715f * v * v * v)));
        return 0.5f * (1 + t) + 0.5f * v * (1 - t * t) * 0.7978846f * (1 + 0.134145f * v * v);
    };
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < pairs) {
        float2 v = __bfloat1622float2(x[i]), g = __bfloat1622float2(dy[i]);
        dx[i] = __floats2bfloat162_rn(g.x * slope(v.x), g.y * slope(v.y));
    }
}
