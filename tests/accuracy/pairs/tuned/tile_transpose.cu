// A transpose through a tile without padding.
extern "C" __global__ void tile_transpose(float *out, const float *in, int n)
{
    __shared__ float tile[32][32 + FIXED];
    int x = blockIdx.x * 32, y = blockIdx.y * 32;
    for (int row = 0; row < 32; row += 8)
        tile[row + threadIdx.y][threadIdx.x] = in[(y + row + threadIdx.y) * n + x + threadIdx.x];
    __syncthreads();
    for (int row = 0; row < 32; row += 8) {
        float value = tile[threadIdx.x][row + threadIdx.y]; // here
        out[(x + row + threadIdx.y) * n + y + threadIdx.x] = value;
    }
}
