// A tiled product with the transpose of B, whose tile is read down its columns.
extern "C" __global__ void tile_product(float *c, const float *a, const float *b, int n)
{
    __shared__ float left[32][32];
    __shared__ volatile float right[32][32 + FIXED];
    int x = threadIdx.x, y = threadIdx.y;
    float sum = 0;
    for (int start = 0; start < n; start += 32) {
        left[y][x] = a[(blockIdx.y * 32 + y) * n + start + x];
        right[y][x] = b[(blockIdx.x * 32 + y) * n + start + x];
        __syncthreads();
        for (int k = 0; k < 32; k++) {
            float value = right[x][k]; // here
            sum += left[y][k] * value;
        }
        __syncthreads();
    }
    c[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x] = sum;
}
