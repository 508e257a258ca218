// C = A B in 64x64 tiles; each of 256 threads keeps 4x4 results in registers.
extern "C" __global__ void gemm_registers(float *c, const float *a, const float *b, int n)
{
    __shared__ __align__(16) float ta[16][68], tb[16][64];
    int t = threadIdx.x, tx = t % 16, ty = t / 16;
    float sums[4][4] = {};
    for (int k0 = 0; k0 < n; k0 += 16) {
        for (int j = 0; j < 4; j++) {
            ta[tx][ty + 16 * j] = a[(blockIdx.y * 64 + ty + 16 * j) * n + k0 + tx];
            tb[t / 64 + 4 * j][t % 64] = b[(k0 + t / 64 + 4 * j) * n + blockIdx.x * 64 + t % 64];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sums[i][j] += ta[k][ty * 4 + i] * tb[k][tx * 4 + j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            c[(blockIdx.y * 64 + ty * 4 + i) * n + blockIdx.x * 64 + tx * 4 + j] = sums[i][j];
}
