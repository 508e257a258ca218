// Looks colours up in a palette of 4 MiB, where one of 4 KiB would do.
extern "C" __global__ void palette_lookup(float *out, const float *palette, int passes, int small, int large)
{
    int i = blockIdx.x * 128 + threadIdx.x;
    int mask = FIXED ? small : large;
    float shade = 0;
    for (int pass = 0; pass < passes; pass++) {
        float colour = palette[(i * 1 + pass * 41248 + 96) & mask]; // here
        shade = fmaxf(shade * 0.9f, colour);
    }
    out[i] = shade;
}
