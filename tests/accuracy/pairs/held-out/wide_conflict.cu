// Reads float2 values that lie four apart.
extern "C" __global__ void wide_conflict(float *out, int passes)
{
    __shared__ float2 pairs[128 * 4 + 64];
    for (int k = threadIdx.x; k < 128 * 4 + 64; k += 128)
        pairs[k] = make_float2(k, 1);
    __syncthreads();
    float sum = 0;
    for (int pass = 0; pass < passes; pass++) {
        float2 pair = pairs[threadIdx.x * (FIXED ? 1 : 4) + (pass & 63)]; // here
        sum += pair.x * pair.y;
    }
    out[blockIdx.x * 128 + threadIdx.x] = sum;
}
