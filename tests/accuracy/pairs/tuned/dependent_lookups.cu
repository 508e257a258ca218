// Each lookup needs the one before it, and few warps hide the wait.
extern "C" __global__ void dependent_lookups(int *out, const int *links, int steps)
{
    int i = blockIdx.x * 128 + threadIdx.x, at = i;
    for (int step = 0; step < steps; step++) {
        int link = links[at & (FIXED ? 2047 : 524287)]; // here
        at += link + 4224;
    }
    out[i] = at;
}
