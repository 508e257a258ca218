// Normalises a row a block, with a two-level reduction of its sum and sum of squares.
extern "C" __global__ void layer_norm(float *out, const float *in, const float *gain, const float *bias, int columns)
{
    __shared__ float sums[32], squares[32];
    const float *x = in + size_t(blockIdx.x) * columns;
    float sum = 0, square = 0;
    for (int c = threadIdx.x; c < columns; c += blockDim.x)
        sum += x[c], square += x[c] * x[c];
    for (int d = 16; d > 0; d /= 2)
        sum += __shfl_down_sync(~0u, sum, d), square += __shfl_down_sync(~0u, square, d);
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = sum, squares[threadIdx.x / 32] = square;
    __syncthreads();
    sum = square = 0;
    for (int w = 0; w < blockDim.x / 32; w++)
        sum += sums[w], square += squares[w];
    float share = 1.0f / columns, mean = sum * share, scale = rsqrtf(fabsf(square * share - mean * mean) + 1e-5f);
    for (int c = threadIdx.x; c < columns; c += blockDim.x)
        out[size_t(blockIdx.x) * columns + c] = (x[c] - mean) * scale * gain[c] + bias[c];
}
