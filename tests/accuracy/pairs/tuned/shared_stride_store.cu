// Each thread keeps a running value in a slot of eight words.
extern "C" __global__ void shared_stride_store(float *out, int passes)
{
    __shared__ volatile float slots[2048];
    float value = threadIdx.x;
    for (int pass = 0; pass < passes; pass++) {
        value = value * 0.99f + 1;
        slots[threadIdx.x * (FIXED ? 1 : 8)] = value; // here
    }
    __syncthreads();
    out[blockIdx.x * 256 + threadIdx.x] = slots[threadIdx.x];
}
