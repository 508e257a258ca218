// A double constant in a loop of floats.
extern "C" __global__ void promoted_scale(float *out, const float *in, int passes)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float x = in[i], v = 0;
    for (int pass = 0; pass < passes; pass++) {
        float pull = (1 - x * x) * v - x;
        float kick = FIXED ? pull : (float)(pull * 0.01 + 1e-9); // here
        v = v * 0.5f + kick * 0.01f;
        x = x * 0.99f + v * 0.01f;
    }
    out[i] = x;
}
