// A fence after each store, which no other thread waits for.
extern "C" __global__ void needless_fence(float *out, int passes)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float x = i;
    for (int pass = 0; pass < passes; pass++) {
        x = x * 0.99f + 0.5f;
        out[pass * 270336 + i] = x;
        if (!FIXED) __threadfence(); // here
    }
}
