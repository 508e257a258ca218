// Every level of a Haar transform of a block's samples, in shared memory.
extern "C" __global__ void haar_wavelet(float *out, const float *in)
{
    extern __shared__ float level[];
    unsigned t = threadIdx.x, base = blockIdx.x * blockDim.x * 2;
    level[t] = in[base + t];
    level[t + blockDim.x] = in[base + t + blockDim.x];
    for (unsigned half = blockDim.x; half > 0; half /= 2) {
        __syncthreads();
        float a = t < half ? level[2 * t] : 0, b = t < half ? level[2 * t + 1] : 0;
        __syncthreads();
        if (t < half) {
            level[t] = (a + b) * 0.7071f;
            out[base + half + t] = (a - b) * 0.7071f;
        }
    }
}
