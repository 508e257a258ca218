// A random sample of each warp's items, packed together with a ballot.
extern "C" __global__ void compact_ballot(float *out, int *counts, const float *in, int n, int keep)
{
    int lane = threadIdx.x % 32;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        unsigned h = i * 0x9e3779b1u;
        bool chosen = (h ^ h >> 16) * 0x85ebca6bu >> 24 < keep;
        unsigned votes = __ballot_sync(~0u, chosen);
        if (chosen)
            out[i - lane + __popc(votes & ((1u << lane) - 1))] = in[i];
        if (lane == 0)
            counts[i / 32] = __popc(votes);
    }
}
