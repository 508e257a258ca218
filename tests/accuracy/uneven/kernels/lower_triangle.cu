// Blocks above the diagonal have nothing to do.
extern "C" __global__ void lower_triangle(float *out, int passes)
{
    if (blockIdx.x > blockIdx.y)
        return;
    float x = threadIdx.x;
    for (int pass = 0; pass < passes; pass++)
        x = x * 0.999f + 0.5f;
    out[(blockIdx.y * gridDim.x + blockIdx.x) * 256 + threadIdx.x] = x;
}
