// Several steps of 2-D heat flow on a shared tile whose halo is held fixed.
extern "C" __global__ void heat_tile(float *out, const float *in, int steps, float rate)
{
    extern __shared__ float tile[];
    int w = blockDim.x + 2, h = blockDim.y + 2, pitch = gridDim.x * blockDim.x + 2;
    int corner = blockIdx.y * blockDim.y * pitch + blockIdx.x * blockDim.x;
    for (int y = threadIdx.y; y < h; y += blockDim.y)
        for (int x = threadIdx.x; x < w; x += blockDim.x)
            tile[y * w + x] = in[corner + y * pitch + x];
    int me = (threadIdx.y + 1) * w + threadIdx.x + 1;
    for (int s = 0; s < steps; s++) {
        __syncthreads();
        float v = tile[me] + rate * (tile[me - 1] + tile[me + 1] + tile[me - w] + tile[me + w] - 4 * tile[me]);
        __syncthreads();
        tile[me] = v;
    }
    out[corner + (threadIdx.y + 1) * pitch + threadIdx.x + 1] = tile[me];
}
