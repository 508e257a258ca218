// A two-way conflict beside four special functions.
extern "C" __global__ void conflict_under_sfu(float *out, int passes)
{
    __shared__ volatile float phases[1024];
    for (int k = threadIdx.x; k < 1024; k += 256)
        phases[k] = k * 0.001f;
    __syncthreads();
    float sum = 0;
    for (int pass = 0; pass < passes; pass++) {
        float phase = phases[threadIdx.x * (FIXED ? 1 : 2) + (pass & 255)]; // here
        sum += __sinf(phase) * __cosf(phase) + __sinf(2 * phase) * __cosf(3 * phase);
    }
    out[blockIdx.x * 256 + threadIdx.x] = sum;
}
