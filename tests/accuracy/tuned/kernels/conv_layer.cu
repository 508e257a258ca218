// A 3x3 convolution layer: a thread sums every input channel for one output pixel and channel.
extern "C" __global__ void conv_layer(float *out, const float *in, const float *weights, int channels, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, pitch = n + 2;
    float sum = 0;
    for (int c = 0; c < channels; c++)
        for (int p = 0; p < 3; p++)
            for (int q = 0; q < 3; q++)
                sum += in[(c * pitch + y + p) * pitch + x + q] * weights[((blockIdx.z * channels + c) * 3 + p) * 3 + q];
    out[(blockIdx.z * n + y) * n + x] = fmaxf(sum, 0.0f);
}
