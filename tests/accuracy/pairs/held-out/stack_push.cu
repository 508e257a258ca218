// Each thread has a stack of eight words in shared memory.
extern "C" __global__ void stack_push(float *out, int passes)
{
    __shared__ volatile float stacks[128 * 8];
    float x = threadIdx.x;
    for (int pass = 0; pass < passes; pass++)
        for (int depth = 0; depth < 8; depth++) {
            x = x * 0.75f + 1;
            stacks[FIXED ? depth * 128 + threadIdx.x : threadIdx.x * 8 + depth] = x; // here
        }
    out[blockIdx.x * 128 + threadIdx.x] = stacks[threadIdx.x];
}
