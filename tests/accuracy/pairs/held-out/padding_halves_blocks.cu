// Padding mends a small conflict, and leaves room for five blocks in place of six.
extern "C" __global__ void padding_halves_blocks(float *out, const float *in)
{
    __shared__ volatile float cells[2304 * (4 + FIXED) - 1024];
    float sum = 0;
#pragma unroll 1
    for (int pass = 0; pass < 8; pass++) {
        float value = in[(blockIdx.x * 8 + pass) * 128 + threadIdx.x];
        cells[(pass * 128 + threadIdx.x) * (4 + FIXED)] = value; // here
        sum += value;
    }
    __syncthreads();
    out[blockIdx.x * 128 + threadIdx.x] = sum + cells[threadIdx.x];
}
