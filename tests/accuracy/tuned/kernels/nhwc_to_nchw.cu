// A tensor of 16-bit values permuted from NHWC to NCHW through a shared tile.
extern "C" __global__ void nhwc_to_nchw(short *out, const short *in, int channels, int area)
{
    __shared__ short tile[32][34];
    int c0 = blockIdx.x * 32, p0 = blockIdx.y * 32, base = blockIdx.z * channels * area, x = threadIdx.x;
    for (int y = threadIdx.y; y < 32; y += blockDim.y)
        if (p0 + y < area && c0 + x < channels)
            tile[y][x] = in[base + (p0 + y) * channels + c0 + x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += blockDim.y)
        if (p0 + x < area && c0 + y < channels)
            out[base + (c0 + y) * area + p0 + x] = tile[x][y];
}
