// A batch of 8 x 8 matrix products, 64 threads to a product.
extern "C" __global__ void gemm_batched(float *c, const float *a, const float *b, int rounds)
{
    int thread = blockIdx.x * blockDim.x + threadIdx.x, row = thread / 8 % 8, column = thread % 8;
    for (int r = 0; r < rounds; r++) {
        int base = thread / 64 * 64 + r * gridDim.x * blockDim.x;
        float sum = 0;
        for (int k = 0; k < 8; k++)
            sum += a[base + row * 8 + k] * b[base + k * 8 + column];
        c[base + row * 8 + column] = sum;
    }
}
