// A block of queries attends to the keys up to its own.
extern "C" __global__ void causal_scores(float *out, const float *keys)
{
    __shared__ float tile[128];
    int head = blockIdx.y * gridDim.x * 128;
    float query = threadIdx.x * 0.001f, sum = 0;
    for (int start = 0; start <= blockIdx.x * 128; start += 128) {
        tile[threadIdx.x] = keys[head + start + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < 128; k++)
            sum += __expf(query * tile[k]);
        __syncthreads();
    }
    out[head + blockIdx.x * 128 + threadIdx.x] = sum;
}
