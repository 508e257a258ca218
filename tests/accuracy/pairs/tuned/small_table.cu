// A table that L1 already holds is made smaller still.
extern "C" __global__ void small_table(float *out, const float *table, int passes)
{
    float sum = 0;
    for (int pass = 0; pass < passes; pass++) {
        float value = table[(threadIdx.x + pass * 32) & (FIXED ? 1023 : 4095)]; // here
        sum = sum * 0.9f + value;
    }
    out[blockIdx.x * 256 + threadIdx.x] = sum;
}
