// A running sum along each row, in place, a thread a row.
extern "C" __global__ void cumsum_rows(float *a, int columns)
{
    float *row = a + (size_t)(blockIdx.x * blockDim.x + threadIdx.x) * columns;
    float sum = 0;
    for (int c = 0; c < columns; c++) {
        sum += row[c];
        row[c] = sum;
    }
}
