// A constant without its f makes the product a double.
extern "C" __global__ void double_constant(float *out, const float *in, int passes)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float x = in[i], sum = 0;
    for (int pass = 0; pass < passes; pass++) {
        x = x * 0.999f + 0.01f;
        float tenth = FIXED ? x : (float)(x * 0.1); // here
        sum = sum * 0.5f + tenth * x;
    }
    out[i] = sum;
}
