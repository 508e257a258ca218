// Adds a bias by column, then applies GELU in its sigmoid form, in a grid-stride loop.
extern "C" __global__ void bias_gelu(float *out, const float *in, const float *bias, int columns, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float x = in[i] + bias[i % columns];
        out[i] = __fdividef(x, 1.0f + expf(-1.5957691f * (x + 0.044715f * x * x * x)));
    }
}
