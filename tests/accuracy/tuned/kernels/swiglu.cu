// A gated activation: each row holds `width` gates, then `width` values.
extern "C" __global__ void swiglu(float *out, const float *in, int width)
{
    const float *row = in + (size_t)blockIdx.x * 2 * width;
    for (int i = threadIdx.x; i < width; i += blockDim.x)
        out[(size_t)blockIdx.x * width + i] = row[i] / (1 + __expf(-row[i])) * row[width + i];
}
