// A Brent-Kung running sum over each block's tiles, the total carried from tile to tile.
extern "C" __global__ void scan_brent_kung(float *out, const float *in, int tiles)
{
    extern __shared__ float s[];
    int t = threadIdx.x, b = blockDim.x;
    float carry = 0;
    for (int tile = 0; tile < tiles; tile++) {
        int base = (blockIdx.x * tiles + tile) * 2 * b;
        s[t] = in[base + t];
        s[t + b] = in[base + t + b];
        for (int step = 1; step <= b; step *= 2) {
            __syncthreads();
            int i = (t + 1) * 2 * step - 1;
            if (i < 2 * b)
                s[i] += s[i - step];
        }
        for (int step = b / 2; step > 0; step /= 2) {
            __syncthreads();
            int i = (t + 1) * 2 * step - 1;
            if (i + step < 2 * b)
                s[i + step] += s[i];
        }
        __syncthreads();
        out[base + t] = s[t] + carry;
        out[base + t + b] = s[t + b] + carry;
        carry += s[2 * b - 1];
        __syncthreads();
    }
}
