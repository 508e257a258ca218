// The warps share nothing, and still wait for one another in each pass.
extern "C" __global__ void needless_barrier(float *out, const float *in, int passes)
{
    int i = blockIdx.x * 1024 + threadIdx.x;
    float sum = 0;
#pragma unroll 1
    for (int pass = 0; pass < passes; pass++) {
        sum += in[(i + pass * 270336) & 1048575];
        if (!FIXED) __syncthreads(); // here
    }
    out[i] = sum;
}
