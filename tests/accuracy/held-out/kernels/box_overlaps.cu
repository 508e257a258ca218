// The intersection over union of every pair from two lists of boxes.
extern "C" __global__ void box_overlaps(float *overlap, const float4 *first, const float4 *second, int rows, int columns)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < rows * columns; i += gridDim.x * blockDim.x) {
        float4 a = first[i / columns], b = second[i % columns];
        float both = fmaxf(fminf(a.z, b.z) - fmaxf(a.x, b.x), 0) * fmaxf(fminf(a.w, b.w) - fmaxf(a.y, b.y), 0);
        float either = (a.z - a.x) * (a.w - a.y) + (b.z - b.x) * (b.w - b.y) - both;
        overlap[i] = __fdividef(both, either + 1e-6f);
    }
}
