// Each block sums a longer stretch than the one before it.
extern "C" __global__ void growing_rows(float *out, const float *in)
{
    float sum = 0;
    for (int k = threadIdx.x; k < (blockIdx.x + 1) * 256; k += 256)
        sum += in[k & 65535];
    out[blockIdx.x * 256 + threadIdx.x] = sum;
}
