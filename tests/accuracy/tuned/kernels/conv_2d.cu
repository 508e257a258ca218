// A 5x5 convolution straight from global memory, clamped at the edges.
extern "C" __global__ void conv_2d(float *out, const float *__restrict__ in, const float *__restrict__ taps, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            sum += taps[(dy + 2) * 5 + dx + 2] * in[min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1)];
    out[y * n + x] = sum;
}
