// Attention with an online softmax: a thread a query of 32 values, keys and values tiled in shared memory.
extern "C" __global__ void attention_online(float *out, const float *q, const float *k, const float *v, int length)
{
    __shared__ __align__(16) float keys[32][32], values[32][32];
    size_t row = size_t(blockIdx.x * blockDim.x + threadIdx.x) * 32;
    float query[32], result[32] = {}, most = -1e30f, total = 0;
    for (int d = 0; d < 32; d++)
        query[d] = q[row + d];
    for (int first = 0; first < length; first += 32) {
        for (int e = threadIdx.x; e < 1024; e += blockDim.x)
            keys[e / 32][e % 32] = k[first * 32 + e], values[e / 32][e % 32] = v[first * 32 + e];
        __syncthreads();
#pragma unroll 2
        for (int j = 0; j < 32; j++) {
            float score = 0;
            for (int d = 0; d < 32; d++)
                score += query[d] * keys[j][d];
            float higher = fmaxf(most, score), fade = __expf(most - higher), weight = __expf(score - higher);
            most = higher, total = total * fade + weight;
            for (int d = 0; d < 32; d++)
                result[d] = result[d] * fade + weight * values[j][d];
        }
        __syncthreads();
    }
    for (int d = 0; d < 32; d++)
        out[row + d] = __fdividef(result[d], total);
}
