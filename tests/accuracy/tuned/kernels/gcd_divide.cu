// Euclid's algorithm on pairs made from the index: 32-bit remainders in loops of uneven length.
extern "C" __global__ void gcd_divide(unsigned *out, int pairs)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, total = 0;
    for (int p = 0; p < pairs; p++) {
        unsigned a = (i + 1) * 2654435761u + p, b = (i + p) * 40503u + 977;
        while (b != 0) {
            unsigned rest = a % b;
            a = b, b = rest;
        }
        total += a;
    }
    out[i] = total;
}
