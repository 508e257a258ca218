// The gradient of attention scores through a causal softmax, a row a warp.
extern "C" __global__ void causal_softmax_backward(float *dscores, const float *dprobs, const float *probs, int length, float scale)
{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32, last = row % length;
    size_t base = (size_t)row * length;
    float dot = 0;
    for (int i = lane; i <= last; i += 32)
        dot += probs[base + i] * dprobs[base + i];
    for (int d = 16; d > 0; d /= 2)
        dot += __shfl_xor_sync(~0u, dot, d);
    for (int i = lane; i <= last; i += 32)
        dscores[base + i] = scale * probs[base + i] * (dprobs[base + i] - dot);
}
