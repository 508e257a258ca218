// y = A x, a warp a row.
extern "C" __global__ void gemv_warp(float *y, const float *a, const float *x, int columns)
{
    int lane = threadIdx.x % 32, row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    float sum = 0;
    for (int c = lane; c < columns; c += 32)
        sum += a[size_t(row) * columns + c] * x[c];
    for (int d = 16; d > 0; d /= 2)
        sum += __shfl_down_sync(~0u, sum, d);
    if (lane == 0)
        y[row] = sum;
}
