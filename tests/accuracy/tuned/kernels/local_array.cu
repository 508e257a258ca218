// A private array indexed at run time, which therefore lives in local memory.
extern "C" __global__ void local_array(float *out, int step, int rounds)
{
    float table[64];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; k < 64; k++)
        table[k] = i + k;
    float sum = 0;
    for (int r = 0; r < rounds; r++) {
        int k = (r * 7 + threadIdx.x * step) % 64;
        sum += table[k];
        table[(k + 13) % 64] = sum * 0.5f;
    }
    out[i] = sum;
}
