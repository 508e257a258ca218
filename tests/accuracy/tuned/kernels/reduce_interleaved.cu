// Sums of tiles, by the interleaved tree whose active threads are scattered over the warps.
extern "C" __global__ void reduce_interleaved(float *out, const float *in, int n)
{
    extern __shared__ float part[];
    int t = threadIdx.x;
    for (int tile = blockIdx.x; tile * blockDim.x < n; tile += gridDim.x) {
        int i = tile * blockDim.x + t;
        part[t] = i < n ? in[i] : 0;
        __syncthreads();
        for (int step = 1; step < blockDim.x; step *= 2) {
            if (t % (2 * step) == 0)
                part[t] += part[t + step];
            __syncthreads();
        }
        if (t == 0)
            out[tile] = part[0];
    }
}
