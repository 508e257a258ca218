// What counters cannot tell: the latency of each single load from DRAM, and when each block starts.
//
//   nvcc -arch=sm_90 clocks.cu -o clocks && ncu --clock-control none --metrics sm__cycles_active.max ./clocks
//
// writes load-latency.csv and block-starts.csv. Nsight Compute is there to flush the caches before each launch.
#include <cstdio>

const int loads = 1024, max_blocks = 132 * 32;
struct Stamps {
    long long cycles[max_blocks];
    unsigned sms[max_blocks];
};
__device__ Stamps stamps;

// The store makes the second read of the clock wait for the load. The two add some tens of cycles.
__global__ void time_loads(const float *data, int stride_bytes)
{
    __shared__ volatile float sink;
    __shared__ int taken[loads];
#pragma unroll 1
    for (int i = 0; i < loads; i++) {
        long long start = clock64();
        float value;
        asm volatile("ld.global.f32 %0, [%1];" : "=f"(value) : "l"(data + i * stride_bytes / 4 + threadIdx.x) : "memory");
        sink = value;
        taken[i] = clock64() - start;
    }
    for (int i = threadIdx.x; i < loads; i += blockDim.x)
        stamps.cycles[i] = taken[i];
}

__global__ void time_starts()
{
    long long start = clock64();
    unsigned sm;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    for (int i = 0; i < 8; i++) // so that the whole first wave is resident at once
        __nanosleep(1000);
    if (threadIdx.x == 0) {
        stamps.cycles[blockIdx.x] = start;
        stamps.sms[blockIdx.x] = sm;
    }
}

int main()
{
    static Stamps seen;
    float *data;
    cudaMalloc(&data, 1 << 26);
    FILE *file = fopen("load-latency.csv", "w");
    fputs("offset_bytes,stride_bytes,cycles\n", file);
    for (int stride : {128, 4096}) {
        time_loads<<<1, 32>>>(data, stride);
        if (cudaMemcpyFromSymbol(&seen, stamps, sizeof seen))
            return 1;
        for (int i = 0; i < loads; i++)
            fprintf(file, "%d,%d,%lld\n", i * stride, stride, seen.cycles[i]);
    }
    fclose(file);

    file = fopen("block-starts.csv", "w");
    fputs("threads,block,sm,clock\n", file);
    for (int threads : {64, 128, 256, 512}) {
        int blocks = 132 * (2048 / threads);
        time_starts<<<blocks, threads>>>();
        if (cudaMemcpyFromSymbol(&seen, stamps, sizeof seen))
            return 1;
        for (int block = 0; block < blocks; block++)
            if (seen.sms[block] % 33 == 0)
                fprintf(file, "%d,%d,%u,%lld\n", threads, block, seen.sms[block], seen.cycles[block]);
    }
    return fclose(file);
}
