// Four ways to multiply two N x N matrices. A thread computes one element of C.
#include <cuda_pipeline.h>
#ifndef N
#define N 256
#endif
#ifndef T
#define T 32
#endif

__global__ void naive(const float *A, const float *B, float *C)
{
    int row = blockIdx.y * T + threadIdx.y, col = blockIdx.x * T + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < N; k++)
        sum += A[row * N + k] * B[k * N + col];
    C[row * N + col] = sum;
}

__global__ void tiled(const float *A, const float *B, float *C)
{
    __shared__ float a[T][T], b[T][T];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * T + y, col = blockIdx.x * T + x;
    float sum = 0;
    for (int t = 0; t < N; t += T) {
        a[y][x] = A[row * N + t + x];
        b[y][x] = B[(t + y) * N + col];
        __syncthreads();
        for (int k = 0; k < T; k++)
            sum += a[y][k] * b[k][x];
        __syncthreads();
    }
    C[row * N + col] = sum;
}

__global__ void buffered(const float *A, const float *B, float *C)
{
    __shared__ float a[2][T][T], b[2][T][T];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * T + y, col = blockIdx.x * T + x;
    float sum = 0, next_a = A[row * N + x], next_b = B[y * N + col];
    for (int t = T, now = 0; t <= N; t += T, now = 1 - now) {
        a[now][y][x] = next_a;
        b[now][y][x] = next_b;
        __syncthreads();
        if (t < N) {
            next_a = A[row * N + t + x];
            next_b = B[(t + y) * N + col];
        }
        for (int k = 0; k < T; k++)
            sum += a[now][y][k] * b[now][k][x];
    }
    C[row * N + col] = sum;
}

__global__ void copied(const float *A, const float *B, float *C)
{
    __shared__ float a[2][T][T], b[2][T][T];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * T + y, col = blockIdx.x * T + x;
    float sum = 0;
    for (int t = 0, next = 0; t <= N; t += T, next = 1 - next) {
        __pipeline_wait_prior(0);
        __syncthreads();
        if (t < N) {
            __pipeline_memcpy_async(&a[next][y][x], &A[row * N + t + x], 4);
            __pipeline_memcpy_async(&b[next][y][x], &B[(t + y) * N + col], 4);
            __pipeline_commit();
        }
        if (t > 0)
            for (int k = 0; k < T; k++)
                sum += a[1 - next][y][k] * b[1 - next][k][x];
    }
    C[row * N + col] = sum;
}

int main()
{
    float *A, *B, *C;
    cudaMalloc(&A, N * N * sizeof(float));
    cudaMalloc(&B, N * N * sizeof(float));
    cudaMalloc(&C, N * N * sizeof(float));
    dim3 grid(N / T, N / T), block(T, T);
    naive<<<grid, block>>>(A, B, C);
    tiled<<<grid, block>>>(A, B, C);
    buffered<<<grid, block>>>(A, B, C);
    copied<<<grid, block>>>(A, B, C);
    return cudaDeviceSynchronize();
}
