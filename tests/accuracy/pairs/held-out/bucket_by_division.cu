// Divides a random number by a width that changes.
extern "C" __global__ void bucket_by_division(unsigned *out, int rounds, int width)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    unsigned state = i, total = 0;
    for (int round = 0; round < rounds; round++) {
        state = state * 1664525 + 1013904223;
        state ^= state >> 15;
        state *= 2246822519u;
        state ^= state >> 13;
        unsigned bucket = FIXED ? state : state / (width + round); // here
        total = total * 31 + bucket;
    }
    out[i] = total;
}
