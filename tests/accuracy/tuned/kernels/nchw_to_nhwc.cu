// A tensor permuted from NCHW to NHWC, a thread an output.
extern "C" __global__ void nchw_to_nhwc(float *out, const float *in, int batch, int channels, int area)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < batch * channels * area; i += gridDim.x * blockDim.x) {
        int c = i % channels, p = i / channels % area, b = i / (channels * area);
        out[i] = in[(b * channels + c) * area + p];
    }
}
