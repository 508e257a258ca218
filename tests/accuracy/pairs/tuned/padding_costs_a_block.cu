// Padding mends a small conflict, and makes the block's shared memory half as large again.
extern "C" __global__ void padding_costs_a_block(float *out, const float *in)
{
    __shared__ volatile float pairs[3840 * (2 + FIXED)];
    float sum = 0;
#pragma unroll 1
    for (int pass = 0; pass < 8; pass++) {
        float value = in[(blockIdx.x * 8 + pass) * 128 + threadIdx.x];
        pairs[(pass * 128 + threadIdx.x) * (2 + FIXED)] = value; // here
        sum += value;
    }
    __syncthreads();
    out[blockIdx.x * 128 + threadIdx.x] = sum + pairs[threadIdx.x];
}
