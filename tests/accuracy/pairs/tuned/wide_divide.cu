// A 64-bit division in a hash.
extern "C" __global__ void wide_divide(unsigned long long *out, int rounds, int divisor)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    unsigned long long hash = i + 0x9e3779b97f4a7c15ull;
    for (int round = 0; round < rounds; round++) {
        hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9ull;
        unsigned long long part = FIXED ? hash : hash / (divisor + round); // here
        hash = (hash << 7) + part + round;
    }
    out[i] = hash;
}
