// Each block has its own taps in a large table, where all could share one set.
extern "C" __global__ void filter_taps(float *out, const float *taps, int count, int small, int large)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    int mask = FIXED ? small : large;
    float sum = 0, x = i * 1e-6f;
#pragma unroll 1
    for (int k = 0; k < count; k++) {
        float tap = taps[(blockIdx.x * 8192 + k * 256 + threadIdx.x) & mask]; // here
        sum = sum * x + tap;
    }
    out[i] = sum;
}
