// One stream-and-collide step of a D2Q9 lattice Boltzmann fluid with periodic edges.
extern "C" __global__ void lattice_boltzmann(float *out, const float *in, int width, int height, float omega)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float f[9], density = 0, u = 0, v = 0;
#pragma unroll
    for (int q = 0; q < 9; q++) {
        int cx = q % 3 - 1, cy = q / 3 - 1;
        f[q] = in[(q * height + (y - cy + height) % height) * width + (x - cx + width) % width];
        density += f[q];
        u += cx * f[q];
        v += cy * f[q];
    }
    u = __fdividef(u, density);
    v = __fdividef(v, density);
#pragma unroll
    for (int q = 0; q < 9; q++) {
        float along = 3 * ((q % 3 - 1) * u + (q / 3 - 1) * v), weight = q == 4 ? 4.f / 9 : q % 2 ? 1.f / 9 : 1.f / 36;
        float rest = weight * density * (1 + along + 0.5f * along * along - 1.5f * (u * u + v * v));
        out[(q * height + y) * width + x] = f[q] + omega * (rest - f[q]);
    }
}
