// The edit distance of one pair of strings a block, an anti-diagonal at a time, a row a thread.
extern "C" __global__ void edit_distance(int *distance, const char *first, const char *second)
{
    extern __shared__ int diagonals[];
    int n = blockDim.x, i = threadIdx.x + 1;
    int *older = diagonals, *old = older + n + 1, *now = old + n + 1, *letters = now + n + 1;
    int mine = first[blockIdx.x * n + i - 1];
    letters[i - 1] = second[blockIdx.x * n + i - 1];
    for (int d = 0; d <= 2 * n; d++) {
        int j = d - i;
        if (i == 1)
            now[0] = d;
        if (j == 0)
            now[i] = i;
        else if (j > 0 && j <= n)
            now[i] = min(min(old[i], old[i - 1]) + 1, older[i - 1] + (mine != letters[j - 1]));
        __syncthreads();
        int *spare = older;
        older = old;
        old = now;
        now = spare;
    }
    if (i == n)
        distance[blockIdx.x] = old[n];
}
