// Every thread adds to one of 32 totals.
extern "C" __global__ void count_by_atomic(float *out, const float *in, float *totals)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float value = in[i];
    if (!FIXED) atomicAdd(&totals[threadIdx.x % 32], value); // here
    out[i] = 2 * value;
}
