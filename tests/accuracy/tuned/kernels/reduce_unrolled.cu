// The sum of 2048 numbers a block, with the tree unrolled and the last warp on shuffles.
extern "C" __global__ void reduce_unrolled(float *out, const float *in)
{
    __shared__ float part[256];
    int t = threadIdx.x;
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 8; k++)
        sum += in[blockIdx.x * 2048 + k * 256 + t];
    part[t] = sum;
    __syncthreads();
    if (t < 128)
        part[t] += part[t + 128];
    __syncthreads();
    if (t < 64)
        part[t] += part[t + 64];
    __syncthreads();
    if (t < 32) {
        sum = part[t] + part[t + 32];
        for (int d = 16; d > 0; d /= 2)
            sum += __shfl_down_sync(~0u, sum, d);
        if (t == 0)
            out[blockIdx.x] = sum;
    }
}
