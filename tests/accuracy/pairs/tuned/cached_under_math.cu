// One load, and then much arithmetic.
extern "C" __global__ void cached_under_math(float *out, const float *in, int passes)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float value = in[FIXED ? threadIdx.x : i]; // here
    for (int pass = 0; pass < passes; pass++)
        value = value * 0.5f + 0.25f;
    out[i] = value;
}
