// A tridiagonal system a thread by the Thomas algorithm, its sweep kept in local arrays.
extern "C" __global__ void thomas_local(float *x, const float *diagonal, const float *right, int size)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
    float upper[96], value[96], u = 0, v = 0;
    for (int r = 0; r < size; r++) {
        float pivot = __fdividef(1, diagonal[r * n + i] + 0.25f * u);
        upper[r] = u = -0.25f * pivot;
        value[r] = v = (right[r * n + i] + 0.25f * v) * pivot;
    }
    v = 0;
    for (int r = size - 1; r >= 0; r--)
        x[r * n + i] = v = value[r] - upper[r] * v;
}
