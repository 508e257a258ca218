// A matrix product in 64 x 64 tiles, each thread working out eight rows of one column.
extern "C" __global__ void gemm_coarsened(float *c, const float *a, const float *b, int n, int k)
{
    __shared__ float left[64][8], right[8][64];
    int t = threadIdx.x, x = t % 64, y = t / 64;
    float sum[8] = {};
    for (int p = 0; p < k; p += 8) {
        left[t / 8][t % 8] = a[(blockIdx.y * 64 + t / 8) * k + p + t % 8];
        right[y][x] = b[(p + y) * n + blockIdx.x * 64 + x];
        __syncthreads();
        for (int j = 0; j < 8; j++)
            for (int r = 0; r < 8; r++)
                sum[r] += left[y * 8 + r][j] * right[j][x];
        __syncthreads();
    }
    for (int r = 0; r < 8; r++)
        c[(blockIdx.y * 64 + y * 8 + r) * n + blockIdx.x * 64 + x] = sum[r];
}
