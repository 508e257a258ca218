// A 3 x 3 filter for each channel of a padded square image, then a ReLU.
extern "C" __global__ void depthwise_conv(float *out, const float *in, const float *filters, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, c = blockIdx.z;
    float sum = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum += filters[c * 9 + i * 3 + j] * in[(c * (n + 2) + y + i) * (n + 2) + x + j];
    out[(c * n + y) * n + x] = fmaxf(sum, 0);
}
