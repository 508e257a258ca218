// The Cholesky factor of one small, diagonally shifted matrix a block, in shared memory.
extern "C" __global__ void cholesky_small(float *out, const float *in, int n, float shift)
{
    extern __shared__ float a[];
    int pitch = n + 1, tx = threadIdx.x, ty = threadIdx.y;
    size_t base = (size_t)blockIdx.x * n * n;
    for (int r = ty; r < n; r += blockDim.y)
        for (int c = tx; c < n; c += blockDim.x)
            a[r * pitch + c] = in[base + r * n + c] + (r == c ? shift : 0);
    __syncthreads();
    for (int k = 0; k < n; k++) {
        float scale = rsqrtf(a[k * pitch + k]);
        __syncthreads();
        for (int r = k + ty * blockDim.x + tx; r < n; r += blockDim.x * blockDim.y)
            a[r * pitch + k] *= scale;
        __syncthreads();
        for (int r = k + 1 + ty; r < n; r += blockDim.y)
            for (int c = k + 1 + tx; c <= r; c += blockDim.x)
                a[r * pitch + c] -= a[r * pitch + k] * a[c * pitch + k];
        __syncthreads();
    }
    for (int r = ty; r < n; r += blockDim.y)
        for (int c = tx; c < n; c += blockDim.x)
            out[base + r * n + c] = c <= r ? a[r * pitch + c] : 0;
}
