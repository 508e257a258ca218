// A strided read of a seed, before a long computation.
extern "C" __global__ void seed_then_iterate(float *out, const float *seeds, int passes)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = seeds[FIXED ? i : 4 * i]; // here
    for (int pass = 0; pass < passes; pass++)
        x = x * 0.75f + 0.1f;
    out[i] = x;
}
