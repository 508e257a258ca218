// Walks a table of 8 MiB, where one of 16 KiB would do.
extern "C" __global__ void lookup_walk(float *out, const float *table, int passes, int small, int large)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    int mask = FIXED ? small : large;
    float sum = 0;
    for (int pass = 0; pass < passes; pass++) {
        float value = table[(i + pass * 70688) & mask]; // here
        sum = sum * 0.5f + value;
    }
    out[i] = sum;
}
