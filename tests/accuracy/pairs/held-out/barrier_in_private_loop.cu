// A barrier in a loop whose threads share nothing.
extern "C" __global__ void barrier_in_private_loop(float *out, const float *in, int passes)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float x = in[i];
    for (int pass = 0; pass < passes; pass++) {
        for (int k = 0; k < 16; k++)
            x = x * 0.99f + 0.25f;
        if (!FIXED) __syncthreads(); // here
    }
    out[i] = x;
}
