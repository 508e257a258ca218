// Copies rows of a table, chosen by a hash of the block's index.
extern "C" __global__ void embedding_rows(float *out, const float *table, int rows, int width)
{
    size_t row = (blockIdx.x * 2654435761u >> 8) % rows;
    for (int c = threadIdx.x; c < width; c += blockDim.x)
        out[size_t(blockIdx.x) * width + c] = table[row * width + c];
}
