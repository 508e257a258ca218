// The last block has a long job of its own.
extern "C" __global__ void last_block_finishes(float *out, int passes)
{
    float x = threadIdx.x;
    for (int pass = 0; pass < (blockIdx.x + 1 == gridDim.x ? passes : 100); pass++)
        x = x * 0.999f + 0.5f;
    out[blockIdx.x * 128 + threadIdx.x] = x;
}
