// The price of one European call a block, by walking back through a binomial tree.
extern "C" __global__ void binomial_option(float *price, const float *spot, const float *strike, int steps, float jump, float up, float down)
{
    extern __shared__ float values[];
    float *now = values, *next = values + steps + 1;
    for (int i = threadIdx.x; i <= steps; i += blockDim.x)
        now[i] = fmaxf(spot[blockIdx.x] * __expf(jump * (2 * i - steps)) - strike[blockIdx.x], 0);
    __syncthreads();
    for (int level = steps; level > 0; level--) {
        for (int i = threadIdx.x; i < level; i += blockDim.x)
            next[i] = up * now[i + 1] + down * now[i];
        __syncthreads();
        float *old = now;
        now = next;
        next = old;
    }
    if (threadIdx.x == 0)
        price[blockIdx.x] = now[0];
}
