// The cheapest path down a grid of costs, by dynamic programming a row at a time.
extern "C" __global__ void path_rows(int *out, const int *cost, int rows)
{
    extern __shared__ int best[];
    int t = threadIdx.x, w = blockDim.x, column = blockIdx.x * w + t, mine = 0;
    best[t] = 0;
    __syncthreads();
    for (int r = 0; r < rows; r++) {
        int *last = best + r % 2 * w, *next = best + (r + 1) % 2 * w;
        mine = min(last[t], min(last[max(t - 1, 0)], last[min(t + 1, w - 1)])) + (cost[r * gridDim.x * w + column] & 255);
        next[t] = mine;
        __syncthreads();
    }
    out[column] = mine;
}
