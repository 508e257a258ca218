// The other file of waits.cu.
#include <warpstep/probe.cuh>

static __global__ void work(float *data)
{
    data[threadIdx.x] = sinf(data[threadIdx.x]);
}

void launch_namesake(float *data)
{
    work<<<1, 32>>>(data);
}

__device__ float doubled(float x WARPSTEP_PARAMETER)
{
    WARPSTEP_MARK("there");
    return 2 * x;
}
