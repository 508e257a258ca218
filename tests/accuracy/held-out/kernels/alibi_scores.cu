// Scaled query-key scores with an ALiBi bias and a causal mask, on tensor cores, a 16 x 16 tile a warp.
#include <mma.h>
using namespace nvcuda;
extern "C" __global__ void alibi_scores(half *scores, const half *q, const half *k, int length, int depth, float scale)
{
    __shared__ __align__(32) float tiles[8][256];
    int warp = threadIdx.x / 32, head = blockIdx.z;
    int row = blockIdx.y * 16, column = (blockIdx.x * (blockDim.x / 32) + warp) * 16;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> queries;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> keys;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 0);
    if (column <= row)
        for (int d = 0; d < depth; d += 16) {
            wmma::load_matrix_sync(queries, q + (head * length + row) * depth + d, depth);
            wmma::load_matrix_sync(keys, k + (head * length + column) * depth + d, depth);
            wmma::mma_sync(sum, queries, keys, sum);
        }
    wmma::store_matrix_sync(tiles[warp], sum, 16, wmma::mem_row_major);
    __syncwarp();
    float slope = exp2f(-0.5f * (head + 1));
    for (int i = threadIdx.x % 32; i < 256; i += 32) {
        int r = row + i / 16, c = column + i % 16;
        scores[((size_t)head * length + r) * length + c] = __float2half(c <= r ? scale * tiles[warp][i] - slope * (r - c) : -65504.f);
    }
}
