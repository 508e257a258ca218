// Keeps a maximum in shared memory that nobody needs until the end.
extern "C" __global__ void shared_tally(unsigned *out, int rounds)
{
    __shared__ unsigned most[256];
    most[threadIdx.x] = 0;
    __syncthreads();
    unsigned state = blockIdx.x * 256 + threadIdx.x;
    for (int round = 0; round < rounds; round++) {
        state = (state ^ state >> 11) * 2654435761u + round;
        if (!FIXED) atomicMax(&most[threadIdx.x / 8], state); // here
    }
    __syncthreads();
    out[blockIdx.x * 256 + threadIdx.x] = state + most[threadIdx.x];
}
