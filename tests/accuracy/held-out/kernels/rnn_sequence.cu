// A small ReLU recurrent layer run over one sequence a block, its weights kept in shared memory.
extern "C" __global__ void rnn_sequence(float *out, const float *in, const float *weights, int length)
{
    extern __shared__ float w[];
    int n = blockDim.x, unit = threadIdx.x;
    float *hidden = w + n * n;
    for (int j = 0; j < n; j++)
        w[j * n + unit] = weights[j * n + unit];
    hidden[unit] = 0;
    __syncthreads();
    for (int t = 0; t < length; t++) {
        size_t at = ((size_t)blockIdx.x * length + t) * n + unit;
        float sum = in[at];
        for (int j = 0; j < n; j++)
            sum += w[j * n + unit] * hidden[j];
        __syncthreads();
        out[at] = hidden[unit] = fminf(fmaxf(sum, 0), 6);
        __syncthreads();
    }
}
