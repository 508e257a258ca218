// The two best experts of each token and their softmax weights, a token a warp.
extern "C" __global__ void router_top2(int2 *chosen, float2 *weights, const float *logits, int tokens, int experts)
{
    int lane = threadIdx.x % 32, warps = gridDim.x * blockDim.x / 32;
    for (int token = (blockIdx.x * blockDim.x + threadIdx.x) / 32; token < tokens; token += warps) {
        float top[2];
        int who[2] = {-1, -1};
#pragma unroll
        for (int pick = 0; pick < 2; pick++) {
            float best = -1e30f;
            int index = 0;
            for (int e = lane; e < experts; e += 32) {
                float v = logits[(size_t)token * experts + e];
                index = (v > best) & (e != who[0]) ? e : index;
                best = fmaxf(best, e != who[0] ? v : -1e30f);
            }
            for (int d = 16; d > 0; d /= 2) {
                float v = __shfl_xor_sync(~0u, best, d);
                int e = __shfl_xor_sync(~0u, index, d);
                index = (v > best) | ((v == best) & (e < index)) ? e : index;
                best = fmaxf(best, v);
            }
            top[pick] = best;
            who[pick] = index;
        }
        if (lane == 0) {
            float first = __fdividef(1, 1 + __expf(top[1] - top[0]));
            chosen[token] = make_int2(who[0], who[1]);
            weights[token] = make_float2(first, 1 - first);
        }
    }
}
