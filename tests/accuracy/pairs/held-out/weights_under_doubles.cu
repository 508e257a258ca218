// A table of 2 MiB is read between long stretches of FP64 work, which hide it.
extern "C" __global__ void weights_under_doubles(double *out, const float *weights, int passes, int small, int large)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    int mask = FIXED ? small : large;
    double x = i;
    for (int pass = 0; pass < passes; pass++) {
        float weight = weights[(i + pass * 33024) & mask]; // here
        for (int k = 0; k < 24; k++)
            x = x * 0.999 + 0.25;
        x += weight;
    }
    out[i] = x;
}
