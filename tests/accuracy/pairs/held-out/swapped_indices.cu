// Adds two matrices, one of them read with x along its columns.
extern "C" __global__ void swapped_indices(float *c, const float *a, const float *b, int n)
{
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    float left = a[y * n + x];
    float right = b[FIXED ? y * n + x : x * n + y]; // here
    c[y * n + x] = left + right;
}
