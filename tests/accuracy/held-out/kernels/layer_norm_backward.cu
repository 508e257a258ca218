// The gradient of a layer norm's input, a row a block.
extern "C" __global__ void layer_norm_backward(float *dx, const float *dy, const float *x, const float *gamma, const float *means, const float *scales, int width, float per_column)
{
    __shared__ float plain[32], weighted[32];
    size_t base = (size_t)blockIdx.x * width;
    int lane = threadIdx.x % 32, warps = blockDim.x / 32;
    float mean = means[blockIdx.x], scale = scales[blockIdx.x], a = 0, b = 0;
    for (int i = threadIdx.x; i < width; i += blockDim.x) {
        float g = dy[base + i] * gamma[i];
        a += g;
        b += g * (x[base + i] - mean) * scale;
    }
    for (int d = 16; d > 0; d /= 2) {
        a += __shfl_down_sync(~0u, a, d);
        b += __shfl_down_sync(~0u, b, d);
    }
    if (lane == 0) {
        plain[threadIdx.x / 32] = a;
        weighted[threadIdx.x / 32] = b;
    }
    __syncthreads();
    a = lane < warps ? plain[lane] : 0;
    b = lane < warps ? weighted[lane] : 0;
    for (int d = 16; d > 0; d /= 2) {
        a += __shfl_xor_sync(~0u, a, d);
        b += __shfl_xor_sync(~0u, b, d);
    }
    for (int i = threadIdx.x; i < width; i += blockDim.x)
        dx[base + i] = scale * (dy[base + i] * gamma[i] - per_column * (a + b * (x[base + i] - mean) * scale));
}
