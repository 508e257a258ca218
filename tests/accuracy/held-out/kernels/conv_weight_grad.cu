// The gradient of a 3 x 3 convolution's weights, one pair of input and output channels a block.
extern "C" __global__ void conv_weight_grad(float *dw, const float *dy, const float *x, int batch, int side)
{
    int padded = side + 2;
    float sum[9] = {};
    for (int image = 0; image < batch; image++) {
        const float *in = x + (size_t)(image * gridDim.x + blockIdx.x) * padded * padded;
        const float *grad = dy + (size_t)(image * gridDim.y + blockIdx.y) * side * side;
        for (int p = threadIdx.x; p < side * side; p += blockDim.x) {
            int row = p / side, column = p % side;
            for (int k = 0; k < 9; k++)
                sum[k] += grad[p] * in[(row + k / 3) * padded + column + k % 3];
        }
    }
#pragma unroll
    for (int k = 0; k < 9; k++) {
        for (int d = 16; d > 0; d /= 2)
            sum[k] += __shfl_down_sync(~0u, sum[k], d);
        if (threadIdx.x % 32 == 0)
            atomicAdd(&dw[(blockIdx.y * gridDim.x + blockIdx.x) * 9 + k], sum[k]);
    }
}
