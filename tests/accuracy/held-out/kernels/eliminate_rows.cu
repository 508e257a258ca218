// One step of Gaussian elimination in doubles: the pivot row, scaled, is taken from the rows below it.
extern "C" __global__ void eliminate_rows(double *a, const double *multipliers, int n, int pivot)
{
    int column = pivot + 1 + blockIdx.x * blockDim.x + threadIdx.x;
    int row = pivot + 1 + blockIdx.y * blockDim.y + threadIdx.y;
    if (row < n && column < n)
        a[(size_t)row * n + column] -= multipliers[row] * a[(size_t)pivot * n + column];
}
