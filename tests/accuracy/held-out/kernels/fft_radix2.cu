// A radix-2 Fourier transform of one signal a block, in shared memory.
extern "C" __global__ void fft_radix2(float2 *out, const float2 *in, int bits)
{
    extern __shared__ float2 z[];
    int n = 1 << bits;
    size_t base = (size_t)blockIdx.x * n;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        z[__brev(i) >> (32 - bits)] = in[base + i];
    __syncthreads();
    float step = -3.14159265f;
    for (int span = 1; span < n; span *= 2, step *= 0.5f) {
        for (int i = threadIdx.x; i < n / 2; i += blockDim.x) {
            int k = i & (span - 1), low = 2 * (i - k) + k;
            float s, c;
            __sincosf(step * k, &s, &c);
            float2 a = z[low], b = z[low + span];
            float re = c * b.x - s * b.y, im = c * b.y + s * b.x;
            z[low] = make_float2(a.x + re, a.y + im);
            z[low + span] = make_float2(a.x - re, a.y - im);
        }
        __syncthreads();
    }
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        out[base + i] = z[i];
}
