// A copy with a stride on each side and an offset that spoils the alignment.
extern "C" __global__ void copy_offset(float *out, const float *in, int n, int in_stride, int out_stride, int offset)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        out[(size_t)i * out_stride + offset] = in[(size_t)i * in_stride + 2 * offset];
}
