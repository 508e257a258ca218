// The magnetic half of a 3-D FDTD step, in double precision.
extern "C" __global__ void fdtd_magnetic(double *hx, double *hy, double *hz, const double *ex, const double *ey, const double *ez, int n, double c)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
    if (x >= n - 1 || y >= n - 1 || z >= n - 1)
        return;
    int i = (z * n + y) * n + x;
    hx[i] += c * (ey[i + n * n] - ey[i] - ez[i + n] + ez[i]);
    hy[i] += c * (ez[i + 1] - ez[i] - ex[i + n * n] + ex[i]);
    hz[i] += c * (ex[i + n] - ex[i] - ey[i + 1] + ey[i]);
}
