// A transpose that writes its tile down the columns.
extern "C" __global__ void scatter_tile(float *out, const float *in, int n)
{
    __shared__ float tile[32][32 + FIXED];
    int x = blockIdx.x * 32, y = blockIdx.y * 32;
    for (int row = 0; row < 32; row += 8) {
        float value = in[(y + row + threadIdx.y) * n + x + threadIdx.x];
        tile[threadIdx.x][row + threadIdx.y] = value; // here
    }
    __syncthreads();
    for (int row = 0; row < 32; row += 8)
        out[(x + row + threadIdx.y) * n + y + threadIdx.x] = tile[row + threadIdx.y][threadIdx.x];
}
