// One load before many exponentials.
extern "C" __global__ void cached_under_sfu(float *out, const float *in, int passes, int small)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float x = in[FIXED ? i & small : i]; // here
    for (int pass = 0; pass < passes; pass++)
        x = __expf(-x);
    out[i] = x;
}
