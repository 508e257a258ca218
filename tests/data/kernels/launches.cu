// Kernels that ask something of their launch.
// The listing is `nvcc -cubin -arch=sm_90 launches.cu`, then `nvdisasm -hex launches.cubin | gzip -9n`.
#include <assert.h>

struct Span {
    float *data;
    int stride;
};

struct Window {
    float *data;
    int stride, start;
};

extern "C" __global__ void padded(Span span, int rows)
{
#pragma unroll 1
    for (int row = 0; row < rows; row++)
        span.data[row * span.stride + threadIdx.x] = 1;
}

extern "C" __global__ void unpadded(Window window, int rows)
{
#pragma unroll 1
    for (int row = 0; row < rows; row++)
        window.data[window.start + row * window.stride + threadIdx.x] = 1;
}

extern "C" __global__ void __launch_bounds__(128) bounded(int *out, int n)
{
    assert(n > 0);
    out[threadIdx.x] = n;
}
