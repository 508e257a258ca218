// A kernel to start from. Keep `warpstep` open on this file: it redraws each time you save.
//
// Try: make STRIDE 32 and watch the loads scatter. Take out the barrier, and see the race.
#define THREADS 256
#define STRIDE 1

// Each block reverses its part of the array, through shared memory.
__global__ void reverse(float *out, const float *in, int n)
{
    __shared__ float tile[THREADS];
    int i = blockIdx.x * THREADS + threadIdx.x;

    tile[threadIdx.x] = in[i * STRIDE % n]; // a load from global memory takes hundreds of cycles
    __syncthreads();                        // until every warp of the block has stored its part
    out[i] = tile[THREADS - 1 - threadIdx.x];
}

// warpstep runs no host code, but takes the grid, the block and `n` from the launch.
int main()
{
    const int n = 1 << 20;
    float *in, *out;
    cudaMalloc(&in, n * sizeof(float));
    cudaMalloc(&out, n * sizeof(float));
    reverse<<<n / THREADS, THREADS>>>(out, in, n);
    cudaDeviceSynchronize();
}
