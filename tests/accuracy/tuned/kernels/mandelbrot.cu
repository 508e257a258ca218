// Escape times over the plane: neighbouring lanes leave the loop at different times.
extern "C" __global__ void mandelbrot(int *out, float pitch, int limit)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, count = 0;
    float cx = x * pitch - 2.0f, cy = y * pitch - 1.25f, zx = 0, zy = 0;
    while (count < limit && zx * zx + zy * zy < 4.0f) {
        float next = zx * zx - zy * zy + cx;
        zy = 2 * zx * zy + cy, zx = next;
        count++;
    }
    out[y * gridDim.x * blockDim.x + x] = count;
}
