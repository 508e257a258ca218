// Reads a history of 16 MiB in 16-byte pieces, where the last 32 KiB would do.
extern "C" __global__ void wide_history(float *out, const float4 *history, int passes, int small, int large)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    int mask = FIXED ? small : large;
    float sum = 0;
    for (int pass = 0; pass < passes; pass++) {
        float4 past = history[(i + pass * 150016) & mask]; // here
        sum += past.x * past.y + past.z * past.w;
    }
    out[i] = sum;
}
