// Blocks inside the set take every iteration, and those far outside a few.
extern "C" __global__ void mandelbrot_image(int *counts, int limit)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int width = gridDim.x * blockDim.x, height = gridDim.y * blockDim.y, count = 0;
    float real = -2 + 3.0f * x / width, imaginary = -1.5f + 3.0f * y / height, a = 0, b = 0;
    for (; count < limit && a * a + b * b < 4; count++) {
        float next = a * a - b * b + real;
        b = 2 * a * b + imaginary;
        a = next;
    }
    counts[y * width + x] = count;
}
