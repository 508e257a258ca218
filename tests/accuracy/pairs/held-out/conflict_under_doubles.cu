// A four-way conflict beside a long chain of doubles.
extern "C" __global__ void conflict_under_doubles(double *out, int passes)
{
    __shared__ volatile float table[2048];
    table[threadIdx.x] = 1;
    __syncthreads();
    double x = threadIdx.x;
    for (int pass = 0; pass < passes; pass++) {
        float step = table[threadIdx.x * (FIXED ? 1 : 4) + (pass & 3)]; // here
        for (int k = 0; k < 24; k++)
            x = x * 0.999 + step;
    }
    out[blockIdx.x * 256 + threadIdx.x] = x;
}
