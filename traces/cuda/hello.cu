// Every thread says who it is. A warp prints together, and warps in no fixed order.
#include <cstdio>

__global__ void hello()
{
    printf("block %d, thread %d, warp %d\n", blockIdx.x, threadIdx.x, threadIdx.x / 32);
}

int main()
{
    hello<<<2, 512>>>();
    cudaDeviceSynchronize();
}
