// A full-precision division in each pass.
extern "C" __global__ void float_divide(float *out, const float *in, int passes)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float x = in[i], sum = 0;
    for (int pass = 0; pass < passes; pass++) {
        x = x * 0.999f + 0.01f;
        float weight = FIXED ? x : (sum + 3) / x; // here
        sum = sum * 0.25f + weight * 0.25f;
    }
    out[i] = sum;
}
