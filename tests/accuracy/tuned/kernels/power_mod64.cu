// Modular exponentiation: 64-bit products and remainders, through the division subroutine.
extern "C" __global__ void power_mod64(unsigned long long *out, int modulus, int exponent, int rounds)
{
    unsigned long long i = blockIdx.x * blockDim.x + threadIdx.x, result = 1;
    for (int r = 0; r < rounds; r++) {
        unsigned long long base = (i + r) * 7919 + 100003;
        for (int e = exponent; e > 0; e /= 2) {
            if (e % 2)
                result = result * base % modulus;
            base = base * base % modulus;
        }
    }
    out[i] = result;
}
