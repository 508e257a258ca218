// Sorts each block's keys by a bitonic network, with minima and maxima in place of branches.
extern "C" __global__ void bitonic_block(int *data)
{
    extern __shared__ int keys[];
    int t = threadIdx.x, mine = data[blockIdx.x * blockDim.x + t];
    for (int size = 2; size <= blockDim.x; size *= 2)
        for (int stride = size / 2; stride > 0; stride /= 2) {
            keys[t] = mine;
            __syncthreads();
            int other = keys[t ^ stride];
            mine = ((t & size) == 0) == ((t & stride) == 0) ? min(mine, other) : max(mine, other);
            __syncthreads();
        }
    data[blockIdx.x * blockDim.x + t] = mine;
}
