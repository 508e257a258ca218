// Every block walks a table of 4 MiB, which L1 cannot hold.
extern "C" __global__ void wide_table(float *out, const float *table, int passes)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float sum = 0;
    for (int pass = 0; pass < passes; pass++) {
        float value = table[(i + pass * 9216) & (FIXED ? 4095 : 1048575)]; // here
        sum += value;
    }
    out[i] = sum;
}
