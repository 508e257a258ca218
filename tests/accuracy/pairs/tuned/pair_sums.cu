// Adds neighbouring elements through shared memory, in a kernel that DRAM limits.
extern "C" __global__ void pair_sums(float *out, const float *in)
{
    __shared__ volatile float staged[512];
    staged[threadIdx.x] = in[blockIdx.x * 512 + threadIdx.x];
    staged[threadIdx.x + 256] = in[blockIdx.x * 512 + 256 + threadIdx.x];
    __syncthreads();
    float sum = FIXED ? staged[threadIdx.x] + staged[threadIdx.x + 256] : staged[2 * threadIdx.x] + staged[2 * threadIdx.x + 1]; // here
    out[blockIdx.x * 256 + threadIdx.x] = sum;
}
