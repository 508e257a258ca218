// An inclusive scan of each block, in log2(block) rounds of two barriers.
extern "C" __global__ void scan_kogge_stone(float *out, const float *in)
{
    extern __shared__ float partial[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    partial[t] = in[i];
    for (int stride = 1; stride < blockDim.x; stride *= 2) {
        __syncthreads();
        float sum = t >= stride ? partial[t] + partial[t - stride] : partial[t];
        __syncthreads();
        partial[t] = sum;
    }
    out[i] = partial[t];
}
