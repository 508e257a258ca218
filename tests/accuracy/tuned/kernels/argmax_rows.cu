// The place of the largest logit in each row, a block a row.
extern "C" __global__ void argmax_rows(int *out, const float *in, int columns)
{
    __shared__ float values[1024];
    __shared__ int places[1024];
    int t = threadIdx.x, place = 0;
    float best = -INFINITY;
    for (int c = t; c < columns; c += blockDim.x) {
        float v = in[(size_t)blockIdx.x * columns + c];
        place = v > best ? c : place;
        best = fmaxf(best, v);
    }
    values[t] = best;
    places[t] = place;
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t < half) {
            float v = values[t + half];
            int p = places[t + half];
            places[t] = place = v > best ? p : place;
            values[t] = best = fmaxf(best, v);
        }
    }
    if (t == 0)
        out[blockIdx.x] = place;
}
