// Turns an image by a quarter, through a tile.
extern "C" __global__ void rotate_tile(float *out, const float *in, int n)
{
    __shared__ float tile[32][32 + FIXED];
    for (int y = threadIdx.y; y < 32; y += 8)
        tile[y][threadIdx.x] = in[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8) {
        float value = tile[31 - threadIdx.x][y]; // here
        out[(blockIdx.x * 32 + y) * n + (n - 32 - blockIdx.y * 32) + threadIdx.x] = value;
    }
}
