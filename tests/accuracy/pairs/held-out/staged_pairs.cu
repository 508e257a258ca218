// A two-way conflict in a copy that DRAM limits.
extern "C" __global__ void staged_pairs(float *out, const float *in)
{
    __shared__ volatile float staged[512];
    int i = blockIdx.x * 256 + threadIdx.x;
    staged[threadIdx.x] = in[i];
    __syncthreads();
    float value = staged[FIXED ? threadIdx.x ^ 1 : threadIdx.x * 2 % 256]; // here
    out[i] = value;
}
