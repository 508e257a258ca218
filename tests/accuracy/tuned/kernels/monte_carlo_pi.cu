// Counts random points inside a circle, in double precision, with a vote a round.
extern "C" __global__ void monte_carlo_pi(unsigned *hits, int rounds)
{
    unsigned long long state = (blockIdx.x * blockDim.x + threadIdx.x) * 0x9e3779b97f4a7c15ull + 1;
    unsigned inside = 0;
    for (int r = 0; r < rounds; r++) {
        state = state * 6364136223846793005ull + 1442695040888963407ull;
        double x = unsigned(state >> 32) * 0x1p-32, y = unsigned(state >> 8) * 0x1p-32;
        inside += __popc(__ballot_sync(~0u, x * x + y * y < 1.0));
    }
    if (threadIdx.x % 32 == 0)
        atomicAdd(hits, inside);
}
