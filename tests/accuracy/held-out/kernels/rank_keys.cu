// Each key's place in sorted order, by counting the keys before it a shared tile at a time.
extern "C" __global__ void rank_keys(int *rank, const int *keys, int n)
{
    extern __shared__ int tile[];
    const int *list = keys + (size_t)blockIdx.y * n;
    int i = blockIdx.x * blockDim.x + threadIdx.x, mine = list[i], before = 0;
    for (int start = 0; start < n; start += blockDim.x) {
        tile[threadIdx.x] = list[start + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < blockDim.x; j++)
            before += (tile[j] < mine) | ((tile[j] == mine) & (start + j < i));
        __syncthreads();
    }
    rank[(size_t)blockIdx.y * n + i] = before;
}
