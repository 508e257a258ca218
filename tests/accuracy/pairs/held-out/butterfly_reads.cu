// Reads every fourth word, as a radix-4 pass does.
extern "C" __global__ void butterfly_reads(float *out, int passes)
{
    __shared__ volatile float data[2048];
    data[threadIdx.x] = threadIdx.x;
    __syncthreads();
    float sum = 0;
    for (int pass = 0; pass < passes; pass++) {
        float value = data[threadIdx.x * (FIXED ? 1 : 4) + (pass & 3)]; // here
        sum = sum * 0.9f + value;
    }
    out[blockIdx.x * 256 + threadIdx.x] = sum;
}
