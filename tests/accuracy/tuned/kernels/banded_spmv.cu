// A banded matrix, stored by diagonals, times a vector.
extern "C" __global__ void banded_spmv(float *y, const float *diagonals, const float *x, int n, int bands)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int band = 0; band < bands; band++)
        sum += diagonals[(size_t)band * n + row] * x[min(max(row + (band - bands / 2) * 37, 0), n - 1)];
    y[row] = sum;
}
