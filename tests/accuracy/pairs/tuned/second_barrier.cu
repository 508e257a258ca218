// With two buffers, one barrier in each pass is enough.
extern "C" __global__ void second_barrier(float *out, int passes)
{
    __shared__ float cells[2][256];
    float value = threadIdx.x;
    for (int pass = 0; pass < passes; pass++) {
        cells[pass & 1][threadIdx.x] = value;
        __syncthreads();
        value = 0.5f * (value + cells[pass & 1][(threadIdx.x + 32) & 255]);
        if (!FIXED) __syncthreads(); // here
    }
    out[blockIdx.x * 256 + threadIdx.x] = value;
}
