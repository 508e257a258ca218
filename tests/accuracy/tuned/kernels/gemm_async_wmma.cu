// A half-precision WMMA product whose tiles are double-buffered with cp.async.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>
using namespace nvcuda::wmma;

extern "C" __global__ void gemm_async_wmma(float *c, const half *a, const half *b, int n, int k)
{
    __shared__ __align__(32) half left[2][64][40], right[2][64][40];
    int y = threadIdx.x / 64 * 32, x = threadIdx.x / 32 % 2 * 32;
    fragment<accumulator, 16, 16, 16, float> sum[4];
    fragment<matrix_a, 16, 16, 16, half, row_major> fa[2];
    fragment<matrix_b, 16, 16, 16, half, col_major> fb[2];
    for (int j = 0; j < 4; j++)
        fill_fragment(sum[j], 0);
    auto fetch = [&](int p) {
        for (int j = 0; j < 2; j++) {
            int r = threadIdx.x / 4 + 32 * j, s = threadIdx.x % 4 * 8;
            __pipeline_memcpy_async(&left[p / 32 % 2][r][s], a + (blockIdx.y * 64 + r) * k + p + s, 16);
            __pipeline_memcpy_async(&right[p / 32 % 2][r][s], b + (blockIdx.x * 64 + r) * k + p + s, 16);
        }
        __pipeline_commit();
    };
    fetch(0);
    for (int p = 0; p < k; p += 32) {
        __pipeline_wait_prior(0);
        __syncthreads();
        if (p + 32 < k)
            fetch(p + 32);
        for (int s = 0; s < 32; s += 16) {
            for (int j = 0; j < 2; j++) {
                load_matrix_sync(fa[j], &left[p / 32 % 2][y + 16 * j][s], 40);
                load_matrix_sync(fb[j], &right[p / 32 % 2][x + 16 * j][s], 40);
            }
            for (int j = 0; j < 4; j++)
                mma_sync(sum[j], fa[j / 2], fb[j % 2], sum[j]);
        }
    }
    for (int j = 0; j < 4; j++)
        store_matrix_sync(c + (blockIdx.y * 64 + y + j / 2 * 16) * n + blockIdx.x * 64 + x + j % 2 * 16, sum[j], n, mem_row_major);
}
