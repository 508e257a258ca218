// One lane of each warp reports every pass to a single counter.
extern "C" __global__ void progress_counter(float *out, float *progress, int passes)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float x = i;
    for (int pass = 0; pass < passes; pass++) {
        for (int k = 0; k < 32; k++)
            x = x * 0.99f + 0.5f;
        if (!FIXED && threadIdx.x % 32 == 0) atomicAdd(progress, x); // here
    }
    out[i] = x;
}
