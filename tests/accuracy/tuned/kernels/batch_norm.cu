// Batch normalisation in training, then ReLU, a block a channel of an NCHW tensor.
extern "C" __global__ void batch_norm(float *out, const float *in, const float *gamma, const float *beta, int batch, int area)
{
    __shared__ float sums[32], squares[32];
    int c = blockIdx.x, t = threadIdx.x;
    float sum = 0, square = 0;
    for (int b = 0; b < batch; b++)
        for (int p = t; p < area; p += blockDim.x) {
            float v = in[(b * gridDim.x + c) * area + p];
            sum += v;
            square += v * v;
        }
    for (int d = 16; d > 0; d /= 2) {
        sum += __shfl_xor_sync(~0u, sum, d);
        square += __shfl_xor_sync(~0u, square, d);
    }
    if (t % 32 == 0) {
        sums[t / 32] = sum;
        squares[t / 32] = square;
    }
    __syncthreads();
    sum = square = 0;
    for (int w = 0; w < blockDim.x / 32; w++) {
        sum += sums[w];
        square += squares[w];
    }
    float share = __fdividef(1, batch * area), mean = sum * share;
    float scale = gamma[c] * rsqrtf(fmaxf(square * share - mean * mean, 0) + 1e-5f), shift = beta[c];
    for (int b = 0; b < batch; b++)
        for (int p = t; p < area; p += blockDim.x) {
            int i = (b * gridDim.x + c) * area + p;
            out[i] = fmaxf((in[i] - mean) * scale + shift, 0);
        }
}
