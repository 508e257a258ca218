// A 15-tap filter: each block of 256 stages its samples and their halo in shared memory.
extern "C" __global__ void conv_1d_halo(float *out, const float *in, const float *taps, int n)
{
    __shared__ float samples[256 + 14], weights[15];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    samples[t + 7] = in[i];
    if (t < 7) {
        samples[t] = i >= 7 ? in[i - 7] : 0.0f;
        samples[t + 263] = i + 256 < n ? in[i + 256] : 0.0f;
    }
    if (t < 15)
        weights[t] = taps[t];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 15; k++)
        sum += weights[k] * samples[t + k];
    out[i] = sum;
}
