// The median of each interior pixel's nine neighbours, by a partial exchange sort in registers.
extern "C" __global__ void median_filter(float *out, const float *in, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;
    float v[9];
    for (int i = 0; i < 9; i++)
        v[i] = in[(y + i / 3 - 1) * width + x + i % 3 - 1];
#pragma unroll
    for (int i = 0; i < 5; i++)
#pragma unroll
        for (int j = i + 1; j < 9; j++) {
            float low = fminf(v[i], v[j]);
            v[j] = fmaxf(v[i], v[j]);
            v[i] = low;
        }
    out[y * width + x] = v[4];
}
