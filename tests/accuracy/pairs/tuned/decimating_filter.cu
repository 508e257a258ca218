// A filter of 32 taps that keeps every fourth output.
extern "C" __global__ void decimating_filter(float *out, const float *in)
{
    __shared__ volatile float window[1056];
    for (int k = threadIdx.x; k < 1056; k += 256)
        window[k] = in[blockIdx.x * 1024 + k];
    __syncthreads();
    float sum = 0;
    for (int tap = 0; tap < 32; tap++) {
        float sample = window[threadIdx.x * (FIXED ? 1 : 4) + tap]; // here
        sum += sample * (0.01f * (tap + 1));
    }
    out[blockIdx.x * 256 + threadIdx.x] = sum;
}
