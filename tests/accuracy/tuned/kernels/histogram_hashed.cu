// Weights added with global atomics to bins chosen by a hash of the index.
extern "C" __global__ void histogram_hashed(float *bins, const float *weights, int n, unsigned count)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        unsigned h = i * 0x9e3779b1u;
        h = (h ^ h >> 15) * 0x85ebca6bu;
        atomicAdd(&bins[(h ^ h >> 13) % count], weights[i]);
    }
}
