// A histogram of hashed indices: shared atomics, then one global atomic a bin.
extern "C" __global__ void histogram_shared(unsigned *bins, int bin_mask, int n)
{
    __shared__ unsigned counts[256];
    for (int b = threadIdx.x; b < 256; b += blockDim.x)
        counts[b] = 0;
    __syncthreads();
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        unsigned h = i * 2654435761u;
        atomicAdd(&counts[((h ^ h >> 15) * 2246822519u >> 24) & bin_mask], 1u);
    }
    __syncthreads();
    for (int b = threadIdx.x; b < 256; b += blockDim.x)
        atomicAdd(&bins[b], counts[b]);
}
