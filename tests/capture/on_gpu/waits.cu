// Work that waits for other things than kernels: managed memory, a host function and cudaFree. Linked with
// namesake.cu, it also has two static kernels of one name, and probes in two files.
#include <warpstep/probe.cuh>

#include <cstdio>
#include <cstring>
#include <unistd.h>

void launch_namesake(float *data);
__device__ float doubled(float x WARPSTEP_PARAMETER);

static __global__ void work(float *data)
{
    data[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}

__global__ void probed(float *data)
{
    WARPSTEP_KERNEL();
    WARPSTEP_MARK("here");
    data[threadIdx.x] = doubled(data[threadIdx.x] WARPSTEP_ARGUMENT);
}

__global__ void spin(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;)
        continue;
}

static void nap(void *)
{
    usleep(5000);
}

int main(int argc, char **)
{
    const size_t count = 1 << 20;
    float *managed, *plain;
    cudaMallocManaged(&managed, count * sizeof(float));
    cudaMalloc(&plain, count * sizeof(float));
    if (argc > 1) {
        warpstep::Capture capture("two-files.csv");
        probed<<<1, 32>>>(plain);
        return !capture.finish();
    }
    memset(managed, 0, count * sizeof(float));
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    work<<<count / 256, 256, 0, stream>>>(managed);
    launch_namesake(plain);
    spin<<<1, 1, 0, stream>>>(1);
    cudaLaunchHostFunc(stream, nap, nullptr);
    work<<<1, 32, 0, stream>>>(plain);
    spin<<<1, 1, 0, stream>>>(4000000);
    cudaFree(plain);
    puts(managed[0] == 1 ? "worked" : "failed");
}
