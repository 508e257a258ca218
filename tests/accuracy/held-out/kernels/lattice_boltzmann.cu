// One stream-and-collide step of a D2Q9 lattice Boltzmann fluid on a periodic grid.
extern "C" __global__ void lattice_boltzmann(float *next, const float *now, int width, int height, float omega)
{
    const int ex[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, ey[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int cells = width * height;
    float f[9], density = 0, ux = 0, uy = 0;
#pragma unroll
    for (int q = 0; q < 9; q++) {
        f[q] = now[q * cells + (y - ey[q] + height) % height * width + (x - ex[q] + width) % width];
        density += f[q];
        ux += ex[q] * f[q];
        uy += ey[q] * f[q];
    }
    ux = __fdividef(ux, density);
    uy = __fdividef(uy, density);
#pragma unroll
    for (int q = 0; q < 9; q++) {
        float weight = q == 0 ? 4.f / 9 : q < 5 ? 1.f / 9 : 1.f / 36, along = ex[q] * ux + ey[q] * uy;
        float rest = weight * density * (1 + 3 * along + 4.5f * along * along - 1.5f * (ux * ux + uy * uy));
        next[q * cells + y * width + x] = f[q] + omega * (rest - f[q]);
    }
}
