// A FIR filter whose taps are in global memory.
extern "C" __global__ void fir_global(float *out, const float *__restrict__ in, const float *__restrict__ taps, int n, int count)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float sum = 0;
        for (int k = 0; k < count; k++)
            sum += taps[k] * in[i + k];
        out[i] = sum;
    }
}
