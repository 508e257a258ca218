// The softmax of each row in three passes, a block a row.
extern "C" __global__ void softmax_block(float *out, const float *in, int columns)
{
    __shared__ float tops[32], sums[32];
    int t = threadIdx.x, warps = blockDim.x / 32;
    in += (size_t)blockIdx.x * columns;
    out += (size_t)blockIdx.x * columns;
    float top = -INFINITY, sum = 0;
    for (int c = t; c < columns; c += blockDim.x)
        top = fmaxf(top, in[c]);
    for (int d = 16; d > 0; d /= 2)
        top = fmaxf(top, __shfl_xor_sync(~0u, top, d));
    if (t % 32 == 0)
        tops[t / 32] = top;
    __syncthreads();
    for (int w = 0; w < warps; w++)
        top = fmaxf(top, tops[w]);
    for (int c = t; c < columns; c += blockDim.x)
        sum += __expf(in[c] - top);
    for (int d = 16; d > 0; d /= 2)
        sum += __shfl_xor_sync(~0u, sum, d);
    if (t % 32 == 0)
        sums[t / 32] = sum;
    __syncthreads();
    sum = 0;
    for (int w = 0; w < warps; w++)
        sum += sums[w];
    for (int c = t; c < columns; c += blockDim.x)
        out[c] = __fdividef(__expf(in[c] - top), sum);
}
