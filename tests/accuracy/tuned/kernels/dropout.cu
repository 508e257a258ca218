// Zeroes a tenth of the values, chosen by a counter-based hash.
extern "C" __global__ void dropout(float *out, const float *in, unsigned seed)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, a = i, b = seed;
    for (int round = 0; round < 10; round++) {
        unsigned high = __umulhi(a, 0xD256D193u), low = a * 0xD256D193u;
        a = high ^ b ^ (seed + round * 0x9E3779B9u);
        b = low;
    }
    out[i] = in[i] * (a > 429496729u ? 1.1111f : 0.0f);
}
