// Blocks read weight vectors from a set of 3 MiB.
extern "C" __global__ void weights_per_block(float *out, const float4 *weights, int rows)
{
    float x = threadIdx.x * 0.01f, sum = 0;
    for (int row = 0; row < rows; row++) {
        float4 w = weights[FIXED ? (row & 3) * 256 + threadIdx.x : ((blockIdx.x * 7 + row * 13) % 768) * 256 + threadIdx.x]; // here
        sum += ((w.x * x + w.y) * x + w.z) * x + w.w;
    }
    out[blockIdx.x * 256 + threadIdx.x] = sum;
}
