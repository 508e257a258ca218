// The gradient magnitude of a byte image, from a shared tile with a halo.
extern "C" __global__ void sobel_edges(unsigned char *out, const unsigned char *in, int width, int height)
{
    extern __shared__ int tile[];
    int pitch = blockDim.x + 2, x0 = blockIdx.x * blockDim.x, y0 = blockIdx.y * blockDim.y;
    for (int r = threadIdx.y; r < blockDim.y + 2; r += blockDim.y)
        for (int c = threadIdx.x; c < pitch; c += blockDim.x)
            tile[r * pitch + c] = in[min(max(y0 + r - 1, 0), height - 1) * width + min(max(x0 + c - 1, 0), width - 1)];
    __syncthreads();
    const int *up = tile + threadIdx.y * pitch + threadIdx.x, *mid = up + pitch, *down = mid + pitch;
    int gx = up[2] + 2 * mid[2] + down[2] - up[0] - 2 * mid[0] - down[0];
    int gy = down[0] + 2 * down[1] + down[2] - up[0] - 2 * up[1] - up[2];
    int x = x0 + threadIdx.x, y = y0 + threadIdx.y;
    if (x < width && y < height)
        out[y * width + x] = min(abs(gx) + abs(gy), 255);
}
