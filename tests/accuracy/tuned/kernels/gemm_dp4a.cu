// An int8 matrix product with dp4a, the depth counted in words of four values.
extern "C" __global__ void gemm_dp4a(float *c, const int *a, const int *b, int n, int words, float scale)
{
    __shared__ int left[16][16], right[16][17];
    int x = threadIdx.x, y = threadIdx.y, sum = 0;
    for (int p = 0; p < words; p += 16) {
        left[y][x] = a[(blockIdx.y * 16 + y) * words + p + x];
        right[y][x] = b[(blockIdx.x * 16 + y) * words + p + x];
        __syncthreads();
        for (int j = 0; j < 16; j++)
            sum = __dp4a(left[y][j], right[x][j], sum);
        __syncthreads();
    }
    c[(blockIdx.y * 16 + y) * n + blockIdx.x * 16 + x] = sum * scale;
}
