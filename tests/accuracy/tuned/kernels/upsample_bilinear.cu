// Square feature maps enlarged by bilinear interpolation.
extern "C" __global__ void upsample_bilinear(float *out, const float *in, int n, int m, float scale)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float u = fmaxf((x + 0.5f) * scale - 0.5f, 0), v = fmaxf((y + 0.5f) * scale - 0.5f, 0);
    int x0 = min((int)u, n - 1), y0 = min((int)v, n - 1), x1 = min(x0 + 1, n - 1), y1 = min(y0 + 1, n - 1);
    const float *map = in + blockIdx.z * n * n;
    float a = u - x0, b = v - y0;
    float top = (1 - a) * map[y0 * n + x0] + a * map[y0 * n + x1];
    float bottom = (1 - a) * map[y1 * n + x0] + a * map[y1 * n + x1];
    out[(blockIdx.z * m + y) * m + x] = (1 - b) * top + b * bottom;
}
