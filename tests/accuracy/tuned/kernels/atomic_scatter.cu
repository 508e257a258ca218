// Adds each element to one of a power of two of global counters.
extern "C" __global__ void atomic_scatter(float *totals, const float *x, int mask)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&totals[i & mask], x[i]);
}
