// A layer of 8-bit activations and weights with bias and ReLU, by dp4a; 16 x 16 threads make a 64 x 64 tile.
extern "C" __global__ void linear_int8_relu(signed char *y, const int *x, const int *weights, const int *bias, int outputs, int words, float scale)
{
    __shared__ int xs[64][17], ws[64][17];
    int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 64, column = blockIdx.x * 64;
    int sum[4][4] = {};
    for (int start = 0; start < words; start += 16) {
        for (int i = 0; i < 4; i++) {
            xs[ty + 16 * i][tx] = x[(row + ty + 16 * i) * words + start + tx];
            ws[ty + 16 * i][tx] = weights[(column + ty + 16 * i) * words + start + tx];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sum[i][j] = __dp4a(xs[ty + 16 * i][k], ws[tx + 16 * j][k], sum[i][j]);
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) {
            int c = column + tx + 16 * j;
            y[(row + ty + 16 * i) * outputs + c] = min(max(__float2int_rn((sum[i][j] + bias[c]) * scale), 0), 127);
        }
}
