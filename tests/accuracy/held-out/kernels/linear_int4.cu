// A linear layer for one token with 4-bit weights, scaled in groups of 128, an output a warp.
extern "C" __global__ void linear_int4(float *y, const unsigned *weights, const float *scales, const float4 *x, int inputs)
{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32, words = inputs / 8;
    float sum = 0;
    for (int w = lane; w < words; w += 32) {
        unsigned packed = weights[(size_t)row * words + w];
        float4 a = x[2 * w], b = x[2 * w + 1];
        float v[8] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}, part = 0;
        for (int k = 0; k < 8; k++)
            part += ((int)(packed >> 4 * k & 15) - 8) * v[k];
        sum += part * scales[row * (inputs / 128) + w / 16];
    }
    for (int d = 16; d > 0; d /= 2)
        sum += __shfl_down_sync(~0u, sum, d);
    if (lane == 0)
        y[row] = sum;
}
