// A times the transpose of B, straight from global memory.
extern "C" __global__ void product_transposed(float *c, const float *a, const float *b, int n)
{
    int column = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; k++) {
        float left = a[row * n + k];
        float right = b[FIXED ? k * n + column : column * n + k]; // here
        sum += left * right;
    }
    c[row * n + column] = sum;
}
