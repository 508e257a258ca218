// Edge-preserving smoothing: neighbours weighted by distance and by difference in brightness.
extern "C" __global__ void bilateral_filter(float *out, const float *in, int width, int height, int radius, float space, float range)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float centre = in[y * width + x], sum = 0, total = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            float v = in[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
            float w = __expf(-space * (dx * dx + dy * dy) - range * (v - centre) * (v - centre));
            sum += w * v;
            total += w;
        }
    out[y * width + x] = __fdividef(sum, total);
}
