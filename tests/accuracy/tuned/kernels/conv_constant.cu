// An image convolved with a square filter in constant memory, with zeros past the edges.
__constant__ float filter[81] = {0.1f, 0.2f, 0.4f, 0.2f, 0.1f};

extern "C" __global__ void conv_constant(float *out, const float *in, int width, int height, int radius)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, side = 2 * radius + 1;
    if (x >= width || y >= height)
        return;
    float sum = 0;
    for (int r = 0; r < side; r++)
        for (int c = 0; c < side; c++) {
            int row = y + r - radius, column = x + c - radius;
            if (row >= 0 && row < height && column >= 0 && column < width)
                sum += filter[r * side + c] * in[row * width + column];
        }
    out[y * width + x] = sum;
}
