// A thread adds up a row of a matrix.
extern "C" __global__ void row_sums(float *sums, const float *matrix, int rows, int columns)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int column = 0; column < columns; column++) {
        float value = matrix[FIXED ? column * rows + row : row * columns + column]; // here
        sum += value;
    }
    sums[row] = sum;
}
