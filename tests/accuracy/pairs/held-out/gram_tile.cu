// A matrix times its transpose, with the second tile read by columns.
extern "C" __global__ void gram_tile(float *c, const float *a, int n, int depth)
{
    __shared__ float left[32][32], right[32][32 + FIXED];
    float sum = 0;
    for (int start = 0; start < depth; start += 32) {
        left[threadIdx.y][threadIdx.x] = a[(blockIdx.y * 32 + threadIdx.y) * depth + start + threadIdx.x];
        right[threadIdx.y][threadIdx.x] = a[(blockIdx.x * 32 + threadIdx.y) * depth + start + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < 32; k++) {
            float other = ((volatile float *)right[threadIdx.x])[k]; // here
            sum += left[threadIdx.y][k] * other;
        }
        __syncthreads();
    }
    c[(blockIdx.y * 32 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x] = sum;
}
