// One compare-and-exchange pass of a bitonic sort in global memory.
extern "C" __global__ void bitonic_pass(float *keys, int size, int gap)
{
    int t = blockIdx.x * blockDim.x + threadIdx.x, i = 2 * t - (t & (gap - 1));
    float a = keys[i], b = keys[i + gap], low = fminf(a, b), high = fmaxf(a, b);
    bool up = (i & size) == 0;
    keys[i] = up ? low : high;
    keys[i + gap] = up ? high : low;
}
