// A thread finds the largest value of its own row.
extern "C" __global__ void row_maximum(float *out, const float *in, int rows, int columns)
{
    int row = blockIdx.x * 128 + threadIdx.x;
    float most = -1e30f;
    for (int column = 0; column < columns; column++) {
        float value = in[FIXED ? column * rows + row : row * columns + column]; // here
        most = fmaxf(most, value);
    }
    out[row] = most;
}
