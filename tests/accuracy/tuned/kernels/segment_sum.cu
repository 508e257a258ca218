// Adds each row into one of a number of segments, as pooling over a graph does.
extern "C" __global__ void segment_sum(float *out, const float *in, int width, int segments)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, row = i / width;
    atomicAdd(&out[row * 2654435761u % segments * width + i % width], in[i]);
}
