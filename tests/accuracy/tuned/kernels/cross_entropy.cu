// The log of a row's sum of exponentials, less one of its logits.
extern "C" __global__ void cross_entropy(float *loss, const float *logits, int classes)
{
    __shared__ float sums[32];
    const float *row = logits + (size_t)blockIdx.x * classes;
    float sum = 0;
    for (int i = threadIdx.x; i < classes; i += blockDim.x)
        sum += expf(row[i]);
    for (int d = 16; d > 0; d /= 2)
        sum += __shfl_xor_sync(~0u, sum, d);
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int w = 1; w < blockDim.x / 32; w++)
            sum += sums[w];
        loss[blockIdx.x] = __logf(sum) - row[blockIdx.x % classes];
    }
}
