// Odd-even transposition sort of two keys a thread in shared memory.
extern "C" __global__ void sort_odd_even(int *keys)
{
    extern __shared__ int s[];
    int t = threadIdx.x, n = 2 * blockDim.x;
    keys += blockIdx.x * n;
    s[t] = keys[t];
    s[t + n / 2] = keys[t + n / 2];
    __syncthreads();
    for (int phase = 0; phase < n; phase++) {
        int i = 2 * t + phase % 2;
        if (i + 1 < n) {
            int a = s[i], b = s[i + 1];
            s[i] = min(a, b);
            s[i + 1] = max(a, b);
        }
        __syncthreads();
    }
    keys[t] = s[t];
    keys[t + n / 2] = s[t + n / 2];
}
