// Each thread counts in sixteen bins of its own.
extern "C" __global__ void private_bins(int *out, int draws)
{
    __shared__ int bins[128 * 16];
    for (int bin = 0; bin < 16; bin++)
        bins[bin * 128 + threadIdx.x] = 0;
    __syncthreads();
    unsigned state = blockIdx.x + 1;
    for (int draw = 0; draw < draws; draw++) {
        state = state * 1664525 + 1013904223;
        bins[FIXED ? (state >> 28) * 128 + threadIdx.x : threadIdx.x * 16 + (state >> 28)]++; // here
    }
    __syncthreads();
    out[blockIdx.x * 128 + threadIdx.x] = bins[threadIdx.x];
}
