// Counts uses in a table as large as the input.
extern "C" __global__ void usage_counts(float *out, const float *in, int *counts)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float value = in[i];
    if (!FIXED) atomicAdd(&counts[i], 1); // here
    out[i] = value + 1;
}
