// Radix-2 FFTs in shared memory, a thread a butterfly.
extern "C" __global__ void fft_shared(float2 *data, int bits, int signals)
{
    extern __shared__ float2 s[];
    int t = threadIdx.x, n = 1 << bits;
    for (int signal = 0; signal < signals; signal++) {
        float2 *x = data + (blockIdx.x * signals + signal) * n;
        s[__brev(t) >> (32 - bits)] = x[t];
        s[__brev(t + n / 2) >> (32 - bits)] = x[t + n / 2];
        __syncthreads();
        float angle = -3.14159265f;
        for (int span = 1; span < n; span *= 2, angle *= 0.5f) {
            int k = t & (span - 1), i = 2 * (t - k) + k;
            float sine, cosine;
            __sincosf(angle * k, &sine, &cosine);
            float2 a = s[i], b = s[i + span];
            float re = b.x * cosine - b.y * sine, im = b.x * sine + b.y * cosine;
            s[i] = make_float2(a.x + re, a.y + im);
            s[i + span] = make_float2(a.x - re, a.y - im);
            __syncthreads();
        }
        x[t] = s[t];
        x[t + n / 2] = s[t + n / 2];
        __syncthreads();
    }
}
