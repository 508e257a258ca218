// Forty live values under a limit of 32 registers: the compiler spills the rest.
extern "C" __global__ void __launch_bounds__(1024, 2) register_spill(float *data, int rounds)
{
    float v[40];
    float *mine = data + size_t(blockIdx.x) * blockDim.x * 40 + threadIdx.x;
#pragma unroll
    for (int k = 0; k < 40; k++)
        v[k] = mine[k * blockDim.x];
#pragma unroll 1
    for (int r = 0; r < rounds; r++)
#pragma unroll
        for (int k = 0; k < 40; k++)
            v[k] = v[k] * 0.5f + v[(k + 11) % 40] * v[(k + 23) % 40];
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 40; k++)
        sum += v[k];
    *mine = sum;
}
