// The mean and variance of one channel a block, over a batch of NCHW images.
extern "C" __global__ void batch_norm_stats(float *means, float *variances, const float *x, int batch, int pixels)
{
    __shared__ float sums[1024], squares[1024];
    int t = threadIdx.x;
    float sum = 0, square = 0;
    for (int image = 0; image < batch; image++)
        for (int p = t; p < pixels; p += blockDim.x) {
            float v = x[((size_t)image * gridDim.x + blockIdx.x) * pixels + p];
            sum += v;
            square += v * v;
        }
    sums[t] = sum;
    squares[t] = square;
    __syncthreads();
    for (int d = blockDim.x / 2; d > 0; d /= 2) {
        if (t < d) {
            sums[t] += sums[t + d];
            squares[t] += squares[t + d];
        }
        __syncthreads();
    }
    if (t == 0) {
        float mean = __fdividef(sums[0], batch * pixels);
        means[blockIdx.x] = mean;
        variances[blockIdx.x] = __fdividef(squares[0], batch * pixels) - mean * mean;
    }
}
