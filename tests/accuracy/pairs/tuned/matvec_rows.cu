// A matrix times a vector, with a thread for each row.
extern "C" __global__ void matvec_rows(float *y, const float *a, const float *x, int rows, int columns)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < columns; k++) {
        float element = a[FIXED ? k * rows + row : row * columns + k]; // here
        sum += element * x[k];
    }
    y[row] = sum;
}
