// One scattered load before a long iteration.
extern "C" __global__ void strided_coefficient(float *out, const float *in, int passes)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float c = in[FIXED ? i : i * 3]; // here
    float x = 0;
    for (int pass = 0; pass < passes; pass++)
        x = x * 0.5f + c;
    out[i] = x;
}
