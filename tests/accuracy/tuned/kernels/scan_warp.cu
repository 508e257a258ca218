// Each warp scans a row by shuffles, 32 elements at a time, and carries the total along.
extern "C" __global__ void scan_warp(int *out, const int *in, int columns)
{
    int lane = threadIdx.x % 32, row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, carry = 0;
    for (int c = lane; c < columns; c += 32) {
        int value = in[row * columns + c];
        for (int d = 1; d < 32; d *= 2) {
            int before = __shfl_up_sync(~0u, value, d);
            if (lane >= d)
                value += before;
        }
        out[row * columns + c] = value + carry;
        carry += __shfl_sync(~0u, value, 31);
    }
}
