// Each thread keeps a row of 16 values in shared memory.
extern "C" __global__ void thread_rows(float *out, int passes)
{
    __shared__ volatile float rows[128 * 17];
    float sum = threadIdx.x;
    for (int pass = 0; pass < passes; pass++)
        for (int k = 0; k < 16; k++) {
            float old = rows[threadIdx.x * (16 + FIXED) + k]; // here
            sum = sum * 0.5f + old;
        }
    out[blockIdx.x * 128 + threadIdx.x] = sum;
}
