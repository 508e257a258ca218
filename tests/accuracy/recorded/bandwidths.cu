// Reads and writes of whole arrays, as a network's small layers make them, and accesses that fall far apart.
#include "program.cuh"

// Reads READS arrays and writes WRITES, each a stretch of `data`.
template <int READS, int WRITES> __global__ void stream(float4 *data)
{
    size_t at = size_t(blockIdx.x) * 256 + threadIdx.x, length = size_t(gridDim.x) * 256;
    float4 sums[2] = {};
#pragma unroll
    for (int i = 0; i < 2 * READS; i++) {
        float4 x = data[i / 2 * length + i % 2 * 128 + at], &sum = sums[i % 2];
        sum = {sum.x + x.x, sum.y + x.y, sum.z + x.z, sum.w + x.w};
    }
    if (WRITES || sums[0].x + sums[0].y + sums[0].z + sums[0].w + sums[1].x + sums[1].y + sums[1].z + sums[1].w > 0)
#pragma unroll
        for (int i = 0; i < 2 * max(WRITES, 1); i++)
            data[(READS + i / 2) * length + i % 2 * 128 + at] = sums[i % 2];
}

// A warp reads a column, so each lane has a line of its own. `pitch` is in floats.
__global__ void read_columns(const float *from, float *to, int pitch, int side)
{
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    to[at] = from[at % side * pitch + at / side];
}

__global__ void scatter(float *to, unsigned mask)
{
    unsigned at = blockIdx.x * blockDim.x + threadIdx.x, hash = at * 2654435761U;
    to[((hash ^ hash >> 15) * 2246822519U >> 7) & mask] = 1;
}

int main()
{
    char *data;
    cudaMalloc(&data, 200 << 20);
    cudaMemset(data, 0, 200 << 20);
    float *out = random_floats(1 << 20);
    float4 *vectors = reinterpret_cast<float4 *>(data);
    for (int mib : {4, 8, 16, 32, 64}) {
        stream<1, 0><<<mib * 256, 128>>>(vectors);
        stream<0, 1><<<mib * 256, 128>>>(vectors);
        stream<1, 1><<<mib * 256, 128>>>(vectors);
        stream<2, 1><<<mib * 256, 128>>>(vectors);
    }
    for (int pitch : {2048, 2048 + 32, 512, 3136})
        read_columns<<<2048 * 512 / 128, 128>>>(reinterpret_cast<float *>(data), out, pitch, 2048);
    for (unsigned words : {1 << 18, 1 << 22})
        scatter<<<4096, 256>>>(reinterpret_cast<float *>(data), words - 1);
    digest("columns", out, 1 << 20);
}
