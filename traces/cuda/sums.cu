// Five ways for a block to add up its part of an array.
#define N (1 << 20)
#define THREADS 256

__global__ void modulo(const float *in, float *out)
{
    __shared__ float s[THREADS];
    unsigned t = threadIdx.x;
    s[t] = in[blockIdx.x * blockDim.x + t];
    __syncthreads();
    for (unsigned d = 1; d < blockDim.x; d *= 2) {
        if (t % (2 * d) == 0)
            s[t] += s[t + d];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = s[0];
}

__global__ void strided(const float *in, float *out)
{
    __shared__ float s[THREADS];
    unsigned t = threadIdx.x;
    s[t] = in[blockIdx.x * blockDim.x + t];
    __syncthreads();
    for (unsigned d = 1; d < blockDim.x; d *= 2) {
        if (2 * d * t < blockDim.x)
            s[2 * d * t] += s[2 * d * t + d];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = s[0];
}

__global__ void halving(const float *in, float *out)
{
    __shared__ float s[THREADS];
    unsigned t = threadIdx.x;
    s[t] = in[blockIdx.x * blockDim.x + t];
    __syncthreads();
    for (unsigned d = blockDim.x / 2; d > 0; d /= 2) {
        if (t < d)
            s[t] += s[t + d];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = s[0];
}

__global__ void pairs(const float *in, float *out)
{
    __shared__ float s[THREADS];
    unsigned t = threadIdx.x, i = blockIdx.x * 2 * blockDim.x + t;
    s[t] = in[i] + in[i + blockDim.x];
    __syncthreads();
    for (unsigned d = blockDim.x / 2; d > 0; d /= 2) {
        if (t < d)
            s[t] += s[t + d];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = s[0];
}

__global__ void shuffles(const float *in, float *out)
{
    __shared__ float s[THREADS / 32];
    unsigned t = threadIdx.x, i = blockIdx.x * 2 * blockDim.x + t;
    float sum = in[i] + in[i + blockDim.x];
    for (int d = 16; d > 0; d /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, d);
    if (t % 32 == 0)
        s[t / 32] = sum;
    __syncthreads();
    if (t == 0) {
        for (int w = 1; w < THREADS / 32; w++)
            sum += s[w];
        out[blockIdx.x] = sum;
    }
}

int main()
{
    float *in, *out;
    cudaMalloc(&in, N * sizeof(float));
    cudaMalloc(&out, N / THREADS * sizeof(float));
    modulo<<<N / THREADS, THREADS>>>(in, out);
    strided<<<N / THREADS, THREADS>>>(in, out);
    halving<<<N / THREADS, THREADS>>>(in, out);
    pairs<<<N / THREADS / 2, THREADS>>>(in, out);
    shuffles<<<N / THREADS / 2, THREADS>>>(in, out);
    return cudaDeviceSynchronize();
}
