// Lanes add to counters that lie sixteen words apart.
extern "C" __global__ void shared_counters(int *out, int passes)
{
    __shared__ int counters[1024];
    for (int k = threadIdx.x; k < 1024; k += 256)
        counters[k] = 0;
    __syncthreads();
    for (int pass = 0; pass < passes; pass++) {
        int slot = (threadIdx.x + pass) % 64;
        atomicAdd(&counters[slot * (FIXED ? 1 : 16)], pass + threadIdx.x); // here
    }
    __syncthreads();
    out[blockIdx.x * 256 + threadIdx.x] = counters[threadIdx.x];
}
