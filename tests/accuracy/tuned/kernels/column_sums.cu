// The gradient of a bias: a thread adds up one column.
extern "C" __global__ void column_sums(float *out, const float *in, int rows, int columns)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int row = 0; row < rows; row++)
        sum += in[(size_t)row * columns + column];
    out[column] = sum;
}
