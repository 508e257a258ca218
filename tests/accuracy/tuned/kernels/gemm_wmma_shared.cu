// C = A B on tensor cores: four warps share 64x32 tiles in shared memory, and own 32x32 results each.
#include <mma.h>
using namespace nvcuda;
extern "C" __global__ void gemm_wmma_shared(float *c, const half *a, const half *b, int n)
{
    __shared__ __align__(32) half ta[64][40], tb[64][40];
    int t = threadIdx.x, row = t / 64 * 32, column = t / 32 % 2 * 32;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left[2];
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right[2];
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4];
    for (int i = 0; i < 4; i++)
        wmma::fill_fragment(sums[i], 0.0f);
    for (int k0 = 0; k0 < n; k0 += 32) {
        for (int j = 0; j < 2; j++) {
            int r = t / 4 + 32 * j, k = t % 4 * 8;
            *(int4 *)&ta[r][k] = *(const int4 *)&a[(blockIdx.y * 64 + r) * n + k0 + k];
            *(int4 *)&tb[r][k] = *(const int4 *)&b[(blockIdx.x * 64 + r) * n + k0 + k];
        }
        __syncthreads();
        for (int k = 0; k < 32; k += 16) {
            for (int i = 0; i < 2; i++) {
                wmma::load_matrix_sync(left[i], &ta[row + 16 * i][k], 40);
                wmma::load_matrix_sync(right[i], &tb[column + 16 * i][k], 40);
            }
            for (int i = 0; i < 4; i++)
                wmma::mma_sync(sums[i], left[i / 2], right[i % 2], sums[i]);
        }
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        wmma::store_matrix_sync(c + (blockIdx.y * 64 + row + i / 2 * 16) * n + blockIdx.x * 64 + column + i % 2 * 16,
                                sums[i], n, wmma::mem_row_major);
}
