// An image's brightness summed in rings about its centre, in a private shared histogram.
extern "C" __global__ void radial_profile(unsigned *out, const unsigned char *image, int n, int count)
{
    extern __shared__ unsigned rings[];
    for (int r = threadIdx.x; r < count; r += blockDim.x)
        rings[r] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n * n; i += gridDim.x * blockDim.x) {
        int x = i % n - n / 2, y = i / n - n / 2;
        unsigned ring = (long long)(x * x + y * y) * count >> (32 - __clz(n * n / 2));
        atomicAdd(&rings[min(ring, count - 1u)], image[i]);
    }
    __syncthreads();
    for (int r = threadIdx.x; r < count; r += blockDim.x)
        atomicAdd(&out[r], rings[r]);
}
