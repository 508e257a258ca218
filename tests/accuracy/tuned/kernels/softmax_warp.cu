// A softmax of each row by one warp, in three passes.
extern "C" __global__ void softmax_warp(float *out, const float *in, int columns)
{
    int lane = threadIdx.x % 32;
    size_t row = size_t((blockIdx.x * blockDim.x + threadIdx.x) / 32) * columns;
    float most = -INFINITY, sum = 0;
    for (int c = lane; c < columns; c += 32)
        most = fmaxf(most, in[row + c]);
    for (int d = 16; d > 0; d /= 2)
        most = fmaxf(most, __shfl_xor_sync(~0u, most, d));
    for (int c = lane; c < columns; c += 32)
        sum += __expf(in[row + c] - most);
    for (int d = 16; d > 0; d /= 2)
        sum += __shfl_xor_sync(~0u, sum, d);
    for (int c = lane; c < columns; c += 32)
        out[row + c] = __fdividef(__expf(in[row + c] - most), sum);
}
