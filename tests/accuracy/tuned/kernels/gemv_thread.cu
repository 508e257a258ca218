// y = A x, a thread a row: no two lanes share a cache line.
extern "C" __global__ void gemv_thread(float *y, const float *a, const float *x, int columns)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int c = 0; c < columns; c++)
        sum += a[size_t(row) * columns + c] * x[c];
    y[row] = sum;
}
