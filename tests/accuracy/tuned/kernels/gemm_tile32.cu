// A matrix product in 32 x 32 shared tiles, with checks at the edges.
extern "C" __global__ void gemm_tile32(float *c, const float *a, const float *b, int m, int n, int k)
{
    __shared__ float left[32][32], right[32][32];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 32 + y, column = blockIdx.x * 32 + x;
    float sum = 0;
    for (int p = 0; p < k; p += 32) {
        left[y][x] = row < m && p + x < k ? a[row * k + p + x] : 0;
        right[y][x] = p + y < k && column < n ? b[(p + y) * n + column] : 0;
        __syncthreads();
        for (int j = 0; j < 32; j++)
            sum += left[y][j] * right[j][x];
        __syncthreads();
    }
    if (row < m && column < n)
        c[row * n + column] = sum;
}
