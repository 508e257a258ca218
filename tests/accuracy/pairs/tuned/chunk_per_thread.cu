// Each thread takes its own stretch of the array, as a CPU's thread would.
extern "C" __global__ void chunk_per_thread(float *out, const float *in, int each)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
    float most = 0;
    for (int k = 0; k < each; k++) {
        float value = in[FIXED ? k * threads + i : i * each + k]; // here
        most = fmaxf(most, value);
    }
    out[i] = most;
}
