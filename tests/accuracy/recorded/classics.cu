// Kernels whose paths and addresses follow their data, and others that are hard to stamp.
// Build with: nvcc -arch=sm_90 -lineinfo classics.cu
#include "program.cuh"

__constant__ int taps[16];
__device__ int launches;

__global__ void accumulate(float *y, const float *x, float a, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] += a * x[i];
}

__global__ void random_gather(float *y, const float *x, const int *indices)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = x[indices[i]];
}

__global__ void sparse_rows(float *y, const int *starts, const int *columns, const float *values, const float *x)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; at++)
        sum += values[at] * x[columns[at]];
    y[row] = sum;
}

__global__ void bitonic_sort(int *keys)
{
    __shared__ int tile[256];
    int t = threadIdx.x;
    tile[t] = keys[blockIdx.x * 256 + t];
    __syncthreads();
    for (int size = 2; size <= 256; size *= 2) {
        for (int stride = size / 2; stride > 0; stride /= 2) {
            int other = t ^ stride;
            if (other > t && (tile[t] > tile[other]) == !(t & size)) {
                int kept = tile[t];
                tile[t] = tile[other];
                tile[other] = kept;
            }
            __syncthreads();
        }
    }
    keys[blockIdx.x * 256 + t] = tile[t];
}

__global__ void tiled_product(float *c, const float *a, const float *b, int n)
{
    __shared__ float rows[16][16], columns[16][16];
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int tile = 0; tile < n; tile += 16) {
        rows[threadIdx.y][threadIdx.x] = a[y * n + tile + threadIdx.x];
        columns[threadIdx.y][threadIdx.x] = b[(tile + threadIdx.y) * n + x];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += rows[threadIdx.y][k] * columns[k][threadIdx.x];
        __syncthreads();
    }
    c[y * n + x] = sum;
}

__global__ void naive_product(float *c, const float *a, const float *b, int n)
{
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

__device__ __noinline__ float polish(float x, int steps)
{
    for (int i = 0; i < steps; i++)
        x = x * 0.5f + 1 / (x + 3);
    return x;
}

__global__ void calls_and_cases(float *y, const int *codes)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = y[i];
    for (int step = 0; step < 8; step++) {
        switch (codes[(i / 16 + step) & 4095] & 7) {
        case 0: x = polish(x, 3); break;
        case 1: x += y[i] * 3; break;
        case 2: x = __expf(-x * x); break;
        case 3: x = polish(x + 1, 1); break;
        case 4: x /= 7 + x * x; break;
        case 5: x = sqrtf(x * x + 1); break;
        case 6: x = __sinf(x); break;
        default: x = 1 - x;
        }
    }
    y[i] = x;
}

__global__ void constant_taps(float *y, const float *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = launches;
    for (int tap = 1; tap <= taps[0]; tap++)
        sum += x[i + taps[tap]];
    y[i] = sum;
}

__global__ void count_launch() { launches++; }

__global__ void through_pointers(float *const *arrays)
{
    arrays[blockIdx.y][blockIdx.x * blockDim.x + threadIdx.x] += 1;
}

__global__ void histogram(int *bins, const int *keys)
{
    atomicAdd(&bins[keys[blockIdx.x * blockDim.x + threadIdx.x] & 4095], 1);
}

__global__ void collatz(int *steps)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, count = 0;
    for (unsigned long long n = i + 1; n != 1; count++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    steps[i] = count;
}

__global__ void in_a_graph(float *y, int passes)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int pass = 0; pass < passes; pass++)
        y[i] = y[i] * 0.5f + 1;
}

int main()
{
    constexpr int N = 1 << 22, ROWS = 1 << 17, SIDE = 512;
    float *x = random_floats(4 * N), *y = random_floats(N), *z = random_floats(N);
    int *indices = device_array<int>(N, [](size_t, uint32_t random) { return random % (4 * N); });
    int filled = 0;
    int *starts = device_array<int>(ROWS + 1, [&](size_t, uint32_t random) { return filled += random % 24; });
    accumulate<<<N / 256, 256>>>(y, x, 3, N);
    digest("accumulate", y, N);
    random_gather<<<N / 256, 256>>>(y, x, indices);
    digest("random_gather", y, N);
    sparse_rows<<<ROWS / 128, 128>>>(y, starts, indices, z, x);
    digest("sparse_rows", y, N);
    bitonic_sort<<<2048, 256>>>(indices);
    digest("bitonic_sort", indices, N);
    tiled_product<<<dim3(SIDE / 16, SIDE / 16), dim3(16, 16)>>>(y, x, z, SIDE);
    digest("tiled_product", y, N);
    naive_product<<<dim3(SIDE / 16, SIDE / 16), dim3(16, 16)>>>(y, x, z, SIDE);
    digest("naive_product", y, N);
    calls_and_cases<<<2048, 256>>>(z, indices + N / 2);
    digest("calls_and_cases", z, N);
    int offsets[16] = {9, 0, 1, 2, 2048, 2049, 2050, 4096, 4097, 4098};
    cudaMemcpyToSymbol(taps, offsets, sizeof offsets);
    count_launch<<<1, 1>>>();
    constant_taps<<<N / 256, 256>>>(y, x);
    digest("constant_taps", y, N);
    through_pointers<<<dim3(N / 256, 2), 256>>>(device_array<float *>(2, [&](size_t i, uint32_t) { return i ? y : z; }));
    digest("through_pointers", z, N);
    int *bins = device_array<int>(N, [](size_t, uint32_t) { return 0; });
    histogram<<<N / 256, 256>>>(bins, indices);
    digest("histogram", bins, N);
    collatz<<<2048, 128>>>(bins);
    digest("collatz", bins, N);

    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    in_a_graph<<<N / 256, 256, 0, stream>>>(y, 100);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph);
    cudaGraphLaunch(executable, stream);
    digest("in_a_graph", y, N);
}
