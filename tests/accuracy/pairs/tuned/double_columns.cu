// Sums the rows of a tile of doubles, with a thread for each row.
extern "C" __global__ void double_columns(double *out, int passes)
{
    __shared__ volatile double tile[128 * 17];
    for (int k = 0; k < 17; k++)
        tile[k * 128 + threadIdx.x] = k;
    __syncthreads();
    double sum = 0;
    for (int pass = 0; pass < passes; pass++)
        for (int k = 0; k < 16; k++) {
            double value = tile[threadIdx.x * (16 + FIXED) + k]; // here
            sum += value;
        }
    out[blockIdx.x * 128 + threadIdx.x] = sum;
}
